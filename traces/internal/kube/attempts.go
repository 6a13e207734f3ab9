package kube

import (
	"cmp"
	"slices"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
)

// attempts divides a gang that failed and began again with new pods. A replay has every pod
// succeed, so in one job the failed pods would count towards the new ones' minimum.
func (g *podGroup) attempts() []*podGroup {
	if g.minimum <= 1 {
		return []*podGroup{g}
	}
	submitOf := func(p *pod) sim.Time { return *cmp.Or(p.submit, g.submit, new(sim.Time)) }
	slices.SortStableFunc(g.pods, func(a, b *pod) int { return cmp.Compare(submitOf(a), submitOf(b)) })
	first := *g
	first.pods = nil
	all, attempt := []*podGroup{&first}, &first
	var lastEnd sim.Time
	var succeeded int32
	failed := false
	for _, p := range g.pods {
		if failed && submitOf(p) >= lastEnd && len(attempt.pods) >= int(attempt.minimum) {
			attempt = &podGroup{gang: g.gang, minResources: g.minResources, trains: g.trains, delaysPods: g.delaysPods}
			attempt.name, attempt.pods, attempt.minimum = build.RunName(g.name, len(all)+1), nil, max(g.minimum-succeeded, 1)
			attempt.submit, attempt.created = p.submit, p.created
			all, failed = append(all, attempt), false
		}
		attempt.pods, lastEnd, failed = append(attempt.pods, p), max(lastEnd, *cmp.Or(p.end, new(sim.Never))), failed || p.failed
		if !p.failed {
			succeeded++
		}
	}
	return all
}

// workStart returns when the gang's minimum of pods had started, or nil if the pods do not show that.
// Of pods that had one name in turn, the last stands.
func (g *gang) workStart() *sim.Time {
	last := map[string]*sim.Time{}
	for _, p := range g.pods {
		if p.start != nil {
			last[p.origin.Name] = later(last[p.origin.Name], p.start)
		}
	}
	starts := make([]*sim.Time, 0, len(last))
	for _, start := range last {
		starts = append(starts, start)
	}
	slices.SortFunc(starts, compareTimes)
	if needed := max(int(g.minimum), 1); needed <= len(starts) {
		return starts[needed-1]
	}
	return nil
}

// from leaves out the time before the work began, if that is known, for which a pod only held its room.
func (t timing) from(began *sim.Time) timing {
	if t.start != nil {
		t.start = later(t.start, began)
	}
	return t
}
