package evict

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/bitset"
	"github.com/scoria-sim/scoria/policies/internal/volcano/quota"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/class"
	"github.com/scoria-sim/scoria/sim/cluster"
)

// Shortcut Candidates. A node is worth an attempt only if the pod would fit once every possible
// victim has gone. Those nodes are kept for each kind of pod and rule on victims, and follow the feed
// NodeUsage between one job's attempt and the next. If a pod of priority 1 wants 8 GPUs, a node is a
// candidate only while its free GPUs and those of the queue's jobs of priority 0 come to 8.

// A demand is what pods ask of a node, whatever else is on it. Its number stands for the rest.
type demand struct {
	number   int
	requests sim.Vector
	suited   class.Suited
}

// candidates are the nodes that have victims under a rule, and room for a demand without them. Under
// the rule that allows none, they are those that have room anyway.
type candidates struct {
	count int
	// family is nil once they are no longer kept up.
	family *family
	// usedAt is the index's count of changes when they were last asked for.
	usedAt int64
	demand
	nodes  bitset.Set
	readIn int64 // the last recording that read them
}

// A family is the candidates under one rule, which take in a change together.
type family struct {
	// seen counts the changes that it has taken in, and sweptAt those when it last dropped the unused.
	seen, sweptAt int64
	rule          victimRule
	queues        uint64 // the rule's
	members       []*candidates
	byDemand      map[int]*candidates
	// union has at least the nodes of all members, and least at most what any asks for.
	union bitset.Set
	least sim.Vector
}

// A candidateIndex keeps the candidates of the pods that have tried to evict.
type candidateIndex struct {
	sim.Parts
	tenancies []tenancy // by node
	families  map[victimRule]*family
	bytes     int
	// demands counts the numbers, from 1. numbers has each kind's, and unconstrained those of the
	// demands that suit every node, by their requests.
	demands       int
	numbers       class.ByKind[int]
	unconstrained map[string]int
	// roomy has each demand's under the rule that allows none.
	roomy class.ByKind[*candidates]
	// recordings counts those that have been begun.
	recordings int64

	changed *cluster.Feed
	// recent is a ring of the nodes that the feed gave, of which changes counts the entries ever written.
	recent  []int32
	changes int64

	room    sim.Vector // scratch space
	scratch tenancy
}

const (
	// candidateBudget bounds the bytes of the candidates that are kept.
	candidateBudget = 32 << 20
	ringSize        = 1 << 14
	// idleChanges is the changes, for each node, after which to keep up candidates that nobody
	// asks for has cost as much as to find them again.
	idleChanges = 32
)

// indexOf returns the run's index, which its actions share.
func indexOf(s *sim.Session) *candidateIndex {
	x, fresh := sim.Shared[candidateIndex](s)
	if c := s.Parts().Cluster; fresh {
		*x = candidateIndex{
			Parts: s.Parts(), tenancies: make([]tenancy, len(c.Nodes)), families: map[victimRule]*family{}, unconstrained: map[string]int{},
			changed: c.Watch(cluster.NodeUsage), recent: make([]int32, ringSize), room: c.World.Vector(nil),
		}
	}
	return x
}

func (x *candidateIndex) demandOf(pod *sim.Pod) demand {
	d := demand{requests: pod.Shape.Requests, suited: x.Search.Suited(pod)}
	number := x.numbers.At(x.Search.Kind(pod))
	if *number == 0 && d.suited == nil {
		// A job that keeps its pods apart is a kind of its own, but asks for the same as many others.
		key, _ := binary.Append(nil, binary.LittleEndian, []int64(d.requests))
		x.unconstrained[string(key)] = cmp.Or(x.unconstrained[string(key)], x.demands+1)
		*number = x.unconstrained[string(key)]
	}
	*number = cmp.Or(*number, x.demands+1)
	d.number, x.demands = *number, max(x.demands, *number)
	return d
}

// sync takes in the nodes that have changed. Nothing that is done must be tentative.
func (x *candidateIndex) sync() {
	for _, node := range x.changed.Drain() {
		x.tenancies[node].read(x.Cluster.Nodes[node])
		x.tenancies[node].change, x.recent[x.changes%ringSize] = x.changes, node
		x.changes++
	}
}

// get returns a demand's candidates under a rule, as of the last sync. They are often those in last,
// where it leaves them.
func (x *candidateIndex) get(last **candidates, d *demand, rule *victimRule) *candidates {
	if c := *last; !c.kept() || c.number != d.number || c.family.rule != *rule {
		*last = x.find(d, *rule)
	}
	x.catchUp(*last)
	return *last
}

// any reports whether get would return any node, for a caller whose last are of the same demand and rule.
func (x *candidateIndex) any(last **candidates, d *demand, rule *victimRule) bool {
	if !(*last).kept() {
		*last = x.find(d, *rule)
	}
	x.catchUp(*last)
	return (*last).count > 0
}

func (c *candidates) kept() bool { return c != nil && c.family != nil }

// catchUp is for candidates that are kept.
func (x *candidateIndex) catchUp(c *candidates) {
	c.usedAt = x.changes
	if c.family.seen != x.changes {
		x.takeIn(c.family)
	}
}

func (x *candidateIndex) find(d *demand, rule victimRule) *candidates {
	f := x.families[rule]
	if f != nil && f.byDemand[d.number] != nil {
		return f.byDemand[d.number]
	}
	nodes := len(x.tenancies)
	if x.bytes > candidateBudget {
		for _, f := range x.families {
			x.drop(f, math.MaxInt64)
		}
		clear(x.families)
		f, x.bytes = nil, 0
	}
	if f == nil {
		f = &family{rule: rule, queues: rule.queues(), seen: x.changes, byDemand: map[int]*candidates{}, union: bitset.New(nodes), least: slices.Clone(d.requests)}
		x.families[rule], x.bytes = f, x.bytes+x.size()+len(rule.donors)
	}
	c := &candidates{demand: *d, family: f, usedAt: x.changes, nodes: bitset.New(nodes)}
	quota.Lower(f.least, d.requests)
	for i := range x.tenancies {
		if x.roomOn(i, f) && c.requests.Fits(x.room) && c.suited.Has(x.Cluster.Nodes[i]) {
			c.set(i, true)
			f.union.Add(i)
		}
	}
	f.members, f.byDemand[d.number], x.bytes = append(f.members, c), c, x.bytes+x.size()
	return c
}

// size is about the bytes of one set of candidates.
func (x *candidateIndex) size() int { return len(x.tenancies)/8 + 200 }

// drop lets go of the members that were last used before some change.
func (x *candidateIndex) drop(f *family, before int64) {
	f.members = slices.DeleteFunc(f.members, func(c *candidates) bool {
		if c.usedAt >= before {
			return false
		}
		delete(f.byDemand, c.number)
		c.family, c.nodes, x.bytes = nil, nil, x.bytes-x.size()
		return true
	})
}

func (x *candidateIndex) takeIn(f *family) {
	nodes := int64(len(x.tenancies))
	if f.seen-f.sweptAt > nodes {
		x.drop(f, f.seen-idleChanges*nodes)
		f.sweptAt = f.seen
	}
	if x.changes-f.seen > min(nodes, ringSize) {
		for i := range x.tenancies {
			if x.tenancies[i].change >= f.seen {
				x.update(f, i)
			}
		}
		f.seen = x.changes
	}
	for ; f.seen < x.changes; f.seen++ {
		if node := x.recent[f.seen%ringSize]; x.tenancies[node].change == f.seen {
			x.update(f, int(node))
		}
	}
}

// roomOn is [tenancy.roomUnder] into the index's scratch space.
func (x *candidateIndex) roomOn(node int, f *family) bool {
	t := &x.tenancies[node]
	return (t.queues&f.queues != 0 || f.rule.allowsNone()) && t.roomUnder(&f.rule, x.room)
}

func (x *candidateIndex) update(f *family, i int) {
	counts, was := x.roomOn(i, f), f.union.Has(i)
	if !counts || !f.least.Fits(x.room) {
		for m := 0; was && m < len(f.members); m++ {
			f.members[m].set(i, false)
		}
		f.union.Remove(i)
		return
	}
	f.union.Add(i)
	node := x.Cluster.Nodes[i]
	for _, c := range f.members {
		c.refit(node, x.room)
	}
}

func (c *candidates) refit(node *sim.Node, room sim.Vector) {
	if fits := c.requests.Fits(room); fits != c.nodes.Has(node.Index) {
		c.set(node.Index, fits && c.suited.Has(node))
	}
}

func (c *candidates) set(node int, member bool) {
	if member {
		c.nodes.Add(node)
		c.count++
	} else if c.nodes.Has(node) {
		c.nodes.Remove(node)
		c.count--
	}
}

// fitsNow reports whether a node that has changed since the last sync has room for the requests,
// once the rule's victims have gone.
func (x *candidateIndex) fitsNow(requests sim.Vector, rule *victimRule, node *sim.Node) bool {
	if requests.Fits(node.Free()) {
		return true
	}
	if rule.allowsNone() {
		return false
	}
	x.scratch.read(node)
	return x.scratch.roomUnder(rule, x.room) && requests.Fits(x.room)
}
