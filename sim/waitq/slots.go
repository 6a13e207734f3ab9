package waitq

import (
	"cmp"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/bitset"
	"github.com/scoria-sim/scoria/sim/class"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/hook"
	"github.com/scoria-sim/scoria/sim/search"
	"github.com/scoria-sim/scoria/sim/world"
)

// Shortcut Slots. A slotCount is how many more pods of a shape the nodes have room for, heeding
// only the filters that read specs or count pods. No more than that can be placed, so a gang of
// four that has failed is skipped until the count reaches four. Counts follow the feed NodeUsage.
type slotCount struct {
	free     int64
	requests world.Vector
	suited   class.Suited
	// scarcest is the resource of which it takes the most of the fleet, and so the
	// one that most often rules a node out.
	scarcest world.Resource
	least    int64 // its request for that
	others   []request
	most     int64 // on one node, and so few that their requests do not overflow
	kind     int
	users    int
	// fewest is the least count that any user has waited for.
	fewest int64
}

type request struct {
	resource world.Resource
	amount   int64
}

// slots keeps the count for each shape on which some job is parked.
type slots struct {
	c       *cluster.State
	filters []*hook.NamedFilter
	search  *search.Search
	// changed follows the nodes that are heeded: those that have some count's scarcest resource.
	changed *cluster.Feed
	heeded  bitset.Set
	// counts has those of each scarcest resource, from the least request for it up.
	counts [][]*slotCount
	byKind class.ByKind[*slotCount]
	// gains changes whenever a count has risen to what some user waits for.
	gains int64
	// counted has, node after node, what the counts take to be free.
	counted world.Vector
	// countsPods is set if such a filter applies to every shape.
	countsPods bool
	free       world.Vector // scratch space
}

func (t *slots) init(c *cluster.State, search *search.Search) {
	filters := search.Filters()
	*t = slots{
		c: c, filters: filters, search: search, changed: c.WatchSome(cluster.NodeUsage), heeded: bitset.New(len(c.Nodes)),
		counted: make(world.Vector, len(c.Nodes)*len(c.Capacity)), free: c.World.Vector(nil), counts: make([][]*slotCount, len(c.Capacity)),
	}
	t.countsPods = slices.ContainsFunc(filters, func(f *hook.NamedFilter) bool {
		return f.CountsPods && !slices.ContainsFunc(c.World.Shapes, func(shape *world.Shape) bool { return !f.AppliesTo(shape) })
	})
}

// exactFor reports whether as many pods of the shape can be placed as its count says.
func (t *slots) exactFor(shape *world.Shape) bool {
	return !shape.DistinctNodes && !slices.ContainsFunc(t.filters, func(f *hook.NamedFilter) bool {
		heeded := f.Reads == hook.ReadsSpecs || f.CountsPods && t.countsPods
		return !heeded && f.AppliesTo(shape)
	})
}

func (t *slots) countedOn(node int) world.Vector {
	return t.counted[node*len(t.free):][:len(t.free)]
}

// on returns the count of a suited node, given what is usable there.
func (c *slotCount) on(free world.Vector) int64 {
	count := min(free[c.scarcest]/c.least, c.most)
	for _, other := range c.others {
		if left := free[other.resource]; count*other.amount > left {
			count = left / other.amount
		}
	}
	return count
}

// watch starts or joins the count for a pod's kind, for a user that waits for that many.
func (t *slots) watch(pod *cluster.Pod, count int64) *slotCount {
	kind := t.search.Kind(pod)
	c := *t.byKind.At(kind)
	if c == nil {
		c = &slotCount{requests: pod.Shape.Requests, suited: t.search.Suited(pod), kind: kind, fewest: count}
		_, c.scarcest = c.requests.DominantShare(t.c.Capacity)
		if c.requests[c.scarcest] == 0 {
			c.scarcest = world.Pods // the fleet has none of what it asks for
		}
		c.least, c.most = c.requests[c.scarcest], int64(pod.Shape.MostPerNode())
		for r, amount := range c.requests {
			if amount > 0 && world.Resource(r) != c.scarcest {
				c.others, c.most = append(c.others, request{world.Resource(r), amount}), min(c.most, math.MaxInt64/amount)
			}
		}
		t.heed(c.scarcest)
		t.sync()
		for i := range t.heeded.All() {
			if c.suited == nil || bitset.Set(c.suited).Has(i) {
				c.free += c.on(t.countedOn(i))
			}
		}
		t.byKind[kind], t.counts[c.scarcest] = c, slices.Insert(t.counts[c.scarcest], t.placeOf(c), c)
	}
	t.sync()
	c.fewest = min(c.fewest, count)
	c.users++
	return c
}

func (t *slots) heed(r world.Resource) {
	if t.counts[r] != nil {
		return
	}
	t.counts[r] = []*slotCount{}
	for i, node := range t.c.Nodes {
		if node.Capacity()[r] > 0 && !t.heeded.Has(i) {
			t.heeded.Add(i)
			t.changed.Heed(node)
		}
	}
}

func (t *slots) placeOf(c *slotCount) int {
	at, _ := slices.BinarySearchFunc(t.counts[c.scarcest], c, func(a, b *slotCount) int { return cmp.Or(cmp.Compare(a.least, b.least), a.kind-b.kind) })
	return at
}

// unwatch leaves a count, which may be nil.
func (t *slots) unwatch(c *slotCount) {
	if c == nil {
		return
	}
	c.users--
	if c.users == 0 {
		at := t.placeOf(c)
		t.byKind[c.kind], t.counts[c.scarcest] = nil, slices.Delete(t.counts[c.scarcest], at, at+1)
	}
}

// usable returns what the counts are to take as free on a node, until the next call.
func (t *slots) usable(node *cluster.Node) world.Vector {
	for r, amount := range node.Free() {
		t.free[r] = max(amount, 0)
	}
	if !node.Present() {
		clear(t.free)
	} else if t.countsPods {
		t.free[world.Pods] = min(t.free[world.Pods], max(node.Capacity()[world.Pods]-node.Requested()[world.Pods], 0))
	}
	return t.free
}

// sync corrects the counts for the nodes that have changed.
func (t *slots) sync() {
	if !t.changed.Empty() {
		t.recount()
	}
}

func (t *slots) recount() {
	for _, i := range t.changed.Drain() {
		node := t.c.Nodes[i]
		free, counted := t.usable(node), t.countedOn(int(i))
		for r, counts := range t.counts {
			if len(counts) > 0 {
				t.correct(counts, node, counted, max(free[r], counted[r]))
			}
		}
		copy(counted, free)
	}
}

// correct recounts a node for those of some counts whose least is at most that much.
func (t *slots) correct(counts []*slotCount, node *cluster.Node, counted world.Vector, most int64) {
	for _, c := range counts {
		if c.least > most {
			return
		}
		if c.suited.Has(node) {
			change := c.on(t.free) - c.on(counted)
			if c.free += change; change > 0 && c.free >= c.fewest {
				t.gains++
			}
		}
	}
}
