package evict

import (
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
	e.eachQueue(func(h *hunger) {
		if !e.s.Overused(h.queue) {
			e.s.Once(&h.recall, h.jobs, func() {
				e.eachJob(h, func(job *sim.Job) { e.feed(job, try) })
			})
		}
	})
}
