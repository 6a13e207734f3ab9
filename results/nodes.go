package results

import (
	"math"

	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/sim"
)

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

func (r *run) requestsOf(stay *sim.Stay) sim.Vector {
	return r.World.ShapeOf(int(stay.Job), int(stay.Role)).Requests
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
	w, swept := r.World, r.swept()
	rows := make([]row, 0, len(w.Nodes)*len(w.Resources))
	for n := range w.Nodes {
		node, present := &w.Nodes[n], float64(r.presentFor(n))
		for resource, capacity := range w.Capacity(n) {
			if capacity == 0 {
				continue
			}
			name, use := w.Resources[resource], swept.Uses(n)[resource]
			reserved, _ := node.Reserved.Of(name)
			mean, peak := math.NaN(), math.NaN()
			if present > 0 && !r.unrecorded[resource] {
				mean, peak = use.Area/present+float64(reserved), float64(use.Peak+reserved)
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
