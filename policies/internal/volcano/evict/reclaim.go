package evict

import (
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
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
	if !slices.ContainsFunc(jobs, e.mayReclaim) {
		return
	}
	e.eachQueue(jobs, e.starves, func(q *starvingQueue) {
		if !slices.ContainsFunc(q.jobs, e.mayReclaim) || e.s.Overused(q.queue) {
			return
		}
		e.feed(q, func(pod *sim.Pod) {
			if !pod.Role.Spec.NeverPreempts && e.s.Preemptive(pod) {
				e.place(pod, otherQueues)
			}
		})
	})
}

// mayReclaim is false of a job on which an attempt is sure to leave no trace. This is shortcut
// IdleReclaim, which keeps nothing: if no waiting job has a candidate node, none is even sorted.
func (e *evictor) mayReclaim(job *sim.Job) bool {
	if !e.Cluster.Shortcuts.On(shortcut.IdleReclaim) || e.Cluster.TracksTried && job.HasNominated() {
		return true
	}
	for i := range job.Roles {
		role := &job.Roles[i]
		if role.Count(sim.PodPending) == 0 {
			continue // a role may have no replicas
		}
		if pod := job.FirstPod(role); e.s.Preemptive(pod) && e.candidates.offersAny(pod, otherQueues) {
			return true
		}
	}
	e.Cluster.Shortcuts.Hit(shortcut.IdleReclaim)
	return false
}
