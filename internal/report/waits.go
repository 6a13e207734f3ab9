package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/scoria-sim/scoria/internal/explain"
	"github.com/scoria-sim/scoria/internal/report/chart"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
)

func (all runs) waits() section {
	s := section{Title: "Waits", Intro: "A job waits from its arrival until its first pod starts. A curve that ends below 100% has jobs that never ran."}
	var curves, backlogs []chart.Series
	for _, r := range all {
		style := chart.Style{Name: r.name, Color: r.color}
		curves = append(curves, r.startedWithin("wait", style))
		backlogs = append(backlogs, r.overTime(r.queues, "waiting_jobs", "", "").series(style))
		s.Tables = append(s.Tables, r.waitsBySize(all.titled(r, "Waits by size of job")))
	}
	if r := all[0]; r.metric("recorded_wait.max") >= 0 {
		curves = append(curves, r.startedWithin("recorded_wait", chart.Style{Name: "recorded in the trace", Color: chart.Ink, Mark: chart.Dashed}))
	}
	for _, r := range all {
		s.Tables = append(s.Tables, r.unfinished(all.titled(r, "Jobs that never finished")))
	}
	s.Charts = []chart.Chart{
		chart.Frame{
			Title: "Distribution of waits", Half: true, X: chart.Axis{Label: "Wait (logarithmic)", Unit: chart.LogTime, Include: []float64{0, 60}},
			Y: chart.Axis{Label: "Jobs started within that time", Unit: chart.Share, Include: []float64{0, 1}},
		}.Plot(curves...),
		chart.Frame{Title: "Waiting jobs over time", Half: true, X: all.clock(), Y: chart.Axis{Label: "Jobs waiting", Include: []float64{0}}}.Plot(backlogs...),
	}
	return s
}

// measured returns the first row of jobs that is past the warm-up.
func (r *run) measured() int { return int(r.metric("jobs.warmup")) }

// startedWithin is the cumulative distribution of a column of waits.
func (r *run) startedWithin(column string, style chart.Style) chart.Series {
	const steps = 200
	var waits []float64
	for row, wait := r.measured(), r.jobs.number(column); row < r.jobs.Rows; row++ {
		if !math.IsNaN(wait(row)) {
			waits = append(waits, wait(row))
		}
	}
	curve, jobs := chart.Series{Style: style}, r.jobs.Rows-r.measured()
	if column != "wait" {
		jobs = len(waits) // no recorded wait does not mean that the job never ran
	}
	slices.Sort(waits)
	for step := 0; step <= steps && len(waits) > 0; step++ {
		longest := waits[len(waits)-1]
		within := math.Expm1(math.Log1p(max(longest, 60)) * float64(step) / steps)
		if step == steps {
			within = max(within, longest)
		}
		curve.Add(within, float64(sort.Search(len(waits), func(i int) bool { return waits[i] > within }))/float64(jobs))
	}
	return curve
}

func (r *run) waitsBySize(title string) *grid {
	t, g := r.bySize, newGrid(title, "Size", ">Jobs", ">Mean", ">p95", ">Longest")
	for row := range t.Rows {
		g.add(t.text("size")(row), text.Number(t.number("jobs")(row)),
			text.Duration(t.number("wait_mean")(row)), text.Duration(t.number("wait_p95")(row)), text.Duration(t.number("wait_max")(row)))
	}
	return g
}

func (r *run) unfinished(title string) *grid {
	counts, examples := map[string]int{}, map[string]string{}
	reason, job := r.jobs.text("reason"), r.jobs.text("job")
	for row := r.measured(); row < r.jobs.Rows; row++ {
		if why := reason(row); why != "" {
			counts[why], examples[why] = counts[why]+1, cmp.Or(examples[why], job(row))
		}
	}
	g := newGrid(title, ">Jobs", "Reason", "First such job")
	for _, why := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }) {
		g.add(text.Count(counts[why]), why, examples[why])
	}
	return g
}

// because says what a cause means, in words that can follow "because".
func because(cause string) string {
	return cmp.Or(map[string]string{
		sim.NotAdmitted.String(): "the scheduler had not admitted the job",
		sim.QueueLimit.String():  "the job's queue was at its limit",
		sim.TooLarge.String():    "a pod was larger than any node",
		sim.NoRoom.String():      "too little was free in the whole fleet",
		sim.Fragmented.String():  "enough was free, but not on any one node",
		sim.Constrained.String(): "constraints ruled out the nodes with room",
		sim.GangMinimum.String(): "only part of a gang could be placed",
		sim.PassedOver.String():  "the scheduler passed over a job that had room",
		sim.Looping.String():     "pods were evicted in a loop",
	}[cause], "of this: "+cause)
}

func (all runs) causes() section {
	s := section{Title: "Why jobs waited"}
	var names []string
	for _, r := range all {
		if r.waits == nil {
			s.Gaps = append(s.Gaps, fmt.Sprintf("The waits by cause of %s are missing, since they need a replay: %v.", r.name, r.unreplayed))
			continue
		}
		for _, c := range r.waits.Causes {
			if !slices.Contains(names, c.Cause) {
				names = append(names, c.Cause)
			}
		}
	}
	replayed := slices.DeleteFunc(slices.Clone(all), func(r *run) bool { return r.waits == nil })
	if len(names) == 0 {
		if len(replayed) == len(all) {
			s.Intro = "No job waited before it started."
		}
		return s
	}
	s.Intro = "The waits of all jobs that started, added up and divided by what held each job back at each moment."
	var sets []chart.BarSet
	for _, r := range replayed {
		set, g := chart.BarSet{Name: r.name, Color: r.color}, newGrid(all.titled(r, "Causes"), "Cause", "Meaning", ">Share", "Mostly")
		for _, name := range names {
			hours := 0.0
			if i := slices.IndexFunc(r.waits.Causes, func(c explain.CauseTime) bool { return c.Cause == name }); i >= 0 {
				hours = r.waits.Causes[i].Seconds / 3600
			}
			set.Add(hours, text.Number(hours))
		}
		for _, c := range r.waits.Causes {
			g.add(c.Cause, because(c.Cause), text.Percent(c.Seconds/r.waits.Seconds), c.Mostly())
		}
		sets, s.Tables = append(sets, set), append(s.Tables, g)
		if r.waits.Samples > 0 {
			s.Notes = append(s.Notes, fmt.Sprintf("The split for %s is an estimate from %s moments. Its total is exact.", r.name, text.Count(r.waits.Samples)))
		}
	}
	if all[0].measured() > 0 {
		s.Notes = append(s.Notes, "Unlike the other figures, these include the jobs of the warm-up.")
	}
	s.Charts = append(s.Charts, chart.Frame{Title: "Waits by cause", X: chart.Axis{Label: "Hours waited, summed over jobs"}}.Bars(names, sets...))
	return s
}
