// Package native reads and writes Scoria's own nodes.csv and jobs.csv.
package native

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/limit"
	"github.com/scoria-sim/scoria/traces/internal/table"
)

// NodesHeader recognises nodes.csv, even with a column misspelt. It also
// matches jobs.csv, so try [JobsHeader] first.
func NodesHeader() table.Signature {
	return table.Signature{Columns: []string{"name", "cpu", "memory", sim.GPU, "pods", "labels", "taints"}, Need: 2}
}

// ReadNodes reads the rows of nodes.csv.
func ReadNodes(t *table.Table, set *build.Set) error {
	name, resources, pods := t.Column("name"), t.Resources(), t.Column("pods")
	labels, taints := table.Cached(t, t.Column("labels"), cell.Labels), table.Cached(t, t.Column("taints"), cell.Taints)
	join, leave, outages := t.Column("join"), t.Column("leave"), t.Column("outages")
	if err := t.CheckHeader(name); err != nil {
		return err
	}
	set.ExpectNodes(t.ExpectedRows)
	var capacity sim.Amounts
	for t.Next() {
		capacity = append(readCapacity(capacity[:0], t, resources, set),
			sim.Amount{Resource: "pods", Value: t.IntOr(pods, build.DefaultPods, 0, limit.Amount)})
		node := sim.NodeSpec{
			Name:     t.RowName(name),
			Capacity: capacity,
			Labels:   labels(),
			Taints:   taints(),
			Join:     boundary(t, join, set),
			Leave:    boundary(t, leave, set),
			Outages:  readOutages(t, outages, set),
		}
		if t.Has(leave) && node.Leave <= node.Join {
			t.CheckCell(leave, errors.New("expected a time after the node joins, or an empty cell for never"))
		}
		if !slices.ContainsFunc(capacity, func(a sim.Amount) bool { return a.Value > 0 && a.Resource != "pods" }) {
			t.Place().Warnf("no resources", "the node %.80q has no CPU, memory or other resource", node.Name)
		}
		t.Check(set.AddNode(node))
		t.Place().File.Used++
	}
	return t.Err()
}

// readCapacity keeps a device of which the node has 0, since Volcano tells that
// from one that is not listed.
func readCapacity(capacity sim.Amounts, t *table.Table, resources []table.Column, set *build.Set) sim.Amounts {
	for _, c := range resources {
		if !t.Has(c) {
			// A node that a dump gave no resources at all is converted to an empty row.
			if slices.ContainsFunc(resources, t.Has) {
				set.NoteEmpty(t.Place(), c.Name, c.Name)
			}
			continue
		}
		before := len(capacity)
		capacity = t.Amount(capacity, c, c.Name)
		if len(capacity) == before && c.Name != "cpu" && c.Name != "memory" {
			capacity = append(capacity, sim.Amount{Resource: c.Name})
		}
	}
	return capacity
}

// boundary reads a join or leave time. A join of 0 is the default, and so goes
// with dates as well as with offsets.
func boundary(t *table.Table, c table.Column, set *build.Set) sim.Time {
	if !t.Has(c) {
		return 0
	}
	instant, isDate := t.SecondsOrDate(c)
	if instant > 0 {
		set.NoteInstant(t.Place(), instant, isDate)
	}
	return instant
}

// readOutages reads START..END,START..END.
func readOutages(t *table.Table, c table.Column, set *build.Set) []sim.Span {
	return table.Parse(t, c, func(text string) (outages []sim.Span, _ error) {
		var clock cell.Clock
		var earliest sim.Time
		for span := range strings.SplitSeq(text, ",") {
			from, until, _ := strings.Cut(span, "..")
			start, _, startErr := clock.Instant(strings.TrimSpace(from))
			end, isDate, endErr := clock.Instant(strings.TrimSpace(until))
			if cmp.Or(startErr, endErr) != nil || start < earliest || end <= start {
				return nil, errors.New("expected spans of time in order and apart, such as 1h..2h,1d..2d")
			}
			set.NoteInstant(t.Place(), end, isDate)
			outages, earliest = append(outages, sim.Span{Start: start, End: end}), end+1
		}
		return outages, nil
	})
}
