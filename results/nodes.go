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
	r.replayStays(func(i int32, at sim.Time, sign int64) {
		stay := &r.Stays[i]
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
	})
	return uses
}

// replayStays tells of each stay's start (+1) and end (-1) in order, those before the window as at its start.
func (r *run) replayStays(tell func(stay int32, at sim.Time, sign int64)) {
	started := 0
	for _, ending := range r.Ends {
		end := r.Stays[ending].End
		for ; started < len(r.Stays) && r.Stays[started].Start <= end; started++ {
			tell(int32(started), max(r.Stays[started].Start, r.window.Start), +1)
		}
		tell(ending, max(end, r.window.Start), -1)
	}
}

// presentFor returns for how much of the window a node was in the fleet.
func (r *run) presentFor(node int) (length sim.Time) {
	for _, span := range r.Presence(node) {
		length += max(0, min(span.End, r.window.End)-max(span.Start, r.window.Start))
	}
	return length
}

func (r *run) nodesTable() table.Table {
	type row struct {
		node, resource       string
		capacity, mean, peak float64
	}
	w, uses := r.World, r.sweepNodes()
	rows := make([]row, 0, len(uses))
	for n := range w.Nodes {
		node, present := &w.Nodes[n], float64(r.presentFor(n))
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
