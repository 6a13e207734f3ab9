package sim

import (
	"slices"
)

// A group is the jobs of one queue that have the same need.
type group struct {
	need
	jobs    []*Job // a heap
	key     string
	lane    *lane
	emptied bool
}

// A lane is the groups of a line that ask for the same resources.
type lane struct {
	asks uint64
	// groups has those with jobs, in the order of their first jobs.
	groups []*group
	// floor is under the groups for which the nodes have room. More may have once
	// [slots.gains] differs from gains.
	floor floor
	gains int64
	// next is the first group that the current pass has not ruled out.
	next int
}

// A floor is, for each resource, at most the least that some needs ask for. With
// less room than that, none of them is met.
type floor struct {
	least Vector
	// set is false if there are no such needs.
	set bool
}

func (f *floor) lower(total Vector) {
	if !f.set {
		f.least, f.set = append(f.least[:0], total...), true
	}
	for r, amount := range total {
		f.least[r] = min(f.least[r], amount)
	}
}

// form makes a group for the need and the key that were just worked out.
func (l *lines) form(in *line) *group {
	var g *group
	if last := len(l.spare) - 1; last >= 0 {
		g, l.spare = l.spare[last], l.spare[:last]
	} else {
		g = &group{}
	}
	g.total, g.wants = append(g.total[:0], l.probe.total...), append(g.wants[:0], l.probe.wants...)
	g.either, g.key = l.probe.either, string(l.key)
	l.groups[g.key] = g

	g.lane = in.laneFor(g.total)
	return g
}

// place returns where in its lane a group belongs.
func (l *lines) place(g *group) int {
	at, _ := slices.BinarySearchFunc(g.lane.groups, g.jobs[0], func(other *group, job *Job) int {
		if other == g {
			return 0
		}
		return l.compare(other.jobs[0], job)
	})
	return at
}

func (l *lines) enlist(g *group) { g.lane.groups = slices.Insert(g.lane.groups, l.place(g), g) }

func (l *lines) delist(g *group) {
	at := l.place(g)
	g.lane.groups = slices.Delete(g.lane.groups, at, at+1)
}

func (l *lines) join(g *group, job *Job) {
	leads := len(g.jobs) == 0 || l.compare(job, g.jobs[0]) < 0
	if leads && len(g.jobs) > 0 {
		l.delist(g)
	}
	g.jobs, job.group = heapPush(g.jobs, job, l.compare, setRank), g
	if leads {
		l.enlist(g)
	}
}

func (l *lines) leave(job *Job) {
	g, leads := job.group, job.rank == 0
	if leads {
		l.delist(g)
	}
	g.jobs, job.group = heapRemove(g.jobs, int(job.rank), l.compare, setRank), nil
	switch {
	case len(g.jobs) > 0 && leads:
		l.enlist(g)
	case len(g.jobs) == 0 && !g.emptied:
		// The job usually comes straight back, so the group outlives it a little.
		g.emptied, l.emptied = true, append(l.emptied, g)
	}
}

func setRank(job *Job, rank int) { job.rank = int32(rank) }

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
		at, in.lanes = len(in.lanes), append(in.lanes, &lane{asks: asks})
	}
	return in.lanes[at]
}

func (l *lines) disband(g *group) {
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
			role := slices.IndexFunc(job.Roles, func(r Role) bool { return r.Shape == w.shape && r.Spec.Replicas > 0 })
			w.slots = l.s.slots.watch(l.s, &job.Pods[job.Roles[role].firstPod])
		}
	}
}
