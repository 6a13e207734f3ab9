package search

import (
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/internal/vec"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/hook"
)

// later is, within one search, the total of a node that will have room only once its evicted pods are gone.
const later = -math.MaxFloat64

// choose returns the best of the nodes that have room now, or else of those that will, or nil.
func (x *Search) choose(r *ranking, pod *cluster.Pod) *cluster.Node {
	releasing := x.c.Releasing
	if x.Rules.RoomNow {
		releasing = nil
	}
	if len(r.totals) == 0 {
		if node := x.firstOfBest(r, pod); node != nil || len(releasing) == 0 {
			return node
		}
		return x.firstOfLater(r, pod)
	}
	totals := r.totals
	if pod.Shape.DistinctNodes {
		totals = x.withoutSiblings(totals, pod)
	}
	for _, node := range releasing {
		if totals[node.Index] == absent && r.Feasible(pod, node) {
			totals[node.Index] = later
		}
	}
	node := x.chooseIn(x.sampleOf(pod, totals), r, pod, totals)
	for _, node := range releasing {
		if totals[node.Index] == later {
			totals[node.Index] = absent
		}
	}
	return node
}

// chooseExcept is choose without some nodes, for a pod that needs room now.
func (x *Search) chooseExcept(r *ranking, pod *cluster.Pod, reserved []*cluster.Node) *cluster.Node {
	if len(r.totals) > 0 {
		totals := x.withoutSiblings(r.totals, pod)
		for _, node := range reserved {
			totals[node.Index] = absent
		}
		return x.chooseIn(x.sampleOf(pod, totals), r, pod, totals)
	}
	for _, e := range slices.Backward(r.shortlist.entries) {
		node := x.c.Nodes[e.node]
		if e.version == x.versions[e.node] && !slices.Contains(reserved, node) && (!r.lazy || r.Passes(pod, node)) {
			return node
		}
	}
	if r.shortlist.bar == noBar {
		return nil
	}
	return x.Scan(&r.Plan, pod, nil, nil)
}

// BestWith is [Search.Best] with more filters.
//
// Shortcut OwnFilters. No ranking is kept for those. But if the pod has a node without them, one
// vector loop gives every node's total, and they are asked only about the nodes that have one.
func (x *Search) BestWith(pod *cluster.Pod, more []*hook.NamedFilter) *cluster.Node {
	sweeps := x.c.Shortcuts.On(shortcut.OwnFilters) && x.c.Shortcuts.On(shortcut.Rankings) && len(x.c.Releasing) == 0
	if !sweeps || pod.Nominated() != nil || x.Rules.Reserved != nil || !x.rankingOf(pod).cacheable {
		return x.Scan(x.PlainPlan(pod, more...), pod, nil, nil)
	}
	x.c.Shortcuts.Hit(shortcut.OwnFilters)
	if x.Peek(pod) == nil {
		return nil
	}
	r, own := x.rankingOf(pod), Plan{filters: more}
	own.Prepare(pod)
	totals := x.evaluate(&r.Plan, pod, x.pools[0].Whole())
	for _, i := range x.reaching(spans{1: {0, len(totals)}}, totals, later) {
		if node := x.c.Nodes[i]; r.lazy && !r.Passes(pod, node) || !own.Passes(pod, node) {
			totals[i] = absent
		}
	}
	return x.chooseIn(x.sampleOf(pod, totals), r, pod, totals)
}

func (x *Search) chooseIn(sample spans, r *ranking, pod *cluster.Pod, totals []float64) *cluster.Node {
	best := sample.max(totals)
	switch {
	case best == absent:
		return nil
	case best == later:
		x.releasing = x.releasing[:0]
		for _, i := range x.reaching(sample, totals, later) {
			x.releasing = append(x.releasing, x.c.Nodes[i])
		}
		if len(x.releasing) == 1 {
			return x.releasing[0]
		}
		x.rescore(r, pod, x.releasing)
	case len(x.bestNode) == 0:
		return x.draw(sample, totals, best)
	default:
		x.candidates = x.candidates[:0]
		for _, i := range x.reaching(sample, totals, math.Nextafter(later, 0)) {
			x.candidates = append(x.candidates, hook.Candidate{Node: x.c.Nodes[i], Total: totals[i]})
		}
	}
	node, _ := x.pick(pod, x.candidates)
	return node
}

// withoutSiblings returns a copy of the totals in which the job's nodes are absent, if the pod needs one of its own.
func (x *Search) withoutSiblings(totals []float64, pod *cluster.Pod) []float64 {
	totals = append(x.totals[:0], totals...)
	for i := 0; i < len(pod.Job.Pods) && pod.Shape.DistinctNodes; i++ {
		if node := pod.Job.Pods[i].Node(); node != nil {
			totals[node.Index] = absent
		}
	}
	return totals
}

// firstOfBest returns the first node with the highest total, from the shortlist.
//
// Shortcut LazyFilters: most filters that read usage, such as the limit on pods, never reject the
// best node. So they are asked about that one alone, until one does.
func (x *Search) firstOfBest(r *ranking, pod *cluster.Pod) *cluster.Node {
	for {
		best, found := r.shortlist.best(x.versions)
		if !found && r.shortlist.bar == noBar {
			return nil
		}
		if found && (!r.lazy || r.Passes(pod, x.c.Nodes[best])) {
			x.c.Shortcuts.Hit(shortcut.Shortlists)
			return x.c.Nodes[best]
		}
		r.lazy = r.lazy && !found
		x.restart(r, pod)
	}
}

// spans are the places of a sample's nodes, in the fleet's order. It may wrap round the fleet's end.
type spans [2][2]int

func (s spans) max(totals []float64) float64 {
	return max(vec.Max(totals[:s[0][1]]), vec.Max(totals[s[1][0]:s[1][1]]))
}

// sampleOf is sample for the nodes whose totals are not absent.
func (x *Search) sampleOf(pod *cluster.Pod, totals []float64) spans {
	return x.sampleBy(pod, func(from, n int) (int, int) { return vec.Skip(totals, from, n) })
}

// sampleBy is sample without its list. skip returns the feasible node that follows n others,
// counting from a place on, or −1 and how many were not found.
func (x *Search) sampleBy(pod *cluster.Pod, skip func(from, n int) (at, left int)) spans {
	fleet, size, start := len(x.c.Nodes), x.sampleSize(pod), x.c.Random.SampleStart
	if size == 0 {
		return spans{1: {0, fleet}}
	}
	end, left := skip(start, size)
	if end >= 0 {
		x.resumeAt(end)
		return spans{1: {start, end}}
	}
	if end, _ = skip(0, left); end < 0 || end >= start {
		return spans{1: {0, fleet}}
	}
	x.resumeAt(end)
	return spans{{0, end}, {start, fleet}}
}

// reaching returns the sample's nodes whose totals are at least that.
func (x *Search) reaching(sample spans, totals []float64, least float64) []int32 {
	x.places = x.places[:0]
	for _, span := range sample {
		x.places = vec.Reaching(x.places, span[0], totals[span[0]:span[1]], least)
	}
	return x.places
}

// draw is pick without its list. It returns one of the sample's nodes that have the best total.
func (x *Search) draw(sample spans, totals []float64, best float64) *cluster.Node {
	ties := x.reaching(sample, totals, best)
	return x.c.Nodes[ties[x.breakTie(len(ties))]]
}
