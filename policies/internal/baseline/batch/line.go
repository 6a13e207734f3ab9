package batch

import (
	"cmp"
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// An entry is a job in line, with the pods that must start together.
type entry struct {
	job    *sim.Job
	wants  []want
	length sim.Time
	// stuck jobs failed to start on an idle fleet, and so only take their chances.
	stuck bool
	// vetted is the plan's fleetEpoch in which it was last seen to fit in the empty fleet.
	vetted int

	// inLine is its seat among all, and aside the one in its lot or among those awake.
	inLine, aside seat
	// lot is where it is parked, or nil, and lacking the index of the want that it is parked for.
	lot, wokenFrom *lot
	lacking        int

	// spots is its reservation, from start, or nil. It was the earliest possible
	// when the plan's count of gains was planned.
	spots   []spot
	start   sim.Time
	planned int64
	holder  int    // its place among the plan's holders
	holes   *holes // of its first want's shape
	// hopeful has every node with a slot for it before its start, save its own, in order. Nil stands for all.
	hopeful []*timeline
	sifted  int // how many those were when last sifted

	// Most jobs are one pod, which then costs no allocation of its own.
	firstWant [1]want
	firstPod  [1]*sim.Pod
}

// neverPlanned is less than any count of gains.
const neverPlanned = -1

// fitsByRoom reports whether only more room can give the job spots where it had none.
// First fit may place unlike pods in less room when it could not in more, and a pod
// that needs a node of its own may also be waiting for another of its job to leave.
func (e *entry) fitsByRoom() bool {
	w := e.wants[0]
	return len(e.wants) == 1 && (!w.shape.DistinctNodes || len(w.pods) == len(e.job.Pods))
}

// A want is pending pods of one role.
type want struct {
	shape *sim.Shape
	pods  []*sim.Pod
	// choice is how many such pods the empty fleet holds, if the job has other wants.
	choice int
}

// perNode returns how many of so many pods one node may take, room aside.
func (w want) perNode(pods int) int { return min(pods, w.shape.MostPerNode()) }

// A line is the jobs that wait, kept in order from one cycle to the next.
type line struct {
	session *sim.Session
	// all has every entry: in the job order, if that is local.
	all     lane
	entryOf []*entry // by job index
	// parked is set if the entries have a second seat.
	parked bool
	parking
	capacity sim.Vector // the fleet's, as last seen
	// watched jobs may have other pods pending than their entries say.
	watched   []*sim.Job
	isWatched []bool
	// unused are the entries of jobs that have started, to be used again.
	unused  []*entry
	scratch []*entry
}

func newLine(s *sim.Session, parked bool) line {
	w := s.World()
	return line{
		session: s, entryOf: make([]*entry, len(w.Jobs)), isWatched: make([]bool, len(w.Jobs)), capacity: w.Vector(nil),
		parked: parked, parking: parking{lotOf: map[lack]*lot{}},
	}
}

func (l *line) compare(a, b *entry) int { return l.session.CompareJobs(a.job, b.job) }

func (l *line) watch(job *sim.Job) {
	if !l.isWatched[job.Index] {
		l.isWatched[job.Index], l.watched = true, append(l.watched, job)
	}
}

// catchUp corrects the line for the watched jobs, and reports whether it changed.
// It tells dropped of each entry that it takes out.
func (l *line) catchUp(dropped func(*entry)) (changed bool) {
	// Their ranks may have changed, so all leave their seats before any looks for one.
	for _, job := range l.watched {
		if e := l.entryOf[job.Index]; e != nil {
			l.unseat(e)
		}
	}
	if capacity := l.session.Capacity(); !slices.Equal(l.capacity, capacity) {
		copy(l.capacity, capacity)
		l.reorder()
	}
	watched := l.watched[:0]
	for _, job := range l.watched {
		// Pods that are on their way out will come back as pending ones.
		l.isWatched[job.Index] = job.Count(sim.PodAbsent)+job.Count(sim.PodEvicted)+job.Count(sim.PodReleasing) > 0
		if l.isWatched[job.Index] {
			watched = append(watched, job)
		}
		e, next := l.entryOf[job.Index], l.entryFor(job)
		if e != nil && next != nil && slices.EqualFunc(next.wants, e.wants, func(a, b want) bool { return slices.Equal(a.pods, b.pods) }) {
			l.join(e)
			continue
		}
		if e != nil {
			dropped(e)
			l.entryOf[job.Index] = nil
		}
		l.join(next)
		changed = changed || e != nil || next != nil
	}
	l.watched = watched
	return changed
}

// reorder seats the entries afresh if they are out of order.
func (l *line) reorder() {
	l.scratch = l.all.appendTo(l.scratch[:0])
	if slices.IsSortedFunc(l.scratch, l.compare) {
		return
	}
	for _, e := range l.scratch {
		l.unseat(e)
	}
	for _, e := range l.scratch {
		l.join(e)
	}
}

// join puts an entry in its place, awake, unless it is nil.
func (l *line) join(e *entry) {
	if e == nil {
		return
	}
	l.entryOf[e.job.Index], e.lot = e, nil
	l.all.insert(&e.inLine, e, l.compare)
	if l.parked {
		l.awake.insert(&e.aside, e, l.compare)
	}
}

func (l *line) unseat(e *entry) {
	l.all.remove(&e.inLine)
	if l.parked {
		l.side(e).remove(&e.aside)
	}
}

func (l *line) leave(e *entry) {
	l.unseat(e)
	l.entryOf[e.job.Index] = nil
}

// entryFor returns a new entry for a job, or nil if it has nothing to start.
func (l *line) entryFor(job *sim.Job) *entry {
	if job.Count(sim.PodPending) == 0 || job.AwaitsPods() {
		return nil
	}
	e := reuse(&l.unused)
	// A job that takes no time still needs its room for an instant.
	*e = entry{job: job, length: max(job.Spec.ExpectedLength(), 1), planned: neverPlanned}
	if pending := l.session.PendingPods(job, e.firstPod[:0]); len(pending) == 1 {
		e.wants = append(e.firstWant[:0], want{shape: pending[0].Shape, pods: pending})
	} else {
		e.wants = l.wantsOf(job, pending)
	}
	return e
}

// reuse takes the last of the unused values, or makes a new one.
func reuse[T any](unused *[]*T) *T {
	last := len(*unused) - 1
	if last < 0 {
		return new(T)
	}
	spare := (*unused)[last]
	*unused = (*unused)[:last]
	return spare
}

// wantsOf returns the pods that a job lacks of its minimum or, once it has that, its next pod.
func (l *line) wantsOf(job *sim.Job, pending []*sim.Pod) []want {
	wants := make([]want, len(job.Roles))
	taken := 0
	take := func(needed func(*sim.Pod) bool) {
		pending = slices.DeleteFunc(pending, func(pod *sim.Pod) bool {
			if !needed(pod) {
				return false
			}
			w := &wants[pod.Role.Index]
			w.shape, w.pods = pod.Shape, append(w.pods, pod)
			taken++
			return true
		})
	}
	take(func(pod *sim.Pod) bool {
		return job.RoleMinimums() && pod.Role.Occupying()+len(wants[pod.Role.Index].pods) < int(pod.Role.Spec.MinAvailable)
	})
	take(func(*sim.Pod) bool { return taken == 0 || job.Occupying()+taken < int(job.Spec.MinAvailable) })
	wants = slices.DeleteFunc(wants, func(w want) bool { return w.pods == nil })
	if len(wants) > 1 {
		// First fit does best if the pods with the least choice go first.
		for i := range wants {
			wants[i].choice = l.choiceOf(wants[i].pods[0])
		}
		slices.SortStableFunc(wants, func(a, b want) int { return cmp.Compare(a.choice, b.choice) })
	}
	return wants
}

func (l *line) choiceOf(pod *sim.Pod) (slots int) {
	for _, node := range l.session.Nodes() {
		if l.session.Suits(pod, node) {
			slots += slotsIn(node.Capacity(), pod.Shape.Requests, pod.Shape.MostPerNode())
		}
	}
	return slots
}
