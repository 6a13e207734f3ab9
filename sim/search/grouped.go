package search

import (
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/internal/vec"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/hook"
)

// Shortcut GroupedSheets. A term that scores a few domains adds the same to all nodes of each. So if
// the sheets have a domain's nodes side by side, a vector loop finds its best, and only the nodes
// that come near the best of all are summed one by one.

// A grouping is the nodes by domain, and within one in the fleet's order.
type grouping struct {
	topology *hook.Topology
	number   byte
	// nodes has the node at each place, and places each node's place.
	nodes, places []int32
	// starts has the first place of the nodes with no domain, then of each domain, and then the end.
	starts []int
}

const (
	mostGroupings = 8
	// mostDomains is the most that are worth a loop each.
	mostDomains = 64
	// rounding is far more than the order of a sum changes it by, for each unit of its terms.
	rounding = 1e-6
)

// groupingFor returns nil unless room and one term's domains are all that tell the nodes apart.
func (x *Search) groupingFor(p *Plan, pod *cluster.Pod) *grouping {
	if len(p.split.others) != 1 || len(p.filters) > 0 || p.suited != nil || pod.Shape.DistinctNodes ||
		x.options.RandomTies || x.options.Samples || !x.c.Shortcuts.On(shortcut.GroupedSheets) {
		return nil
	}
	k, topology := &x.sheets, x.alikeFor(p.split.others[0], pod)
	if at := slices.IndexFunc(k.groupings, func(g *grouping) bool { return g.topology == topology }); at >= 0 {
		return k.groupings[at]
	}
	if len(k.groupings) == mostGroupings || topology.Domains > mostDomains {
		return nil
	}
	g := &grouping{topology: topology, number: byte(1 + len(k.groupings)), places: make([]int32, len(x.c.Nodes)), starts: []int{0}}
	for part := range int32(topology.Domains + 1) {
		for node, domain := range topology.Domain {
			if domain+1 == part {
				g.places[node], g.nodes = int32(len(g.nodes)), append(g.nodes, int32(node))
			}
		}
		g.starts = append(g.starts, len(g.nodes))
	}
	k.groupings = append(k.groupings, g)
	return g
}

// byGroups returns the first of the best nodes that have room now, or nil.
func (x *Search) byGroups(g *grouping, p *Plan, pod *cluster.Pod) *cluster.Node {
	x.c.Shortcuts.Hit(shortcut.GroupedSheets)
	sheet := x.sheetOf(&p.split, g)
	floats, wholes, sums := sheet.floats, sheet.wholes, sheet.sums

	// Any candidate stands for its domain.
	nodes, highest := x.nodes[:0], x.byDomain[:0]
	for part := range len(g.starts) - 1 {
		own := sums[g.starts[part]:g.starts[part+1]]
		if best := vec.Max(own); best != absent {
			first := slices.IndexFunc(own, func(sum float64) bool { return sum != absent })
			nodes, highest = append(nodes, x.c.Nodes[g.nodes[g.starts[part]+first]]), append(highest, best)
		}
	}
	x.nodes, x.byDomain = nodes, highest
	if len(nodes) == 0 {
		return nil
	}
	scores, top, slack := x.scoreTerm(p.split.others[0].NamedTerm, pod, nodes, nil), absent, 0.0
	for i, score := range scores {
		top, slack = max(top, highest[i]+score), max(slack, float64(rounding*(1+math.Abs(highest[i])+math.Abs(score))))
	}
	best := Offer{}
	for i, score := range scores {
		if highest[i]+score < top-slack {
			continue
		}
		part := g.topology.Domain[nodes[i].Index] + 1
		from, to := g.starts[part], g.starts[part+1]
		x.places = vec.Reaching(x.places[:0], from, sums[from:to], highest[i]-slack)
		first, total := int32(0), absent
		for _, at := range x.places {
			if exact := floats[at] + (wholes[at] + score); exact > total {
				first, total = at, exact
			}
		}
		if offer := (Offer{Candidate: hook.Candidate{Node: x.c.Nodes[g.nodes[first]], Total: total}}); offer.Beats(best) {
			best = offer
		}
	}
	return best.Node
}
