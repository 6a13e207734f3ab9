package evict

import (
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim"
)

// prospects returns the candidates for one attempt that are not all taken: those with room, and
// those with victims. Either may be nil.
func (e *evictor) prospects(pod *sim.Pod, scope scope, rule victimRule) (roomy, yielding *candidates) {
	x := &e.candidates
	if scope == ownJob && pod.Job.Count(sim.PodBound) > 0 {
		e.watchStarts() // the rule may be another then
	}
	switch roomy = x.roomyFor(pod); {
	case x.allTaken(roomy):
		e.recorder.readCandidates(roomy)
		roomy = nil
	case scope == otherQueues || e.allocatable(pod):
		e.recorder.readCandidates(roomy)
	default:
		roomy = nil // only an eviction can bring the queue back within its limit
	}
	if rule.allowsNone() {
		return roomy, nil
	}
	yielding = x.yieldingFor(pod, rule)
	e.recorder.readCandidates(yielding)
	if x.allTaken(yielding) {
		return roomy, nil
	}
	return roomy, yielding
}

// appendPromising appends the nodes that are worth an attempt now, in the fleet's order.
func (e *evictor) appendPromising(nodes []*sim.Node, pod *sim.Pod, scope scope) []*sim.Node {
	x := &e.candidates
	rule := x.ruleFor(pod.Job, scope)
	roomy, yielding := e.prospects(pod, scope, rule)
	evicted := e.Cluster.Evicted()
	if roomy == nil && yielding == nil && len(evicted) == 0 {
		return nodes
	}
	for _, c := range [...]*candidates{yielding, roomy} {
		for i := 0; c != nil && i < len(c.members); i++ {
			if m := &c.members[i]; !x.taken(c, m) {
				e.recorder.readNode(m.node)
				e.promising.Add(m.node.Index)
			}
		}
	}
	// A recording has read these nodes already, since it began with no pod evicted.
	for _, victim := range evicted {
		if x.fitsNow(pod.Shape.Requests, &rule, victim.Node()) {
			e.promising.Add(victim.Node().Index)
		}
	}
	for i := range e.promising.All() {
		nodes = append(nodes, e.Cluster.Nodes[i])
	}
	clear(e.promising)
	return nodes
}

// Shortcut HopelessJobs. Most jobs that wait have no node that is worth an attempt. Such a job
// costs a look at its candidates, and a queue that has no other is not even sorted.

// hopeless is true of a job for whose pods no node is worth an attempt.
func (e *evictor) hopeless(job *sim.Job, scope scope) bool {
	if !e.Cluster.Shortcuts.On(shortcut.HopelessJobs) {
		return false
	}
	for i := range job.Roles {
		// A role may have no replicas, and so no first pod.
		if role := &job.Roles[i]; role.Count(sim.PodPending) > 0 && e.hasHope(job.FirstPod(role), scope) {
			return false
		}
	}
	e.Cluster.Shortcuts.Hit(shortcut.HopelessJobs)
	return true
}

// noneReclaims reports whether no queue at all could reclaim for a pod of this one's kind.
func (e *evictor) noneReclaims(pod *sim.Pod) bool {
	x, kind := &e.candidates, e.Search.Kind(pod)
	if x.byKind.At(kind).hopelessAt != x.now() && len(e.Cluster.Evicted()) == 0 &&
		x.allTaken(x.roomyFor(pod)) && x.allTaken(x.yieldingFor(pod, victimRule{donors: x.donors.mask(e.Cluster)})) {
		x.byKind[kind].hopelessAt = x.now()
	}
	return x.byKind.At(kind).hopelessAt == x.now()
}

func (e *evictor) hasHope(pod *sim.Pod, scope scope) bool {
	if scope == otherQueues && e.noneReclaims(pod) {
		return false
	}
	rule := e.candidates.ruleFor(pod.Job, scope)
	roomy, yielding := e.prospects(pod, scope, rule)
	found := roomy != nil || yielding != nil || slices.ContainsFunc(e.Cluster.Evicted(), func(victim *sim.Pod) bool {
		return e.candidates.fitsNow(pod.Shape.Requests, &rule, victim.Node())
	})
	return found && (scope != otherQueues || e.s.Preemptive(pod))
}

// marks reports whether even a hopeless attempt on the job may leave a trace.
func (e *evictor) marks(job *sim.Job) bool { return job.HasNominated() && e.Cluster.TracksTried }

// futile is true of a job on which an attempt is sure to leave no trace.
func (e *evictor) futile(job *sim.Job, scope scope) bool {
	return !e.marks(job) && e.hopeless(job, scope)
}

// dropHopeless drops the hopeless jobs that get no marks, unless some job may evict. Until one does,
// no attempt gives another hope.
func (e *evictor) dropHopeless(q *starvingQueue, scope scope) {
	if !e.Cluster.Shortcuts.On(shortcut.HopelessJobs) {
		return
	}
	e.kept = e.kept[:0]
	for _, job := range q.jobs {
		// With no pod placed, a job can find inside itself only the room that it has not found outside.
		switch hopeful := !e.hopeless(job, scope) || scope == ownQueue && job.Placed() > 0 && !e.hopeless(job, ownJob); {
		case hopeful && e.mayEvict(job, scope):
			return
		case hopeful || e.marks(job):
			e.kept = append(e.kept, job)
		}
	}
	q.jobs = append(q.jobs[:0], e.kept...)
}

// mayEvict is false of a job for which no pod could be a victim.
func (e *evictor) mayEvict(job *sim.Job, scope scope) bool {
	outside, inside := e.candidates.ruleFor(job, scope), e.candidates.ruleFor(job, ownJob)
	return !outside.allowsNone() || !inside.allowsNone()
}
