package sim

import (
	"errors"
	"slices"
)

// An Eviction is one pod made to give way to another.
type Eviction struct {
	Victim, For *Pod
	Outcome     Outcome
	// Plugins are those that agreed to offer the victim.
	Plugins []string
}

// Starving reports whether the job wants more than it has, and so may evict.
func (s *Session) Starving(job *Job) bool {
	if known := &job.standing; s.plugins.foresight.recalls && known.holdsFor(s, job) {
		return known.starving
	}
	return s.starving(job)
}

func (s *Session) starving(job *Job) bool {
	hooks := s.plugins.starving
	for i := range hooks {
		if hooks[i].tier != hooks[0].tier {
			break
		}
		if !hooks[i].call(job) {
			return false
		}
	}
	return len(hooks) > 0
}

// Preemptive reports whether the pod's queue may reclaim for it.
func (s *Session) Preemptive(pod *Pod) bool {
	s.current = pod
	s.spoil()
	return all(s.plugins.preemptive, pod)
}

// MayReclaim is false of a job for which an attempt to reclaim is sure to leave no trace.
func (s *Session) MayReclaim(job *Job) bool {
	if s.options.Exhaustive || s.noting && job.nominees > 0 {
		return true
	}
	for i := range job.Roles {
		role := &job.Roles[i]
		if role.Count(PodPending) == 0 {
			continue // a role may have no replicas
		}
		if pod := &job.Pods[role.firstPod]; s.Preemptive(pod) && s.prospects.offersAny(pod, OtherQueues) {
			return true
		}
	}
	return false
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
			s.stirs++ // it will be a candidate in the next cycle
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

// CompareVictims returns a negative number if a is evicted before b to make room
// for a pod of the evictor's: in reverse order of queue, of job and of pod.
func (s *Session) CompareVictims(a, b *Pod, evictor *Queue) int {
	if a.Job.Queue != b.Job.Queue {
		for _, order := range s.plugins.victimQueueOrder {
			if opinion := order(a.Job.Queue, b.Job.Queue, evictor); opinion != 0 {
				return opinion
			}
		}
		return s.CompareQueues(b.Job.Queue, a.Job.Queue)
	}
	if a.Job != b.Job {
		if opinion, _ := firstOpinion(s.plugins.jobOrder, b.Job, a.Job); opinion != 0 {
			return opinion
		}
	}
	return s.ComparePods(b, a)
}

// MayPreempt reports whether the pod's policy and its nomination let it preempt.
func (s *Session) MayPreempt(pod *Pod) bool {
	if !s.preempting {
		panic(errors.New("an action asked whether the pod may preempt, but does not declare Preempts"))
	}
	node := pod.nominated
	if pod.Role.Spec.NeverPreempts || node != nil && !node.present {
		return false
	}
	if node == nil {
		return true
	}
	s.current = pod
	s.readNode(node)
	p := s.search.planFor(pod)
	p.prepare(pod)
	if !p.passes(pod, node, true) {
		return true
	}
	// Kubernetes' filters fail on a pod that no action has prepared them for in
	// this cycle, and Volcano takes that as a sign that the node is still full.
	prepared := pod.filtered == s.cycle || len(s.plugins.filters) == 0
	if prepared && p.passes(pod, node, false) {
		return false
	}
	return node.releasing == 0 || !slices.ContainsFunc(node.pods, func(other *Pod) bool {
		return other.status == PodReleasing && other.Role.Spec.Priority < pod.Role.Spec.Priority
	})
}
