package waitq

import (
	"iter"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/world"
)

// A Pass hands an action the jobs of a stage in the plugins' orders:
// always the first job of the first queue, each job once. It leaves
// out jobs on which an attempt is sure to fail without a trace, which presumes
// that the action heeds the plugins' limits, tries a job's pods in order, and
// frees no room meanwhile.
type Pass struct {
	q     *Queue
	stage Stage
	// lines are those with turns left: a heap, by their queues' order.
	lines []*line
	// changed is set when the ranks may have changed since the heaps were ordered.
	changed bool
	// within is a line whose queue was found not to be overused since the last change.
	within *line

	// room is roomOf's under all limits but those that are still to be applied.
	room   world.Vector
	roomOf *cluster.Queue
	limits []func(*cluster.Queue, world.Vector)

	failing  []forecast
	outlooks []outlook // by queue
	// version counts the passes and the turns that changed something, and turn all turns.
	version, turn int64

	floor floor // scratch space
	// fleetFloors are under all queues' jobs to admit, by the resources they ask for.
	fleetFloors []fleetFloor

	compareLines func(a, b *line) int
	compareTurns func(a, b turn) int
}

// A turn is a job to try. If lane or leadsRun is set, the next job of that follows this one.
type turn struct {
	job      *cluster.Job
	need     *need
	lane     *lane
	leadsRun bool
}

type fleetFloor struct {
	asks uint64
	floor
}

func (p *Pass) init(q *Queue) {
	p.q, p.room = q, q.c.World.Vector(nil)
	for range q.c.Queues {
		p.outlooks = append(p.outlooks, outlook{room: q.c.World.Vector(nil)})
	}
	p.compareLines = func(a, b *line) int { return q.hooks.CompareQueues(a.queue, b.queue) }
	p.compareTurns = func(a, b turn) int { return q.hooks.CompareJobs(a.job, b.job) }
}

// Pass starts a pass over the jobs at [ToAdmit] or [ToPlace], and ends any other.
func (q *Queue) Pass(stage Stage) *Pass {
	if len(q.lists[loose])+len(q.emptied) > 0 {
		q.fileLoose()
	}
	p, local := &q.pass, q.hooks.Assume.LocalQueueOrder
	for _, in := range p.lines {
		in.turns = in.turns[:0]
	}
	p.stage, p.lines, p.failing, p.within = stage, p.lines[:0], p.failing[:0], nil
	p.version++

	for _, e := range q.lists[loose] {
		if e.in.has(stage) {
			p.giveTurn(e)
		}
	}
	if stage == ToPlace && len(q.lists[nominees]) > 0 {
		p.gatherNominees()
	}
	for _, in := range p.lines {
		if len(in.turns) > shortRun && q.hooks.Assume.LocalJobOrder {
			p.findRun(in)
		}
	}
	alone := local || len(p.lines) < 2 && q.c.Shortcuts.On(shortcut.LoneQueues)
	switch {
	case len(q.busy[stage]) == 0:
	case stage == ToPlace || !alone || !q.c.Shortcuts.On(shortcut.FleetFloors) || p.fleetMayAdmit():
		p.gatherLines(local)
	default:
		q.c.Shortcuts.Hit(shortcut.FleetFloors)
	}

	for _, in := range p.lines {
		if len(in.turns) > 1 {
			heapify(in.turns, p.compareTurns)
		}
	}
	if len(p.lines) < 2 {
		return p
	}
	p.dropIdle()
	if !local && len(p.lines) > 1 {
		// An order that goes round in a circle gives what the heap's history makes of
		// it, so that history must not depend on which jobs are skipped.
		p.lines = p.lines[:0]
		for i := range q.lines[stage] {
			if in := &q.lines[stage][i]; in.busy || len(in.turns) > 0 {
				p.lines = append(p.lines, in)
			}
		}
	}
	heapify(p.lines, p.compareLines)
	return p
}

// Shortcut LoneQueues. If the order of queues can go round in a circle, every queue with a waiting
// job has a say in it, even one whose jobs are all skipped. But the order matters only while two
// queues have a job to try. After that, the others are dropped without being compared.
func (p *Pass) dropIdle() {
	if len(p.lines) < 2 || p.q.hooks.Assume.LocalQueueOrder || !p.q.c.Shortcuts.On(shortcut.LoneQueues) {
		return
	}
	var lone *line
	p.roomOf = nil
	for _, in := range p.lines {
		for len(in.turns) > 0 && !p.meets(in, in.turns[0].need) {
			p.dropTurn(in)
		}
		if len(in.turns) == 0 {
			continue
		}
		if lone != nil {
			return
		}
		lone = in
	}
	p.q.c.Shortcuts.Hit(shortcut.LoneQueues)
	p.lines = p.lines[:0]
	if lone != nil {
		p.lines = append(p.lines, lone)
	}
}

func (p *Pass) giveTurn(e *entry) {
	if e.fresh {
		p.q.c.Shortcuts.Hit(shortcut.FreshJobs)
	}
	in := &p.q.lines[p.stage][e.job.Queue.Index]
	if len(in.turns) == 0 {
		p.lines = append(p.lines, in)
	}
	in.turns, e.fresh = append(in.turns, turn{job: e.job}), false
}

// shortRun is the most turns that are not worth a run.
const shortRun = 3

// findRun takes out of the line's turns those that are in order. Most are: new jobs come in order of
// arrival, and the others in that of their last turns.
func (p *Pass) findRun(in *line) {
	others, run := in.turns[:0], in.run[:0]
	for _, t := range in.turns {
		if last := len(run) - 1; last >= 0 && p.q.hooks.CompareJobs(t.job, run[last]) < 0 {
			// Either may be the one that is out of place.
			others, run = append(others, t, turn{job: run[last]}), run[:last]
		} else {
			run = append(run, t.job)
		}
	}
	slices.Reverse(run)
	in.turns, in.run = others, run
	if len(run) > 0 {
		in.turns = append(in.turns, in.nextOfRun())
	}
}

func (in *line) nextOfRun() turn {
	job := in.run[len(in.run)-1]
	in.run = in.run[:len(in.run)-1]
	return turn{job: job, leadsRun: len(in.run) > 0}
}

func (p *Pass) overused(queue *cluster.Queue) bool {
	_, overused := p.q.hooks.Overused(queue)
	return overused
}

// fleetMayAdmit reports whether the limits that all queues share leave room for
// any filed job.
func (p *Pass) fleetMayAdmit() bool {
	p.roomOf = nil
	p.resetRoom()
	for i := range p.fleetFloors {
		if f := &p.fleetFloors[i]; f.set && f.least.Fits(p.room) {
			return true
		}
	}
	return false
}

func (p *Pass) lowerFleetFloor(asks uint64, total world.Vector) {
	at := slices.IndexFunc(p.fleetFloors, func(f fleetFloor) bool { return f.asks == asks })
	if at < 0 {
		at, p.fleetFloors = len(p.fleetFloors), append(p.fleetFloors, fleetFloor{asks: asks})
	}
	p.fleetFloors[at].lower(total)
}

func (p *Pass) gatherLines(skipIdle bool) {
	q := p.q
	if p.stage == ToPlace {
		q.slots.sync()
	} else {
		for i := range p.fleetFloors {
			p.fleetFloors[i].set = false
		}
	}
	busy := q.busy[p.stage]
	for i := len(busy) - 1; i >= 0; i-- {
		in := busy[i]
		if in.dormant && in.gains == q.slots.gains {
			continue
		}
		p.gatherLine(in, skipIdle)
		if !in.busy {
			busy[i], busy = busy[len(busy)-1], busy[:len(busy)-1]
		}
	}
	q.busy[p.stage] = busy
}

func (p *Pass) gatherLine(in *line, skipIdle bool) {
	listed := len(in.turns) > 0
	in.busy, in.gains, p.roomOf = false, p.q.slots.gains, nil
	in.dormant = skipIdle && p.stage == ToPlace && p.q.c.Shortcuts.On(shortcut.LaneFloors)
	for _, lane := range in.lanes {
		if len(lane.groups) == 0 {
			continue
		}
		p.gather(in, lane)
		in.busy, in.dormant = true, in.dormant && !lane.floor.set && lane.gains == in.gains
		if p.stage == ToAdmit {
			p.lowerFleetFloor(lane.asks, lane.floor.least)
		}
	}
	if !listed && (len(in.turns) > 0 || in.busy && !skipIdle) {
		p.lines = append(p.lines, in)
	}
}

// gather gives a turn to the lane's first group whose need is met or, if ranks can
// change, to every job whose need is.
func (p *Pass) gather(in *line, lane *lane) {
	gains := p.q.slots.gains
	current := p.q.c.Shortcuts.On(shortcut.LaneFloors) && (p.stage == ToAdmit || lane.gains == gains)
	if current && (!lane.floor.set || !p.hasRoom(in.queue, lane.floor.least)) {
		p.q.c.Shortcuts.Hit(shortcut.LaneFloors)
		return
	}
	p.floor.set = false
	for i, g := range lane.groups {
		if !g.nodesSuffice() {
			p.q.c.Shortcuts.Hit(shortcut.Slots)
			continue
		}
		p.floor.lower(g.total)
		switch {
		case !p.hasRoom(in.queue, g.total):
			p.q.c.Shortcuts.Hit(shortcut.QueueRoom)
		case p.q.hooks.Assume.LocalJobOrder:
			p.q.c.Shortcuts.Hit(shortcut.LocalOrders)
			in.turns, lane.next = append(in.turns, turn{job: g.entries[0].job, need: &g.need, lane: lane}), i
			return
		default:
			for _, e := range g.entries {
				in.turns = append(in.turns, turn{job: e.job, need: &g.need})
			}
		}
	}
	lane.floor, p.floor, lane.gains = p.floor, lane.floor, gains
}

func (p *Pass) resetRoom() {
	p.room.Fill(math.MaxInt64)
	if p.stage == ToAdmit {
		for _, limit := range p.q.hooks.Assume.FleetRoom {
			limit(p.room)
		}
	}
}

func (p *Pass) hasRoom(queue *cluster.Queue, total world.Vector) bool {
	if p.roomOf != queue {
		p.roomOf, p.limits = queue, p.q.hooks.Assume.AllocateRoom
		if p.stage == ToAdmit {
			p.limits = p.q.hooks.Assume.AdmitRoom
		}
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
func (p *Pass) Jobs() iter.Seq[*cluster.Job] {
	return func(yield func(*cluster.Job) bool) {
		if len(p.lines)+len(p.failing) == 0 {
			return
		}
		for job := p.next(); job != nil; job = p.next() {
			held, phase := job.Allocated()[world.Pods], job.Phase()
			more := yield(job)
			p.changed = job.Allocated()[world.Pods] != held || job.Phase() != phase
			if e := p.q.entryOf[job.Index]; e != nil {
				e.failed = p.stage == ToPlace && !p.changed
				if p.changed && job.Count(cluster.PodPipelined) > 0 {
					p.q.freshen(e)
				}
			}
			if !more {
				break
			}
		}
		p.changed = false
	}
}

// Again gives the job in hand another turn in this pass.
func (p *Pass) Again(job *cluster.Job) {
	in := p.lines[0]
	in.turns = heapPush(in.turns, turn{job: job}, p.compareTurns, unindexed)
}

func (p *Pass) next() *cluster.Job {
	if p.changed {
		p.within = nil
		p.version++
		p.reorder()
	}
	job := p.first()
	if len(p.failing) > 0 {
		p.markFailing(job)
	}
	return job
}

func (p *Pass) first() *cluster.Job {
	p.roomOf = nil
	for len(p.lines) > 0 {
		in := p.lines[0]
		hadTurns := len(in.turns) > 0 || p.within == in
		if len(in.turns) > 0 && (p.stage != ToPlace || p.within == in || !p.overused(in.queue)) {
			p.within = in
			if job := p.take(in); job != nil {
				return job
			}
		}
		in.turns = in.turns[:0]
		p.lines = heapRemove(p.lines, 0, p.compareLines, unindexed)
		if hadTurns {
			p.dropIdle()
		}
	}
	return nil
}

func (p *Pass) reorder() {
	if !p.q.hooks.Assume.LocalJobOrder {
		for _, in := range p.lines {
			heapify(in.turns, p.compareTurns)
		}
	}
	if p.q.hooks.Assume.LocalQueueOrder {
		if len(p.lines) > 1 {
			siftDown(p.lines, 0, p.compareLines, unindexed)
		}
	} else {
		p.dropIdle()
		heapify(p.lines, p.compareLines)
	}
}

func (p *Pass) meets(in *line, n *need) bool {
	if n == nil {
		return true
	}
	if len(n.wants) > 0 {
		p.q.slots.sync()
	}
	return n.nodesSuffice() && p.hasRoom(in.queue, n.total)
}

// take returns the line's first job whose need is still met, or nil.
func (p *Pass) take(in *line) *cluster.Job {
	for len(in.turns) > 0 {
		first := in.turns[0]
		e, met := p.q.entryOf[first.job.Index], p.meets(in, first.need)
		if met && e != nil && e.in.has(nominees) {
			p.q.slots.sync()
			if f := p.forecast(e); f.fails { // earlier turns took the room
				p.markTried(f)
				met = false
			}
		}
		if met && e != nil {
			p.q.loosen(e)
		}
		p.dropTurn(in)
		if met && (p.stage != ToPlace || p.q.hooks.Valid(first.job)) {
			return first.job
		}
	}
	return nil
}

// dropTurn replaces the line's first turn with the next of its lane, if there is one.
func (p *Pass) dropTurn(in *line) {
	lane := in.turns[0].lane
	if g := p.advance(in, lane); g != nil {
		in.turns[0] = turn{job: g.entries[0].job, need: &g.need, lane: lane}
	} else if in.turns[0].leadsRun {
		in.turns[0] = in.nextOfRun()
	} else {
		in.turns = heapRemove(in.turns, 0, p.compareTurns, unindexed)
		return
	}
	siftDown(in.turns, 0, p.compareTurns, unindexed)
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
