package evict

import (
	"cmp"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/bitset"
	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim"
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
	// byJob has the last that each job asked for, without victims and with.
	byJob  [][2]*candidates
	suited map[int]bitset.Set // by kind
	bytes  int

	feeds [2]*cluster.Feed
	// recent is a ring of the nodes that the feeds gave, of which changes counts the entries ever written.
	recent  []int32
	changes int64
	room    sim.Vector // scratch space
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
		tenancies: make([]tenancy, len(c.Nodes)), byKey: map[candidateKey]*candidates{}, byJob: make([][2]*candidates, len(c.World.Jobs)),
		suited: map[int]bitset.Set{}, feeds: [...]*cluster.Feed{c.Watch(cluster.NodeFreed), c.Watch(cluster.NodeFilled)},
		recent: make([]int32, ringSize), room: c.World.Vector(nil),
	}
	for _, tier := range tiers {
		x.onlyLower = x.onlyLower && slices.ContainsFunc(tier, func(p sim.Promises) bool { return p.PreemptsLower })
	}
	for i := range c.World.Jobs {
		x.lowestPriority = min(x.lowestPriority, c.World.Jobs[i].Priority)
	}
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
	key, last := candidateKey{x.Search.Kind(pod), rule}, &x.byJob[pod.Job.Index][1]
	if rule.allowsNone() {
		last = &x.byJob[pod.Job.Index][0]
	}
	if *last == nil || (*last).candidateKey != key {
		*last = x.find(pod, key)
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
		clear(x.suited)
		x.bytes = 0
	}
	nodes := len(x.Cluster.Nodes)
	c := &candidates{candidateKey: key, requests: pod.Shape.Requests, queues: key.rule.queues(), suited: x.suitedTo(pod), has: bitset.New(nodes)}
	x.byKey[key], x.bytes = c, x.bytes+nodes/4+len(key.rule.donors)+250
	x.updateAll(c)
	return c
}

func (x *candidateIndex) suitedTo(pod *sim.Pod) bitset.Set {
	kind := x.Search.Kind(pod)
	if x.suited[kind] == nil {
		roomy, suited := bitset.New(len(x.Cluster.Nodes)), x.Search.Suited(pod)
		for i, node := range x.Cluster.Nodes {
			if suited.Has(node) && pod.Shape.Requests.Fits(node.Capacity()) {
				roomy.Add(i)
			}
		}
		x.suited[kind] = roomy
	}
	return x.suited[kind]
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
		copy(x.room, t.free)
		fits = t.yield(&c.rule, x.room, false) && c.requests.Fits(x.room)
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
	if m.takenAt != m.node.Fingerprint() && !x.fitsNow(c, m.node) {
		m.takenAt = m.node.Fingerprint()
	}
	return m.takenAt == m.node.Fingerprint()
}

func (x *candidateIndex) fitsNow(c *candidates, node *sim.Node) bool {
	if c.rule.allowsNone() {
		return c.requests.Fits(node.Free())
	}
	copy(x.room, node.Free())
	x.tenancyOf(node.Index).yield(&c.rule, x.room, node.Releasing())
	return c.requests.Fits(x.room)
}

// allTaken reports whether every member is taken. It is true of nil.
func (x *candidateIndex) allTaken(c *candidates) bool {
	if c == nil || len(c.members) == 0 {
		return true
	}
	now := moment{x.Cluster.Cycle, x.Cluster.Fingerprint}
	for i := 0; i < len(c.members) && c.takenAt != now; i++ {
		if !x.taken(c, &c.members[i]) {
			return false
		}
	}
	c.takenAt = now
	return true
}

// prospects are the candidates for one attempt: those with room, and those with victims. Either may be nil.
type prospects struct{ roomy, yielding *candidates }

func (e *evictor) prospectsOf(pod *sim.Pod, scope scope) (p prospects) {
	x := &e.candidates
	if scope == ownJob && pod.Job.Count(sim.PodBound) > 0 {
		e.watchStarts() // the rule may be another then
	}
	// Only an eviction can bring a queue back within its limit.
	if scope == otherQueues || e.allocatable(pod) {
		p.roomy = x.of(pod, victimRule{})
		e.recorder.readCandidates(p.roomy)
	}
	if rule := x.ruleFor(pod.Job, scope); !rule.allowsNone() {
		p.yielding = x.of(pod, rule)
		e.recorder.readCandidates(p.yielding)
	}
	return p
}

// appendEvicted appends the nodes on which this cycle's evictions may have made room. A recording
// has read those already, since it began with no pod evicted.
func (e *evictor) appendEvicted(nodes []*sim.Node, p prospects) []*sim.Node {
	c := cmp.Or(p.yielding, p.roomy)
	for _, victim := range e.Cluster.Evicted() {
		if c != nil && e.candidates.fitsNow(c, victim.Node()) {
			nodes = append(nodes, victim.Node())
		}
	}
	return nodes
}

// appendPromising appends the nodes that are worth an attempt now, in the fleet's order.
func (e *evictor) appendPromising(nodes []*sim.Node, pod *sim.Pod, scope scope) []*sim.Node {
	x, p := &e.candidates, e.prospectsOf(pod, scope)
	for _, c := range [...]*candidates{p.yielding, p.roomy} {
		if x.allTaken(c) {
			continue
		}
		for i := range c.members {
			if m := &c.members[i]; !x.taken(c, m) {
				e.recorder.readNode(m.node)
				e.promising.Add(m.node.Index)
			}
		}
	}
	for _, node := range e.appendEvicted(nodes, p)[len(nodes):] {
		e.promising.Add(node.Index)
	}
	for i := range e.promising.All() {
		nodes = append(nodes, e.Cluster.Nodes[i])
	}
	clear(e.promising)
	return nodes
}

// hopeless is true of a job on which an attempt is sure to leave no trace. This is shortcut
// HopelessJobs: such a job costs a look at its candidates, and a queue that has no other is not even sorted.
func (e *evictor) hopeless(job *sim.Job, scope scope) bool {
	x, shortcuts := &e.candidates, e.Cluster.Shortcuts
	if !shortcuts.On(shortcut.HopelessJobs) || job.HasNominated() && e.Cluster.TracksTried {
		return false
	}
	for i := range job.Roles {
		role := &job.Roles[i]
		if role.Count(sim.PodPending) == 0 {
			continue // a role may have no replicas
		}
		pod := job.FirstPod(role)
		if scope == otherQueues && !e.s.Preemptive(pod) {
			continue
		}
		if p := e.prospectsOf(pod, scope); !x.allTaken(p.roomy) || !x.allTaken(p.yielding) || len(e.appendEvicted(e.nodes[:0], p)) > 0 {
			return false
		}
	}
	shortcuts.Hit(shortcut.HopelessJobs)
	return true
}

func (e *evictor) allHopeless(jobs []*sim.Job, scope scope) bool {
	for _, job := range jobs {
		if !e.hopeless(job, scope) {
			return false
		}
	}
	return true
}
