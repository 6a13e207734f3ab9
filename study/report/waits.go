package report

import (
	"math"
	"slices"
	"sort"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/study/view"
)

func (all runs) waits() view.Section {
	s := view.Section{Title: "How long jobs waited", Tables: slices.Concat(all.tables((*run).waitsBySize), all.tables((*run).ReasonTable))}
	bins := all.clock().bins(timeBins)
	var curves []distribution
	var backlogs []view.Series
	for _, r := range all {
		style := view.Style{Name: r.name, Color: r.color}
		curves = append(curves, distribution{style, r.sortedTimes("wait"), r.jobs.Rows - r.WarmupJobs})
		backlogs = append(backlogs, view.Series{Style: style, Y: bins.means(r, r.queues, "waiting_jobs", "", "")})
	}
	// A job with no recorded wait may well have run, so it does not count in that curve.
	if recorded := all[0].sortedTimes("recorded_wait"); len(recorded) > 0 {
		curves = append(curves, distribution{view.Style{Name: "recorded in the trace", Color: view.Ink, Mark: view.Dashed}, recorded, len(recorded)})
	}
	if slices.ContainsFunc(curves, func(d distribution) bool { return len(d.waits) < d.jobs }) {
		s.Intro = "A curve ends below 100% if some jobs never ran."
	}
	backlog := view.Frame{Title: "Waiting jobs over time", Y: view.Axis{Label: "Mean number waiting", Include: []float64{0}}}
	s.Charts = []view.Chart{startedWithin(curves), bins.plot(backlog, text.Number, backlogs...)}
	return s
}

// A distribution is the sorted waits of those of some jobs that started.
type distribution struct {
	style view.Style
	waits []float64
	jobs  int
}

func (r *run) sortedTimes(column string) (times []float64) {
	for row, value := r.WarmupJobs, r.jobs.Numbers(column); row < r.jobs.Rows; row++ {
		if !math.IsNaN(value(row)) {
			times = append(times, value(row))
		}
	}
	slices.Sort(times)
	return times
}

func startedWithin(curves []distribution) view.Plot {
	const steps = 120
	p := view.Plot{Frame: view.Frame{
		Title: "Distribution of waits",
		X:     view.Axis{Label: "Wait (logarithmic scale)", Unit: view.LogTime, Include: []float64{0, 60}},
		Y:     view.Axis{Label: "Jobs started by then", Unit: view.Share, Include: []float64{0, 1}},
	}}
	longest := 60.0
	for _, d := range curves {
		p.Series = append(p.Series, view.Series{Style: d.style})
		if len(d.waits) > 0 {
			longest = max(longest, d.waits[len(d.waits)-1])
		}
	}
	var times []float64
	for step := range steps {
		times = append(times, math.Floor(math.Expm1(math.Log1p(longest)*float64(step)/steps)))
	}
	for _, within := range slices.Compact(append(times, longest)) {
		tip := view.Tip{X: within, Y: math.NaN(), Lines: []string{"Jobs started within " + text.Duration(within)}}
		for i, d := range curves {
			share := float64(sort.Search(len(d.waits), func(i int) bool { return d.waits[i] > within })) / float64(d.jobs)
			p.Series[i].Add(within, share)
			tip.Lines = append(tip.Lines, d.style.Name+": "+text.Percent(share))
		}
		p.Tips = append(p.Tips, tip)
	}
	return p
}

func (r *run) waitsBySize() *view.Table {
	t := view.NewTable("Waits by size of job", "size", "size", ">jobs", ">mean wait", ">95th percentile", ">longest")
	for _, g := range r.Sizes {
		t.Add(g.Name, text.Count(g.Jobs), text.Duration(g.Wait.Mean), text.Duration(g.Wait.P95), text.Duration(g.Wait.Max))
	}
	return t
}
