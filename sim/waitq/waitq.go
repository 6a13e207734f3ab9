// Package waitq keeps the jobs that wait, so that an action meets only those that might succeed.
//
// Jobs of one queue with equal needs form a group, and groups that ask for the same resources form
// a lane. A [Pass] can skip either as a whole.
//
// Invariants: a job that is filed in a group or among the nominees has not changed since, for the
// cluster tells the queue before any change, and it then makes the job loose. A loose job gets a
// turn whatever it needs, unless it is filed again first. A job is skipped only if an attempt on
// it is sure to fail, and whatever trace that would leave is left.
package waitq

import (
	"math/bits"
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/hook"
	"github.com/scoria-sim/scoria/sim/search"
)

// A Stage is something that a job can be waiting for.
type Stage uint8

// The stages at which jobs wait.
const (
	// ToAdmit jobs are Pending.
	ToAdmit Stage = iota
	// ToPlace jobs are admitted, and have pending pods that are not best-effort.
	ToPlace
	// ToBackfill jobs are admitted, and have best-effort pods pending or pipelined.
	ToBackfill
	// ToPlaceByOthers jobs are foreign, and have pending pods.
	ToPlaceByOthers
	stageCount
)

// There is a list for each stage, and these two.
const (
	loose = stageCount + iota
	nominees
	listCount
)

// lists has a bit for each of some lists.
type lists uint8

func only(list Stage, listed bool) lists {
	if listed {
		return 1 << list
	}
	return 0
}

func (l lists) has(list Stage) bool { return l>>list&1 != 0 }

// stagesOf returns the stages at which the job waits.
func stagesOf(job *cluster.Job) (waits lists) {
	switch {
	case job.Foreign():
		return only(ToPlaceByOthers, job.Count(cluster.PodPending) > 0)
	case job.Phase() == cluster.JobPending:
		return 1 << ToAdmit
	}
	waits = only(ToPlace, job.NeedingRoom() > 0) | only(ToBackfill, job.Count(cluster.PodPending) > job.NeedingRoom())
	for i := 0; job.Count(cluster.PodPipelined) > 0 && i < len(job.Roles); i++ {
		role := &job.Roles[i]
		waits |= only(ToBackfill, role.Shape.BestEffort && role.Count(cluster.PodPipelined) > 0)
	}
	return waits
}

// An entry is a job that waits, or has done so since the last update.
type entry struct {
	job *cluster.Job
	// in says which lists have it, and at where.
	in lists
	at [listCount]int32
	// changed is set until the lists of the stages are corrected for it.
	changed, volatile bool
	// fresh is set until its first turn at a stage and after one that held room, and failed if its last turn placed too little.
	fresh, failed bool
	since         int64 // the cycle in or after which it came to that stage

	group *group
	rank  int // its place in the group's heap
	nominee
}

// A Queue is all the waiting jobs of a run.
type Queue struct {
	c      *cluster.State
	hooks  *hook.Set
	search *search.Search
	// tracksTried is set if some action reads which nominated pods were tried.
	tracksTried bool

	entryOf  []*entry // by job
	lists    [listCount][]*entry
	shuffled lists // those that may not be in order of arrival
	changed  []*entry
	unused   []*entry
	rosters  []*changedJobs
	volatile int // entries that are
	// fleetSafe is set if no job has been filed since the fleet last changed.
	fleetSafe bool

	groups
	slots slots
	pass  Pass
}

// New returns an empty queue, which must become the cluster's JobWatcher.
func New(c *cluster.State, hooks *hook.Set, search *search.Search, tracksTried bool) *Queue {
	q := &Queue{c: c, hooks: hooks, search: search, tracksTried: tracksTried, entryOf: make([]*entry, len(c.World.Jobs))}
	q.initGroups()
	q.slots.init(c, search)
	q.pass.init(q)
	return q
}

// BeforeJobChange makes the job loose, while its rank still holds.
func (q *Queue) BeforeJobChange(job *cluster.Job) {
	e := q.entryOf[job.Index]
	if e == nil {
		e = q.newEntry(job)
	}
	if !e.changed {
		e.changed, q.changed = true, append(q.changed, e)
		q.loosen(e)
	}
}

// BeforeFleetChange makes loose the jobs whose rank or validity may depend on the fleet's capacity.
func (q *Queue) BeforeFleetChange() {
	if q.fleetSafe {
		return
	}
	q.fleetSafe = true
	for _, e := range slices.Concat(q.lists[ToAdmit], q.lists[ToPlace]) {
		if e.job.Placed() > 0 || e.in.has(nominees) {
			q.loosen(e)
		}
	}
}

func (q *Queue) newEntry(job *cluster.Job) *entry {
	e := reuse(&q.unused)
	*e = entry{job: job}
	q.freshen(e)
	for i := range job.Roles {
		e.volatile = e.volatile || q.search.Volatile(job.Roles[i].Shape)
	}
	if e.volatile {
		q.volatile++
	}
	q.entryOf[job.Index] = e
	return e
}

func (q *Queue) freshen(e *entry) { e.fresh, e.since = q.c.Shortcuts.On(shortcut.FreshJobs), q.c.Cycle }

func (q *Queue) dropEntry(e *entry) {
	q.setListed(e, loose, false)
	q.unwatchNominee(e)
	if e.volatile {
		q.volatile--
	}
	q.entryOf[e.job.Index], q.unused = nil, append(q.unused, e)
}

// reuse takes the last of some unused values, or makes one.
func reuse[T any](unused *[]*T) *T {
	last := len(*unused) - 1
	if last < 0 {
		return new(T)
	}
	value := (*unused)[last]
	*unused = (*unused)[:last]
	return value
}

func (q *Queue) loosen(e *entry) {
	if e.group != nil {
		q.leave(e)
	}
	q.setListed(e, nominees, false)
	q.setListed(e, loose, true)
}

// setListed adds an entry to a list or removes it, unless that is done already.
func (q *Queue) setListed(e *entry, list Stage, listed bool) {
	if e.in.has(list) != listed {
		q.toggle(e, list)
	}
}

func (q *Queue) toggle(e *entry, list Stage) {
	entries, last := q.lists[list], len(q.lists[list])-1
	if e.in.has(list) {
		entries[e.at[list]], entries[last].at[list] = entries[last], e.at[list]
		q.lists[list] = q.lists[list][:last]
		q.shuffled |= only(list, int(e.at[list]) < last)
	} else {
		q.lists[list], e.at[list] = append(q.lists[list], e), int32(last+1)
		q.shuffled |= only(list, list < stageCount && last >= 0 && entries[last].job.Index > e.job.Index)
	}
	e.in ^= 1 << list
}

// Update corrects the lists of the stages for the jobs that have changed, and lets go of those
// that no longer wait. It must be called in every cycle, before a finished job's memory is reused.
func (q *Queue) Update() {
	if len(q.changed) > 0 {
		q.update()
	}
}

func (q *Queue) update() {
	for _, e := range q.changed {
		e.changed = false
		for _, roster := range q.rosters {
			roster.add(e.job)
		}
		waits := stagesOf(e.job)
		if e.in.has(ToAdmit) && waits.has(ToPlace) {
			q.freshen(e)
		}
		for differ := e.in&(1<<stageCount-1) ^ waits; differ != 0; differ &= differ - 1 {
			q.toggle(e, Stage(bits.TrailingZeros8(uint8(differ))))
		}
		if waits == 0 && e.job.Count(cluster.PodPipelined) == 0 && !e.job.HasNominated() {
			q.dropEntry(e)
		}
	}
	q.changed = q.changed[:0]
}

// Volatile reports whether a job waits of which a filter or a term reads anything.
func (q *Queue) Volatile() bool { return q.volatile > 0 }

// Waiting appends every job at a stage to jobs, in order of arrival.
func (q *Queue) Waiting(stage Stage, jobs []*cluster.Job) []*cluster.Job {
	q.Update()
	if q.shuffled.has(stage) {
		q.shuffled &^= 1 << stage
		slices.SortFunc(q.lists[stage], byArrival)
		for i, e := range q.lists[stage] {
			e.at[stage] = int32(i)
		}
	}
	for _, e := range q.lists[stage] {
		jobs = append(jobs, e.job)
	}
	return jobs
}

func byArrival(a, b *entry) int { return a.job.Index - b.job.Index }

// fileLoose files the loose jobs, but for those that must have a turn.
//
// Shortcut FreshJobs: most jobs pass a stage at their first try, so one that has just begun to
// wait stays loose, and is never put in a group. So does one that holds room, as it will again.
func (q *Queue) fileLoose() {
	q.Update()
	for i := len(q.lists[loose]) - 1; i >= 0; i-- {
		e := q.lists[loose][i]
		e.fresh = e.fresh && q.c.Cycle <= e.since+1
		nominee := e.in.has(ToPlace) && q.tracksTried && e.job.HasNominated()
		// Even a failed attempt withdraws the proposals of an earlier action.
		if e.fresh || e.in.has(ToPlace) && e.job.HasProposed() || nominee && !q.foreseeable(e) {
			continue
		}
		if nominee {
			q.fileNominee(e)
		} else {
			q.unwatchNominee(e)
			q.file(e)
		}
		q.setListed(e, loose, false)
		e.failed, q.fleetSafe = false, false
	}
	q.disbandEmptied()
}
