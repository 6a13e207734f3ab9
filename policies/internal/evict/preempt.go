package evict

import (
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
)

// Preempt declares the preempt action.
func Preempt() policies.Action {
	return policies.Action{
		Name:    "preempt",
		Summary: "evicts pods of a starving job's own queue to make room for it",
		Arguments: []policies.Argument{
			{Name: "predicateErrorCacheEnable", Kind: policies.Bool, Default: "true"},
			{Name: "enableTopologyAwarePreemption", Kind: policies.Bool, Default: "false", Unmodelled: true},
			{Name: "topologyAwarePreemptWorkerNum", Default: "16", Unmodelled: true},
			{Name: "minCandidateNodesPercentage", Default: "10", Unmodelled: true},
			{Name: "minCandidateNodesAbsolute", Default: "1", Unmodelled: true},
			{Name: "maxCandidateNodesAbsolute", Default: "100", Unmodelled: true},
		},
		Evicts:   true,
		Preempts: true,
		Steady:   true,
		New:      policies.Fixed(func(s *sim.Session) func() { return newEvictor(s).preempt }),
	}
}

func (e *evictor) preempt() {
	try := func(pod *sim.Pod) bool { return e.s.MayPreempt(pod) && e.place(pod, sim.OwnQueue) }
	e.gather()
	e.eachQueue(func(h *hunger) {
		e.s.Once(&h.recall, h.jobs, func() {
			e.eachJob(h, func(job *sim.Job) { e.feed(job, try) })
			for _, job := range h.jobs {
				e.preemptInside(job)
			}
		})
	})
}

// preemptInside lets a job's pods evict its own. On a node with room that takes
// no victims, so this can pipeline pods of a job that has none running.
func (e *evictor) preemptInside(job *sim.Job) {
	e.pods = e.s.PendingPods(job, e.pods[:0])
	for _, pod := range e.pods {
		st := e.s.Begin()
		if !e.s.MayPreempt(pod) || !e.place(pod, sim.OwnJob) {
			return
		}
		st.Commit()
	}
}
