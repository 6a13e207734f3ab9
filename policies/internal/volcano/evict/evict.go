// Package evict has Volcano's two evicting actions, preempt and reclaim. Each takes the starving
// jobs queue by queue, and for each pod the first node on which evictions make room.
//
// Invariants: an attempt that fails and is discarded leaves only two things behind, so no shortcut
// may skip it unless it leaves the same. A pod that was pipelined after evictions is proposed for
// that node, and a nominated pod for which nodes were filtered is marked as tried: see mayPreempt.
package evict

import (
	"cmp"
	"iter"
	"slices"

	"github.com/scoria-sim/scoria/internal/bitset"
	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim"
)

// An evictor is one of the two actions, in one run.
type evictor struct {
	s *sim.Session
	sim.Parts
	outcome    sim.Outcome // which tells the actions apart
	victims    victimChoice
	candidates candidateIndex
	recorder   recorder
	// queues has an entry for each queue, and starving those that have starving jobs.
	queues   []starvingQueue
	starving []*starvingQueue
	evicted  bool // the queue in hand has evicted a pod, if only tentatively
	failed   failedSearch

	// What follows is scratch space.
	jobs, kept []*sim.Job
	pods       []*sim.Pod
	nodes      []*sim.Node
	promising  bitset.Set
	unsorted   bitset.Set // of jobs
}

// A starvingQueue is a queue's jobs that may starve, in order of arrival.
type starvingQueue struct {
	queue *sim.Queue
	jobs  []*sim.Job
	// sorted has them in the plugins' order, as of the last time that they were fed.
	sorted []*sim.Job
	// waiting is how many it had before any were dropped.
	waiting int
	last    recording
}

func newEvictor(s *sim.Session, outcome sim.Outcome) *evictor {
	e := &evictor{s: s, Parts: s.Parts(), outcome: outcome, queues: make([]starvingQueue, len(s.Queues()))}
	e.promising, e.unsorted = bitset.New(len(s.Nodes())), bitset.New(len(s.World().Jobs))
	for i, queue := range s.Queues() {
		e.queues[i].queue = queue
	}
	e.victims.init(e.Hooks.Plugins, outcome)
	e.candidates.init(e.Parts, e.victims.promises(s.World()))
	return e
}

// begin starts the action. It returns the jobs that wait for a node, in order of arrival.
func (e *evictor) begin() []*sim.Job {
	e.candidates.drain()
	e.jobs = e.s.Waiting(sim.ToPlace, e.jobs[:0])
	placing := len(e.jobs)
	e.jobs = e.s.Waiting(sim.ToBackfill, e.jobs)
	if len(e.jobs) > placing {
		slices.SortFunc(e.jobs, func(a, b *sim.Job) int { return a.Index - b.Index })
		e.jobs = slices.Compact(e.jobs)
	}
	return e.jobs
}

// starves reports whether a waiting job may evict.
func (e *evictor) starves(job *sim.Job) bool { return e.Hooks.Starving(job) && e.Hooks.Valid(job) }

// asksLate reports whether a job need not be asked if it starves until its queue's turn, which it
// may never get. That holds if the answer depends on it alone, and it has no pod to lose.
func (e *evictor) asksLate(job *sim.Job) bool {
	a := &e.Hooks.Assume
	return a.Local && a.LocalQueueOrder && (e.outcome == sim.Preempted || job.Count(sim.PodRunning)+job.Count(sim.PodEvicted) == 0)
}

// dropSated leaves the jobs that starve.
func (e *evictor) dropSated(q *starvingQueue) {
	q.jobs = slices.DeleteFunc(q.jobs, func(job *sim.Job) bool { return e.asksLate(job) && !e.starves(job) })
}

// eachQueue passes the jobs to serve, a queue at a time and in order.
func (e *evictor) eachQueue(jobs []*sim.Job, serve func(*starvingQueue)) {
	for _, job := range jobs {
		if e.asksLate(job) || e.starves(job) {
			q := &e.queues[job.Queue.Index]
			if len(q.jobs) == 0 {
				e.starving = append(e.starving, q)
			}
			q.jobs = append(q.jobs, job)
		}
	}
	order := func(a, b *starvingQueue) int { return e.s.CompareQueues(a.queue, b.queue) }
	for i := range e.starving {
		if left := e.starving[i:]; !e.Hooks.Assume.LocalQueueOrder {
			moveFirstToFront(left, order)
		} else if i == 0 || e.evicted { // only an eviction changes the rank of a queue not yet served
			slices.SortFunc(left, order)
		}
		q := e.starving[i]
		e.evicted, q.waiting = false, len(q.jobs)
		serve(q)
		q.jobs = q.jobs[:0]
	}
	e.starving = e.starving[:0]
}

// feed takes the queue's starving jobs in order. It tries each one's pending pods for as long as
// it starves, and keeps the result if the job is then pipelined.
func (e *evictor) feed(q *starvingQueue, scope scope, try func(*sim.Pod)) {
	s, jobs := e.s, e.sort(q)
	for i := range jobs {
		job := jobs[i]
		if e.futile(job, scope) {
			continue
		}
		st, pipelined, evicted := s.Begin(), job.Count(sim.PodPipelined), len(e.Cluster.Evicted())
		e.pods = s.PendingPods(job, e.pods[:0])
		for _, pod := range e.pods {
			if !s.Starving(job) {
				break
			}
			try(pod)
		}
		if s.Pipelined(job) {
			st.Commit()
		} else {
			st.Discard()
		}
		// Ranks change only if an attempt is kept.
		if job.Count(sim.PodPipelined) != pipelined && (!s.LocalJobOrder() || len(e.Cluster.Evicted()) != evicted) {
			slices.SortFunc(jobs[i+1:], e.Hooks.CompareJobs)
		}
	}
}

// sort returns the queue's jobs in order. It starts from their last order, in which most still are.
func (e *evictor) sort(q *starvingQueue) []*sim.Job {
	compare := e.Hooks.CompareJobs
	if !e.s.LocalJobOrder() || len(q.jobs) < q.waiting/2 { // a few must not displace the order of all
		e.kept = append(e.kept[:0], q.jobs...)
		slices.SortFunc(e.kept, compare)
		return e.kept
	}
	for _, job := range q.jobs {
		e.unsorted.Add(job.Index)
	}
	q.sorted = append(q.sorted, q.jobs...)
	all := q.sorted
	q.sorted = all[:0]
	for _, job := range all {
		if !e.unsorted.Has(job.Index) {
			continue
		}
		e.unsorted.Remove(job.Index)
		at := len(q.sorted)
		if at > 0 && compare(job, q.sorted[at-1]) < 0 {
			at, _ = slices.BinarySearchFunc(q.sorted, job, compare)
		}
		q.sorted = slices.Insert(q.sorted, at, job)
	}
	return q.sorted
}

// place pipelines the pod on the first node where evictions make room for it, if there is one.
// The nodes come best first to preempt, and in the fleet's order to reclaim.
func (e *evictor) place(pod *sim.Pod, scope scope) bool {
	st := e.s.Begin()
	e.Cluster.Deciding = pod
	e.Cluster.MarkTried(pod)
	e.recorder.noteTried(pod)
	for node := range bestFirst(e.nodesFor(pod, scope)) {
		victims, enough := e.victimsOn(node, pod, scope)
		if enough && e.makeRoom(pod, node, victims) {
			e.failed = failedSearch{}
			return true
		}
	}
	st.Discard()
	return false
}

// Shortcut FailedSearch. A search that failed for one pod fails for the next of its role, unless
// a pod has moved since, or a filter or term reads anything. So a gang of eight that cannot evict
// costs one search.
type failedSearch struct {
	role        *sim.Role
	scope       scope
	cycle       int64
	fingerprint uint64
}

// nodesFor returns the nodes on which to try, less some on which that is sure to fail.
func (e *evictor) nodesFor(pod *sim.Pod, scope scope) []sim.Candidate {
	shortcuts, scored := e.Cluster.Shortcuts, scope != otherQueues
	if !shortcuts.On(shortcut.Candidates) {
		return e.Search.ScanForEviction(pod, scored)
	}
	this := failedSearch{pod.Role, scope, e.Cluster.Cycle, e.Cluster.Fingerprint}
	if this == e.failed && shortcuts.On(shortcut.FailedSearch) {
		shortcuts.Hit(shortcut.FailedSearch)
		return nil
	}
	e.failed = this
	shortcuts.Hit(shortcut.Candidates)
	e.nodes = e.appendPromising(e.nodes[:0], pod, scope)
	if len(e.nodes) == 0 {
		return nil
	}
	if !e.Search.SteadyEvicting(pod) {
		e.failed = failedSearch{}
	}
	candidates, local := e.Search.RankForEviction(pod, e.nodes, scored)
	if !local {
		e.recorder.abandon()
	}
	return candidates
}

// bestFirst yields the nodes by falling total, then in the fleet's order. The first usually does,
// so the rest are sorted only if it does not.
func bestFirst(candidates []sim.Candidate) iter.Seq[*sim.Node] {
	return func(yield func(*sim.Node) bool) {
		if len(candidates) == 0 {
			return
		}
		first := 0
		for i, c := range candidates {
			if c.Total > candidates[first].Total {
				first = i
			}
		}
		if !yield(candidates[first].Node) {
			return
		}
		candidates[first] = candidates[0]
		slices.SortFunc(candidates[1:], func(a, b sim.Candidate) int {
			return cmp.Or(cmp.Compare(b.Total, a.Total), a.Node.Index-b.Node.Index)
		})
		for _, c := range candidates[1:] {
			if !yield(c.Node) {
				return
			}
		}
	}
}

// makeRoom evicts victims until the pod fits, and pipelines it. If it never does, nothing
// changes. To preempt, the pod must fit in its queue too.
func (e *evictor) makeRoom(pod *sim.Pod, node *sim.Node, victims []*sim.Pod) bool {
	st, nominate := e.s.Begin(), false
	for !node.HasRoom(pod.Shape) || e.outcome == sim.Preempted && !e.allocatable(pod) {
		if len(victims) == 0 {
			st.Discard()
			return false
		}
		moveFirstToFront(victims, func(a, b *sim.Pod) int { return e.s.CompareVictims(a, b, pod.Job.Queue) })
		victim := victims[0]
		victims = victims[1:]
		st.Evict(victim, pod, e.outcome, e.victims.agreedBy...)
		e.evicted = true
		nominate = nominate || e.outcome == sim.Reclaimed || !victim.Shape.BestEffort
	}
	st.Pipeline(pod, node)
	if nominate {
		e.s.Nominate(pod, node)
	}
	e.recorder.notePipelined(pod)
	return true
}

func (e *evictor) allocatable(pod *sim.Pod) bool {
	answer := e.s.Allocatable(pod)
	e.recorder.readAllocatable(pod, answer)
	return answer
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
