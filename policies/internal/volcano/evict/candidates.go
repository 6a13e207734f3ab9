package evict

import (
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/cluster"
)

// Shortcut Candidates. A node is worth an attempt only if the pod would fit once every possible
// victim has gone. Those nodes are kept for each shape and rule on victims, and follow the feeds
// NodeFreed and NodeFilled. They ignore what the cycle has done tentatively, which is looked at
// when they are used. If a pod of priority 1 wants 8 GPUs, a node is a candidate only while its
// free GPUs and those of the queue's jobs of priority 0 come to 8.

// A victimRule bounds which pods could be offered as victims. The zero value allows none.
type victimRule struct {
	// queue, if set, allows its pods of jobs whose priority is under below.
	queue *sim.Queue
	below int64
	// donors, if not empty, has a byte for each queue: whether its pods are allowed. It
	// leaves queue out instead.
	donors string
}

func (r *victimRule) allowsNone() bool { return r.queue == nil && r.donors == "" }

func (r *victimRule) allows(pod *sim.Pod) bool {
	victim := pod.Standing()
	own := r.queue != nil && int(victim.Queue) == r.queue.Index
	if r.donors != "" {
		return victim.Preemptable && !own && r.donors[victim.Queue] != 0
	}
	return victim.Preemptable && own && int64(victim.Priority) < r.below
}

// candidates are the nodes that are worth an attempt for one shape under one rule.
type candidates struct {
	shape *sim.Shape
	rule  victimRule
	// suited has the nodes that could hold the shape when empty.
	suited bitset
	// fits has the candidates, and yields those of them that have victims.
	fits, yields nodeSet
	// seen counts the changes that it has taken in.
	seen int64
}

type nodeSet struct {
	bitset
	of      *candidates
	size    int
	version uint64
	readIn  int64 // the last recording that read it
}

// A candidateIndex keeps the candidates of the pods that have tried to evict.
type candidateIndex struct {
	sim.Parts
	donors donors
	// offersNone is set if no tier can offer victims, and onlyLower if all keep PreemptsLower.
	offersNone, onlyLower bool
	lowestPriority        int32

	byRule map[victimRule]map[int]*candidates
	// lastRule was looked up last, and found lastShapes.
	lastRule   victimRule
	lastShapes map[int]*candidates
	suited     map[int]bitset
	bytes      int

	freed, filled *cluster.Feed
	// recent is a ring of what the feeds gave, of which changes counts the entries ever written.
	recent  []nodeChange
	changes int64
	room    sim.Vector // scratch space
}

// A nodeChange can add the node to some candidates only if it frees room.
type nodeChange struct {
	node  int32
	frees bool
}

const (
	// candidateBudget bounds the bytes of the candidates that are kept.
	candidateBudget = 32 << 20
	ringSize        = 1 << 14
)

func (x *candidateIndex) init(parts sim.Parts, tiers [][]sim.Promises) {
	c := parts.Cluster
	*x = candidateIndex{
		Parts: parts, donors: donors{tiers: tiers}, offersNone: len(tiers) == 0, onlyLower: true, lowestPriority: math.MaxInt32,
		freed: c.Watch(cluster.NodeFreed), filled: c.Watch(cluster.NodeFilled), recent: make([]nodeChange, ringSize), room: c.World.Vector(nil),
	}
	x.forget()
	for _, tier := range tiers {
		x.onlyLower = x.onlyLower && slices.ContainsFunc(tier, func(p sim.Promises) bool { return p.PreemptsLower })
	}
	for i := range c.World.Jobs {
		x.lowestPriority = min(x.lowestPriority, c.World.Jobs[i].Priority)
	}
}

func (x *candidateIndex) forget() {
	x.byRule, x.suited, x.lastShapes, x.bytes = map[victimRule]map[int]*candidates{}, map[int]bitset{}, nil, 0
}

func (x *candidateIndex) ruleFor(job *sim.Job, scope scope) victimRule {
	switch {
	case scope == otherQueues:
		rule := victimRule{donors: x.donors.mask(x.Cluster)}
		if rule.donors[job.Queue.Index] != 0 {
			rule.queue = job.Queue
		}
		return rule
	case x.offersNone,
		scope == ownQueue && x.onlyLower && job.Spec.Priority == x.lowestPriority,
		scope == ownJob && (job.Count(sim.PodRunning) == 0 || x.onlyLower && len(job.Roles) == 1):
		return victimRule{}
	case scope == ownQueue && x.onlyLower:
		return victimRule{queue: job.Queue, below: int64(job.Spec.Priority)}
	default:
		return victimRule{queue: job.Queue, below: math.MaxInt64}
	}
}

// of returns the pod's candidates under a rule, up to date.
func (x *candidateIndex) of(pod *sim.Pod, rule victimRule) *candidates {
	if x.bytes > candidateBudget {
		x.forget()
	}
	if x.lastShapes == nil || rule != x.lastRule {
		x.lastRule, x.lastShapes = rule, x.byRule[rule]
		if x.lastShapes == nil {
			x.lastShapes = map[int]*candidates{}
			x.byRule[rule], x.bytes = x.lastShapes, x.bytes+len(rule.donors)+300
		}
	}
	c := x.lastShapes[x.Search.Kind(pod)]
	if c == nil {
		nodes := len(x.Cluster.Nodes)
		c = &candidates{shape: pod.Shape, rule: rule, suited: x.suitedTo(pod), seen: x.changes}
		c.fits, c.yields = nodeSet{bitset: newBitset(nodes), of: c}, nodeSet{bitset: newBitset(nodes), of: c}
		x.lastShapes[x.Search.Kind(pod)], x.bytes = c, x.bytes+3*nodes/8+250
		x.updateAll(c)
	}
	x.catchUp(c)
	return c
}

func (x *candidateIndex) suitedTo(pod *sim.Pod) bitset {
	suited := x.suited[x.Search.Kind(pod)]
	if suited == nil {
		suited = newBitset(len(x.Cluster.Nodes))
		barred := x.Search.Suited(pod)
		for i, node := range x.Cluster.Nodes {
			if pod.Shape.Requests.Fits(node.Capacity()) && barred.Has(node) {
				suited.flip(i)
			}
		}
		x.suited[x.Search.Kind(pod)] = suited
	}
	return suited
}

// drain takes in the lasting changes. An action calls it first, and makes none itself.
func (x *candidateIndex) drain() {
	for _, feed := range [...]*cluster.Feed{x.freed, x.filled} {
		for _, node := range feed.Drain() {
			x.recent[x.changes%ringSize] = nodeChange{node, feed == x.freed}
			x.changes++
		}
	}
}

func (x *candidateIndex) catchUp(c *candidates) {
	if c.seen != x.changes {
		x.takeIn(c)
	}
}

func (x *candidateIndex) takeIn(c *candidates) {
	if x.changes-c.seen > int64(min(2*len(x.Cluster.Nodes), ringSize)) {
		x.updateAll(c)
	}
	for ; c.seen < x.changes; c.seen++ {
		change, affected := x.recent[c.seen%ringSize], c.fits.bitset
		if change.frees {
			affected = c.suited
		}
		if affected.has(int(change.node)) {
			x.update(c, x.Cluster.Nodes[change.node])
		}
	}
}

func (x *candidateIndex) updateAll(c *candidates) {
	for i := range c.suited.members() {
		x.update(c, x.Cluster.Nodes[i])
	}
	c.seen = x.changes
}

func (x *candidateIndex) update(c *candidates, node *sim.Node) {
	fits, yields := x.assess(c, node, false)
	c.fits.put(node.Index, fits)
	c.yields.put(node.Index, fits && yields)
}

// assess reports whether the shape would fit on the node once its victims are gone, and whether
// it has any. Room that is held for this cycle counts as taken only with countHeld.
func (x *candidateIndex) assess(c *candidates, node *sim.Node, countHeld bool) (fits, yields bool) {
	if !node.Present() {
		return false, false
	}
	if c.rule.allowsNone() && (countHeld || !node.Held()) {
		return c.shape.Requests.Fits(node.Free()), false
	}
	room := x.room
	copy(room, node.Free())
	for _, pod := range node.UnsortedPods() {
		switch pod.Status() {
		case sim.PodAllocated, sim.PodPipelined:
			if !countHeld {
				room.Add(pod.Shape.Requests, 1)
			}
		case sim.PodBound, sim.PodRunning:
			if c.rule.allows(pod) {
				room.Add(pod.Shape.Requests, 1)
				yields = true
			}
		case sim.PodEvicted:
			yields = yields || c.rule.allows(pod)
		}
	}
	return c.shape.Requests.Fits(room), yields
}

// taken reports whether what this cycle holds on a candidate leaves too little of it.
func (x *candidateIndex) taken(c *candidates, node *sim.Node) bool {
	if !node.Held() {
		return false
	}
	fits, _ := x.assess(c, node, true)
	return !fits
}

// offersAny is false if no node is worth an attempt.
func (x *candidateIndex) offersAny(pod *sim.Pod, scope scope) bool {
	c := x.of(pod, x.ruleFor(pod.Job, scope))
	for i := range c.fits.nodes() {
		if !x.taken(c, x.Cluster.Nodes[i]) {
			return true
		}
	}
	return len(x.Cluster.Evicted()) > 0
}

// appendPromising appends the nodes that are worth an attempt now, in the fleet's order.
func (e *evictor) appendPromising(nodes []*sim.Node, pod *sim.Pod, scope scope) []*sim.Node {
	x, evicted := &e.candidates, e.Cluster.Evicted()
	if scope == ownJob && pod.Job.Count(sim.PodBound) > 0 {
		e.watchStarts() // the rule may be another then
	}
	// Only an eviction can bring a queue back within its limit.
	rule, overLimit := x.ruleFor(pod.Job, scope), scope != otherQueues && !e.allocatable(pod)
	if overLimit && rule.allowsNone() && len(evicted) == 0 {
		return nodes
	}
	c := x.of(pod, rule)
	set := &c.fits
	if overLimit {
		set = &c.yields
	}
	e.recorder.readSet(set)
	for i := range set.nodes() {
		if node := e.Cluster.Nodes[i]; x.taken(c, node) {
			e.recorder.readTaken(node)
		} else {
			e.recorder.readNode(node)
			nodes = append(nodes, node)
		}
	}
	for _, victim := range evicted {
		// A recording has read the node already, since it began with no pod evicted.
		at, found := slices.BinarySearchFunc(nodes, victim.Node(), cluster.ByIndex)
		if !found && !x.taken(c, victim.Node()) {
			nodes = slices.Insert(nodes, at, victim.Node())
		}
	}
	return nodes
}

func (s *nodeSet) put(i int, member bool) {
	if s.has(i) == member {
		return
	}
	s.flip(i)
	s.version++
	if member {
		s.size++
	} else {
		s.size--
	}
}

// nodes yields the members. Most sets are empty, and then cost nothing.
func (s *nodeSet) nodes() iter.Seq[int] { return s.bitset[:len(s.bitset)*min(s.size, 1)].members() }

type bitset []uint64

func newBitset(size int) bitset { return make(bitset, (size+63)/64) }

func (b bitset) has(i int) bool { return b[i>>6]>>(i&63)&1 != 0 }

func (b bitset) flip(i int) { b[i>>6] ^= 1 << (i & 63) }

func (b bitset) members() iter.Seq[int] {
	return func(yield func(int) bool) {
		for at, word := range b {
			for ; word != 0; word &= word - 1 {
				if !yield(at*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}
