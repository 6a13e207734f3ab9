package sim

import (
	"math"
	"slices"
)

// A slotCount is how many more pods of a shape the nodes have room for, heeding
// only the filters that read specs. No more than that can be placed.
type slotCount struct {
	free     int64
	requests Vector
	barred   []bool
	// scarcest is the resource of which it takes the most of the fleet, and so the
	// one that most often rules a node out.
	scarcest Resource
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
}

func (c *slotCount) on(node *Node, free Vector) int64 {
	if free == nil || free[c.scarcest] < c.requests[c.scarcest] || !c.requests.Fits(free) || c.barred != nil && c.barred[node.Index] {
		return 0
	}
	// The limit keeps the sum over all nodes from overflowing.
	count := int64(math.MaxInt32)
	for r, amount := range c.requests {
		if amount > 0 {
			count = min(count, free[r]/amount)
		}
	}
	return count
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

// sync corrects the counts for the nodes that have changed.
func (t *slots) sync() {
	for _, node := range t.stale {
		node.uncounted = false
		free := node.free
		if !node.present {
			free = nil
		} else if slices.Equal(free, node.counted) {
			continue
		}
		for _, c := range t.counts {
			if change := c.on(node, free) - c.on(node, node.counted); change != 0 {
				c.free += change
				t.gains += max(change, 0)
			}
		}
		clear(node.counted[copy(node.counted, free):])
	}
	t.stale = t.stale[:0]
}
