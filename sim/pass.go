package sim

import (
	"iter"
	"math"
	"slices"
)

// A Pass hands an action the jobs of a stage as Volcano's enqueue and allocate
// take them: always the first job of the first queue, each job once. It leaves
// out jobs on which an attempt is sure to fail without a trace, which presumes
// that the action heeds the plugins' limits and frees no room meanwhile.
type Pass struct {
	s     *Session
	stage Stage
	open  bool
	// lines are those with turns left: a heap, by their queues' order.
	lines []*line
	// changed is set when the ranks may have changed since the heaps were ordered.
	changed bool

	// room is roomOf's under all limits but those that are still to be applied.
	room   Vector
	roomOf *Queue
	limits []func(*Queue, Vector)

	emptied []*group

	compareLines func(a, b *line) int
	compareTurns func(a, b turn) int
}

// A turn is a job to try. If group is set, its next job follows this one.
type turn struct {
	job   *Job
	need  *need
	group *group
}

func (p *Pass) init(s *Session) {
	p.s, p.room = s, s.world.Vector(nil)
	p.compareLines = func(a, b *line) int { return s.CompareQueues(a.queue, b.queue) }
	p.compareTurns = func(a, b turn) int { return s.CompareJobs(a.job, b.job) }
}

// Pass starts a pass over the jobs at [ToAdmit] or [ToPlace]. At ToPlace, a queue
// is dropped once it is overused, and jobs that are not valid are left out.
func (s *Session) Pass(stage Stage) *Pass {
	s.lines.refile()
	s.slots.sync()
	p := &s.lines.pass
	for _, in := range p.lines {
		in.turns = in.turns[:0]
	}
	p.stage, p.lines = stage, p.lines[:0]
	for _, job := range s.lines.unfiled {
		if job.listed[stage] > 0 {
			in := &s.lines.queues[stage][job.Queue.Index]
			in.turns, job.fresh = append(in.turns, turn{job: job}), 0
			s.lines.wake(in, stage)
		}
	}
	busy, local := s.lines.busy[stage][:0], s.plugins.foresight.localQueueOrder
	for _, in := range s.lines.busy[stage] {
		if in.busy = p.gather(in); in.busy {
			busy = append(busy, in)
		}
		if len(in.turns) > 0 || in.busy && !local {
			heapify(in.turns, p.compareTurns)
			p.lines = append(p.lines, in)
		}
	}
	s.lines.busy[stage] = busy
	if !local {
		// An order that goes round in a circle gives what the heap's history makes of
		// it, so that history must not depend on which jobs are skipped.
		slices.SortFunc(p.lines, func(a, b *line) int { return a.queue.Index - b.queue.Index })
	}
	heapify(p.lines, p.compareLines)
	return p
}

// gather gives a turn to each group whose need is met, and reports whether the
// line has any jobs.
func (p *Pass) gather(in *line) (busy bool) {
	busy, p.roomOf = len(in.turns) > 0, nil
	for _, lane := range in.lanes {
		if len(lane.groups) == 0 {
			continue
		}
		busy = true
		current := p.stage == ToAdmit || lane.gains == p.s.slots.gains
		if current && !(lane.hopeful && p.hasRoom(in.queue, lane.floor)) {
			continue
		}
		lane.hopeful, lane.gains = false, p.s.slots.gains
		for _, g := range lane.groups {
			if !g.nodesSuffice() {
				continue
			}
			lane.lower(g.total)
			switch {
			case !p.hasRoom(in.queue, g.total):
			case p.s.plugins.foresight.localJobOrder:
				in.turns = append(in.turns, turn{g.jobs[0], &g.need, g})
			default:
				for _, job := range g.jobs {
					in.turns = append(in.turns, turn{job: job, need: &g.need})
				}
			}
		}
	}
	return busy
}

func (p *Pass) hasRoom(queue *Queue, total Vector) bool {
	if p.roomOf != queue {
		p.roomOf, p.limits = queue, p.s.plugins.foresight.room[p.stage]
		for r := range p.room {
			p.room[r] = math.MaxInt64
		}
	}
	for total.Fits(p.room) {
		if len(p.limits) == 0 {
			return true
		}
		p.limits[0](queue, p.room)
		p.limits = p.limits[1:]
	}
	return false
}

// Jobs yields the jobs in turn. The action may change only the job in hand.
func (p *Pass) Jobs() iter.Seq[*Job] {
	return func(yield func(*Job) bool) {
		p.open = true
		for job := p.next(); job != nil; job = p.next() {
			held := job.allocated[Pods]
			phase := job.phase
			more := yield(job)
			p.changed = job.allocated[Pods] != held || job.phase != phase
			job.failed = p.stage == ToPlace && !p.changed
			if !more {
				break
			}
		}
		p.open, p.changed = false, false
	}
}

// Again gives the job in hand another turn in this pass.
func (p *Pass) Again(job *Job) {
	in := p.lines[0]
	in.turns = heapPush(in.turns, turn{job: job}, p.compareTurns, unindexed)
}

func (p *Pass) next() *Job {
	if p.changed {
		p.reorder()
	}
	p.s.slots.sync()
	p.roomOf = nil
	for len(p.lines) > 0 {
		in := p.lines[0]
		if len(in.turns) > 0 && (p.stage != ToPlace || !p.s.Overused(in.queue)) {
			if job := p.take(in); job != nil {
				return job
			}
		}
		in.turns = in.turns[:0]
		p.lines = heapRemove(p.lines, 0, p.compareLines, unindexed)
	}
	return nil
}

func (p *Pass) reorder() {
	foresight := &p.s.plugins.foresight
	if !foresight.localJobOrder {
		for _, in := range p.lines {
			heapify(in.turns, p.compareTurns)
		}
	}
	if foresight.localQueueOrder {
		siftDown(p.lines, 0, p.compareLines, unindexed)
	} else {
		heapify(p.lines, p.compareLines)
	}
}

// take returns the line's first job whose need is still met, or nil.
func (p *Pass) take(in *line) *Job {
	unmet := func(t turn) bool {
		return t.need != nil && (!t.need.nodesSuffice() || !p.hasRoom(in.queue, t.need.total))
	}
	for len(in.turns) > 0 {
		first := in.turns[0]
		if unmet(first) {
			// What stopped this one has usually stopped many.
			in.turns = slices.DeleteFunc(in.turns, unmet)
			heapify(in.turns, p.compareTurns)
			continue
		}
		p.s.lines.release(first.job)
		if first.group != nil && len(first.group.jobs) > 0 {
			in.turns[0].job = first.group.jobs[0]
			siftDown(in.turns, 0, p.compareTurns, unindexed)
		} else {
			in.turns = heapRemove(in.turns, 0, p.compareTurns, unindexed)
		}
		if p.stage != ToPlace || p.s.Valid(first.job) {
			return first.job
		}
	}
	return nil
}
