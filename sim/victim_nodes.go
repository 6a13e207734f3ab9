package sim

import (
	"cmp"
	"slices"
)

// A try is a search for a node to evict on, with the state in which it was made.
type try struct {
	role  *Role
	scope Scope
	cycle int64
	print uint64
}

// EvictionNodes returns the nodes on which to try to make room for the pod, in
// order: best first to preempt, and the fleet's to reclaim. It may leave out nodes
// on which that is sure to fail, which includes all if the last call was for a pod
// of the same role and nothing has changed since. The result is valid until the
// next search.
func (s *Session) EvictionNodes(pod *Pod, scope Scope) []*Node {
	s.current, pod.filtered = pod, s.cycle
	e := &s.eviction
	if s.options.Exhaustive {
		return s.rankForEviction(s.search.plainPlan(pod), pod, scope)
	}
	this := try{pod.Role, scope, s.cycle, s.print}
	if this == e.last {
		return nil
	}
	e.last = this
	if e.nodes = s.prospects.promising(pod, scope, e.nodes[:0]); len(e.nodes) == 0 {
		return nil
	}
	r := s.search.rankings.of(s, pod)
	if r.volatile {
		e.last = try{}
	}
	if !r.cacheable || s.sampleSize() > 0 {
		return slices.DeleteFunc(s.rankForEviction(&r.plan, pod, scope), func(node *Node) bool {
			_, promising := slices.BinarySearchFunc(e.nodes, node, byIndex)
			return !promising
		})
	}
	// No node's total depends on which others are scored.
	e.nodes = slices.DeleteFunc(e.nodes, func(node *Node) bool { return !r.passes(pod, node, true) })
	if scope == OtherQueues || len(e.nodes) < 2 {
		return e.nodes
	}
	return bestFirst(s.search.rescore(r, pod, e.nodes), e.nodes)
}

func (s *Session) rankForEviction(p *plan, pod *Pod, scope Scope) []*Node {
	x := &s.search
	p.prepare(pod)
	x.nodes = s.sample(x.nodes[:0], func(node *Node) bool { return p.passes(pod, node, true) })
	if scope == OtherQueues || len(x.nodes) < 2 {
		return x.nodes
	}
	return bestFirst(x.score(p, pod, x.nodes, nil), x.nodes)
}

func bestFirst(candidates []Candidate, nodes []*Node) []*Node {
	slices.SortFunc(candidates, func(a, b Candidate) int {
		if a.Total != b.Total {
			return cmp.Compare(b.Total, a.Total)
		}
		return byIndex(a.Node, b.Node)
	})
	for i, c := range candidates {
		nodes[i] = c.Node
	}
	return nodes
}

// A memo is a node's total, full or not, when it had some fingerprint.
type memo struct {
	print uint64
	total float64
}

// rescore is score for nodes that have mostly not changed since it was last called.
func (x *search) rescore(r *ranking, pod *Pod, nodes []*Node) []Candidate {
	if r.memos == nil {
		r.memos = make([]memo, len(x.s.nodes))
	}
	changed := x.nodes[:0]
	for _, node := range nodes {
		keep(&changed, node, r.memos[node.Index].print != node.print)
	}
	if x.nodes = changed; len(changed) > 0 {
		for _, c := range x.score(&r.plan, pod, changed, nil) {
			r.memos[c.Node.Index] = memo{c.Node.print, c.Total}
		}
	}
	x.candidates = x.candidates[:0]
	for _, node := range nodes {
		x.candidates = append(x.candidates, Candidate{node, r.memos[node.Index].total})
	}
	return x.candidates
}

func (x *search) planFor(pod *Pod) *plan {
	if x.s.options.Exhaustive {
		return x.plainPlan(pod)
	}
	return &x.rankings.of(x.s, pod).plan
}
