// Package conformance is Volcano's conformance plugin.
package conformance

import (
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
)

// Plugin declares the plugin.
func Plugin() policies.Plugin {
	return policies.Plugin{
		Name:    "conformance",
		Summary: "protects system pods from eviction",
		New: policies.Fixed(func(*sim.Session) sim.Hooks {
			return sim.Hooks{Preemptable: notCritical, Reclaimable: notCritical, Promises: sim.Promises{Steady: true, Local: true}}
		}),
	}
}

func notCritical(_ *sim.Pod, candidates, victims []*sim.Pod) []*sim.Pod {
	for _, candidate := range candidates {
		if !candidate.Role.Spec.Critical {
			victims = append(victims, candidate)
		}
	}
	return victims
}
