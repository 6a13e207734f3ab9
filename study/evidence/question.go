package evidence

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/sim"
)

// This file judges whether a trace suits the question that is asked of it.

// load catches a --load that changes little. It only brings arrivals closer,
// which does nothing to services, or to jobs that arrive together.
func (r Run) load(q Question) []Caveat {
	asked := r.Changes.Load
	if asked == 0 || asked == 1 {
		return nil
	}
	// A real trace has some services, so only a quarter of the change is asked for.
	got := r.Account.Growth(r.Warmup)
	if !((got-1)/(asked-1) < 0.25) {
		return nil
	}
	return []Caveat{{
		Topic: "--load barely changes this workload",
		Problem: fmt.Sprintf("--load %g changes the demand only by a factor of %s: it moves arrivals, and adds no job that runs throughout or arrives with the others.",
			asked, text.Number(got)),
		Remedy: fmt.Sprintf("To add whole jobs, give --grow all=%g in its place.", asked),
		Grave:  q.Present != nil || q.VariesLoad,
	}}
}

// shortHistory matters to a plan, since a fleet is sized for its peaks.
func (r Run) shortHistory(q Question) []Caveat {
	jobs := r.World.Jobs
	if q.Present == nil || len(jobs) == 0 {
		return nil
	}
	span := r.Account.Offset(jobs[len(jobs)-1].Submit) - r.Account.Offset(r.Summary.Window.Start)
	if span >= 6*sim.Day {
		return nil
	}
	c := Caveat{Topic: "the trace is too short to size a fleet", Remedy: supplyHistory}
	c.Problem = fmt.Sprintf("The jobs arrive within %s, so the trace may lack the week's peak.", text.Time(span))
	if span <= 0 {
		c.Problem = "The jobs all arrive at once, so the answer is for this batch alone."
	}
	// A batch that someone has written out is the whole question. A few hours of a real cluster are not.
	c.Grave = r.Dated && span < sim.Day && len(r.World.Nodes) < len(q.Present.Nodes)
	return []Caveat{c}
}

// fewJobs asks for 30 jobs, and for five beyond a percentile.
func (r Run) fewJobs(q Question) []Caveat {
	needed := 30
	for suffix, jobs := range map[string]int{".p95": 100, ".p99": 500} {
		if slices.ContainsFunc(q.Metrics, func(name string) bool { return strings.HasSuffix(name, suffix) }) {
			needed = max(needed, jobs)
		}
	}
	jobs, of := r.Summary.Jobs, ""
	for _, name := range q.Metrics {
		if group, ok := metric.ParseGroup(name); ok && r.Summary.Jobs >= needed {
			if group.Extreme() != "" {
				group.Group = metric.Lowest
			}
			group.Column = "jobs"
			if fewest, err := results.GroupFigure(r.Summary.GroupTable(group.By), group); err == nil && fewest < float64(jobs) {
				jobs, of = int(fewest), " for one "+group.By+" in "+name
			}
		}
	}
	if !q.Advises || jobs >= needed {
		return nil
	}
	return []Caveat{{
		Topic:   "the trace has few jobs",
		Problem: fmt.Sprintf("The answer rests on %s%s, and may not hold for others.", text.Plural(jobs, "job"), of),
		Remedy:  fmt.Sprintf("Supply %d or more.", needed),
	}}
}

// idleEnds points out a long idle start or tail, and suggests the flag that cuts
// it. The times are rounded outwards, and allow for the changes already made.
func (r Run) idleEnds(q Question) (caveats []Caveat) {
	// Idle time dilutes what is averaged over time, and leaves the jobs' own times alone.
	diluted := slices.ContainsFunc(q.Metrics, func(name string) bool {
		unit := metric.Of(name).Unit
		return unit == metric.Share || unit == metric.Index
	})
	if q.Advises && !diluted || r.Changes.Resample {
		return nil
	}
	s, offset := r.Summary, r.Account.Offset
	unit := sim.Second
	for _, larger := range []sim.Time{sim.Minute, sim.Hour, sim.Day} {
		// A suggestion is written in two units, so it can be no finer than the second.
		if s.Span.End-s.Span.Start > 24*larger || offset(s.Span.End) > 60*larger {
			unit = larger
		}
	}
	add := func(topic string, idle sim.Time, problem, flag string, value sim.Time) {
		caveats = append(caveats, Caveat{
			Topic: topic, Problem: problem + ", which dilutes the averages.",
			Remedy: fmt.Sprintf("To leave that time out, add %s %s.", flag, text.Time(value)),
			Grave:  q.Present != nil && 2*idle > s.Window.End-s.Window.Start,
		})
	}
	if idle := s.Busy.Start - s.Window.Start; idle > unit {
		add("the trace is idle for long at its start", idle, "Idle start: only 1% of the jobs arrive in the first "+text.Time(s.Busy.Start-s.Span.Start),
			"--from", offset(s.Busy.Start)/unit*unit)
	}
	if idle := s.Span.End - s.Busy.End; idle > 0 {
		add("the trace is idle for long at its end", idle, "Idle tail: only 1% of the pods end in the last "+text.Time(idle),
			"--until", (offset(s.Busy.End)+unit-1)/unit*unit)
	}
	return caveats
}

// hiddenWaits is for a study that was told to go by waits, which end at the first start.
func (r Run) hiddenWaits(q Question) []Caveat {
	names := func(prefix string) bool {
		return slices.ContainsFunc(q.Metrics, func(name string) bool { return strings.HasPrefix(metric.Base(name), prefix) })
	}
	if r.Summary.Suspended == 0 || !names("wait.") || names("jct.") {
		return nil
	}
	return []Caveat{{
		Topic:   "waits leave out the time after an eviction",
		Problem: fmt.Sprintf("A wait ends at the first start, and %s were suspended after that.", outOf(r.Summary.Suspended, r.Summary.Jobs)),
		Remedy:  "To count that time, judge by jct.mean or jct.p95 too.",
	}}
}
