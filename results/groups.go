package results

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results/metric"
)

// GroupTable returns the table by_KEY, for "queue", "user", "size" or "attribute".
func (s *Summary) GroupTable(key string) table.Table {
	groups := map[string][]Group{"queue": s.Queues, "user": s.Users, "size": s.Sizes, "attribute": s.Attributes}[key]
	count := func(name string, of func(*Group) int) table.Column {
		return table.Int(name, func(i int) int64 { return int64(of(&groups[i])) })
	}
	figure := func(name string, of func(*Group) float64) table.Column {
		return table.Float(name, func(i int) float64 { return of(&groups[i]) })
	}
	columns := []table.Column{
		table.Text(key, func(i int) string { return groups[i].Name }),
		count("jobs", func(g *Group) int { return g.Jobs }),
		count("completed", func(g *Group) int { return g.Completed }),
		count("never_ran", func(g *Group) int { return g.NeverRan }),
		figure("wait_mean", func(g *Group) float64 { return g.Wait.Mean }),
		figure("wait_p50", func(g *Group) float64 { return g.Wait.P50 }),
		figure("wait_p95", func(g *Group) float64 { return g.Wait.P95 }),
		figure("wait_max", func(g *Group) float64 { return g.Wait.Max }),
		figure("recorded_wait_mean", func(g *Group) float64 { return g.RecordedWait.Mean }),
		figure("slowdown_mean", func(g *Group) float64 { return g.Slowdown }),
	}
	if key == "queue" || key == "user" {
		columns = append(columns, shareColumns(func(i int) Share { return groups[i].Share })...)
	}
	columns = append(columns,
		count("evictions", func(g *Group) int { return g.Evictions }),
		count("node_lost", func(g *Group) int { return g.NodeLost }))
	for r, use := range s.Resources {
		if use.Offered {
			columns = append(columns, figure("lost_hours."+use.Name, func(g *Group) float64 { return g.LostHours[r] }))
		}
	}
	columns = append(columns,
		figure("jct_mean", func(g *Group) float64 { return g.JCT.Mean }),
		figure("jct_p50", func(g *Group) float64 { return g.JCT.P50 }),
		figure("jct_p95", func(g *Group) float64 { return g.JCT.P95 }),
		figure("jct_max", func(g *Group) float64 { return g.JCT.Max }),
		count("ran_short", func(g *Group) int { return g.RanShort }),
		figure("wait_p99", func(g *Group) float64 { return g.Wait.P99 }),
		figure("jct_p99", func(g *Group) float64 { return g.JCT.P99 }))
	if s.Bill != nil {
		columns = append(columns,
			figure("cost", func(g *Group) float64 { return g.Cost }),
			figure("cost_lost", func(g *Group) float64 { return g.LostCost }))
	}
	return table.Table{Rows: len(groups), Columns: columns}
}

// GroupFigure looks a group's metric up in its table. It is NaN for all groups if one that has
// jobs lacks it, as when none of them ran.
func GroupFigure(t table.Table, of metric.OfGroup) (float64, error) {
	name, figure := t.Texts(of.By), t.Numbers(of.Column)
	if column, found := t.Column(of.Column); t.Rows > 0 && (!found || column.Text != nil) {
		return math.NaN(), fmt.Errorf("a %s has no %s; it has %s", of.By, of.Metric, text.List(figuresOf(t)))
	}
	var names []string
	var figures []float64
	for row := range t.Rows {
		if name(row) == of.Group || of.By == "size" && shortSize(name(row)) == of.Group {
			return figure(row), nil
		}
		if t.Numbers("jobs")(row) > 0 {
			figures = append(figures, figure(row))
		}
		names = append(names, name(row))
		if of.By == "size" {
			names[row] = shortSize(names[row])
		}
	}
	switch extreme := of.Extreme(); {
	case t.Rows == 0:
		return math.NaN(), fmt.Errorf("the trace names no %s", of.By)
	case extreme == "":
		return math.NaN(), fmt.Errorf("no job is of the %s %q; there are %s", of.By, of.Group, text.Some(names, 20))
	case len(figures) == 0:
		return math.NaN(), nil
	case extreme == metric.Lowest:
		return slices.Min(figures), nil
	}
	return slices.Max(figures), nil
}

// shortSize turns "no GPU", "up to 1 GPU" and "2-4 GPUs" into 0, 1 and 2-4.
func shortSize(name string) string {
	short, _, _ := strings.Cut(strings.NewReplacer("no ", "0 ", "up to ", "").Replace(name), " ")
	return short
}

func figuresOf(t table.Table) (names []string) {
	for _, column := range t.Columns {
		if of, ok := metric.ParseGroup("queue.q." + column.Name); ok {
			names = append(names, of.Metric)
		}
	}
	return names
}
