package sim

import (
	"math"
	"slices"
)

// A slotCount is how many more pods of a shape the nodes have room for, heeding
// only the filters that read specs or count pods. No more than that can be placed.
type slotCount struct {
	free     int64
	requests Vector
	barred   []bool
	// scarcest is the resource of which it takes the most of the fleet, and so the
	// one that most often rules a node out.
	scarcest Resource
	least    int64 // its request for that
	shape    int
	users    int
	at       int // its place in slots.counts
}

// slots keeps the count for each shape on which some job is parked.
type slots struct {
	counts  []*slotCount
	byShape []*slotCount
	// gains changes whenever a count has risen.
	gains int64
	stale []*Node
	// countsPods is set if such a filter applies to every shape.
	countsPods bool
	free       Vector // scratch space
}

func (t *slots) init(s *Session) {
	t.countsPods = slices.ContainsFunc(s.plugins.filters, func(f *hook[Filter]) bool {
		return f.call.CountsPods && !slices.ContainsFunc(s.world.Shapes, func(shape *Shape) bool { return !applies(f.call.Applies, shape) })
	})
}

// exactFor reports whether as many pods of the shape can be placed as its count says.
func (t *slots) exactFor(s *Session, shape *Shape) bool {
	return !slices.ContainsFunc(s.plugins.filters, func(f *hook[Filter]) bool {
		heeded := f.call.Reads == ReadsSpecs || f.call.CountsPods && t.countsPods
		return !heeded && applies(f.call.Applies, shape)
	})
}

func (c *slotCount) on(node *Node, free Vector) int64 {
	if free[c.scarcest] < c.least || c.barred != nil && c.barred[node.Index] {
		return 0
	}
	// The limit keeps the sum over all nodes from overflowing.
	return c.requests.times(free, min(free[c.scarcest]/c.least, math.MaxInt32))
}

// watch starts or joins the count for a pod's shape.
func (t *slots) watch(s *Session, pod *Pod) *slotCount {
	if t.byShape == nil {
		t.byShape = make([]*slotCount, len(s.world.Shapes))
	}
	t.sync()
	c := t.byShape[pod.Shape.Index]
	if c == nil {
		c = &slotCount{requests: pod.Shape.Requests, barred: s.search.classOf(pod).barred, shape: pod.Shape.Index, at: len(t.counts)}
		_, c.scarcest = c.requests.DominantShare(s.capacity)
		if c.requests[c.scarcest] == 0 {
			c.scarcest = Pods // the fleet has none of what it asks for
		}
		c.least = c.requests[c.scarcest]
		for _, node := range s.nodes {
			c.free += c.on(node, node.counted)
		}
		t.byShape[c.shape], t.counts = c, append(t.counts, c)
	}
	c.users++
	return c
}

func (t *slots) unwatch(c *slotCount) {
	if c.users--; c.users == 0 {
		last := t.counts[len(t.counts)-1]
		t.counts[c.at], last.at = last, c.at
		t.counts = t.counts[:len(t.counts)-1]
		t.byShape[c.shape] = nil
	}
}

func (t *slots) invalidate(node *Node) {
	if !node.uncounted {
		node.uncounted, t.stale = true, append(t.stale, node)
	}
}

// usable returns what the counts are to take as free on a node, until the next call.
func (t *slots) usable(node *Node) Vector {
	switch seats := node.capacity[Pods] - node.requested[Pods]; {
	case !node.present:
		t.free = filled(t.free, len(node.free), 0)
	case t.countsPods && seats < node.free[Pods]:
		t.free = append(t.free[:0], node.free...)
		t.free[Pods] = seats
	default:
		return node.free
	}
	return t.free
}

// sync corrects the counts for the nodes that have changed.
func (t *slots) sync() {
	for _, node := range t.stale {
		node.uncounted = false
		free, counted := t.usable(node), node.counted
		if slices.Equal(free, counted) {
			continue
		}
		for _, c := range t.counts {
			if max(free[c.scarcest], counted[c.scarcest]) >= c.least {
				change := c.on(node, free) - c.on(node, counted)
				c.free += change
				t.gains += max(change, 0)
			}
		}
		copy(counted, free)
	}
	t.stale = t.stale[:0]
}
