package traces

import (
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/cell"
)

// ParseQuantity reads an amount of a resource as a trace may write it, in the engine's units.
func ParseQuantity(text, resource string) (int64, error) { return cell.Quantity(text, resource) }

// FormatQuantity writes an amount exactly, as Kubernetes would.
func FormatQuantity(amount sim.Amount) string { return cell.FormatQuantity(amount) }
