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
		New:       policies.Fixed(func(s *sim.Session) func() { return newEvictor(s, sim.Reclaimed).reclaim }),
	}
}

func (e *evictor) reclaim() {
	jobs := e.begin()
	if !slices.ContainsFunc(jobs, func(job *sim.Job) bool { return !e.futile(job, otherQueues) }) {
		return
	}
	e.eachQueue(jobs, func(q *starvingQueue) {
		e.dropHopeless(q, otherQueues)
		e.dropSated(q)
		if len(q.jobs) == 0 || e.s.Overused(q.queue) {
			return
		}
		e.feed(q, otherQueues, func(pod *sim.Pod) {
			if !pod.Role.Spec.NeverPreempts && e.s.Preemptive(pod) {
				e.place(pod, otherQueues)
			}
		})
	})
}
