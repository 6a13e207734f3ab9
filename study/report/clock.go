package report

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/study/view"
)

// timeBins is the most points that a line over time has.
const timeBins = 200

// A span is a stretch of time, in seconds.
type span struct{ start, end float64 }

func (s span) length() float64 { return max(0, s.end-s.start) }

func (s span) within(other span) span { return span{max(s.start, other.start), min(s.end, other.end)} }

// A clock is the axis of time that the runs of a page share. It has Unix times if
// it is dated, and otherwise counts from each run's first job.
type clock struct {
	span
	dated bool
}

func (all runs) clock() clock {
	c := clock{dated: !slices.ContainsFunc(all, func(r *run) bool { return !r.hasRealDates() || r.firstSubmit() != all[0].firstSubmit() })}
	c.start, c.end = math.Inf(1), math.Inf(-1)
	for _, r := range all {
		c.start, c.end = min(c.start, r.window().start-c.origin(r)), max(c.end, r.window().end-c.origin(r))
	}
	return c
}

// hasRealDates is false if a what-if has moved the jobs to times at which they did not arrive.
func (r *run) hasRealDates() bool {
	changes := r.Spec.Source.WhatIf
	return r.Spec.Dated && r.timeline.Rows > 0 && cmp.Or(changes.Load, 1) == 1 && !changes.Resample && changes.Fill == 0
}

func (r *run) firstSubmit() float64 {
	if r.timeline.Rows == 0 {
		return 0
	}
	return r.jobs.Numbers("submit")(0)
}

// origin is the time of a run at which the clock shows 0.
func (c clock) origin(r *run) float64 {
	if c.dated {
		return 0
	}
	return r.firstSubmit()
}

func (c clock) axis() view.Axis {
	axis := view.Axis{Label: "Time since the first job arrived", Unit: view.Time, Include: []float64{c.start, c.end}}
	if c.dated {
		axis.Label, axis.Unit = c.days()+" (UTC)", view.Date
	}
	return axis
}

func date(seconds float64, layout string) string {
	return time.Unix(int64(math.Round(seconds)), 0).UTC().Format(layout)
}

func (c clock) days() string { return date(c.start, "2 Jan 2006") + " to " + date(c.end, "2 Jan 2006") }

// stretch writes a span of the clock.
func (c clock) stretch(s span) string {
	return c.moment(s.start) + ", for " + text.Duration(s.length())
}

func (c clock) moment(at float64) string {
	if c.dated {
		return strings.TrimSuffix(date(at, "Mon 2 Jan 2006 15:04:05"), ":00")
	}
	// A duration has only two units, which would give neighbouring times the same name.
	const hour = 3600
	hours, rest := math.Floor(math.Round(at)/hour)*hour, math.Mod(math.Round(at), hour)
	if hours == 0 || rest == 0 {
		return "At " + text.Duration(hours+rest)
	}
	return "At " + text.Duration(hours) + text.Duration(rest)
}

// bins divides the clock's span into round lengths, of which there are at most so many.
func (c clock) bins(most int) bins {
	const m, h, d = 60, 3600, 86400
	least := c.length() / float64(most-1)
	width := math.Ceil(least/d) * d
	round := []float64{1, 2, 5, 10, 15, 30, m, 2 * m, 5 * m, 10 * m, 15 * m, 30 * m, h, 2 * h, 3 * h, 6 * h, 12 * h}
	if i, _ := slices.BinarySearch(round, least); i < len(round) {
		width = round[i]
	}
	start := math.Floor(c.start/width) * width
	return bins{c, start, width, max(1, int(math.Ceil((c.end-start)/width)))}
}

// bins are equal stretches of a clock.
type bins struct {
	clock        clock
	start, width float64
	count        int
}

// span returns the part of a bin that the clock covers.
func (b bins) span(bin int) span {
	return span{b.start + float64(bin)*b.width, b.start + float64(bin+1)*b.width}.within(b.clock.span)
}

func (b bins) middle(bin int) float64 { return (b.span(bin).start + b.span(bin).end) / 2 }

// label says which time a bin covers.
func (b bins) label(bin int) string {
	return b.clock.stretch(b.span(bin))
}

// each visits the bins that a span of a run's own time touches within the run's
// window, each with its part of the span.
func (b bins) each(r *run) func(s span, visit func(bin int, part span)) {
	origin, window := b.clock.origin(r)+b.start, r.window()
	return func(s span, visit func(int, span)) {
		s = s.within(window)
		for bin := max(0, int((s.start-origin)/b.width)); bin < b.count; bin++ {
			part := s.within(span{origin + float64(bin)*b.width, origin + float64(bin+1)*b.width})
			if part.start >= s.end {
				return
			}
			if part.length() > 0 {
				visit(bin, part)
			}
		}
	}
}

// means returns the mean in each bin of a column of a table of intervals. It sums
// the rows that have a value in the key column, or all rows if the key is "".
func (b bins) means(r *run, t table.Table, column, key, value string) []float64 {
	sums, covered, each := make([]float64, b.count), make([]float64, b.count), b.each(r)
	start, end, amount, name := t.Numbers("start"), t.Numbers("end"), t.Numbers(column), t.Texts(key)
	for row := range t.Rows {
		if name(row) == value && amount(row) > 0 {
			each(span{start(row), end(row)}, func(bin int, part span) { sums[bin] += amount(row) * part.length() })
		}
	}
	each(r.window(), func(bin int, part span) { covered[bin] = part.length() })
	for bin := range sums {
		sums[bin] /= covered[bin] // NaN outside the run
	}
	return sums
}

// plot draws lines that have a Y for each bin, and tells them all at each.
func (b bins) plot(frame view.Frame, write func(float64) string, lines ...view.Series) view.Plot {
	frame.X = b.clock.axis()
	p := view.Plot{Frame: frame, Series: lines}
	for bin := range b.count {
		tip := view.Tip{X: b.middle(bin), Y: math.NaN(), Lines: []string{b.label(bin)}}
		for i, line := range lines {
			lines[i].X = append(lines[i].X, tip.X)
			reading := line.Name + ": " + write(line.Y[bin])
			if line.High != nil && write(line.High[bin]) != write(line.Y[bin]) {
				reading += ", at most " + write(line.High[bin])
			}
			tip.Lines = append(tip.Lines, reading)
		}
		p.Tips = append(p.Tips, tip)
	}
	return p
}
