package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/view"
)

const (
	// A map has at most so many cells, and so many resources have one.
	mapRows, mapColumns, mappedResources = 100, 120, 4

	outOfService = "out of service"
)

// addMaps draws the use of the busiest resources, and where the busiest that jobs
// waited for lay idle meanwhile.
func (all runs) addMaps(s *view.Section, resources []string) {
	mapped := slices.DeleteFunc(slices.Clone(resources), func(name string) bool { return all[0].metric("peak."+name) == 0 && name != sim.GPU })
	mapped = list.First(mapped, mappedResources)
	if !slices.Contains(mapped, "cpu") {
		mapped = append(list.First(mapped, mappedResources-1), "cpu") // which every node has
	}
	var replayed runs
	for _, r := range all {
		if r.waits != nil {
			replayed = append(replayed, r)
			continue
		}
		s.Missing = append(s.Missing, fmt.Sprintf("The map of %s has each node's mean use, since use over time needs a replay too.", r.name))
		s.Charts = append(s.Charts, r.meanMap(all.titled(r, "Mean use by node"), mapped))
	}
	bins, strandedShown := all.clock().bins(mapColumns), false
	for _, resource := range mapped {
		var used, idle []view.Chart
		for _, r := range replayed {
			if nodes := r.nodesWith(resource); len(nodes) > 0 {
				use, stranded := r.maps(bins, resource, nodes)
				use.Title, stranded.Title = all.titled(r, use.Title), all.titled(r, stranded.Title)
				used, idle = append(used, use), append(idle, stranded)
			}
		}
		s.Charts = append(s.Charts, used...)
		if !strandedShown && slices.ContainsFunc(replayed, func(r *run) bool { return r.metric("stranded."+resource) > 0 }) {
			s.Charts, strandedShown = append(s.Charts, idle...), true
		}
	}
	if slices.ContainsFunc(all, func(r *run) bool { return len(r.fleet) > mapRows }) {
		s.Notes = append(s.Notes, fmt.Sprintf("A map of more than %d nodes has several in each row, in order from the busiest to the least used.", mapRows))
	}
}

// nodesWith returns the nodes that have a resource: in the fleet's order if each
// gets a row of a map, or else by use, so that a row has nodes that are alike.
func (r *run) nodesWith(resource string) []node {
	var nodes []node
	use := map[string]float64{}
	for _, n := range r.fleet {
		if capacity, mean := r.useOf(n, resource); capacity > 0 {
			nodes, use[n.name] = append(nodes, n), mean
		}
	}
	if len(nodes) > mapRows {
		slices.SortStableFunc(nodes, func(a, b node) int { return cmp.Compare(use[b.name], use[a.name]) })
	}
	return nodes
}

// newMap divides nodes among the rows of an empty map, and returns those of each.
func (r *run) newMap(nodes []node, columns int) (view.Map, [][]node) {
	m := view.Map{Color: view.Blue, Quantity: "in use", Blank: outOfService}
	if len(r.Pools) > 0 {
		m.Blank = "not in the fleet"
	}
	if len(nodes) < len(r.fleet) {
		m.Y.Label = fmt.Sprintf("%s of %s", text.Count(len(nodes)), text.Plural(len(r.fleet), "node"))
	}
	bands := slices.Collect(slices.Chunk(nodes, (len(nodes)+mapRows-1)/mapRows))
	for _, band := range bands {
		label := band[0].name
		if len(band) > 1 {
			label += " and " + text.Plural(len(band)-1, "other")
		}
		m.Y.Names, m.Rows, m.Cells = append(m.Y.Names, band[0].name), append(m.Rows, label), append(m.Cells, make([]float64, columns))
	}
	return m, bands
}

// maps shows how much of a resource was in use on some nodes over time, and how
// much was idle while a pod waited for it.
func (r *run) maps(b bins, name string, nodes []node) (use, stranded view.Map) {
	record, history, each := r.waits.Record, r.histories[name], b.each(r)
	resource, _ := record.World.Resource(name)
	use, bands := r.newMap(nodes, b.count)
	stranded, _ = r.newMap(nodes, b.count)
	// These are areas: amounts times seconds.
	type cell struct{ whole, present, used, stranded float64 }
	cells, rowOf := make([][]cell, len(bands)), map[string]int{}
	add := func(row int, during span, capacity, used int64) {
		each(during, func(bin int, part span) {
			c := &cells[row][bin]
			c.present += float64(capacity) * part.length()
			c.used += float64(used) * part.length()
			c.stranded += float64(capacity-used) * history.wantedDuring(part)
		})
	}
	for row, band := range bands {
		cells[row] = make([]cell, b.count)
		for _, n := range band {
			rowOf[n.name] = row
			capacity, _ := n.spec.Capacity.Of(name)
			reserved, _ := n.spec.Reserved.Of(name)
			each(r.window(), func(bin int, part span) { cells[row][bin].whole += float64(capacity) * part.length() })
			for _, present := range n.inService() {
				add(row, present, capacity, reserved)
			}
		}
	}
	for _, stay := range record.Stays {
		if request := record.World.ShapeOf(int(stay.Job), int(stay.Role)).Requests[resource]; request > 0 {
			add(rowOf[record.World.Nodes[stay.Node].Name], span{stay.Start.Seconds(), stay.End.Seconds()}, 0, request)
		}
	}
	for row := range cells {
		for bin, c := range cells[row] {
			switch {
			case c.whole == 0: // this run is over, and the one beside it is not
			case c.present < c.whole/2:
				use.Cells[row][bin], stranded.Cells[row][bin] = math.NaN(), math.NaN()
			default:
				use.Cells[row][bin], stranded.Cells[row][bin] = c.used/c.present, c.stranded/c.present
			}
		}
	}
	use.X = b.clock.axis()
	use.X.Include = []float64{b.start, b.start + float64(b.count)*b.width}
	for bin := range b.count {
		use.Columns = append(use.Columns, b.label(bin))
	}
	stranded.X, stranded.Columns, stranded.Color, stranded.Quantity = use.X, use.Columns, view.Vermilion, "idle meanwhile"
	use.Title, stranded.Title = view.Title("utilization."+name)+" by node", "Idle "+metric.ResourceTitle(name)+" while jobs waited for some"
	return use, stranded
}

// meanMap needs only the stored tables.
func (r *run) meanMap(title string, resources []string) view.Map {
	nodes := slices.Clone(r.fleet)
	if len(nodes) > mapRows {
		slices.SortStableFunc(nodes, func(a, b node) int { return cmp.Compare(b.busiest, a.busiest) })
	}
	m, bands := r.newMap(nodes, len(resources))
	m.Title, m.Blank = title, "none in service"
	for column, resource := range resources {
		m.Columns = append(m.Columns, metric.ResourceTitle(resource))
		for row, band := range bands {
			used, total := 0.0, 0.0
			for _, n := range band {
				if capacity, mean := r.useOf(n, resource); mean >= 0 {
					used, total = used+mean*capacity, total+capacity
				}
			}
			m.Cells[row][column] = used / total
		}
	}
	m.X.Names = m.Columns
	return m
}
