package sim

import "math"

// A slotCount is how many more pods of a shape the nodes have room for, heeding
// only the filters that read specs. No more than that can be placed.
type slotCount struct {
	free     int64
	requests Vector
	barred   []bool
	shape    int
	users    int
	at       int // its place in slots.counts
}

// slots keeps the count for each shape on which some job is parked.
type slots struct {
	counts  []*slotCount
	byShape map[int]*slotCount
	// gains changes whenever a count has risen.
	gains  int64
	before Vector
}

func (c *slotCount) on(node *Node, free Vector) int64 {
	if !c.requests.Fits(free) || c.barred != nil && c.barred[node.Index] {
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
	c := t.byShape[pod.Shape.Index]
	if c == nil {
		c = &slotCount{requests: pod.Shape.Requests, barred: s.search.classOf(pod).barred, shape: pod.Shape.Index, at: len(t.counts)}
		for _, node := range s.nodes {
			if node.present {
				c.free += c.on(node, node.free)
			}
		}
		if t.byShape == nil {
			t.byShape, t.before = map[int]*slotCount{}, s.world.Vector(nil)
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
		delete(t.byShape, c.shape)
	}
}

// resize corrects the counts for a node whose free room has just changed by
// sign × requests.
func (t *slots) resize(node *Node, requests Vector, sign int64) {
	if len(t.counts) == 0 {
		return
	}
	copy(t.before, node.free)
	t.before.Add(requests, -sign)
	larger, smaller := node.free, t.before
	if sign < 0 {
		larger, smaller = smaller, larger
	}
	for _, c := range t.counts {
		if !c.requests.Fits(larger) {
			continue
		}
		if change := sign * (c.on(node, larger) - c.on(node, smaller)); change != 0 {
			c.free += change
			t.gains += max(change, 0)
		}
	}
}

// addNode corrects the counts for a node that joins, or with a sign of −1 leaves.
func (t *slots) addNode(node *Node, sign int64) {
	for _, c := range t.counts {
		c.free += sign * c.on(node, node.free)
	}
	t.gains++
}
