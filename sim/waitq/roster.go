package waitq

import (
	"slices"

	"github.com/scoria-sim/scoria/internal/bitset"
	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim/cluster"
)

// A Roster is for an action that keeps something of its own about each job that waits for a node.
//
// Shortcut Rosters. It stays in order from one cycle to the next, and only a job that has changed
// leaves and enters again. One that merely held room for a cycle has not.
type Roster[T any] struct {
	// Lines has each queue's members: in the plugins' order if that is local, and else in order of arrival.
	Lines [][]Seat[T]
	// Busy has the indexes of the lines that have any.
	Busy []int

	q          *Queue
	changes    *changedJobs
	stages     lists
	enter      func(*Member[T]) (tag int)
	leave      func(*Member[T])
	byJob      []*Member[T]
	fleetEpoch int64
	// A refresh collects each line's entrants and leavers, and lists the lines that have either.
	entrants, leavers [][]Seat[T]
	touched           []int
	unused            []*Member[T]
}

// A Member is a job of a roster.
type Member[T any] struct {
	Value T
	// Job must not be used once the member is leaving, since it may have finished.
	Job         *cluster.Job
	fingerprint uint64
	line        int32
	left        bool
}

// A Seat is a member's place in a line. Its tag is the action's own, by which to pass over most
// members without missing the CPU's cache.
type Seat[T any] struct {
	*Member[T]
	Tag int
}

// changedJobs collects the indexes of jobs, each once.
type changedJobs struct {
	indexes []int
	listed  bitset.Set
}

func (c *changedJobs) add(job *cluster.Job) {
	if !c.listed.Has(job.Index) {
		c.listed.Add(job.Index)
		c.indexes = append(c.indexes, job.Index)
	}
}

// NewRoster returns a roster of the jobs at some stages. It must be made before any job arrives.
// enter is to fill in a member's value, and return its tag.
func NewRoster[T any](q *Queue, enter func(*Member[T]) int, leave func(*Member[T]), stages ...Stage) *Roster[T] {
	jobs, queues := len(q.entryOf), len(q.c.Queues)
	r := &Roster[T]{
		q: q, changes: &changedJobs{listed: bitset.New(jobs)}, enter: enter, leave: leave, byJob: make([]*Member[T], jobs),
		Lines: make([][]Seat[T], queues), entrants: make([][]Seat[T], queues), leavers: make([][]Seat[T], queues),
	}
	for _, stage := range stages {
		r.stages |= 1 << stage
	}
	q.rosters = append(q.rosters, r.changes)
	return r
}

// Of returns the member that is the job of some index, or nil.
func (r *Roster[T]) Of(job int) *Member[T] { return r.byJob[job] }

// Refresh takes in the jobs that have changed. It reports whether the fleet has, or plugins may
// for another reason say something else of the members that stay.
func (r *Roster[T]) Refresh() (askAgain bool) {
	c := r.q.c
	r.q.Update()
	keeps, newFleet := c.Shortcuts.On(shortcut.Rosters), r.fleetEpoch != c.FleetEpoch
	r.fleetEpoch = c.FleetEpoch
	for stage := Stage(0); stage < stageCount && (newFleet || !keeps); stage++ {
		for i := 0; i < len(r.q.lists[stage]) && r.stages.has(stage); i++ {
			r.changes.add(r.q.lists[stage][i].job)
		}
	}
	for _, index := range r.changes.indexes {
		r.changes.listed.Remove(index)
		m, e := r.byJob[index], r.q.entryOf[index]
		waits := e != nil && e.in&r.stages != 0
		// The rank of a job that has pods placed may depend on the fleet's capacity.
		if m != nil && waits && keeps && m.fingerprint == c.JobFingerprint(e.job) && (!newFleet || e.job.Placed() == 0) {
			c.Shortcuts.Hit(shortcut.Rosters)
			continue
		}
		if m != nil {
			r.leave(m)
			m.left, r.byJob[index] = true, nil
			r.note(r.leavers, Seat[T]{Member: m})
		}
		if waits {
			m = reuse(&r.unused)
			*m = Member[T]{Job: e.job, fingerprint: c.JobFingerprint(e.job), line: int32(e.job.Queue.Index)}
			r.byJob[index] = m
			r.note(r.entrants, Seat[T]{m, r.enter(m)})
		}
	}
	for _, line := range r.touched {
		r.reorder(line)
	}
	r.changes.indexes, r.touched = r.changes.indexes[:0], r.touched[:0]
	return newFleet || !r.q.hooks.Assume.Local
}

func (r *Roster[T]) note(lists [][]Seat[T], m Seat[T]) {
	if len(r.entrants[m.line])+len(r.leavers[m.line]) == 0 {
		r.touched = append(r.touched, int(m.line))
	}
	lists[m.line] = append(lists[m.line], m)
}

// fewLeavers is the most that are found faster one by one than by a look at every member.
const fewLeavers = 6

// reorder takes a line's leavers out, and merges its entrants in from the back.
func (r *Roster[T]) reorder(index int) {
	line, entrants, leavers := r.Lines[index], r.entrants[index], r.leavers[index]
	wasBusy := len(line) > 0
	if len(leavers) > fewLeavers {
		line = slices.DeleteFunc(line, func(m Seat[T]) bool { return m.left })
	} else {
		for _, m := range leavers {
			at := slices.IndexFunc(line, func(other Seat[T]) bool { return other.Member == m.Member })
			line = slices.Delete(line, at, at+1)
		}
	}
	slices.SortFunc(entrants, r.compare)
	end := len(line)
	line = append(line, entrants...)
	for i, m := range slices.Backward(entrants) {
		at, _ := slices.BinarySearchFunc(line[:end], m, r.compare)
		copy(line[at+i+1:], line[at:end])
		line[at+i], end = m, at
	}
	if wasBusy && len(line) == 0 {
		at := slices.Index(r.Busy, index)
		r.Busy = slices.Delete(r.Busy, at, at+1)
	} else if !wasBusy {
		r.Busy = append(r.Busy, index)
	}
	for _, m := range leavers {
		r.unused = append(r.unused, m.Member)
	}
	r.Lines[index], r.entrants[index], r.leavers[index] = line, entrants[:0], leavers[:0]
}

func (r *Roster[T]) compare(a, b Seat[T]) int {
	if r.q.hooks.Assume.LocalJobOrder {
		return r.q.hooks.CompareJobs(a.Job, b.Job)
	}
	return a.Job.Index - b.Job.Index
}
