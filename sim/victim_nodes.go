package sim

import (
	"iter"
	"slices"
)

// A try is a search for a node to evict on, with the state in which it was made.
type try struct {
	role  *Role
	scope Scope
	cycle int64
	print uint64
}

// EvictionNodes yields the nodes on which to try to make room for the pod: best
// first to preempt, and in the fleet's order to reclaim. It may leave out nodes on
// which that is sure to fail, which includes all if the last call was for a pod of
// the same role and nothing has changed since. No other search may run meanwhile.
func (s *Session) EvictionNodes(pod *Pod, scope Scope) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		candidates := s.evictionCandidates(pod, scope)
		for i := range candidates {
			// The first usually does, so the rest are sorted only if it does not.
			switch i {
			case 0:
				first := 0
				for j, c := range candidates {
					if c.Total > candidates[first].Total {
						first = j
					}
				}
				candidates[0], candidates[first] = candidates[first], candidates[0]
			case 1:
				slices.SortFunc(candidates[1:], bestFirst)
			}
			if !yield(candidates[i].Node) {
				s.eviction.last = try{} // only a search that failed is sure to fail again
				return
			}
		}
	}
}

func bestFirst(a, b Candidate) int {
	switch {
	case a.Total > b.Total:
		return -1
	case a.Total < b.Total:
		return 1
	default:
		return byIndex(a.Node, b.Node)
	}
}

func (s *Session) evictionCandidates(pod *Pod, scope Scope) []Candidate {
	s.filter(pod)
	e := &s.eviction
	if s.options.Exhaustive {
		return s.scanForEviction(s.search.plainPlan(pod), pod, scope)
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
		return slices.DeleteFunc(s.scanForEviction(&r.plan, pod, scope), func(c Candidate) bool {
			_, promising := slices.BinarySearchFunc(e.nodes, c.Node, byIndex)
			return !promising
		})
	}
	// No node's total depends on which others are scored.
	if r.barred != nil || slices.ContainsFunc(r.filters, func(f *hook[Filter]) bool { return !f.call.Resolvable }) {
		e.nodes = slices.DeleteFunc(e.nodes, func(node *Node) bool { return !r.passes(pod, node, true) })
	}
	if scope == OtherQueues || len(e.nodes) < 2 {
		return s.search.unscored(e.nodes)
	}
	return s.search.rescore(r, pod, e.nodes)
}

func (s *Session) scanForEviction(p *plan, pod *Pod, scope Scope) []Candidate {
	x := &s.search
	p.prepare(pod)
	x.nodes = s.sample(x.nodes[:0], func(node *Node) bool { return p.passes(pod, node, true) })
	if scope == OtherQueues || len(x.nodes) < 2 {
		return x.unscored(x.nodes)
	}
	return x.score(p, pod, x.nodes, nil)
}

func (x *search) unscored(nodes []*Node) []Candidate {
	x.candidates = x.candidates[:0]
	for _, node := range nodes {
		x.candidates = append(x.candidates, Candidate{Node: node})
	}
	return x.candidates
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
	memos, changed := r.memos, x.nodes[:0]
	for _, node := range nodes {
		if memos[node.Index].print != node.print {
			changed = append(changed, node)
		}
	}
	if x.nodes = changed; len(changed) > 0 {
		for _, c := range x.score(&r.plan, pod, changed, nil) {
			memos[c.Node.Index] = memo{c.Node.print, c.Total}
		}
	}
	x.candidates = sized(x.candidates, len(nodes))
	for i, node := range nodes {
		x.candidates[i] = Candidate{node, memos[node.Index].total}
	}
	return x.candidates
}

func (x *search) planFor(pod *Pod) *plan {
	if x.s.options.Exhaustive {
		return x.plainPlan(pod)
	}
	return &x.rankings.of(x.s, pod).plan
}

// MayReclaim is false of a job for which an attempt to reclaim is sure to leave no trace.
func (s *Session) MayReclaim(job *Job) bool {
	if s.options.Exhaustive || s.noting && job.nominees > 0 {
		return true
	}
	for i := range job.Roles {
		role := &job.Roles[i]
		if role.Count(PodPending) == 0 {
			continue // a role may have no replicas
		}
		if pod := &job.Pods[role.firstPod]; s.Preemptive(pod) && s.prospects.offersAny(pod, OtherQueues) {
			return true
		}
	}
	return false
}
