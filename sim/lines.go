package sim

import (
	"encoding/binary"
	"slices"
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
	stageCount
)

func (j *Job) waitsAt(stage Stage) bool {
	switch {
	case j.phase == JobPending:
		return stage == ToAdmit && !j.gone()
	case stage == ToPlace:
		return j.needingRoom() > 0
	case stage == ToBackfill && j.pendingBestEffort == 0 && j.Count(PodPipelined) > 0:
		return slices.ContainsFunc(j.Roles, func(r Role) bool { return r.Shape.BestEffort && r.Count(PodPipelined) > 0 })
	default:
		return stage == ToBackfill && j.pendingBestEffort > 0
	}
}

// lines keeps the waiting jobs so that an action meets only those that might
// succeed. Jobs of one queue with equal needs form a group, and groups that ask
// for the same resources form a lane; either can be skipped as a whole.
type lines struct {
	s       *Session
	compare func(a, b *Job) int
	// waiting has every job at each stage, in order of arrival unless shuffled.
	waiting  [stageCount][]*Job
	shuffled [stageCount]bool
	// unfiled jobs are fresh or hard to foresee, and get a turn whatever they need; or
	// they have changed, and are filed again before the next pass.
	unfiled   []*Job
	refiledIn int64 // the cycle in which they last were
	nominees  []nominee

	queues         [ToBackfill][]line // by queue
	busy           [ToBackfill][]*line
	groups         map[string]*group
	spare, emptied []*group
	probe          need
	key            []byte
	pass           Pass
}

// A line is one queue's jobs at one stage.
type line struct {
	queue *Queue
	lanes []*lane
	busy  bool
	// turns is a heap of what is left to try in the current pass.
	turns []turn
}

func (l *lines) init(s *Session) {
	l.s, l.groups, l.probe.total = s, map[string]*group{}, s.world.Vector(nil)
	l.compare = s.CompareJobs
	if !s.plugins.foresight.localJobOrder {
		// Ranks may change at any time, so a pass sorts the jobs itself.
		l.compare = func(a, b *Job) int { return a.Index - b.Index }
	}
	for stage := range l.queues {
		l.queues[stage] = make([]line, len(s.queues))
		for i, queue := range s.queues {
			l.queues[stage][i].queue = queue
		}
	}
	l.pass.init(s)
}

// Waiting appends every job at a stage to jobs, in order of arrival.
func (s *Session) Waiting(stage Stage, jobs []*Job) []*Job {
	if s.lines.refiledIn < s.cycle-1 {
		// No action makes passes, and the unfiled jobs must not pile up.
		s.lines.refile()
	}
	s.lines.relist()
	waiting := s.lines.waiting[stage]
	if s.lines.shuffled[stage] {
		s.lines.shuffled[stage] = false
		slices.SortFunc(waiting, func(a, b *Job) int { return a.Index - b.Index })
		for i, job := range waiting {
			job.listed[stage] = int32(i + 1)
		}
	}
	return append(jobs, waiting...)
}

// release takes a job out of line, if it may be in one, before it changes.
func (l *lines) release(job *Job) {
	if !job.unfiled {
		l.unfile(job)
	}
}

func (l *lines) unfile(job *Job) {
	if job.group != nil {
		l.leave(job)
	}
	if job.nomineeAt > 0 {
		l.removeNominee(job)
	}
	job.unfiled, l.unfiled = true, append(l.unfiled, job)
}

// unfileHolders unfiles the jobs whose rank depends on the fleet's capacity.
func (l *lines) unfileHolders() {
	for _, jobs := range l.waiting {
		for _, job := range jobs {
			if job.placed() > 0 {
				l.release(job)
			}
		}
	}
}

// relist corrects the lists of waiting jobs.
func (l *lines) relist() {
	for _, job := range l.unfiled {
		if job.listedPrint == job.print && job.listedPhase == job.phase+1 {
			continue
		}
		job.listedPrint, job.listedPhase = job.print, job.phase+1
		for stage := range stageCount {
			if waits := job.waitsAt(stage); waits != (job.listed[stage] > 0) {
				l.setListed(job, stage, waits)
			}
		}
	}
}

// refile puts the jobs that have changed back in their groups.
func (l *lines) refile() {
	l.relist()
	l.refiledIn = l.s.cycle
	loose := l.unfiled[:0]
	for _, job := range l.unfiled {
		nominated := job.nominees > 0 && job.listed[ToPlace] > 0
		nominee := nominated && l.s.preempts
		if job.fresh >= l.s.cycle || nominated && job.proposes() || nominee && !l.foreseeable(job) {
			loose = append(loose, job)
			continue
		}
		if !nominee && job.slots != nil {
			l.s.slots.unwatch(job.slots)
			job.slots = nil
		}
		switch {
		case nominee:
			l.addNominee(job)
		case job.listed[ToAdmit] > 0:
			l.file(job, ToAdmit)
		case job.listed[ToPlace] > 0:
			l.file(job, ToPlace)
		}
		job.unfiled, job.failed = false, false
	}
	clear(l.unfiled[len(loose):])
	l.unfiled = loose
	for _, g := range l.emptied {
		if g.emptied = false; len(g.jobs) == 0 {
			l.disband(g)
		}
	}
	l.emptied = l.emptied[:0]
}

// setListed adds a job to a stage's list or removes it. Job.listed is its place
// there, from 1.
func (l *lines) setListed(job *Job, stage Stage, listed bool) {
	jobs := l.waiting[stage]
	if listed {
		l.shuffled[stage] = l.shuffled[stage] || len(jobs) > 0 && jobs[len(jobs)-1].Index > job.Index
		l.waiting[stage], job.listed[stage] = append(jobs, job), int32(len(jobs)+1)
		return
	}
	last := jobs[len(jobs)-1]
	l.shuffled[stage] = l.shuffled[stage] || last != job
	jobs[job.listed[stage]-1], last.listed[stage] = last, job.listed[stage]
	l.waiting[stage], job.listed[stage] = jobs[:len(jobs)-1], 0
}

func (l *lines) file(job *Job, stage Stage) {
	l.probe.assess(l.s, job, stage)
	key := binary.AppendUvarint(append(l.key[:0], byte(stage)), uint64(job.Queue.Index))
	for _, amount := range l.probe.total {
		key = binary.AppendVarint(key, amount)
	}
	for _, w := range l.probe.wants {
		key = binary.AppendVarint(binary.AppendUvarint(key, uint64(w.shape.Index)), w.count)
	}
	keep(&key, 0, l.probe.either)
	l.key = key

	in, g := &l.queues[stage][job.Queue.Index], l.groups[string(key)]
	if g == nil {
		g = l.form(in)
	}
	l.join(g, job)
	l.wake(in, stage)
	g.lane.floor.lower(g.total)
	if stage == ToAdmit {
		l.pass.lowerFleetFloor(g.lane.asks, g.total)
	}
	if job.failed {
		l.park(g, job)
	}
}
