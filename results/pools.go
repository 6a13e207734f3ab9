package results

import (
	"cmp"
	"slices"

	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/results/internal/sweep"
	"github.com/scoria-sim/scoria/sim"
)

// A PoolUse is how many nodes the autoscaler kept in a pool.
type PoolUse struct {
	Name string
	Mean float64
	Peak int
	// Added counts the nodes that joined after the window began.
	Added int
}

// pools are in the order of their first nodes.
func (r *run) pools() (pools []PoolUse) {
	var changes [][]sweep.FleetChange
	for node := range r.World.Nodes {
		pool := r.World.Nodes[node].Pool
		if pool == nil {
			continue
		}
		p := slices.IndexFunc(pools, func(use PoolUse) bool { return use.Name == pool.Name })
		if p < 0 {
			p, pools, changes = len(pools), append(pools, PoolUse{Name: pool.Name}), append(changes, nil)
		}
		pools[p].Mean += ratio(float64(r.presentFor(node)), float64(r.window.End-r.window.Start))
		for _, span := range r.Presence(node) {
			if span.End > r.window.Start && span.Start < r.window.End {
				changes[p] = append(changes[p], sweep.FleetChange{At: span.Start, Sign: +1}, sweep.FleetChange{At: span.End, Sign: -1})
			}
		}
	}
	for p := range pools {
		slices.SortFunc(changes[p], func(a, b sweep.FleetChange) int { return cmp.Or(cmp.Compare(a.At, b.At), a.Sign-b.Sign) })
		size := 0
		for _, change := range changes[p] {
			size += change.Sign
			pools[p].Peak = max(pools[p].Peak, size)
			if change.Sign > 0 && change.At > r.window.Start {
				pools[p].Added++
			}
		}
	}
	return pools
}

// poolsTable has a row for each time that a pool had a node.
func (r *run) poolsTable() table.Table {
	type row struct {
		node *sim.NodeSpec
		sim.Span
	}
	var rows []row
	for node, spans := range r.Scaled {
		for _, span := range spans {
			if span.End > r.span.Start && span.Start < r.span.End {
				rows = append(rows, row{&r.World.Nodes[node], sim.Span{Start: max(span.Start, r.span.Start), End: min(span.End, r.span.End)}})
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.Start, b.Start) })
	return table.Table{Rows: len(rows), Columns: []table.Column{
		table.Text("pool", func(i int) string { return rows[i].node.Pool.Name }),
		table.Text("node", func(i int) string { return rows[i].node.Name }),
		timeColumn("start", func(i int) sim.Time { return rows[i].Start }),
		timeColumn("end", func(i int) sim.Time { return rows[i].End }),
	}}
}
