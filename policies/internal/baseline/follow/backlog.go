package follow

import (
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/cluster"
)

// A Backlog has the jobs with pods pending, for an action that starts only what fits as the nodes are.
//
// Shortcut Backlogs. Jobs are kept by the shapes of those pods. Once no node has room for a shape,
// only the nodes in the feed NodeUsage are asked again, and until one has, its jobs cost nothing.
type Backlog struct {
	// Moved must get each job that is admitted, or one of whose pods comes or goes.
	Moved List

	s       *sim.Session
	changed *cluster.Feed
	byShape []*lot
	lots    []*lot // those that have jobs
	jobs    []*sim.Job
}

// A lot is the jobs that have pods of one shape pending, by index. Some may since have finished.
type lot struct {
	shape *sim.Shape
	jobs  map[int]Ref // nil unless it is among the backlog's lots
	// roomy is the node that last had room, and full is set while none has.
	roomy int
	full  bool
}

// NewBacklog is for the Open of an action.
func NewBacklog(s *sim.Session) *Backlog {
	return &Backlog{Moved: NewList(s), s: s, changed: s.Parts().Cluster.Watch(cluster.NodeUsage), byShape: make([]*lot, len(s.World().Shapes))}
}

// Hopeful returns admitted jobs with pods pending, in order of submission. It leaves out only those of
// which no such pod has room on any node. The list is valid until the next call.
func (b *Backlog) Hopeful() []*sim.Job {
	b.jobs = b.jobs[:0]
	if b.s.Shortcuts().On(shortcut.Backlogs) {
		b.Moved.Visit(b.file)
		changed := b.changed.Drain()
		b.lots = slices.DeleteFunc(b.lots, func(l *lot) bool { return !b.collect(l, changed) })
	} else {
		b.jobs = slices.AppendSeq(b.jobs, b.s.Jobs())
	}
	b.jobs = slices.DeleteFunc(b.jobs, func(job *sim.Job) bool { return job.Count(sim.PodPending) == 0 || job.Phase() == sim.JobPending })
	slices.SortFunc(b.jobs, func(x, y *sim.Job) int { return x.Index - y.Index })
	return slices.Compact(b.jobs)
}

func (b *Backlog) file(job *sim.Job) (again bool) {
	for r := range job.Roles {
		if l := b.byShape[job.Roles[r].Shape.Index]; l != nil {
			delete(l.jobs, job.Index)
		}
	}
	for r := range job.Roles {
		if role := &job.Roles[r]; role.Count(sim.PodPending) > 0 {
			b.lotOf(role.Shape).jobs[job.Index] = To(job)
		}
	}
	return Unsettled(job)
}

func (b *Backlog) lotOf(shape *sim.Shape) *lot {
	if b.byShape[shape.Index] == nil {
		b.byShape[shape.Index] = &lot{shape: shape}
	}
	l := b.byShape[shape.Index]
	if l.jobs == nil {
		l.jobs, l.full, b.lots = map[int]Ref{}, false, append(b.lots, l)
	}
	return l
}

// collect takes the lot's jobs if their shape has room, and reports whether it has any.
func (b *Backlog) collect(l *lot, changed []int32) bool {
	if len(l.jobs) == 0 {
		l.jobs = nil
		return false
	}
	l.full = !l.shape.BestEffort && !b.findRoom(l, changed)
	if l.full {
		b.s.Shortcuts().Hit(shortcut.Backlogs)
		return true
	}
	for index, r := range l.jobs {
		if r.Live() {
			b.jobs = append(b.jobs, r.Job)
		} else {
			delete(l.jobs, index)
		}
	}
	return true
}

func (b *Backlog) findRoom(l *lot, changed []int32) bool {
	nodes := b.s.Nodes()
	takes := func(n int) bool {
		l.roomy = n
		return nodes[n].HasRoom(l.shape) && nodes[n].Present()
	}
	if l.full {
		return slices.ContainsFunc(changed, func(n int32) bool { return takes(int(n)) })
	}
	first := l.roomy
	for i := range nodes {
		if takes((first + i) % len(nodes)) {
			return true
		}
	}
	return false
}
