package sim

import (
	"iter"
	"math"
	"slices"
)

// A Pass hands an action the jobs of a stage as Volcano's enqueue and allocate
// take them: always the first job of the first queue, each job once. It leaves
// out jobs on which an attempt is sure to fail without a trace, which presumes
// that the action heeds the plugins' limits, tries a job's pods in order, and
// frees no room meanwhile.
type Pass struct {
	s     *Session
	stage Stage
	// lines are those with turns left: a heap, by their queues' order.
	lines []*line
	// changed is set when the ranks may have changed since the heaps were ordered.
	changed bool
	// within is a line whose queue was found not to be overused since the last change.
	within *line

	// room is roomOf's under all limits but those that are still to be applied.
	room   Vector
	roomOf *Queue
	limits []func(*Queue, Vector)

	doomed   []doomed
	outlooks []outlook // by queue
	// version counts the passes and the turns that changed something, and turn all turns.
	version, turn int64

	floor floor // scratch space
	// fleetFloors are under all queues' jobs to admit, by the resources they ask for.
	fleetFloors []fleetFloor

	compareLines func(a, b *line) int
	compareTurns func(a, b turn) int
}

// A turn is a job to try. If lane is set, its next job follows this one.
type turn struct {
	job  *Job
	need *need
	lane *lane
}

type fleetFloor struct {
	asks uint64
	floor
}

func (p *Pass) init(s *Session) {
	p.s, p.room, p.outlooks = s, s.world.Vector(nil), make([]outlook, len(s.queues))
	p.compareLines = func(a, b *line) int { return s.CompareQueues(a.queue, b.queue) }
	p.compareTurns = func(a, b turn) int { return s.CompareJobs(a.job, b.job) }
}

// Pass starts a pass over the jobs at [ToAdmit] or [ToPlace]. At ToPlace, a queue
// is dropped once it is overused, and jobs that are not valid are left out.
func (s *Session) Pass(stage Stage) *Pass {
	s.lines.refile()
	p := &s.lines.pass
	for _, in := range p.lines {
		in.turns = in.turns[:0]
	}
	p.stage, p.lines, p.doomed, p.within = stage, p.lines[:0], p.doomed[:0], nil
	for _, job := range s.lines.unfiled {
		if job.listed[stage] > 0 {
			p.giveTurn(job)
		}
	}
	if p.version++; stage == ToPlace && len(s.lines.nominees) > 0 {
		p.gatherNominees()
	}
	local := s.plugins.foresight.localQueueOrder
	if stage == ToPlace || !local || p.fleetMayAdmit() {
		p.gatherLines(local)
	}
	for _, in := range p.lines {
		heapify(in.turns, p.compareTurns)
	}
	if !local {
		// An order that goes round in a circle gives what the heap's history makes of
		// it, so that history must not depend on which jobs are skipped.
		slices.SortFunc(p.lines, func(a, b *line) int { return a.queue.Index - b.queue.Index })
	}
	heapify(p.lines, p.compareLines)
	return p
}

func (p *Pass) giveTurn(job *Job) {
	in := &p.s.lines.queues[p.stage][job.Queue.Index]
	keep(&p.lines, in, len(in.turns) == 0)
	in.turns, job.fresh = append(in.turns, turn{job: job}), 0
}

// fleetMayAdmit reports whether the limits that all queues share leave room for
// any filed job.
func (p *Pass) fleetMayAdmit() bool {
	p.roomOf = nil
	p.resetRoom()
	return slices.ContainsFunc(p.fleetFloors, func(f fleetFloor) bool { return f.set && f.least.Fits(p.room) })
}

func (p *Pass) lowerFleetFloor(asks uint64, total Vector) {
	at := slices.IndexFunc(p.fleetFloors, func(f fleetFloor) bool { return f.asks == asks })
	if at < 0 {
		at, p.fleetFloors = len(p.fleetFloors), append(p.fleetFloors, fleetFloor{asks: asks})
	}
	p.fleetFloors[at].lower(total)
}

func (p *Pass) gatherLines(skipIdle bool) {
	for i := range p.fleetFloors {
		p.fleetFloors[i].set = p.fleetFloors[i].set && p.stage != ToAdmit
	}
	busy := &p.s.lines.busy[p.stage]
	*busy = slices.DeleteFunc(*busy, func(in *line) bool {
		listed := len(in.turns) > 0
		in.busy, p.roomOf = false, nil
		for _, lane := range in.lanes {
			if len(lane.groups) == 0 {
				continue
			}
			in.busy = true
			if p.gather(in, lane); p.stage == ToAdmit {
				p.lowerFleetFloor(lane.asks, lane.floor.least)
			}
		}
		keep(&p.lines, in, !listed && (len(in.turns) > 0 || in.busy && !skipIdle))
		return !in.busy
	})
}

// gather gives a turn to the lane's first group whose need is met or, if ranks can
// change, to every job whose need is.
func (p *Pass) gather(in *line, lane *lane) {
	if p.stage == ToPlace {
		p.s.slots.sync()
	}
	gains := p.s.slots.gains
	if current := p.stage == ToAdmit || lane.gains == gains; current && (!lane.floor.set || !p.hasRoom(in.queue, lane.floor.least)) {
		return
	}
	p.floor.set = false
	for i, g := range lane.groups {
		if !g.nodesSuffice() {
			continue
		}
		switch p.floor.lower(g.total); {
		case !p.hasRoom(in.queue, g.total):
		case p.s.plugins.foresight.localJobOrder:
			in.turns, lane.next = append(in.turns, turn{g.jobs[0], &g.need, lane}), i
			return
		default:
			for _, job := range g.jobs {
				in.turns = append(in.turns, turn{job: job, need: &g.need})
			}
		}
	}
	lane.floor, p.floor, lane.gains = p.floor, lane.floor, gains
}

func (p *Pass) resetRoom() {
	for r := range p.room {
		p.room[r] = math.MaxInt64
	}
	if p.stage == ToAdmit {
		notify(p.s.plugins.foresight.fleetRoom, p.room)
	}
}

func (p *Pass) hasRoom(queue *Queue, total Vector) bool {
	if p.roomOf != queue {
		p.roomOf, p.limits = queue, p.s.plugins.foresight.room[p.stage]
		p.resetRoom()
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
		for job := p.next(); job != nil; job = p.next() {
			held := job.allocated[Pods]
			phase := job.phase
			more := yield(job)
			p.changed = job.allocated[Pods] != held || job.phase != phase
			job.failed, job.pipelined = p.stage == ToPlace && !p.changed, job.Count(PodPipelined) > 0
			if !more {
				break
			}
		}
		p.changed = false
	}
}

// Again gives the job in hand another turn in this pass.
func (p *Pass) Again(job *Job) {
	in := p.lines[0]
	in.turns = heapPush(in.turns, turn{job: job}, p.compareTurns, unindexed)
}

func (p *Pass) next() *Job {
	if p.changed {
		p.within = nil
		p.version++
		p.reorder()
	}
	job := p.first()
	if len(p.doomed) > 0 {
		p.passOver(job)
	}
	return job
}

func (p *Pass) first() *Job {
	p.roomOf = nil
	for len(p.lines) > 0 {
		in := p.lines[0]
		if len(in.turns) > 0 && (p.stage != ToPlace || p.within == in || !p.s.Overused(in.queue)) {
			p.within = in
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

func (p *Pass) meets(in *line, n *need) bool {
	if n == nil {
		return true
	}
	if len(n.wants) > 0 {
		p.s.slots.sync()
	}
	return n.nodesSuffice() && p.hasRoom(in.queue, n.total)
}

// take returns the line's first job whose need is still met, or nil.
func (p *Pass) take(in *line) *Job {
	for len(in.turns) > 0 {
		first := in.turns[0]
		met := p.meets(in, first.need) && !p.fails(first.job)
		if met {
			p.s.lines.release(first.job)
		}
		if g := p.advance(in, first.lane); g != nil {
			in.turns[0] = turn{g.jobs[0], &g.need, first.lane}
			siftDown(in.turns, 0, p.compareTurns, unindexed)
		} else {
			in.turns = heapRemove(in.turns, 0, p.compareTurns, unindexed)
		}
		if met && (p.stage != ToPlace || p.s.Valid(first.job)) {
			return first.job
		}
	}
	return nil
}

// advance returns the lane's next group whose need is met, or nil. A group whose
// first job was taken has moved back, so none is missed.
func (p *Pass) advance(in *line, lane *lane) *group {
	for ; lane != nil && lane.next < len(lane.groups); lane.next++ {
		if g := lane.groups[lane.next]; p.meets(in, &g.need) {
			return g
		}
	}
	return nil
}
