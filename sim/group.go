package sim

import (
	"math"
	"slices"
)

// A group is the jobs of one queue that have the same need.
type group struct {
	need
	jobs    []*Job // a heap
	key     string
	lane    *lane
	at      int // its place in the lane
	emptied bool
}

// A lane is the groups of a line that ask for the same resources.
type lane struct {
	asks   uint64
	groups []*group
	// floor is, for each resource, the least that a group asks for among those
	// that the nodes might hold, if there are any. It is right until the slots
	// gain. With less room than that, no group needs a look.
	floor   Vector
	hopeful bool
	gains   int64
}

func (n *lane) lower(total Vector) {
	if !n.hopeful {
		n.hopeful = true
		copy(n.floor, total)
	}
	for r, amount := range total {
		n.floor[r] = min(n.floor[r], amount)
	}
}

// form makes a group for the need and the key that were just worked out.
func (l *lines) form(in *line, stage Stage) *group {
	var g *group
	if last := len(l.spare) - 1; last >= 0 {
		g, l.spare = l.spare[last], l.spare[:last]
	} else {
		g = &group{}
	}
	g.total, g.wants = append(g.total[:0], l.probe.total...), append(g.wants[:0], l.probe.wants...)
	g.either, g.moot, g.key = l.probe.either, l.probe.moot, string(l.key)
	l.groups[g.key] = g

	g.lane = in.laneFor(g.total)
	g.at, g.lane.groups = len(g.lane.groups), append(g.lane.groups, g)
	g.lane.lower(g.total)
	l.wake(in, stage)
	return g
}

func (l *lines) wake(in *line, stage Stage) {
	if !in.busy {
		in.busy, l.busy[stage] = true, append(l.busy[stage], in)
	}
}

func (in *line) laneFor(total Vector) *lane {
	var asks uint64
	for r, amount := range total {
		if amount > 0 {
			asks |= 1 << min(r, 63)
		}
	}
	at := slices.IndexFunc(in.lanes, func(n *lane) bool { return n.asks == asks })
	if at < 0 {
		at, in.lanes = len(in.lanes), append(in.lanes, &lane{asks: asks, floor: make(Vector, len(total)), gains: math.MinInt64})
	}
	return in.lanes[at]
}

func (l *lines) disband(g *group) {
	groups := g.lane.groups
	last := groups[len(groups)-1]
	groups[g.at], last.at = last, g.at
	g.lane.groups = groups[:len(groups)-1]
	for _, w := range g.wants {
		if w.slots != nil {
			l.s.slots.unwatch(w.slots)
		}
	}
	delete(l.groups, g.key)
	l.spare = append(l.spare, g)
}

// park has the group of a job that failed skipped until the nodes have room for it.
func (l *lines) park(g *group, job *Job) {
	for i := range g.wants {
		if w := &g.wants[i]; w.slots == nil {
			role := slices.IndexFunc(job.Roles, func(r Role) bool { return r.Shape == w.shape })
			w.slots = l.s.slots.watch(l.s, &job.Pods[job.Roles[role].firstPod])
		}
	}
}
