package evict

import (
	"slices"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
)

// Reclaim declares the reclaim action.
func Reclaim() policies.Action {
	return policies.Action{
		Name:      "reclaim",
		Summary:   "evicts pods of queues that have more than their share",
		Arguments: []policies.Argument{{Name: "predicateErrorCacheEnable", Kind: policies.Bool, Default: "true"}},
		Evicts:    true,
		Steady:    true,
		New:       policies.Fixed(func(s *sim.Session) func() { return newEvictor(s).reclaim }),
	}
}

func (e *evictor) reclaim() {
	try := func(pod *sim.Pod) bool {
		return !pod.Role.Spec.NeverPreempts && e.s.Preemptive(pod) && e.place(pod, sim.OtherQueues)
	}
	if e.gather(); !slices.ContainsFunc(e.jobs, e.s.MayReclaim) {
		return
	}
	e.eachQueue(func(h *hunger) {
		if slices.ContainsFunc(h.jobs, e.s.MayReclaim) && !e.s.Overused(h.queue) {
			e.eachJob(h, func(job *sim.Job) { e.feed(job, try) })
		}
	})
}
