package waitq

import (
	"encoding/binary"
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/world"
)

// Shortcut LocalOrders. If plugins rank a job by that job alone, the groups and lanes stay sorted
// from one pass to the next, and a pass looks at a lane's first group only. A job is sorted in again
// when it changes. Otherwise they are kept in order of arrival, and each pass sorts all jobs.

// groups has the jobs that are filed by their need.
type groups struct {
	compare func(a, b *entry) int
	// For the two stages that have passes, lines has one for each queue, and busy those with jobs.
	lines                 [ToBackfill][]line
	busy                  [ToBackfill][]*line
	byKey                 map[string]*group
	emptied, unusedGroups []*group
	// What follows is scratch space.
	probe need
	key   []byte
}

// A line is one queue's jobs at one stage.
type line struct {
	queue *cluster.Queue
	lanes []*lane
	busy  bool
	// dormant is set if the nodes have room for none of its groups, as of those [slots.gains].
	dormant bool
	gains   int64
	// turns is a heap of what is left to try in the current pass.
	turns []turn
	// run has more turns, which came in order, with the first last. Only one at a time is in the heap.
	run []*cluster.Job
}

// A lane is the groups of a line that ask for the same resources.
type lane struct {
	asks uint64 // a bit for each resource
	// groups has those with jobs, in the order of their first jobs.
	groups []*group
	// floor is under the groups for which the nodes have room. More may have once
	// [slots.gains] differs from gains.
	floor floor
	gains int64
	// next is the first group that the current pass has not ruled out.
	next int
}

// A group is the jobs of one queue that have the same need.
type group struct {
	need
	entries []*entry // a heap
	key     string
	lane    *lane
	emptied bool
}

// Shortcuts LaneFloors and FleetFloors. A floor is, for each resource, at most the least that some
// needs ask for. With less room than that none of them is met, and none is looked at: a queue with
// no GPU to spare skips its lane of GPU jobs, and a full fleet skips every queue's admissions. A
// floor is lowered when a job is filed, and raised when a pass has seen all the needs.
type floor struct {
	least world.Vector
	// set is false if there are no such needs.
	set bool
}

func (f *floor) lower(total world.Vector) {
	if !f.set {
		f.least, f.set = append(f.least[:0], total...), true
	}
	for r, amount := range total {
		f.least[r] = min(f.least[r], amount)
	}
}

func (q *Queue) initGroups() {
	q.byKey, q.probe.total, q.compare = map[string]*group{}, q.c.World.Vector(nil), byArrival
	if q.hooks.Assume.LocalJobOrder {
		q.compare = func(a, b *entry) int { return q.hooks.CompareJobs(a.job, b.job) }
	}
	for stage := range q.lines {
		for _, queue := range q.c.Queues {
			q.lines[stage] = append(q.lines[stage], line{queue: queue})
		}
	}
}

// file puts a job in the group of its need, if it waits at a stage that has passes.
func (q *Queue) file(e *entry) {
	stage := ToPlace
	if e.in.has(ToAdmit) {
		stage = ToAdmit
	} else if !e.in.has(ToPlace) {
		return
	}
	in := &q.lines[stage][e.job.Queue.Index]
	g := q.groupFor(e.job, in, stage)
	q.join(g, e)
	in.dormant = false
	if !in.busy {
		in.busy, q.busy[stage] = true, append(q.busy[stage], in)
	}
	g.lane.floor.lower(g.total)
	if stage == ToAdmit {
		q.pass.lowerFleetFloor(g.lane.asks, g.total)
	}
	if e.failed && q.c.Shortcuts.On(shortcut.Slots) {
		q.park(g, e.job)
	}
}

func (q *Queue) groupFor(job *cluster.Job, in *line, stage Stage) *group {
	n := q.needOf(job, stage)
	q.key = binary.AppendUvarint(append(q.key[:0], byte(stage)), uint64(job.Queue.Index))
	for _, amount := range n.total {
		q.key = binary.AppendVarint(q.key, amount)
	}
	for _, w := range n.wants {
		q.key = binary.AppendVarint(binary.AppendUvarint(q.key, uint64(w.kind)), w.count)
	}
	if n.either {
		q.key = append(q.key, 0)
	}
	g := q.byKey[string(q.key)]
	if g == nil {
		g = reuse(&q.unusedGroups)
		g.need = need{append(g.total[:0], n.total...), append(g.wants[:0], n.wants...), n.either}
		g.key, g.lane = string(q.key), in.laneFor(g.total)
		q.byKey[g.key] = g
	}
	return g
}

func (in *line) laneFor(total world.Vector) *lane {
	var asks uint64
	for r, amount := range total {
		if amount > 0 {
			asks |= 1 << min(r, 63)
		}
	}
	at := slices.IndexFunc(in.lanes, func(n *lane) bool { return n.asks == asks })
	if at < 0 {
		at, in.lanes = len(in.lanes), append(in.lanes, &lane{asks: asks})
	}
	return in.lanes[at]
}

func (q *Queue) enlist(g *group) {
	at, _ := slices.BinarySearchFunc(g.lane.groups, g.entries[0], func(other *group, e *entry) int { return q.compare(other.entries[0], e) })
	g.lane.groups = slices.Insert(g.lane.groups, at, g)
}

// delist finds the group faster than the plugins could, and moves as many as it looks at.
func (g *group) delist() {
	at := slices.Index(g.lane.groups, g)
	g.lane.groups = slices.Delete(g.lane.groups, at, at+1)
}

func (q *Queue) join(g *group, e *entry) {
	leads := len(g.entries) == 0 || q.compare(e, g.entries[0]) < 0
	if leads && len(g.entries) > 0 {
		g.delist()
	}
	g.entries, e.group = heapPush(g.entries, e, q.compare, setRank), g
	if leads {
		q.enlist(g)
	}
}

func (q *Queue) leave(e *entry) {
	g, leads := e.group, e.rank == 0
	if leads {
		g.delist()
	}
	g.entries, e.group = heapRemove(g.entries, e.rank, q.compare, setRank), nil
	switch {
	case len(g.entries) > 0 && leads:
		q.enlist(g)
	case len(g.entries) == 0 && !g.emptied:
		// The job usually comes straight back, so the group outlives it a little.
		g.emptied, q.emptied = true, append(q.emptied, g)
	}
}

func setRank(e *entry, rank int) { e.rank = rank }

func (q *Queue) disbandEmptied() {
	for _, g := range q.emptied {
		g.emptied = false
		if len(g.entries) > 0 {
			continue
		}
		for _, w := range g.wants {
			q.slots.unwatch(w.slots)
		}
		delete(q.byKey, g.key)
		q.unusedGroups = append(q.unusedGroups, g)
	}
	q.emptied = q.emptied[:0]
}

// park has the group of a job that failed skipped until the nodes have room for it.
func (q *Queue) park(g *group, job *cluster.Job) {
	for i := range g.wants {
		if w := &g.wants[i]; w.slots == nil {
			role := slices.IndexFunc(job.Roles, func(r cluster.Role) bool { return r.Spec.Replicas > 0 && q.search.Kind(job.FirstPod(&r)) == w.kind })
			w.slots = q.slots.watch(job.FirstPod(&job.Roles[role]), w.count)
		}
	}
}
