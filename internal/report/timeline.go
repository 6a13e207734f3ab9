package report

import (
	"cmp"
	"slices"

	"github.com/scoria-sim/scoria/internal/report/chart"
	"github.com/scoria-sim/scoria/internal/text"
)

// timeBins is the most points that a line over time has.
const timeBins = 200

// clock is an axis of time that suits every run.
func (all runs) clock() chart.Axis {
	axis := chart.Axis{Label: "Time since the first job arrived", Unit: chart.Time}
	for _, r := range all {
		from, until := r.window()
		axis.Include = append(axis.Include, from, until)
	}
	return axis
}

// window is the time that the tables cover, from the origin.
func (r *run) window() (from, until float64) {
	if r.timeline.Rows == 0 {
		return 0, 0
	}
	return r.timeline.number("start")(0) - r.origin(), r.timeline.number("end")(r.timeline.Rows-1) - r.origin()
}

// A track has the means of a quantity over equal bins of time.
type track struct {
	from, width float64
	means       []float64
}

func newTrack(from, until float64, bins int) track {
	return track{from, (until - from) / float64(bins), make([]float64, bins)}
}

// add counts a value that held from start to end.
func (t track) add(start, end, value float64) {
	if t.width <= 0 {
		return
	}
	start, end = max(0, (start-t.from)/t.width), min(float64(len(t.means)), (end-t.from)/t.width)
	for bin := int(start); float64(bin) < end; bin++ {
		t.means[bin] += value * (min(end, float64(bin+1)) - max(start, float64(bin)))
	}
}

func (t track) series(style chart.Style) chart.Series {
	s := chart.Series{Style: style}
	for bin, mean := range t.means {
		s.Add(t.from+(float64(bin)+0.5)*t.width, mean)
	}
	return s
}

// overTime sums a column of a table of intervals, over the rows that have a value
// in the key column, or over all rows if the key is "".
func (r *run) overTime(t stored, column, key, value string) track {
	from, until := r.window()
	sum, origin := newTrack(from, until, timeBins), r.origin()
	start, end, amount, name := t.number("start"), t.number("end"), t.number(column), t.text(key)
	for row := range t.Rows {
		if name(row) == value && amount(row) > 0 {
			sum.add(start(row)-origin, end(row)-origin, amount(row))
		}
	}
	return sum
}

func (all runs) utilization() section {
	looks := []chart.Style{
		{Color: chart.Green}, {Color: chart.Ink}, {Color: chart.Purple, Mark: chart.Dashed},
		{Color: chart.Sky}, {Color: chart.Vermilion, Mark: chart.Dashed}, {Color: chart.Grey},
	}
	s := section{Title: "Utilization", Intro: "How much of the fleet was allocated to pods. A resource is stranded while it lies idle and a job that asks for it waits."}
	resources, share := all[0].resources(), chart.Axis{Label: "Share of capacity allocated", Unit: chart.Share, Include: []float64{0}}
	for _, r := range all {
		for _, name := range resources {
			// The axis goes to 100%, unless that would flatten the lines of a fleet that is nearly idle.
			peak := r.metric("peak." + name)
			if peak > 0.25 {
				peak = 1
			}
			share.Include = append(share.Include, peak)
		}
	}
	for _, r := range all {
		var lines []chart.Series
		for i, name := range first(resources, len(looks)) {
			used := r.overTime(r.timeline, "allocated", "resource", name)
			for bin, capacity := range r.overTime(r.timeline, "capacity", "resource", name).means {
				used.means[bin] = min(used.means[bin]/capacity, 1)
			}
			looks[i].Name = name
			lines = append(lines, used.series(looks[i]))
		}
		s.Charts = append(s.Charts, all.frame(r, "Utilization over time", all.clock(), share).Plot(lines...))
		g := newGrid(all.titled(r, "Resources"), "Resource", ">Mean use", ">Peak", ">Stranded")
		for _, name := range resources {
			g.add(name, text.Percent(r.metric("utilization."+name)), text.Percent(r.metric("peak."+name)), text.Percent(r.metric("stranded."+name)))
		}
		s.Tables = append(s.Tables, g)
	}
	return s
}

// worstQueues returns the rows of by_queue, from the worst served.
func (r *run) worstQueues() []int {
	rows := make([]int, r.byQueue.Rows)
	for row := range rows {
		rows[row] = row
	}
	neverRan, wait := r.byQueue.number("never_ran"), r.byQueue.number("wait_mean")
	slices.SortStableFunc(rows, func(a, b int) int {
		return cmp.Or(cmp.Compare(neverRan(b), neverRan(a)), cmp.Compare(wait(b), wait(a)))
	})
	return rows
}
