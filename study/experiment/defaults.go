package experiment

import (
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/whatif"
)

// Default returns the seeds and the budget that a kind of study has unless it is told otherwise.
func Default(kind string) Design {
	d := map[string]Design{Compare: {Seeds: 10}, Sweep: {Seeds: 5}, Tune: {Seeds: 3, Budget: 100}, Plan: {Seeds: 3, Budget: 500}}[kind]
	d.Kind = kind
	return d
}

// DefaultMaxNodes returns the size at which a plan for a world gives up.
func DefaultMaxNodes(w *sim.World) int { return min(max(16*len(w.Nodes), 1000), whatif.MaxNodes) }
