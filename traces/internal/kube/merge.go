package kube

import (
	"cmp"
	"slices"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/kube/api"
)

// mergeDumps drops the replaced states, and ends what ran in one dump and is gone from the next.
func (r *TraceReader) mergeDumps() {
	r.jobs = slices.DeleteFunc(r.jobs, func(j *volcanoJob) bool { return j.origin.Replaced })
	r.groups = slices.DeleteFunc(r.groups, func(g *podGroup) bool { return g.origin.Replaced })
	r.pods = slices.DeleteFunc(r.pods, func(p *pod) bool { return p.origin.Replaced })
	r.controllers = slices.DeleteFunc(r.controllers, func(o *owner) bool { return o.Replaced })
	gone := r.dumps.Gone(r.taken)
	end := func(o *api.Object, run *record) {
		if at, went := gone(o); went && run.start != nil && !run.over {
			run.end, run.over = new(at), true
			o.NoteGap(api.Gap{Kind: input.Assumed, What: "an end between two dumps", Remedy: "Use 'scoria record', which sees every end."})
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
