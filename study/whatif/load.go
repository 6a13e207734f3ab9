package whatif

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces"
)

// scaled returns where the load moves an instant, up to maxTime.
func (a Account) scaled(t sim.Time) sim.Time {
	if t <= a.origin {
		return t
	}
	return a.origin + sim.Time(min(math.Round(float64(t-a.origin)/a.load), float64(maxTime)))
}

// Offset converts an instant of the changed trace to a value for From or Until.
func (a Account) Offset(t sim.Time) sim.Time {
	if t <= a.origin {
		return t - a.first
	}
	return a.origin - a.first + sim.Time(float64(t-a.origin)*a.load)
}

// Warmup returns how long the given first stretch of the trace lasts under the
// load, so that a warm-up covers the same jobs at every load.
func (a Account) Warmup(length sim.Time) sim.Time {
	if a.load == 0 || a.load == 1 {
		return length
	}
	return a.scaled(a.start+min(length, maxTime)) - a.scaled(a.start)
}

func densify(jobs []sim.JobSpec, account *Account) ([]sim.JobSpec, error) {
	switch {
	case account.load == 1:
		return jobs, nil
	case !(account.load > 0) || math.IsInf(account.load, 0):
		return nil, fmt.Errorf("the load must be above 0, not %g", account.load)
	case account.scaled(jobs[len(jobs)-1].Submit) >= maxTime:
		return nil, fmt.Errorf("a load of %g stretches the trace further than the clock can count", account.load)
	}
	jobs = slices.Clone(jobs)
	for i := range jobs {
		jobs[i].Submit = account.scaled(jobs[i].Submit)
	}
	account.note("Arrivals are %g times as dense.", account.load)
	return jobs, nil
}

// Growth returns the factor by which the load really changes the work on offer:
// the mean demand, if no job waited, from the end of the warm-up for as long as
// jobs arrive. It goes by the resource of which the largest share of the fleet is
// asked for. Work that runs throughout does not grow, so the factor may be far
// nearer to 1 than the load is. It takes a pass over the jobs.
func (a Account) Growth(warmup sim.Time) float64 {
	jobs := a.Unscaled
	if len(jobs) == 0 || a.load == 1 {
		return 1
	}
	from, last := max(a.origin, jobs[0].Submit+min(warmup, maxTime)), jobs[len(jobs)-1].Submit
	if from >= last {
		return 1
	}
	// The last job is given as much time as lies between two others.
	window := sim.Span{Start: from, End: last + (last-from)/sim.Time(max(1, len(jobs)-Before(jobs, from)-1))}
	before, after := meanDemand(jobs, window, func(t sim.Time) sim.Time { return t }), meanDemand(jobs, window, a.scaled)
	growth, highest := 1.0, 0.0
	for _, resource := range slices.Sorted(maps.Keys(before)) {
		capacity := float64(traces.Capacity(a.nodes, resource))
		if share := before[resource] / capacity; capacity > 0 && share > highest {
			growth, highest = after[resource]/before[resource], share
		}
	}
	return growth
}

// meanDemand returns what the jobs would hold on average in a window, if each
// started on arrival. The window and the arrivals are moved first.
func meanDemand(jobs []sim.JobSpec, window sim.Span, moved func(sim.Time) sim.Time) map[string]float64 {
	start, end := moved(window.Start), moved(window.End)
	demand := map[string]float64{}
	for i := range jobs {
		submit := moved(jobs[i].Submit)
		for r := range jobs[i].Roles {
			role, pods := &jobs[i].Roles[r], 0.0
			for pod := range int(role.Replicas) {
				pods += float64(max(0, min(submit+role.PodDuration(pod), end)-max(submit, start))) / float64(max(1, end-start))
			}
			for _, request := range role.Template.Requests {
				demand[request.Resource] += float64(pods * float64(request.Value))
			}
		}
	}
	return demand
}
