package evict

import (
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// prospects returns the candidates for one attempt that are not empty: those with room, and
// those with victims. Either may be nil.
func (e *evictor) prospects(pod *sim.Pod, scope scope, rule *victimRule) (roomy, yielding *candidates) {
	x := e.candidates
	if scope == ownJob && pod.Job.Count(sim.PodBound) > 0 {
		e.watchStarts() // the rule may be another then
	}
	d := x.demandOf(pod)
	roomy = x.get(x.roomy.At(d.number), &d, noVictim)
	if roomy.count == 0 || scope == otherQueues || e.allocatable(pod) {
		roomy = e.unlessEmpty(roomy)
	} else {
		roomy = nil // only an eviction can bring the queue back within its limit
	}
	if rule.allowsNone() {
		return roomy, nil
	}
	yielding = e.unlessEmpty(x.get(&e.yielding[pod.Job.Index], &d, rule))
	if roomy != nil && !roomy.kept() { // it was dropped to make room for the other
		roomy = x.get(x.roomy.At(d.number), &d, noVictim)
	}
	return roomy, yielding
}

func (e *evictor) unlessEmpty(c *candidates) *candidates {
	if c.count > 0 {
		return c
	}
	e.recorder.readCandidates(c)
	return nil
}

// findPromising sets e.promising to the nodes that are worth an attempt now, if there are any.
func (e *evictor) findPromising(pod *sim.Pod, scope scope) (found bool) {
	x := e.candidates
	rule := e.rules.ruleFor(pod.Job, scope)
	roomy, yielding := e.prospects(pod, scope, &rule)
	if roomy == nil && yielding == nil && len(e.touched) == 0 {
		return false
	}
	clear(e.promising)
	for _, c := range [...]*candidates{yielding, roomy} {
		if c != nil {
			e.recorder.readMembers(c)
			e.promising.Join(c.nodes)
		}
	}
	for _, node := range e.touched {
		if x.fitsNow(pod.Shape.Requests, &rule, node) {
			e.promising.Add(node.Index)
		} else {
			e.promising.Remove(node.Index)
		}
	}
	return slices.Max(e.promising) != 0
}

// hopeless is true of a job for whose pods no node is worth an attempt.
func (e *evictor) hopeless(job *sim.Job, scope scope) bool {
	rule := e.rules.ruleFor(job, scope)
	for i := range job.Roles {
		role := &job.Roles[i]
		if role.Count(sim.PodPending) == 0 || scope == otherQueues && !e.s.Preemptive(job.FirstPod(role)) {
			continue
		}
		if roomy, yielding := e.prospects(job.FirstPod(role), scope, &rule); roomy != nil || yielding != nil {
			return false
		}
	}
	return true
}
