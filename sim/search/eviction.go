package search

import (
	"slices"

	"github.com/scoria-sim/scoria/internal/bitset"
	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim/class"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/hook"
)

// ScanForEviction returns the sampled nodes, full or not, that would pass the filters after
// evictions. They are in the fleet's order, and have totals only if scored is set.
func (x *Search) ScanForEviction(pod *cluster.Pod, scored bool) []hook.Candidate {
	return x.scanForEviction(x.PlainPlan(pod), pod, scored)
}

func (x *Search) scanForEviction(p *Plan, pod *cluster.Pod, scored bool) []hook.Candidate {
	p.Prepare(pod)
	nodes := x.sample(pod, func(node *cluster.Node) bool { return p.PassesAfterEvictions(pod, node) })
	if !scored || len(nodes) < 2 {
		return x.unscored(nodes)
	}
	return x.score(p, pod, nodes, nil)
}

// RankForEviction returns those of ScanForEviction's candidates that are among some nodes, which
// must be present. It also reports whether the answer depends on those nodes alone.
func (x *Search) RankForEviction(pod *cluster.Pod, among bitset.Set, scored bool) (candidates []hook.Candidate, local bool) {
	r := x.rankingOf(pod)
	filters := pod.Shape.DistinctNodes || slices.ContainsFunc(r.filters, func(f *hook.NamedFilter) bool { return !f.Resolvable })
	samples := x.sampleSize(pod) > 0
	if !r.cacheableEvicting || filters && samples {
		return slices.DeleteFunc(x.scanForEviction(&r.Plan, pod, scored), func(c hook.Candidate) bool { return !among.Has(c.Node.Index) }), false
	}
	sample := spans{1: {0, len(x.c.Nodes)}}
	if samples {
		sample = x.sampleBy(pod, x.presentOf(r.suited).Skip)
	}
	nodes := x.releasing[:0]
	for _, span := range sample {
		for i := range among.Between(span[0], span[1]) {
			if node := x.c.Nodes[i]; r.suited == nil && !filters || r.PassesAfterEvictions(pod, node) {
				nodes = append(nodes, node)
			}
		}
	}
	x.releasing = nodes
	if !scored || len(nodes) < 2 {
		return x.unscored(nodes), !samples
	}
	return x.rescore(r, pod, nodes), !samples
}

// presentOf returns the suited nodes that are present. It avoids a sync, which would fill the
// pools' rings with changes that are about to be undone.
func (x *Search) presentOf(suited class.Suited) bitset.Set {
	if x.fleetEpoch != x.c.FleetEpoch {
		x.fleetEpoch = x.c.FleetEpoch
		x.sync()
	}
	if suited == nil {
		return x.present
	}
	copy(x.set, x.present)
	x.set.Keep(bitset.Set(suited))
	return x.set
}

// SteadyEvicting reports whether RankForEviction gives the same for as long as no pod moves.
func (x *Search) SteadyEvicting(pod *cluster.Pod) bool {
	return !x.Volatile(pod.Shape) || x.rankingOf(pod).cacheableEvicting
}

func (x *Search) unscored(nodes []*cluster.Node) []hook.Candidate {
	x.candidates = x.candidates[:0]
	for _, node := range nodes {
		x.candidates = append(x.candidates, hook.Candidate{Node: node})
	}
	return x.candidates
}

// Shortcut ScoreMemos. A ranking has no totals for full nodes, which evictions need. Each is kept
// with the node's fingerprint, and holds whenever the node has that again: so a gang that evicts
// on a node and takes that back finds the node's total still good in the next cycle.
type memo struct {
	fingerprint uint64
	total       float64
}

// rescore is score for nodes that have mostly not changed since it was last called.
func (x *Search) rescore(r *ranking, pod *cluster.Pod, nodes []*cluster.Node) []hook.Candidate {
	if r.memos == nil {
		r.memos = make([]memo, len(x.c.Nodes))
	}
	memos, changed, on := r.memos, x.nodes[:0], x.c.Shortcuts.On(shortcut.ScoreMemos)
	for _, node := range nodes {
		if !on || memos[node.Index].fingerprint != node.Fingerprint() {
			changed = append(changed, node)
		}
	}
	x.nodes = changed
	if len(changed) < len(nodes) {
		x.c.Shortcuts.Hit(shortcut.ScoreMemos)
	}
	if len(changed) > 0 {
		for _, c := range x.score(&r.Plan, pod, changed, nil) {
			memos[c.Node.Index] = memo{c.Node.Fingerprint(), c.Total}
		}
	}
	x.candidates = slices.Grow(x.candidates[:0], len(nodes))[:len(nodes)]
	for i, node := range nodes {
		x.candidates[i] = hook.Candidate{Node: node, Total: memos[node.Index].total}
	}
	return x.candidates
}
