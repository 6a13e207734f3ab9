// Package pdb is Volcano's pdb plugin.
package pdb

import (
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/internal/budget"
	"github.com/scoria-sim/scoria/sim"
)

// Plugin declares the plugin.
func Plugin() policies.Plugin {
	return policies.Plugin{
		Name:    "pdb",
		Summary: "evicts no more pods than their PodDisruptionBudgets allow",
		New:     policies.Fixed(open),
	}
}

func open(s *sim.Session) sim.Hooks {
	used := budget.Used(s.World())
	var allowed map[*sim.Budget]int
	var countedIn int64
	offer := func(_ *sim.Pod, candidates, victims []*sim.Pod) []*sim.Pod {
		if used && countedIn != s.Cycle() {
			allowed, countedIn = budget.Allowed(s), s.Cycle()
		}
		taken := map[*sim.Budget]int{}
		for _, candidate := range candidates {
			// Volcano passes over a pod without labels, and so never offers it.
			offered := !candidate.Role.Spec.Unlabelled
			for _, b := range candidate.Shape.Constraints.Budgets {
				taken[b]++
				offered = offered && taken[b] <= allowed[b]
			}
			if offered {
				victims = append(victims, candidate)
			}
		}
		return victims
	}
	return sim.Hooks{Preemptable: offer, Reclaimable: offer, Promises: sim.Promises{Steady: !used, Local: !used}}
}
