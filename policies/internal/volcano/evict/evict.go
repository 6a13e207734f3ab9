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
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/bitset"
	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/hook"
	"github.com/scoria-sim/scoria/sim/waitq"
)

// An evictor is one of the two actions, in one run.
type evictor struct {
	s *sim.Session
	sim.Parts
	// outcome and scope tell the actions apart.
	outcome sim.Outcome
	scope   scope
	// readLater is set if a later action asks which pods were tried, and skips if hopeless jobs get no attempt.
	readLater, skips bool

	victims victimChoice
	rules   rules
	// allDonors counts a cohort's own queue too, so that all queues share reclaim's candidates.
	allDonors  *victimRule
	candidates *candidateIndex
	// yielding has the candidates with victims that each job last asked for.
	yielding []*candidates
	recorder recorder
	roster   *waitq.Roster[waiter]
	cohorts  map[cohortKey]*cohort
	// hopes is false for each tag of a seat for whose member no node is worth an attempt.
	hopes         []bool
	unusedNumbers []int // of cohorts
	// queues has an entry for each queue, and starving those that have starving jobs.
	queues   []starvingQueue
	starving []*starvingQueue
	failed   failedSearch

	// touched has the nodes on which the attempt in hand has pipelined a pod, and ousted its victims.
	touched []*sim.Node
	ousted  []*sim.Pod
	// evictions counts the attempts that evicted for good. reranked is set once the action has
	// evicted a pod of a job that waits.
	evictions int
	reranked  bool

	// What follows is scratch space.
	members   []seat
	pods      []*sim.Pod
	promising bitset.Set
	room      sim.Vector
	standIn   *sim.Pod // for a cohort's pods, or nil if the plugins need real ones
}

func newEvictor(s *sim.Session, outcome sim.Outcome, scope scope) *evictor {
	e := &evictor{
		s: s, Parts: s.Parts(), outcome: outcome, scope: scope, skips: s.Shortcuts().On(shortcut.HopelessJobs),
		cohorts: map[cohortKey]*cohort{}, hopes: []bool{sated: false, apart: true}, queues: make([]starvingQueue, len(s.Queues())),
		allDonors: noVictim, promising: bitset.New(len(s.Nodes())), room: s.World().Vector(nil),
	}
	e.readLater = slices.ContainsFunc(e.Later, func(a sim.Action) bool { return a.ReadsTried })
	if !slices.ContainsFunc(e.Hooks.Plugins, func(p hook.Plugin) bool { return p.Preemptive != nil && !p.Promises.ByQueueTotals }) {
		e.standIn = &sim.Pod{Job: &sim.Job{}}
	}
	e.roster = waitq.NewRoster(e.Waiting, e.enter, e.leave, sim.ToPlace, sim.ToBackfill)
	for i, queue := range s.Queues() {
		e.queues[i].queue = queue
	}
	e.victims.init(e.Hooks.Plugins, outcome)
	e.rules, e.candidates, e.yielding = newRules(e.Cluster, e.victims.promises(s.World())), indexOf(s), make([]*candidates, len(s.World().Jobs))
	return e
}

// eachQueue serves the queues that have starving jobs, in order.
func (e *evictor) eachQueue(serve func(*starvingQueue)) {
	e.refresh()
	idle := slices.IndexFunc(e.starving, e.hasWork)
	if idle < 0 {
		return
	}
	// What is known of these holds until a pod moves.
	for i, q := range e.starving {
		q.known, q.works = i <= idle, i == idle
	}
	fingerprint := e.Cluster.Fingerprint
	local, sortedAt := e.Hooks.Assume.LocalQueueOrder, -1
	if !local {
		e.sortByArrival()
	}
	e.reranked = false
	order := func(a, b *starvingQueue) int { return e.s.CompareQueues(a.queue, b.queue) }
	for i := range e.starving {
		if left := e.starving[i:]; !local {
			moveFirstToFront(left, order)
		} else if sortedAt != e.evictions { // only an eviction changes the rank of a queue not yet served
			slices.SortFunc(left, order)
			sortedAt = e.evictions
		}
		q := e.starving[i]
		if !q.known || fingerprint != e.Cluster.Fingerprint {
			q.works = e.hasWork(q)
		}
		if q.works {
			serve(q)
		}
	}
}

// sortByArrival puts the queues in the order of their earliest starving jobs. An order of queues
// that goes round in a circle depends on where it starts.
func (e *evictor) sortByArrival() {
	for _, q := range e.starving {
		q.first = math.MaxInt
		for _, m := range e.roster.Lines[q.queue.Index] {
			if m.Tag != sated {
				q.first = min(q.first, m.Job.Index)
			}
		}
	}
	slices.SortFunc(e.starving, func(a, b *starvingQueue) int { return a.first - b.first })
}

// feed takes the queue's starving jobs in order. It tries each one's pending pods for as long as
// it starves, and keeps the result if the job is then pipelined.
func (e *evictor) feed(q *starvingQueue, try func(*sim.Pod)) {
	s, left := e.s, e.roster.Lines[q.queue.Index]
	if !s.LocalJobOrder() || e.reranked {
		left = e.sorted(left)
	}
	for len(left) > 0 {
		m := left[0]
		left = left[1:]
		if !e.mayAct(m) || e.idle(m.Member, e.scope, e.marks(e.scope)) {
			continue
		}
		job := m.Job
		st, pipelined := s.Begin(), job.Count(sim.PodPipelined)
		e.pods = s.PendingPods(job, e.pods[:0])
		for _, pod := range e.pods {
			if !s.Starving(job) {
				break
			}
			try(pod)
		}
		if !s.Pipelined(job) {
			st.Discard()
			e.recorder.noteDiscarded(job)
			e.touched, e.ousted = e.touched[:0], e.ousted[:0]
			continue
		}
		st.Commit()
		// Ranks change only if an attempt is kept.
		if e.keep(q) || !s.LocalJobOrder() && job.Count(sim.PodPipelined) != pipelined {
			left = e.sorted(left)
		}
	}
}

// sorted returns those of some members that starve, in the plugins' order.
func (e *evictor) sorted(members []seat) []seat {
	e.members = slices.DeleteFunc(append(e.members[:0], members...), func(m seat) bool { return m.Tag == sated })
	slices.SortFunc(e.members, func(a, b seat) int { return e.Hooks.CompareJobs(a.Job, b.Job) })
	return e.members
}

// keep ends an attempt that was committed. It reports whether that evicted a pod of a job that waits.
func (e *evictor) keep(q *starvingQueue) (reranked bool) {
	reranked = slices.ContainsFunc(e.ousted, func(victim *sim.Pod) bool { return e.roster.Of(victim.Job.Index) != nil })
	e.candidates.sync()
	if len(e.ousted) > 0 {
		e.evictions++
		e.recorder.abandon()
	}
	if len(e.ousted) > 0 || len(e.touched) > 0 && e.scope == otherQueues {
		e.assess(q)
	}
	e.touched, e.ousted, e.reranked = e.touched[:0], e.ousted[:0], e.reranked || reranked
	return reranked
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
	if !e.findPromising(pod, scope) {
		return nil
	}
	if !e.Search.SteadyEvicting(pod) {
		e.failed = failedSearch{}
	}
	candidates, local := e.Search.RankForEviction(pod, e.promising, scored)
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
	st, nominate, ousted := e.s.Begin(), false, len(e.ousted)
	for !node.HasRoom(pod.Shape) || e.outcome == sim.Preempted && !e.allocatable(pod) {
		if len(victims) == 0 {
			st.Discard()
			e.ousted = e.ousted[:ousted]
			return false
		}
		moveFirstToFront(victims, func(a, b *sim.Pod) int { return e.s.CompareVictims(a, b, pod.Job.Queue) })
		victim := victims[0]
		victims = victims[1:]
		st.Evict(victim, pod, e.outcome, e.victims.agreedBy...)
		e.ousted = append(e.ousted, victim)
		nominate = nominate || e.outcome == sim.Reclaimed || !victim.Shape.BestEffort
	}
	st.Pipeline(pod, node)
	if !slices.Contains(e.touched, node) {
		e.touched = append(e.touched, node)
	}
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
