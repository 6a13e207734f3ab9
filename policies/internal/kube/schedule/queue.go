package schedule

import (
	"cmp"
	"container/heap"
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/hook"
)

// A pod that has been parked for longer than mostParked is woken at the next multiple of retryPeriod.
const mostParked, retryPeriod = 5 * sim.Minute, 30 * sim.Second

// A queue is the scheduling queue. Its entries are batches, each of which stands where any of its
// pods would stand alone.
type queue struct {
	s *sim.Session
	// ready has the active queue, and behind it the backoff queue. It is empty between instants.
	ready ready
	// parked has the unschedulable pods, in the order of their stamps.
	parked []*batch
	stamps int64
	// backoffs has the backoff after each number of failures, up to the longest.
	backoffs []sim.Time
	// begun is a batch whose pods before the place of reached have failed, but are still in it.
	begun   *batch
	reached int64
	merges  bool
	store   store
}

func (q *queue) init(s *sim.Session, settings Settings) {
	q.s, q.backoffs, q.ready.byPriority = s, []sim.Time{0}, settings.ByPriority
	for wait := settings.InitialBackoff; wait < settings.MaxBackoff; wait *= 2 {
		q.backoffs = append(q.backoffs, wait)
	}
	q.backoffs = append(q.backoffs, settings.MaxBackoff)

	plugins := s.Parts().Hooks.Plugins
	for _, order := range hook.Collect(plugins, func(h *sim.Hooks) func(a, b *sim.Job) int { return h.JobOrder }) {
		q.ready.orders = append(q.ready.orders, func(a, b *sim.Pod) int { return order.Call(a.Job, b.Job) })
	}
	for _, order := range hook.Collect(plugins, func(h *sim.Hooks) func(a, b *sim.Pod) int { return h.PodOrder }) {
		q.ready.orders = append(q.ready.orders, order.Call)
	}
	q.merges = len(q.ready.orders) == 0 && s.Shortcuts().On(shortcut.KubeBatches)
}

// add makes a new pod active.
func (q *queue) add(pod *sim.Pod, k *kind) {
	q.finishBegun()
	b := q.store.single(pod, k, 0)
	q.stamp(b)
	heap.Push(&q.ready, b)
}

func (q *queue) stamp(b *batch) {
	q.stamps++
	b.stamp, b.stamped = q.stamps, q.s.Now()
}

// first returns the batch with the next pod, or nil.
func (q *queue) first() *batch {
	if len(q.ready.batches) == 0 {
		return nil
	}
	if q.begun != q.ready.batches[0] {
		q.finishBegun()
	}
	return q.ready.batches[0]
}

// take removes the first pod of a line of the first batch. The pods before it have failed.
func (q *queue) take(b *batch, line int) *sim.Pod {
	m := q.store.shift(b, line)
	q.begun, q.reached = b, m.place
	if len(b.lines) == 0 {
		q.begun = nil
		q.store.release(heap.Pop(&q.ready).(*batch))
	}
	return m.pod
}

// finishBegun parks the pods of the begun batch that have failed. That is put off for as long as
// nothing else needs to know, since mostly the rest of the batch fails too.
func (q *queue) finishBegun() {
	b := q.begun
	if b == nil {
		return
	}
	q.begun = nil
	for _, failed := range q.store.split(b, q.reached) {
		q.park(failed)
	}
	if len(b.lines) == 0 {
		q.store.release(heap.Remove(&q.ready, slices.Index(q.ready.batches, b)).(*batch))
	}
}

// failAll parks the first batch.
func (q *queue) failAll(b *batch) {
	heap.Pop(&q.ready)
	q.begun, b.shares = nil, b.lines[0].rejectedBy.shared()
	q.park(b)
}

// fail parks a pod that was taken.
func (q *queue) fail(pod *sim.Pod, k *kind, failures int, rejectedBy plugins, nominee bool) {
	q.finishBegun()
	b := q.store.single(pod, k, rejectedBy)
	b.failures, b.nominee, b.shares = failures, nominee, k.simple && !nominee && rejectedBy.shared()
	q.park(b)
}

func (q *queue) park(b *batch) {
	q.stamp(b)
	b.failures = min(b.failures+1, len(q.backoffs)-1)
	b.backoffEnd = second(b.stamped) + q.backoffs[b.failures]
	if last := len(q.parked) - 1; q.merges && last >= 0 && b.follows(q.parked[last]) {
		q.s.Shortcuts().Hit(shortcut.KubeBatches)
		q.parked[last] = q.store.merge(q.parked[last], b)
		return
	}
	q.parked = append(q.parked, b)
}

func second(t sim.Time) sim.Time { return t - t%sim.Second }

// wake makes ready the parked batches that pass a test.
func (q *queue) wake(wakes func(*batch) bool) {
	q.parked = slices.DeleteFunc(q.parked, func(b *batch) bool {
		if !wakes(b) {
			return false
		}
		b.backsOff = b.backoffEnd >= second(q.s.Now())
		heap.Push(&q.ready, b)
		return true
	})
}

// wakeOverdue is the periodic retry.
func (q *queue) wakeOverdue() {
	if now := q.s.Now(); q.nextRetry() <= now && now%retryPeriod == 0 {
		q.wake(func(b *batch) bool { return now-b.stamped > mostParked })
	}
}

func (q *queue) nextRetry() sim.Time {
	if len(q.parked) == 0 {
		return sim.Never
	}
	return ((q.parked[0].stamped+mostParked)/retryPeriod + 1) * retryPeriod
}

// separate gives a batch of its own to each pod of the parked batches that pass a test.
func (q *queue) separate(test func(*batch) bool) {
	q.finishBegun()
	q.parked = q.store.separate(q.parked, test)
}

// remove takes out a pod that no longer waits, though it was not this scheduler that bound it.
func (q *queue) remove(pod *sim.Pod) {
	has := func(b *batch) bool { return b.find(pod) != nil }
	q.separate(has)
	q.parked = slices.DeleteFunc(q.parked, has)
	q.ready.batches = slices.DeleteFunc(q.store.separate(q.ready.batches, has), has)
	heap.Init(&q.ready)
}

// awaitsTurn reports whether the pod is still to be tried in this instant.
func (q *queue) awaitsTurn(pod *sim.Pod) bool {
	return slices.ContainsFunc(q.ready.batches, func(b *batch) bool {
		m := b.find(pod)
		return m != nil && (b != q.begun || m.place > q.reached)
	})
}

// ready is a heap.
type ready struct {
	batches    []*batch
	byPriority bool
	orders     []func(a, b *sim.Pod) int
}

func (r *ready) Len() int      { return len(r.batches) }
func (r *ready) Swap(i, j int) { r.batches[i], r.batches[j] = r.batches[j], r.batches[i] }
func (r *ready) Push(b any)    { r.batches = append(r.batches, b.(*batch)) }

func (r *ready) Pop() any {
	last := r.batches[len(r.batches)-1]
	r.batches = r.batches[:len(r.batches)-1]
	return last
}

func (r *ready) Less(i, j int) bool {
	a, b := r.batches[i], r.batches[j]
	switch {
	case a.backsOff != b.backsOff:
		return b.backsOff
	case a.backsOff && a.backoffEnd != b.backoffEnd:
		return a.backoffEnd < b.backoffEnd
	case r.byPriority && a.priority != b.priority:
		return a.priority > b.priority
	}
	for _, order := range r.orders {
		if opinion := order(a.pod, b.pod); opinion != 0 {
			return opinion < 0
		}
	}
	return cmp.Or(cmp.Compare(a.stamp, b.stamp), cmp.Compare(a.front, b.front)) < 0
}
