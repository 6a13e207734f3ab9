package evict

import (
	"slices"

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
		Evicts:     true,
		ReadsTried: true,
		Steady:     true,
		New:        policies.Fixed(openPreempt),
	}
}

func openPreempt(s *sim.Session) func() {
	e := newEvictor(s, sim.Preempted)
	e.recorder.init(e.Parts, &e.candidates)
	return func() {
		if !e.recorder.on() {
			e.eachQueue(e.begin(), e.preempt)
			return
		}
		e.eachQueue(e.begin(), func(q *starvingQueue) { e.recorder.replayOr(q, func() { e.preempt(q) }) })
	}
}

func (e *evictor) preempt(q *starvingQueue) {
	e.dropHopeless(q, ownQueue)
	e.dropSated(q)
	e.feed(q, ownQueue, func(pod *sim.Pod) {
		if e.mayPreempt(pod) {
			e.place(pod, ownQueue)
		}
	})
	for _, job := range q.jobs {
		if !e.futile(job, ownJob) {
			e.preemptInside(job)
		}
	}
}

// preemptInside lets a job's pods evict its own. On a node with room that takes
// no victims, so this can pipeline pods of a job that has none running.
func (e *evictor) preemptInside(job *sim.Job) {
	e.pods = e.s.PendingPods(job, e.pods[:0])
	for _, pod := range e.pods {
		st := e.s.Begin()
		if !e.mayPreempt(pod) || !e.place(pod, ownJob) {
			return
		}
		st.Commit()
	}
}

// mayPreempt reports whether the pod's policy and its nomination let it preempt.
func (e *evictor) mayPreempt(pod *sim.Pod) bool {
	node := pod.Nominated()
	if pod.Role.Spec.NeverPreempts || node != nil && !node.Present() {
		return false
	}
	if node == nil {
		return true
	}
	e.Cluster.Deciding = pod
	e.recorder.readNode(node)
	if e.Search.Volatile(pod.Shape) {
		e.recorder.abandon()
	}
	plan := e.Search.Prepare(pod)
	if !plan.PassesAfterEvictions(pod, node) {
		return true
	}
	// Kubernetes' filters fail on a pod that no action has prepared them for in
	// this cycle, and Volcano takes that as a sign that the node is still full.
	prepared := e.Cluster.Tried(pod) || len(e.Hooks.Filters) == 0
	if prepared && plan.Passes(pod, node) {
		return false
	}
	return !node.Releasing() || !slices.ContainsFunc(node.UnsortedPods(), func(other *sim.Pod) bool {
		return other.Status() == sim.PodReleasing && other.Role.Spec.Priority < pod.Role.Spec.Priority
	})
}
