package sim

import "slices"

// An Eviction is one pod made to give way to another.
type Eviction struct {
	Victim, For *Pod
	Outcome     Outcome
	// Plugins are those that agreed to offer the victim.
	Plugins []string
}

// A Scope is whose pods an action may evict for a pod.
type Scope uint8

// The scopes. The first two preempt, and the last reclaims.
const (
	OwnQueue Scope = iota
	OwnJob
	OtherQueues
	nobody // has no victims
	scopeCount
)

// covers reports whether the victim is in the pod's scope.
func (scope Scope) covers(pod, victim *Pod) bool {
	switch {
	case victim.Role.Spec.Unpreemptable:
		return false
	case scope == OtherQueues:
		return victim.Job.Queue != pod.Job.Queue && !victim.Job.Queue.Spec.Unreclaimable
	case pod.Shape.BestEffort && !victim.Shape.BestEffort:
		return false
	default:
		return victim.Job.Queue == pod.Job.Queue && (victim.Job == pod.Job) == (scope == OwnJob)
	}
}

// Victims returns the node's pods that the plugins let be evicted for the pod, and
// whether it has room once all of them are. Reclaim passes over a node that has no
// pod in its scope. The result is valid until the next call.
func (s *Session) Victims(pod *Pod, node *Node, scope Scope) (victims []*Pod, enough bool) {
	e := &s.eviction
	e.candidates = e.candidates[:0]
	for _, other := range node.pods {
		if other.status == PodBound && scope.covers(pod, other) {
			s.stir() // it will be a candidate in the next cycle
		}
		keep(&e.candidates, other, other.status == PodRunning && scope.covers(pod, other))
	}
	if len(e.candidates) == 0 {
		return nil, scope != OtherQueues && pod.Shape.Requests.Fits(node.free)
	}
	slices.SortFunc(e.candidates, byName)
	hooks := s.plugins.preemptable
	if scope == OtherQueues {
		// These hooks read the other queues.
		hooks = s.plugins.reclaimable
		s.spoil()
	}
	for _, candidate := range e.candidates {
		s.readJob(candidate.Job)
	}
	victims = e.agree(hooks, pod)
	e.room = append(e.room[:0], node.free...)
	for _, victim := range victims {
		e.room.Add(victim.Shape.Requests, 1)
	}
	return victims, pod.Shape.Requests.Fits(e.room)
}

// eviction is the scratch space of the choice of victims.
type eviction struct {
	candidates, offered, victims []*Pod
	offeredBy                    []string // the plugins that agreed on the victims
	nodes                        []*Node
	// made backs the evictions of this cycle.
	made          []Eviction
	lastOfferedBy []string
	last          try
	room          Vector
}

func (e *eviction) note(victim, forPod *Pod, outcome Outcome) *Eviction {
	if !slices.Equal(e.lastOfferedBy, e.offeredBy) {
		e.lastOfferedBy = slices.Clone(e.offeredBy)
	}
	e.made = append(e.made, Eviction{victim, forPod, outcome, e.lastOfferedBy})
	return &e.made[len(e.made)-1]
}

// agree returns the candidates of the first tier whose plugins agree on any.
func (e *eviction) agree(hooks []hook[victimsHook], pod *Pod) []*Pod {
	victims, vetoed := e.victims[:0], false
	e.offeredBy = e.offeredBy[:0]
	for i := range hooks {
		if i > 0 && hooks[i].tier != hooks[i-1].tier {
			if len(victims) > 0 {
				break
			}
			vetoed = false
		}
		if vetoed {
			continue
		}
		e.offered = hooks[i].call(pod, e.candidates, e.offered[:0])
		if vetoed = len(e.offered) == 0; len(victims) == 0 {
			// Once a tier's plugins have nothing in common, the next starts afresh.
			victims, e.offeredBy = append(victims, e.offered...), e.offeredBy[:0]
		} else {
			victims = slices.DeleteFunc(victims, func(p *Pod) bool { return !slices.Contains(e.offered, p) })
		}
		e.offeredBy = append(e.offeredBy, hooks[i].plugin)
	}
	e.victims = victims
	return victims
}
