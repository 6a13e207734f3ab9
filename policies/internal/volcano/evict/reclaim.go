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
		New:       policies.Fixed(openReclaim),
	}
}

func openReclaim(s *sim.Session) func() {
	e := newEvictor(s, sim.Reclaimed, otherQueues)
	return func() { e.eachQueue(e.reclaim) }
}

func (e *evictor) reclaim(q *starvingQueue) {
	if e.s.Overused(q.queue) {
		return
	}
	e.feed(q, func(pod *sim.Pod) {
		if !pod.Role.Spec.NeverPreempts && e.s.Preemptive(pod) {
			e.place(pod, otherQueues)
		}
	})
}
