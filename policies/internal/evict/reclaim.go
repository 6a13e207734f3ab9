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
		New:       policies.Fixed(func(s *sim.Session) func() { return (&evictor{s: s}).reclaim }),
	}
}

func (e *evictor) reclaim() {
	s := e.s
	for queues := e.starving(); len(queues) > 0; {
		jobs := e.takeQueue(&queues)
		if s.Overused(jobs[0].Queue) {
			continue
		}
		for len(jobs) > 0 {
			e.feed(takeFirst(&jobs, s.CompareJobs), func(pod *sim.Pod) bool {
				return !pod.Role.Spec.NeverPreempts && s.Preemptive(pod) && e.place(pod, sim.OtherQueues)
			})
		}
	}
}
