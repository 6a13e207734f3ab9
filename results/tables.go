package results

import (
	"context"
	"io"
	"math"

	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/sim"
)

// A Table is one of those that docs/results.md lists. It is a view of the record.
type Table struct {
	name string
	view func() table.Table
}

// Name returns the table's name, such as "jobs".
func (t Table) Name() string { return t.name }

// WriteArrow writes the table as an Arrow IPC file.
func (t Table) WriteArrow(ctx context.Context, w io.Writer) error { return t.view().WriteArrow(ctx, w) }

func (r *run) tables(summary func() *Summary) []Table {
	tables := []Table{
		{"summary", func() table.Table { return summary().metricsTable() }},
		{"jobs", r.jobsTable},
		{"placements", r.placementsTable},
		{"timeline", r.timelineTable},
		{"queues", r.queuesTable},
		{"nodes", r.nodesTable},
		{"by_queue", func() table.Table { return summary().GroupTable("queue") }},
		{"by_size", func() table.Table { return summary().GroupTable("size") }},
	}
	if r.users.of != nil {
		tables = append(tables, Table{"by_user", func() table.Table { return summary().GroupTable("user") }})
	}
	if r.Scaled != nil {
		tables = append(tables, Table{"pools", r.poolsTable})
	}
	if r.attributes != nil {
		tables = append(tables, Table{"by_attribute", func() table.Table { return summary().GroupTable("attribute") }})
	}
	return tables
}

// timeColumn gives seconds, and no value for [sim.Never].
func timeColumn(name string, cell func(row int) sim.Time) table.Column {
	return table.Float(name, func(row int) float64 {
		if t := cell(row); t != sim.Never {
			return t.Seconds()
		}
		return math.NaN()
	})
}

func (s *Summary) metricsTable() table.Table {
	metrics := s.Metrics()
	return table.Table{Rows: len(metrics), Columns: []table.Column{
		table.Text("metric", func(i int) string { return metrics[i].Name }),
		table.Float("value", func(i int) float64 { return metrics[i].Value }),
	}}
}

func (r *run) jobsTable() table.Table {
	w, suspended := r.World, r.suspended()
	fleet, request := w.Vector(nil), w.Vector(nil)
	for node := range w.Nodes {
		fleet.Add(w.Capacity(node), 1)
	}
	return table.Table{Rows: len(w.Jobs), Columns: append([]table.Column{
		table.Text("job", func(j int) string { return w.Jobs[j].Name }),
		table.Text("queue", r.queueName),
		timeColumn("submit", func(j int) sim.Time { return w.Jobs[j].Submit }),
		timeColumn("start", func(j int) sim.Time { return r.Jobs[j].Start }),
		timeColumn("end", func(j int) sim.Time { return r.Jobs[j].End }),
		timeColumn("wait", r.wait),
		table.Float("slowdown", r.slowdown),
		table.Text("outcome", r.outcome),
		table.Text("dominant_resource", func(j int) string {
			if share, resource := requestOf(w, j, request).DominantShare(fleet); share > 0 {
				return w.Resources[resource]
			}
			return ""
		}),
		table.Text("user", func(j int) string { return w.Jobs[j].User }),
		timeColumn("recorded_wait", r.recordedWait),
		table.Bool("cut_off", func(j int) bool { return w.Jobs[j].CutOff }),
		table.Text("reason", func(j int) string {
			if blocker := r.Jobs[j].Blocker; blocker != nil {
				return blocker.String()
			}
			return ""
		}),
		timeColumn("jct", r.jct),
		timeColumn("suspended", suspended),
	}, r.traitColumns()...)}
}

func (r *run) queueName(job int) string { return r.queues.names[r.queues.of[job]] }

func (r *run) outcome(job int) string {
	switch {
	case r.Jobs[job].Start == sim.Never:
		return "never-ran"
	case r.Jobs[job].End == sim.Never:
		return "unfinished"
	}
	return "completed"
}

func (r *run) placementsTable() table.Table {
	w, stays := r.World, r.Stays
	return table.Table{Rows: len(stays), Columns: []table.Column{
		table.Joined("pod", func(text []byte, i int) []byte {
			return w.Jobs[stays[i].Job].AppendPodName(text, int(stays[i].Role), int(stays[i].Pod))
		}),
		table.Text("node", func(i int) string { return w.Nodes[stays[i].Node].Name }),
		timeColumn("start", func(i int) sim.Time { return stays[i].Start }),
		timeColumn("end", func(i int) sim.Time { return stays[i].End }),
		table.Text("outcome", func(i int) string { return stays[i].Outcome.String() }),
		table.Text("job", func(i int) string { return w.Jobs[stays[i].Job].Name }),
		table.Text("queue", func(i int) string { return r.queueName(int(stays[i].Job)) }),
	}}
}
