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
	// shortage is what last kept it from starting, if that was a lack of free room.
	shortage shortage
	// refused is the plan's outlook when it last had free room but no spots, or 0.
	refused int64

	// spots is its reservation, from start, or nil. It was the earliest possible
	// when the plan's gains were planned.
	spots   []spot
	start   sim.Time
	planned int64
	holder  int // its place among the plan's holders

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
	entries []*entry
	entryOf []*entry // by job index
	// unsorted is set when a local job order may rank the entries otherwise.
	unsorted bool
	capacity sim.Vector // the fleet's, as last seen
	// watched jobs may have other pods pending than their entries say.
	watched   []*sim.Job
	isWatched []bool
	// unused are the entries of jobs that have started, to be used again.
	unused []*entry
}

func newLine(s *sim.Session) line {
	w := s.World()
	return line{session: s, entryOf: make([]*entry, len(w.Jobs)), isWatched: make([]bool, len(w.Jobs)), capacity: w.Vector(nil)}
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
	if capacity := l.session.Capacity(); !slices.Equal(l.capacity, capacity) {
		copy(l.capacity, capacity)
		l.unsorted = true
	}
	watched := l.watched[:0]
	for _, job := range l.watched {
		// Pods that are on their way out will come back as pending ones.
		l.isWatched[job.Index] = job.Count(sim.PodAbsent)+job.Count(sim.PodEvicted)+job.Count(sim.PodReleasing) > 0
		if l.isWatched[job.Index] {
			watched = append(watched, job)
		}
		next := l.entryFor(job)
		if e := l.entryOf[job.Index]; e != nil {
			l.unsorted = true
			if next != nil && slices.EqualFunc(next.wants, e.wants, func(a, b want) bool { return slices.Equal(a.pods, b.pods) }) {
				continue
			}
			dropped(e)
			l.leave(slices.Index(l.entries, e), nil)
			changed = true
		}
		if next != nil {
			l.join(0, next)
			changed = true
		}
	}
	l.watched = watched
	return changed
}

// join puts a job in its place among the entries from an index on.
func (l *line) join(from int, e *entry) {
	at := len(l.entries)
	if at > from && l.compare(e, l.entries[at-1]) < 0 {
		at, _ = slices.BinarySearchFunc(l.entries[from:], e, l.compare)
		at += from
	}
	l.entries, l.entryOf[e.job.Index] = slices.Insert(l.entries, at, e), e
}

// leave takes an entry out. If its job wants more, it comes back further down.
func (l *line) leave(at int, more *entry) {
	job := l.entries[at].job
	l.entryOf[job.Index] = nil
	if at == 0 && len(l.entries) > 1 {
		l.entries[0], l.entries = nil, l.entries[1:] // a long line need not move up
	} else {
		l.entries = slices.Delete(l.entries, at, at+1)
	}
	if more != nil {
		l.join(at, more)
		l.unsorted = l.unsorted || at > 0 && l.compare(l.entries[at-1], l.entries[at]) > 0
	}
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
