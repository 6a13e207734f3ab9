package sim

import "slices"

// rejections is Volcano's predicate error cache.
type rejections struct {
	on      bool
	attempt int64
	// byRole has, for each role's index and node, the last attempt that rejected it.
	byRole map[int][]int64
}

const rejectedEarlier = "was rejected for an earlier pod of the role, and predicateErrorCacheEnable keeps it so"

// RememberRejections begins, or with false ends, an attempt on one job in which
// a node that [Session.BestNode] rejects for a pod stays rejected for the other
// pods of its role. It bears only on pods with a filter that reads anything.
func (s *Session) RememberRejections(on bool) {
	r := &s.search.rejections
	if r.on = on; on {
		r.attempt++
	}
}

// A rejectionCache is the part of the cache for one pod. The zero value keeps nothing.
type rejectionCache struct {
	attempt int64
	nodes   []int64
}

func (x *search) rejectionCache(p *plan, pod *Pod) rejectionCache {
	r := &x.rejections
	if !r.on || !slices.ContainsFunc(p.filters, func(f *hook[Filter]) bool { return f.call.Reads == ReadsAnything }) {
		return rejectionCache{}
	}
	if r.byRole == nil {
		r.byRole = map[int][]int64{}
	}
	if r.byRole[pod.Role.Index] == nil {
		r.byRole[pod.Role.Index] = make([]int64, len(x.s.nodes))
	}
	return rejectionCache{r.attempt, r.byRole[pod.Role.Index]}
}

func (c rejectionCache) has(node *Node) bool {
	return c.nodes != nil && c.nodes[node.Index] == c.attempt
}

// note keeps a rejection, and returns what it is given.
func (c rejectionCache) note(node *Node, feasible bool) bool {
	if !feasible && c.nodes != nil {
		c.nodes[node.Index] = c.attempt
	}
	return feasible
}
