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
	e := newEvictor(s, sim.Preempted, ownQueue)
	e.recorder.init(e.Parts, e.candidates)
	return func() { e.eachQueue(e.replayOrPreempt) }
}

func (e *evictor) preempt(q *starvingQueue) {
	e.feed(q, func(pod *sim.Pod) {
		if e.mayPreempt(pod) {
			e.place(pod, ownQueue)
		}
	})
	line := e.roster.Lines[q.queue.Index]
	e.members = e.members[:0]
	for _, m := range line {
		if e.mayAct(m) && !e.idle(m.Member, ownJob, e.marks(ownJob)) {
			e.members = append(e.members, m)
		}
	}
	// One that takes room may spoil another's nomination, and one that evicts its own pods may give any other hope.
	if len(e.members) > 0 && q.nominated > 0 || slices.ContainsFunc(e.members, func(m seat) bool { return e.mayEvictOwn(m.Job) }) {
		e.members = append(e.members[:0], line...)
	}
	slices.SortFunc(e.members, func(a, b seat) int { return a.Job.Index - b.Job.Index })
	for _, m := range e.members {
		if e.mayAct(m) && !e.idle(m.Member, ownJob, e.marks(ownJob)) {
			e.preemptInside(q, m.Job)
		}
	}
}

// preemptInside lets a job's pods evict its own. On a node with room that takes
// no victims, so this can pipeline pods of a job that has none running.
func (e *evictor) preemptInside(q *starvingQueue, job *sim.Job) {
	e.pods = e.s.PendingPods(job, e.pods[:0])
	for _, pod := range e.pods {
		st := e.s.Begin()
		if !e.mayPreempt(pod) || !e.place(pod, ownJob) {
			return
		}
		st.Commit()
		e.keep(q)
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
