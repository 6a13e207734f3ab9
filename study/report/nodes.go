package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/view"
)

// A node is the rows that one has in the stored table.
type node struct {
	name     string
	from, to int
	// busiest is the highest mean use of a resource, or NaN if the node was never in service.
	busiest float64
	ranPods bool
	// spec and presence are nil unless the run was replayed.
	spec     *sim.NodeSpec
	presence []sim.Span
}

func (r *run) readFleet() []node {
	var fleet []node
	name, resource, mean := r.nodes.Texts("node"), r.nodes.Texts("resource"), r.nodes.Numbers("mean")
	for row := range r.nodes.Rows {
		if row == 0 || name(row) != name(row-1) {
			fleet = append(fleet, node{name: name(row), from: row, busiest: math.NaN()})
		}
		n := &fleet[len(fleet)-1]
		n.to, n.ranPods = row+1, n.ranPods || mean(row) > 0
		if resource(row) != "pods" && cmp.Less(n.busiest, mean(row)) {
			n.busiest = mean(row)
		}
	}
	if r.waits == nil {
		return fleet
	}
	// The table also counts what pods outside the trace hold, so only the record tells whether a node ran any job.
	record, index := r.waits.Record, map[string]int{}
	ranPods := make([]bool, len(record.World.Nodes))
	for _, stay := range record.Stays {
		ranPods[stay.Node] = true
	}
	for i := range record.World.Nodes {
		index[record.World.Nodes[i].Name] = i
	}
	for i, n := range fleet {
		fleet[i].spec, fleet[i].ranPods = &record.World.Nodes[index[n.name]], ranPods[index[n.name]]
		fleet[i].presence = record.Presence(index[n.name])
	}
	return fleet
}

// useOf returns how much of a resource a node has, and its mean use.
func (r *run) useOf(n node, resource string) (capacity, mean float64) {
	for row := n.from; row < n.to; row++ {
		if r.nodes.Texts("resource")(row) == resource {
			return r.nodes.Numbers("capacity")(row), r.nodes.Numbers("mean")(row)
		}
	}
	return 0, math.NaN()
}

// inService returns the spans in which a node could take pods.
func (n node) inService() (spans []span) {
	if n.spec.OutOfService() && !n.ranPods {
		return nil
	}
	for _, present := range n.presence {
		spans = append(spans, span{present.Start.Seconds(), present.End.Seconds()})
	}
	return spans
}

func (n node) neverInService() bool {
	return math.IsNaN(n.busiest) || n.spec != nil && n.inService() == nil
}

// unusedNodes names those that were in service, and ran no pod of the trace.
func (r *run) unusedNodes() (names []string) {
	for _, n := range r.fleet {
		if !n.ranPods && !n.neverInService() && (n.spec == nil || n.spec.Pool == nil) {
			names = append(names, n.name)
		}
	}
	return names
}

func (all runs) nodes() view.Section {
	resources := all[0].resources()
	if len(resources) == 0 {
		return view.Section{}
	}
	s := view.Section{Title: "The nodes", Intro: "A map has a row for each node that has its resource, and the table under the maps has every node."}
	all.addMaps(&s, resources)
	s.Tables = all.tables(func(r *run) *view.Table { return r.nodeTable(list.First(resources, len(resourceLooks)), 12/len(all)) })
	return s
}

func (r *run) nodeTable(resources []string, shown int) *view.Table {
	t := view.NewTable("Mean use of each node, from the least used", "node", "node")
	for _, resource := range resources {
		t.AddFigures(metric.ResourceTitle(resource))
	}
	t.AddColumns("remarks")
	t.Shown, t.Most = shown, len(r.fleet)
	rank := func(n node) float64 {
		switch {
		case n.neverInService():
			return math.Inf(1)
		case !n.ranPods:
			return -1
		}
		return n.busiest
	}
	for _, n := range slices.SortedStableFunc(slices.Values(r.fleet), func(a, b node) int { return cmp.Compare(rank(a), rank(b)) }) {
		cells := []string{n.name}
		for _, resource := range resources {
			cell := ""
			if capacity, mean := r.useOf(n, resource); capacity > 0 && mean >= 0 {
				cell = text.Percent(mean) + " of " + sim.Quantity(resource, capacity)
			}
			cells = append(cells, cell)
		}
		t.Add(append(cells, strings.Join(n.remarks(r.window()), "; "))...)
	}
	return t
}

// remarks gives what may have kept a node from being used.
func (n node) remarks(window span) (remarks []string) {
	away := outOfService
	if n.spec != nil && n.spec.Pool != nil {
		away = "not in the pool"
	}
	switch {
	case n.spec != nil && n.spec.OutOfService() && !n.ranPods:
		return []string{outOfService + ": cordoned or not ready"}
	case n.neverInService():
		return []string{away + " throughout"}
	case !n.ranPods:
		remarks = append(remarks, "ran nothing")
	}
	if n.spec == nil {
		return remarks
	}
	absent := window.length()
	for _, present := range n.inService() {
		absent -= present.within(window).length()
	}
	if absent > 1e-3 {
		remarks = append(remarks, fmt.Sprintf("%s for %s", away, text.Duration(absent)))
	}
	for _, taint := range n.spec.Taints {
		remarks = append(remarks, "tainted "+taint.Key)
	}
	return remarks
}
