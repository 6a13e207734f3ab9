package cell

import (
	"errors"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/scoria-sim/scoria/internal/lazy"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

var (
	errQuantity = errors.New("expected a Kubernetes quantity, such as 2, 500m or 16Gi")
	errTooLarge = errors.New("the quantity is too large")
	// Kubernetes takes minutes to round a quantity such as 1e-999999999.
	hugeExponent = lazy.Regexp(`[eE][-+]?\d{3}`)
)

// IsResource reports whether a pod can ask for a resource of this name.
func IsResource(name string) bool {
	switch name {
	case "cpu", "memory", "ephemeral-storage", sim.GPU:
		return true
	}
	domain, _, qualified := strings.Cut(name, "/")
	named := qualified && domain != "count" || strings.HasPrefix(name, "hugepages-")
	return named && len(validation.IsQualifiedName(name)) == 0
}

// Quantity parses a Kubernetes quantity of a resource into the engine's units.
func Quantity(text, name string) (int64, error) {
	if whole, suffix := Digits(text); len(suffix) < len(text) {
		if scale := wholeScale(suffix, sim.Unit(name)); scale > 0 && whole <= limit.Amount/scale {
			return whole * scale, nil
		}
	}
	text = strings.TrimSpace(strings.Replace(text, "iB", "i", 1))
	if number, suffix, spaced := strings.Cut(text, " "); spaced && strings.Trim(suffix, "mkKMGTPEi") == "" {
		text = number + suffix
	}
	if len(text) > 64 || hugeExponent().MatchString(text) || !strings.ContainsAny(text, "0123456789") {
		return 0, errQuantity
	}
	quantity, err := resource.ParseQuantity(text)
	if err != nil {
		return 0, errQuantity
	}
	return Amount(quantity, name)
}

// wholeScale returns how many units the common suffixes stand for, or else 0.
func wholeScale(suffix string, unit int64) int64 {
	switch suffix {
	case "":
		return unit
	case "m":
		return unit / 1000
	case "Ki":
		return unit << 10
	case "Mi":
		return unit << 20
	case "Gi":
		return unit << 30
	}
	return 0
}

// Amount converts a quantity to the engine's units, rounding up as Kubernetes does.
func Amount(quantity resource.Quantity, name string) (int64, error) {
	unit := sim.Unit(name)
	switch {
	case quantity.Sign() < 0:
		return 0, errNegative
	case quantity.AsApproximateFloat64() > float64(limit.Amount/unit):
		return 0, errTooLarge
	case unit == 1:
		return quantity.Value(), nil
	}
	return quantity.MilliValue(), nil
}

// FormatQuantity writes an amount so that [Quantity] reads it back.
func FormatQuantity(amount sim.Amount) string {
	if sim.Unit(amount.Resource) != 1 {
		return resource.NewMilliQuantity(amount.Value, resource.DecimalSI).String()
	}
	if amount.Value%1024 == 0 && amount.Resource != "pods" {
		return resource.NewQuantity(amount.Value, resource.BinarySI).String()
	}
	return resource.NewQuantity(amount.Value, resource.DecimalSI).String()
}

// TinyMemory reports whether an amount is so little memory that its unit was
// probably forgotten.
func TinyMemory(amount sim.Amount) bool {
	return amount.Value > 0 && amount.Value < 1<<20 && amount.Resource == "memory"
}

// TinyMemoryWarning formats the warning for [TinyMemory], given the bytes.
const TinyMemoryWarning = "memory is only %d bytes; give it a unit, such as Mi or Gi"

// ErrNoUnit is for [TinyMemory] that is written as a number alone.
var ErrNoUnit = errors.New("a number alone is bytes, and this is too few to be meant; add its unit, as in 512Mi or 16Gi")

// HasUnit reports whether a quantity is more than a number.
func HasUnit(text string) bool { return strings.ContainsAny(text, "numkKMGTPi") }
