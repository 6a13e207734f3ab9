package evict

import (
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/bitset"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/class"
	"github.com/scoria-sim/scoria/sim/cluster"
)

// Shortcut Candidates. A node is worth an attempt only if the pod would fit once every possible
// victim has gone. Those nodes are kept for each kind of pod and rule on victims, and follow the feeds
// NodeFreed and NodeFilled. They ignore what the cycle has done tentatively, which is looked at
// when they are used. If a pod of priority 1 wants 8 GPUs, a node is a candidate only while its
// free GPUs and those of the queue's jobs of priority 0 come to 8.

// candidates are the nodes that have victims under a rule, and room for a kind without them. Under
// the rule that allows none, they are those that have room anyway.
type candidates struct {
	candidateKey
	requests sim.Vector
	queues   uint64 // the rule's
	// suited has the nodes that could hold the kind when empty.
	suited bitset.Set
	// members are in the fleet's order.
	members []member
	has     bitset.Set
	// seen counts the changes that it has taken in.
	seen int64
	// takenAt is a moment at which all were taken.
	takenAt moment
	readIn  int64 // the last recording that read it
}

type candidateKey struct {
	kind int
	rule victimRule
}

type member struct {
	node *sim.Node
	// takenAt is a fingerprint of the node with which it was taken.
	takenAt uint64
}

// A moment is a state of the nodes within one cycle.
type moment struct {
	cycle       int64
	fingerprint uint64
}

// A candidateIndex keeps the candidates of the pods that have tried to evict.
type candidateIndex struct {
	sim.Parts
	donors donors
	// offersNone is set if no tier can offer victims, and onlyLower if all keep PreemptsLower.
	offersNone, onlyLower bool
	lowestPriority        int32

	tenancies []tenancy // by node
	byKey     map[candidateKey]*candidates
	// byJob has the last that each job asked for under a rule that names its queue.
	byJob  []*candidates
	byKind class.ByKind[ofKind]
	bytes  int

	feeds [2]*cluster.Feed
	// recent is a ring of the nodes that the feeds gave, of which changes counts the entries ever written.
	recent  []int32
	changes int64
}

// ofKind is what the pods of one kind share, whatever their queue.
type ofKind struct {
	suited          bitset.Set
	roomy, yielding *candidates
	// hopelessAt is a moment at which no queue could reclaim for them.
	hopelessAt moment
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
		tenancies: make([]tenancy, len(c.Nodes)), byKey: map[candidateKey]*candidates{}, byJob: make([]*candidates, len(c.World.Jobs)),
		feeds:  [...]*cluster.Feed{c.Watch(cluster.NodeFreed), c.Watch(cluster.NodeFilled)},
		recent: make([]int32, ringSize),
	}
	for _, tier := range tiers {
		x.onlyLower = x.onlyLower && slices.ContainsFunc(tier, func(p sim.Promises) bool { return p.PreemptsLower })
	}
	for i := range c.World.Jobs {
		x.lowestPriority = min(x.lowestPriority, c.World.Jobs[i].Priority)
	}
}

func (x *candidateIndex) now() moment { return moment{x.Cluster.Cycle, x.Cluster.Fingerprint} }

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

// roomyFor returns the pod's candidates under the rule that allows none, up to date.
func (x *candidateIndex) roomyFor(pod *sim.Pod) *candidates {
	kind := x.Search.Kind(pod)
	c := x.byKind.At(kind)
	if c.roomy == nil {
		c.roomy = x.find(pod, candidateKey{kind: kind})
	}
	x.catchUp(c.roomy)
	return c.roomy
}

// yieldingFor is roomyFor for any other rule.
func (x *candidateIndex) yieldingFor(pod *sim.Pod, rule victimRule) *candidates {
	kind, last := x.Search.Kind(pod), &x.byJob[pod.Job.Index]
	if rule.queue == nil {
		last = &x.byKind.At(kind).yielding
	}
	if c := *last; c == nil || c.kind != kind || c.rule.queue != rule.queue || c.rule.below != rule.below || c.rule.donors != rule.donors {
		*last = x.find(pod, candidateKey{kind, rule})
	}
	x.catchUp(*last)
	return *last
}

func (x *candidateIndex) find(pod *sim.Pod, key candidateKey) *candidates {
	if c := x.byKey[key]; c != nil {
		return c
	}
	if x.bytes > candidateBudget {
		clear(x.byKey)
		clear(x.byJob)
		clear(x.byKind)
		x.bytes = 0
	}
	nodes := len(x.Cluster.Nodes)
	c := &candidates{candidateKey: key, requests: pod.Shape.Requests, queues: key.rule.queues(), suited: x.suitedTo(pod), has: bitset.New(nodes)}
	x.byKey[key], x.bytes = c, x.bytes+nodes/4+len(key.rule.donors)+250
	x.updateAll(c)
	return c
}

func (x *candidateIndex) suitedTo(pod *sim.Pod) bitset.Set {
	k := x.byKind.At(x.Search.Kind(pod))
	if k.suited == nil {
		k.suited = slices.Clone(x.Search.Members(x.Search.Suited(pod)))
		for i := range k.suited.All() {
			if !pod.Shape.Requests.Fits(x.Cluster.World.Capacity(i)) {
				k.suited.Remove(i)
			}
		}
	}
	return k.suited
}

// drain takes in the lasting changes. An action calls it first, and makes none itself.
func (x *candidateIndex) drain() {
	for _, feed := range x.feeds {
		for _, node := range feed.Drain() {
			x.tenancies[node].current, x.recent[x.changes%ringSize] = false, node
			x.changes++
		}
	}
}

func (x *candidateIndex) tenancyOf(node int) *tenancy {
	t := &x.tenancies[node]
	if !t.current {
		t.read(x.Cluster.Nodes[node])
	}
	return t
}

func (x *candidateIndex) catchUp(c *candidates) {
	if c.seen != x.changes {
		x.takeIn(c)
	}
}

func (x *candidateIndex) takeIn(c *candidates) {
	if x.changes-c.seen > int64(min(len(x.Cluster.Nodes), ringSize)) {
		x.updateAll(c)
	}
	for ; c.seen < x.changes; c.seen++ {
		if node := int(x.recent[c.seen%ringSize]); c.suited.Has(node) {
			x.update(c, node)
		}
	}
}

func (x *candidateIndex) updateAll(c *candidates) {
	for node := range c.suited.All() {
		x.update(c, node)
	}
	c.seen = x.changes
}

func (x *candidateIndex) update(c *candidates, i int) {
	t, fits := x.tenancyOf(i), false
	if c.rule.allowsNone() {
		fits = c.requests.Fits(t.free) && x.Cluster.Nodes[i].Present()
	} else if t.queues&c.queues != 0 {
		fits = t.makesRoom(c.requests, t.free, &c.rule, false) && t.yields(&c.rule)
	}
	if fits == c.has.Has(i) {
		return
	}
	at, _ := slices.BinarySearchFunc(c.members, i, func(m member, i int) int { return m.node.Index - i })
	if fits {
		x.bytes -= 16 * cap(c.members)
		c.has.Add(i)
		c.members = slices.Insert(c.members, at, member{node: x.Cluster.Nodes[i]})
		x.bytes += 16 * cap(c.members)
	} else {
		c.has.Remove(i)
		c.members = slices.Delete(c.members, at, at+1)
	}
}

// taken reports whether what this cycle holds on a member leaves too little of it.
func (x *candidateIndex) taken(c *candidates, m *member) bool {
	if !m.node.Held() {
		return false
	}
	if m.takenAt != m.node.Fingerprint() && !x.fitsNow(c.requests, &c.rule, m.node) {
		m.takenAt = m.node.Fingerprint()
	}
	return m.takenAt == m.node.Fingerprint()
}

func (x *candidateIndex) fitsNow(requests sim.Vector, rule *victimRule, node *sim.Node) bool {
	if rule.allowsNone() {
		return requests.Fits(node.Free())
	}
	return x.tenancyOf(node.Index).makesRoom(requests, node.Free(), rule, node.Releasing())
}

// allTaken reports whether every member is taken.
func (x *candidateIndex) allTaken(c *candidates) bool {
	if len(c.members) == 0 {
		return true
	}
	now := x.now()
	for i := 0; i < len(c.members) && c.takenAt != now; i++ {
		if !x.taken(c, &c.members[i]) {
			return false
		}
	}
	c.takenAt = now
	return true
}
