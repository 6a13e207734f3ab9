// Package evict has Volcano's two evicting actions, preempt and reclaim.
package evict

import (
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// An evictor is what the two actions share.
type evictor struct {
	s *sim.Session
	// queues has an entry for each queue, and hungry those that have starving jobs.
	queues  []hunger
	hungry  []*hunger
	evicted bool

	// What follows is scratch space.
	jobs []*sim.Job
	pods []*sim.Pod
}

// A hunger is a queue's starving jobs, in order of arrival.
type hunger struct {
	queue  *sim.Queue
	jobs   []*sim.Job
	recall sim.Recall
}

func newEvictor(s *sim.Session) *evictor {
	e := &evictor{s: s, queues: make([]hunger, len(s.Queues()))}
	for i, queue := range s.Queues() {
		e.queues[i].queue = queue
	}
	return e
}

// gather finds the jobs that wait for a node, in order of arrival.
func (e *evictor) gather() {
	s := e.s
	e.jobs = s.Waiting(sim.ToPlace, e.jobs[:0])
	placing := len(e.jobs)
	if e.jobs = s.Waiting(sim.ToBackfill, e.jobs); len(e.jobs) > placing {
		slices.SortFunc(e.jobs, func(a, b *sim.Job) int { return a.Index - b.Index })
		e.jobs = slices.Compact(e.jobs)
	}
}

// eachQueue passes those of each queue that are starving to serve, the first queue first.
func (e *evictor) eachQueue(serve func(*hunger)) {
	s := e.s
	for _, job := range e.jobs {
		if s.Starving(job) && s.Valid(job) {
			h := &e.queues[job.Queue.Index]
			if h.jobs = append(h.jobs, job); len(h.jobs) == 1 {
				e.hungry = append(e.hungry, h)
			}
		}
	}
	order := func(a, b *hunger) int { return s.CompareQueues(a.queue, b.queue) }
	for i, sorted := 0, false; i < len(e.hungry); i++ {
		if left := e.hungry[i:]; !s.LocalQueueOrder() {
			moveFirstToFront(left, order)
		} else if !sorted {
			slices.SortFunc(left, order)
		}
		// Only an eviction changes the rank of another queue than the one served.
		h := e.hungry[i]
		e.evicted = false
		serve(h)
		h.jobs, sorted = h.jobs[:0], !e.evicted
	}
	e.hungry = e.hungry[:0]
}

// eachJob passes the queue's starving jobs to serve, the first job first.
func (e *evictor) eachJob(h *hunger, serve func(*sim.Job)) {
	e.jobs = append(e.jobs[:0], h.jobs...)
	changed := true
	for i := range e.jobs {
		if changed {
			slices.SortFunc(e.jobs[i:], e.s.CompareJobs)
		}
		// Ranks can change only if an attempt is kept.
		job := e.jobs[i]
		pipelined := job.Count(sim.PodPipelined)
		serve(job)
		changed = job.Count(sim.PodPipelined) != pipelined
	}
}

// moveFirstToFront leaves the others in their order. Evictions change ranks, so sorting
// once would not do.
func moveFirstToFront[T any](all []T, compare func(a, b T) int) {
	first := 0
	for i := 1; i < len(all); i++ {
		if compare(all[i], all[first]) < 0 {
			first = i
		}
	}
	least := all[first]
	copy(all[1:], all[:first])
	all[0] = least
}

// makeRoom evicts victims until the pod fits, and pipelines it. If it never
// does, nothing changes. To preempt, the pod must fit in its queue too.
func (e *evictor) makeRoom(outcome sim.Outcome, pod *sim.Pod, node *sim.Node, victims []*sim.Pod) bool {
	s := e.s
	st, nominate := s.Begin(), false
	for !node.HasRoom(pod.Shape) || outcome == sim.Preempted && !s.Allocatable(pod) {
		if len(victims) == 0 {
			st.Discard()
			return false
		}
		moveFirstToFront(victims, func(a, b *sim.Pod) int { return s.CompareVictims(a, b, pod.Job.Queue) })
		victim := victims[0]
		victims = victims[1:]
		st.Evict(victim, pod, outcome)
		e.evicted = true
		nominate = nominate || outcome == sim.Reclaimed || !victim.Shape.BestEffort
	}
	st.Pipeline(pod, node, nominate)
	return true
}

// place pipelines the pod on the first node where evictions make room for it.
func (e *evictor) place(pod *sim.Pod, scope sim.Scope) bool {
	st, outcome := e.s.Begin(), sim.Preempted
	if scope == sim.OtherQueues {
		outcome = sim.Reclaimed
	}
	for node := range e.s.EvictionNodes(pod, scope) {
		if victims, enough := e.s.Victims(pod, node, scope); enough && e.makeRoom(outcome, pod, node, victims) {
			return true
		}
	}
	st.Discard()
	return false
}

// feed tries the job's pending pods for as long as it starves, and keeps the
// result if the job is then pipelined.
func (e *evictor) feed(job *sim.Job, try func(*sim.Pod) bool) {
	st := e.s.Begin()
	e.pods = e.s.PendingPods(job, e.pods[:0])
	for _, pod := range e.pods {
		if !e.s.Starving(job) {
			break
		}
		try(pod)
	}
	if e.s.Pipelined(job) {
		st.Commit()
	} else {
		st.Discard()
	}
}
