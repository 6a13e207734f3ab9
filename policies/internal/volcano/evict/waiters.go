package evict

import (
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/hook"
	"github.com/scoria-sim/scoria/sim/search"
	"github.com/scoria-sim/scoria/sim/waitq"
)

// Shortcut HopelessJobs. Most jobs that wait have no node that is worth an attempt. Those of one
// demand and rule form a cohort, which costs a look at two counts. A queue in which no job has hope
// gets no turn.

// A member is a job that waited for a node when the action began.
type member = waitq.Member[waiter]

// A seat's tag is the number of the cohort that speaks for its member, or one of the two below.
type seat = waitq.Seat[waiter]

const (
	sated = iota
	apart
)

type waiter struct {
	// cohort is nil if the job may evict its own pods, or has some pending in several roles.
	cohort *cohort
	// heldIn is the last cycle in which it had an earmark.
	heldIn             int64
	starves, nominated bool
	// apart is set if its cohort does not speak for it: it has none, or is a nominee.
	apart bool
	// nominee is its pod, if it is a single one and nominated.
	nominee    *sim.Pod
	nomination search.Nomination
	queue      *starvingQueue
}

// A starvingQueue is a queue, as far as it has jobs that starve.
type starvingQueue struct {
	queue *sim.Queue
	// starving counts its jobs that starve, and nominated those of them with nominated pods.
	starving, nominated int
	cohorts             []*cohort
	apart               []*member
	// works is what hasWork last said, if known.
	works, known bool
	// first is the index of its earliest job that starves, where the order of queues depends on that.
	first int
	last  recording
}

type cohort struct {
	number int
	// members counts them, and unheld those with no earmark.
	members, unheld headcount
	roomy, yielding *candidates
	demand
	shape *sim.Shape
	rule  *victimRule // the one that yielding is under
	key   cohortKey
}

type headcount struct{ all, apart int32 }

func (h *headcount) add(w *waiter, sign int32) {
	h.all += sign
	if w.apart {
		h.apart += sign
	}
}

type cohortKey struct {
	queue, demand int
	below         int64
}

func (e *evictor) enter(m *member) (tag int) {
	job, w := m.Job, &m.Value
	*w = waiter{queue: &e.queues[job.Queue.Index], starves: e.starves(job)}
	if !w.starves {
		return sated
	}
	w.cohort, w.nominated = e.cohortOf(job), job.HasNominated()
	if w.nominated && len(job.Pods) == 1 && e.scope == ownQueue {
		w.nominee, w.nomination = &job.Pods[0], e.Search.NominationOf(&job.Pods[0])
	}
	w.apart = w.cohort == nil || w.nominee != nil
	w.queue.count(w, 1)
	if w.cohort != nil {
		w.cohort.members.add(w, 1)
	}
	if w.apart {
		w.queue.apart = append(w.queue.apart, m)
	}
	if w.apart || w.nominated && e.marks(e.scope) {
		return apart
	}
	return w.cohort.number
}

func (q *starvingQueue) count(w *waiter, sign int) {
	q.starving += sign
	if w.nominated {
		q.nominated += sign
	}
}

// marks reports whether it matters which pods an attempt marks as tried. Preempt reads the marks
// again when it turns to each job's own pods.
func (e *evictor) marks(scope scope) bool { return e.readLater || scope == ownQueue }

func (e *evictor) leave(m *member) {
	w, q := &m.Value, m.Value.queue
	if !w.starves {
		return
	}
	q.count(w, -1)
	if w.apart {
		q.apart = without(q.apart, m)
	}
	if c := w.cohort; c != nil {
		c.members.add(w, -1)
		if c.members.all == 0 {
			q.cohorts, e.unusedNumbers = without(q.cohorts, c), append(e.unusedNumbers, c.number)
			delete(e.cohorts, c.key)
		}
	}
}

// without takes an item out of a list, whose order does not matter.
func without[T comparable](list []T, item T) []T {
	last := len(list) - 1
	list[slices.Index(list, item)] = list[last]
	return list[:last]
}

// starves reports whether a waiting job may evict.
func (e *evictor) starves(job *sim.Job) bool { return e.Hooks.Starving(job) && e.Hooks.Valid(job) }

func (e *evictor) cohortOf(job *sim.Job) *cohort {
	role := slices.IndexFunc(job.Roles, func(r sim.Role) bool { return r.Count(sim.PodPending) > 0 })
	if !e.skips || role < 0 || e.mayEvictOwn(job) || job.Roles[role].Count(sim.PodPending) < job.Count(sim.PodPending) {
		return nil
	}
	pod, rule := job.FirstPod(&job.Roles[role]), victimRule{}
	if e.scope == ownQueue {
		rule = e.rules.ruleFor(job, ownQueue)
	}
	d := e.candidates.demandOf(pod)
	key := cohortKey{job.Queue.Index, d.number, rule.below}
	if rule.allowsNone() {
		key.below = belowAll
	}
	c := e.cohorts[key]
	if c == nil {
		c = &cohort{number: e.newNumber(), demand: d, shape: pod.Shape, rule: new(rule), key: key}
		q := &e.queues[key.queue]
		e.cohorts[key], q.cohorts = c, append(q.cohorts, c)
	}
	return c
}

func (e *evictor) mayEvictOwn(job *sim.Job) bool {
	return e.scope == ownQueue && job.Placed() > 0 && !e.rules.sparesOwn(job)
}

func (e *evictor) newNumber() int {
	last := len(e.unusedNumbers) - 1
	if last < 0 {
		e.hopes = append(e.hopes, false)
		return len(e.hopes) - 1
	}
	number := e.unusedNumbers[last]
	e.unusedNumbers = e.unusedNumbers[:last]
	return number
}

// belowAll is under every priority.
const belowAll = -1 << 40

// refresh brings the roster up to date, and lists the queues that have starving jobs.
func (e *evictor) refresh() {
	askAgain := e.roster.Refresh()
	e.starving = e.starving[:0]
	for _, line := range e.roster.Busy {
		q := &e.queues[line]
		for i := 0; i < len(e.roster.Lines[line]) && askAgain; i++ {
			if m := &e.roster.Lines[line][i]; m.Value.starves != e.starves(m.Job) {
				e.leave(m.Member)
				m.Tag = e.enter(m.Member)
			}
		}
		for _, c := range q.cohorts {
			c.unheld = c.members
		}
		if q.starving > 0 {
			e.starving = append(e.starving, q)
		}
	}
	for _, earmark := range e.Cluster.Earmarks() {
		w := &e.roster.Of(int(earmark.Job)).Value
		w.heldIn = e.Cluster.Cycle
		if w.cohort != nil {
			w.cohort.unheld.add(w, -1)
		}
	}
}

// assess sets the hope of the queue's cohorts, which holds until an attempt is kept that evicts or
// reclaims. It reports whether a job that is not apart has any.
func (e *evictor) assess(q *starvingQueue) (found bool) {
	e.candidates.sync()
	if e.scope == ownQueue {
		e.Hooks.Assume.RoomToAllocate(q.queue, e.room)
		e.room[sim.Pods] = hook.Unlimited
	} else if donors := e.rules.donors.mask(e.Cluster); donors != e.allDonors.donors {
		e.allDonors = &victimRule{donors: donors}
	}
	for _, c := range q.cohorts {
		hope := c.unheld.all > 0 && (e.scope == ownQueue && e.mayMakeRoom(c) || e.scope != ownQueue && e.mayReclaim(c))
		e.hopes[c.number], found = hope, found || hope && c.unheld.all > c.unheld.apart
	}
	return found
}

func (e *evictor) mayMakeRoom(c *cohort) bool {
	x := e.candidates
	return c.requests.Fits(e.room) && x.any(&c.roomy, &c.demand, noVictim) || c.key.below != belowAll && x.any(&c.yielding, &c.demand, c.rule)
}

func (e *evictor) mayReclaim(c *cohort) bool {
	x := e.candidates
	if c.rule != e.allDonors {
		c.rule, c.yielding = e.allDonors, nil
	}
	hope := x.any(&c.roomy, &c.demand, noVictim) || x.any(&c.yielding, &c.demand, c.rule)
	if pod := e.standIn; hope && pod != nil {
		pod.Shape, pod.Job.Queue = c.shape, e.Cluster.Queues[c.key.queue]
		return e.Hooks.Preemptive(pod)
	}
	return hope
}

// hasWork is false of a queue whose turn is sure to leave no trace.
func (e *evictor) hasWork(q *starvingQueue) bool {
	if !e.skips {
		e.candidates.sync()
		return true
	}
	if e.scope == otherQueues && e.s.Overused(q.queue) {
		return false
	}
	e.Cluster.Shortcuts.Hit(shortcut.HopelessJobs)
	busy := func(m *member) bool {
		// With no pod of its own to evict, a job can find inside itself only the room that it has not found outside.
		return !e.idle(m, e.scope, false) || e.scope == ownQueue && m.Value.cohort == nil && !e.idle(m, ownJob, false)
	}
	found := e.assess(q)
	return e.readLater && q.nominated > 0 || slices.ContainsFunc(q.apart, busy) ||
		found && (e.scope == ownQueue || slices.ContainsFunc(e.roster.Lines[q.queue.Index], func(m seat) bool { return e.mayAct(m) && busy(m.Member) }))
}

// mayAct is false of most members that are idle, and quick.
func (e *evictor) mayAct(m seat) bool { return e.hopes[m.Tag] && m.Value.heldIn != e.Cluster.Cycle }

// hopeful is false if the waiter's cohort has no hope.
func (e *evictor) hopeful(w *waiter) bool { return w.cohort == nil || e.hopes[w.cohort.number] }

// idle is true of a starving member on which an attempt is sure to leave no trace. With marks, it counts
// as one that a nominated pod is marked as tried.
func (e *evictor) idle(m *member, scope scope, marks bool) bool {
	w := &m.Value
	if held := w.heldIn == e.Cluster.Cycle; held || !e.skips {
		return held
	}
	tried := w.nominee != nil && e.Cluster.Tried(w.nominee)
	switch {
	case tried && scope != otherQueues && w.nomination.Passes(): // see mayPreempt
		e.recorder.readNode(w.nomination.Node)
		return true
	case marks && !tried && w.nominated:
		return false
	case w.cohort != nil && (scope == ownQueue || !e.hopeful(w)):
		return !e.hopeful(w)
	}
	return e.hopeless(m.Job, scope)
}
