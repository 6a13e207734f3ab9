package results

import (
	"math"

	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/sim"
)

// nodeUse follows what the trace's pods take of one resource of one node.
type nodeUse struct {
	used, peak int64
	area       float64
}

// sweepNodes returns the use of every resource of every node, node by node.
func (r *run) sweepNodes() []nodeUse {
	width := len(r.World.Resources)
	uses := make([]nodeUse, len(r.World.Nodes)*width)
	changed := make([]sim.Time, len(r.World.Nodes))
	apply := func(stay *sim.Stay, at sim.Time, sign int64) {
		at = max(at, r.window.Start)
		length := float64(at - changed[stay.Node])
		changed[stay.Node] = at
		for resource, amount := range r.requestsOf(stay) {
			use := &uses[int(stay.Node)*width+resource]
			if length > 0 {
				use.area += float64(float64(use.used) * length)
				use.peak = max(use.peak, use.used)
			}
			use.used += sign * amount
		}
	}
	started := 0
	for _, ending := range r.Ends {
		stay := &r.Stays[ending]
		for ; started < len(r.Stays) && r.Stays[started].Start <= stay.End; started++ {
			apply(&r.Stays[started], r.Stays[started].Start, +1)
		}
		apply(stay, stay.End, -1)
	}
	return uses
}

func (r *run) nodesTable() table.Table {
	type row struct {
		node, resource       string
		capacity, mean, peak float64
	}
	w, uses := r.World, r.sweepNodes()
	rows := make([]row, 0, len(uses))
	for n := range w.Nodes {
		node := &w.Nodes[n]
		present := 0.0
		for _, span := range node.Presence() {
			present += float64(max(0, min(span.End, r.window.End)-max(span.Start, r.window.Start)))
		}
		for resource, capacity := range w.Capacity(n) {
			if capacity == 0 {
				continue
			}
			name, use := w.Resources[resource], uses[n*len(w.Resources)+resource]
			reserved, _ := node.Reserved.Of(name)
			mean, peak := math.NaN(), math.NaN()
			if present > 0 && !r.unrecorded[resource] {
				mean, peak = use.area/present+float64(reserved), float64(use.peak+reserved)
			}
			whole := float64(capacity)
			rows = append(rows, row{node.Name, name, whole / float64(sim.Unit(name)), mean / whole, peak / whole})
		}
	}
	return table.Table{Rows: len(rows), Columns: []table.Column{
		table.Text("node", func(i int) string { return rows[i].node }),
		table.Text("resource", func(i int) string { return rows[i].resource }),
		table.Float("capacity", func(i int) float64 { return rows[i].capacity }),
		table.Float("mean", func(i int) float64 { return rows[i].mean }),
		table.Float("peak", func(i int) float64 { return rows[i].peak }),
	}}
}
