package results

import (
	"fmt"

	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
)

// The tables over time are bounded in intervals, and in rows too, since each
// interval has a row for every queue and resource.
const (
	usualIntervals, usualRows = 500, 100_000
	maxIntervals, maxRows     = 100_000, 2_000_000
)

// interval returns the length of the intervals, given the one asked for or 0.
func (r *run) interval(asked sim.Time) (sim.Time, error) {
	length := r.window.End - r.window.Start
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

type timelineRow struct {
	sim.Span
	resource string
	areas
}

func (row *timelineRow) mean(area float64) float64 {
	return area / float64(row.End-row.Start) / float64(sim.Unit(row.resource))
}

func timelineTable(rows []timelineRow) table.Table {
	return table.Table{Rows: len(rows), Columns: []table.Column{
		timeColumn("start", func(i int) sim.Time { return rows[i].Start }),
		timeColumn("end", func(i int) sim.Time { return rows[i].End }),
		table.Text("resource", func(i int) string { return rows[i].resource }),
		table.Float("capacity", func(i int) float64 { return rows[i].mean(rows[i].capacity) }),
		table.Float("allocated", func(i int) float64 { return rows[i].mean(rows[i].allocated) }),
		table.Float("requested", func(i int) float64 { return rows[i].mean(rows[i].requested) }),
	}}
}

type queueRow struct {
	sim.Span
	queue                    string
	share                    Share
	runningJobs, waitingJobs float64
}

func queuesTable(rows []queueRow) table.Table {
	columns := []table.Column{
		timeColumn("start", func(i int) sim.Time { return rows[i].Start }),
		timeColumn("end", func(i int) sim.Time { return rows[i].End }),
		table.Text("queue", func(i int) string { return rows[i].queue }),
	}
	columns = append(columns, shareColumns(func(i int) Share { return rows[i].share })...)
	return table.Table{Rows: len(rows), Columns: append(columns,
		table.Float("running_jobs", func(i int) float64 { return rows[i].runningJobs }),
		table.Float("waiting_jobs", func(i int) float64 { return rows[i].waitingJobs }),
	)}
}

func shareColumns(share func(row int) Share) []table.Column {
	return []table.Column{
		table.Float("dominant_share", func(i int) float64 { return share(i).Dominant }),
		table.Text("dominant_resource", func(i int) string { return share(i).Resource }),
		table.Float("fair_share", func(i int) float64 { return share(i).Fair }),
	}
}
