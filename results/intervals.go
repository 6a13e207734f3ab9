package results

import (
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results/internal/sweep"
	"github.com/scoria-sim/scoria/sim"
)

// The tables over time are bounded in intervals, and in rows too, since each
// interval has a row for every queue and resource.
const (
	usualIntervals, usualRows = 500, 100_000
	maxIntervals, maxRows     = 100_000, 2_000_000
)

// interval returns the length of the intervals for a window of some length, given the one asked for or 0.
func (r *run) interval(asked, length sim.Time) (sim.Time, error) {
	rowsEach := max(len(r.queues.names), len(r.World.Resources))
	shortest := func(intervals, rows int) sim.Time {
		count := sim.Time(max(1, min(intervals, rows/rowsEach)))
		return (length + count - 1) / count
	}
	if asked == 0 {
		return roundUp(shortest(usualIntervals, usualRows)), nil
	}
	if least := shortest(maxIntervals, maxRows); asked < least {
		return 0, fmt.Errorf("an --interval of %s cuts this run of %s into too many rows: use %s or more",
			text.Time(asked), text.Time(length), text.Time(roundUp(least)))
	}
	return asked, nil
}

// roundUp returns the next length that a clock or a calendar would use.
func roundUp(length sim.Time) sim.Time {
	const s, m, h = sim.Second, sim.Minute, sim.Hour
	for _, round := range []sim.Time{s, 2 * s, 5 * s, 10 * s, 30 * s, m, 2 * m, 5 * m, 10 * m, 15 * m, 30 * m, h, 2 * h, 3 * h, 6 * h, 12 * h} {
		if length <= round {
			return round
		}
	}
	return (length + sim.Day - 1) / sim.Day * sim.Day
}

func (r *run) timelineTable() table.Table {
	rows, resources := r.swept().Integrals[0].Rows, r.World.Resources
	width := len(resources)
	mean := func(name string, area func(resource int, a *sweep.Areas) float64) table.Column {
		return table.Float(name, func(i int) float64 {
			row, resource := &rows[i/width], i%width
			return area(resource, &row.Resources[resource]) / float64(row.End-row.Start) / float64(sim.Unit(resources[resource]))
		})
	}
	return table.Table{Rows: len(rows) * width, Columns: append(spanColumns(rows, width),
		table.Text("resource", func(i int) string { return resources[i%width] }),
		mean("capacity", func(_ int, a *sweep.Areas) float64 { return a.Capacity }),
		mean("allocated", func(resource int, a *sweep.Areas) float64 { return r.known(resource, a.Allocated) }),
		mean("requested", func(resource int, a *sweep.Areas) float64 { return r.known(resource, a.Requested) }),
	)}
}

func (r *run) queuesTable() table.Table {
	rows, width := r.swept().Integrals[0].Rows, len(r.queues.names)
	areas := func(i int) *sweep.ShareAreas { return &rows[i/width].Queues[i%width] }
	length := func(i int) float64 { return float64(rows[i/width].End - rows[i/width].Start) }
	columns := append(spanColumns(rows, width), table.Text("queue", func(i int) string { return r.queues.names[i%width] }))
	columns = append(columns, shareColumns(func(i int) Share { return r.meanShare(areas(i), length(i)) })...)
	return table.Table{Rows: len(rows) * width, Columns: append(columns,
		table.Float("running_jobs", func(i int) float64 { return areas(i).RunningJobs / length(i) }),
		table.Float("waiting_jobs", func(i int) float64 { return areas(i).WaitingJobs / length(i) }),
	)}
}

// spanColumns are for a table that has so many rows for each interval.
func spanColumns(intervals []sweep.Row, rowsEach int) []table.Column {
	return []table.Column{
		timeColumn("start", func(i int) sim.Time { return intervals[i/rowsEach].Start }),
		timeColumn("end", func(i int) sim.Time { return intervals[i/rowsEach].End }),
	}
}

func (r *run) meanShare(a *sweep.ShareAreas, length float64) Share {
	sum := 0.0
	for _, area := range a.Dominant {
		sum += area
	}
	share := Share{Dominant: ratio(sum, length), Fair: ratio(max(0, a.Fair), length)}
	if sum > 0 {
		share.Resource = r.World.Resources[slices.Index(a.Dominant, slices.Max(a.Dominant))]
	}
	return share
}

func shareColumns(share func(row int) Share) []table.Column {
	return []table.Column{
		table.Float("dominant_share", func(i int) float64 { return share(i).Dominant }),
		table.Text("dominant_resource", func(i int) string { return share(i).Resource }),
		table.Float("fair_share", func(i int) float64 { return share(i).Fair }),
	}
}
