package report

import (
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/internal/report/chart"
	"github.com/scoria-sim/scoria/internal/text"
)

// A heat map has at most so many cells.
const heatRows, heatColumns = 120, 180

func (all runs) heat() section {
	resources := all[0].resources()
	if len(resources) == 0 || all[0].timeline.Rows == 0 {
		return section{}
	}
	s := section{Title: "The nodes", Intro: "The darker a node, the more of it was allocated. Nodes are in the order of the fleet."}
	for _, r := range all {
		if r.waits == nil {
			s.Gaps = append(s.Gaps, fmt.Sprintf("The map of %s has each node's mean use, since use over time needs a replay too.", r.name))
			all.addMeanHeat(&s, r, first(resources, 6))
		} else {
			all.addHeatOverTime(&s, r, resources[0])
		}
	}
	s.Notes = slices.Compact(s.Notes)
	return s
}

// bands divides nodes among a map's rows. It returns how many each has, and the name of its first.
func (s *section) bands(nodes []string) (size int, names []string) {
	size = (len(nodes) + heatRows - 1) / heatRows
	for band := range slices.Chunk(nodes, size) {
		names = append(names, band[0])
	}
	if size > 1 {
		s.Notes = append(s.Notes, fmt.Sprintf("Each row of a map of %s takes %d together.", text.Plural(len(nodes), "node"), size))
	}
	return size, names
}

func (all runs) addHeatOverTime(s *section, r *run, name string) {
	world, clock := r.waits.Record.World, all.clock()
	resource, found := world.Resource(name)
	var nodes []string
	place := make([]int, len(world.Nodes))
	for node := range world.Nodes {
		if place[node] = -1; found && world.Capacity(node)[resource] > 0 {
			place[node], nodes = len(nodes), append(nodes, world.Nodes[node].Name)
		}
	}
	if len(nodes) == 0 {
		return
	}
	size, names := s.bands(nodes)
	tracks, cells, capacity := make([]track, len(names)), make([][]float64, len(names)), make([]float64, len(names))
	for row := range tracks {
		tracks[row] = newTrack(slices.Min(clock.Include), slices.Max(clock.Include), heatColumns)
		cells[row] = tracks[row].means
	}
	for node, at := range place {
		if at >= 0 {
			capacity[at/size] += float64(world.Capacity(node)[resource])
		}
	}
	origin := r.origin()
	for _, stay := range r.waits.Record.Stays {
		if at := place[stay.Node]; at >= 0 {
			request := float64(world.ShapeOf(int(stay.Job), int(stay.Role)).Requests[resource])
			tracks[at/size].add(stay.Start.Seconds()-origin, stay.End.Seconds()-origin, request/capacity[at/size])
		}
	}
	s.Charts = append(s.Charts, all.frame(r, name+" by node", clock, chart.Axis{}).Heat(cells, names, nil))
}

// addMeanHeat needs only the stored tables.
func (all runs) addMeanHeat(s *section, r *run, resources []string) {
	node, resource, capacity, mean := r.nodes.text("node"), r.nodes.text("resource"), r.nodes.number("capacity"), r.nodes.number("mean")
	var nodes []string
	place := make([]int, r.nodes.Rows)
	for row := range place {
		if row == 0 || node(row) != node(row-1) {
			nodes = append(nodes, node(row))
		}
		place[row] = len(nodes) - 1
	}
	size, names := s.bands(nodes)
	cells, totals := make([][]float64, len(names)), make([][]float64, len(names))
	for i := range cells {
		cells[i], totals[i] = make([]float64, len(resources)), make([]float64, len(resources))
	}
	for row, at := range place {
		if column := slices.Index(resources, resource(row)); column >= 0 && mean(row) >= 0 {
			cells[at/size][column] += mean(row) * capacity(row)
			totals[at/size][column] += capacity(row)
		}
	}
	for i := range cells {
		for column, total := range totals[i] {
			cells[i][column] /= total // NaN, and so blank, where the nodes have none
		}
	}
	s.Charts = append(s.Charts, all.frame(r, "Mean use by node", chart.Axis{Label: "Resource"}, chart.Axis{}).Heat(cells, names, resources))
}
