// Package priority is Volcano's priority plugin.
package priority

import (
	"cmp"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
)

// Plugin declares the plugin.
func Plugin() policies.Plugin {
	return policies.Plugin{
		Name:    "priority",
		Summary: "puts higher priorities first, and lets them preempt lower ones",
		New:     policies.Fixed(open),
	}
}

func open(*sim.Session) sim.Hooks {
	return sim.Hooks{
		JobOrder:    func(a, b *sim.Job) int { return cmp.Compare(b.Priority(), a.Priority()) },
		PodOrder:    func(a, b *sim.Pod) int { return cmp.Compare(b.Role.Spec.Priority, a.Role.Spec.Priority) },
		Starving:    starving,
		Preemptable: lower,
		Promises:    sim.Promises{Steady: true, Local: true, RolePodOrder: true, LocalJobOrder: true, PreemptsLower: true},
	}
}

func starving(job *sim.Job) bool {
	return job.Occupying()+job.Count(sim.PodPipelined) < len(job.Pods)-job.Unmade()
}

func lower(pod *sim.Pod, candidates, victims []*sim.Pod) []*sim.Pod {
	for _, candidate := range candidates {
		theirs, ours := candidate.Job.Priority(), pod.Job.Priority()
		if candidate.Job == pod.Job {
			theirs, ours = candidate.Role.Spec.Priority, pod.Role.Spec.Priority
		}
		if theirs < ours {
			victims = append(victims, candidate)
		}
	}
	return victims
}
