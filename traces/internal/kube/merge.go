package kube

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/input"
)

// This file merges dumps that were taken at intervals, or the states that a watch printed.

// dumps knows the latest state of each object.
type dumps struct {
	latest map[string]*object // by uid
	// taken is the last moment of which each file tells.
	taken map[*input.File]sim.Time
	// seenIn has the files that had an object, if several did.
	seenIn map[string][]*input.File
	// overlap has the pairs of files that share some pod or job, and so show the same part of a cluster.
	overlap map[[2]*input.File]bool
}

// admit reports whether an object's state is the latest so far, and marks the one
// that it replaces. Without resource versions, that is the last to be read.
func (d *dumps) admit(o *object) bool {
	if !o.Dumped {
		return true
	}
	if d.latest == nil {
		d.latest, d.seenIn, d.overlap = map[string]*object{}, map[string][]*input.File{}, map[[2]*input.File]bool{}
	}
	old := d.latest[o.UID]
	if old == nil || old.Kind != o.Kind || old.FullName() != o.FullName() { // a copy that someone has edited is another object
		d.latest[o.UID] = o
		return true
	}
	if a, b := old.At.File, o.At.File; o.Kind == "Pod" || o.Kind == "Job" {
		d.overlap[[2]*input.File{a, b}], d.overlap[[2]*input.File{b, a}] = true, true
		d.seenIn[o.UID] = list.Unique(append(d.seenIn[o.UID], a, b))
	}
	before, _ := strconv.ParseUint(old.Version, 10, 64)
	if version, err := strconv.ParseUint(o.Version, 10, 64); err == nil && version < before {
		o.replace()
		return false
	}
	old.replace()
	d.latest[o.UID] = o
	return true
}

// replace counts an object whose later state stands for it.
func (o *object) replace() {
	o.replaced = true
	o.Use()
}

// mergeDumps drops the replaced states, and ends what ran in one dump and is gone from the next.
func (r *TraceReader) mergeDumps() {
	r.jobs = slices.DeleteFunc(r.jobs, func(j *volcanoJob) bool { return j.origin.replaced })
	r.groups = slices.DeleteFunc(r.groups, func(g *podGroup) bool { return g.origin.replaced })
	r.pods = slices.DeleteFunc(r.pods, func(p *pod) bool { return p.origin.replaced })
	r.controllers = slices.DeleteFunc(r.controllers, func(o *owner) bool { return o.replaced })
	next := map[*input.File]sim.Time{}
	for pair := range r.dumps.overlap {
		if later := r.dumps.taken[pair[1]]; later > r.dumps.taken[pair[0]] {
			next[pair[0]] = min(cmp.Or(next[pair[0]], later), later)
		}
	}
	end := func(o *object, run *record) {
		// A state that has not changed may have been read from any of the dumps that have it.
		last := slices.MaxFunc(append(r.dumps.seenIn[o.UID], o.At.File), func(a, b *input.File) int { return cmp.Compare(r.dumps.taken[a], r.dumps.taken[b]) })
		if later := next[last]; later > 0 && o.Dumped && run.start != nil && !run.over {
			run.end, run.over = new((r.dumps.taken[last]+later)/2), true
			o.noteGap(gap{input.Assumed, "an end between two dumps", "Use 'scoria record', which sees every end."})
		}
	}
	for _, job := range r.jobs {
		end(job.origin, &job.record)
	}
	for _, p := range r.pods {
		end(p.origin, &p.record)
	}
}

// inTurn holds the objects that have had one name, oldest first.
type inTurn[T interface{ header() *gang }] []T

func (g *gang) header() *gang { return g }

// with adds one, and reports whether that is possible. Only a cluster's own objects can share a name.
func (all inTurn[T]) with(next T) (_ inTurn[T], possible bool) {
	possible = len(all) == 0 || next.header().origin.Dumped && all[0].header().origin.Dumped
	i, _ := slices.BinarySearchFunc(all, next.header().created, func(t T, at *sim.Time) int { return compareTimes(t.header().created, at) })
	return slices.Insert(all, i, next), possible
}

// at returns the one that had the name at a time, or else the first.
func (all inTurn[T]) at(t *sim.Time) (found T) {
	for i, one := range all {
		if i == 0 || compareTimes(one.header().created, t) <= 0 {
			found = one
		}
	}
	return found
}

func compareTimes(a, b *sim.Time) int {
	return cmp.Compare(*cmp.Or(a, new(sim.Time)), *cmp.Or(b, new(sim.Time)))
}
