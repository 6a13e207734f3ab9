// Package evict has Volcano's two evicting actions, preempt and reclaim.
package evict

import (
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// An evictor is what the two actions share.
type evictor struct {
	s *sim.Session

	// What follows is scratch space.
	jobs []*sim.Job
	pods []*sim.Pod
}

// starving returns the jobs that may evict, by queue in the order of their names,
// and within a queue in order of arrival.
func (e *evictor) starving() (byQueue [][]*sim.Job) {
	s := e.s
	jobs := s.Waiting(sim.ToBackfill, s.Waiting(sim.ToPlace, e.jobs[:0]))
	slices.SortFunc(jobs, func(a, b *sim.Job) int {
		if a.Queue != b.Queue {
			return a.Queue.Index - b.Queue.Index
		}
		return a.Index - b.Index
	})
	e.jobs = slices.DeleteFunc(slices.Compact(jobs), func(job *sim.Job) bool { return !s.Valid(job) || !s.Starving(job) })
	for jobs = e.jobs; len(jobs) > 0; {
		end := 1
		for end < len(jobs) && jobs[end].Queue == jobs[0].Queue {
			end++
		}
		byQueue, jobs = append(byQueue, jobs[:end:end]), jobs[end:]
	}
	return byQueue
}

// takeFirst removes the least element and returns it. Evictions change ranks, so
// sorting once would not do.
func takeFirst[T any](list *[]T, compare func(a, b T) int) T {
	all, first := *list, 0
	for i := 1; i < len(all); i++ {
		if compare(all[i], all[first]) < 0 {
			first = i
		}
	}
	taken := all[first]
	*list = slices.Delete(all, first, first+1)
	return taken
}

func (e *evictor) takeQueue(byQueue *[][]*sim.Job) []*sim.Job {
	return takeFirst(byQueue, func(a, b []*sim.Job) int { return e.s.CompareQueues(a[0].Queue, b[0].Queue) })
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
		victim := takeFirst(&victims, func(a, b *sim.Pod) int { return s.CompareVictims(a, b, pod.Job.Queue) })
		st.Evict(victim, pod, outcome)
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
	for _, node := range e.s.EvictionNodes(pod, scope) {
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
