// Package search finds the node for a pod: it filters the nodes, scores them, and picks one.
//
// It has two ways. A scan asks every filter and term about every node, and is the reference.
// A ranking keeps a shape's totals, and rescores only the nodes that have changed. Where totals
// cannot be kept, the parts of them that can still are: see domains.go.
//
// Invariants: both ways give the same node, and leave the random state the same. A search changes
// nothing else in the cluster. All that is kept follows from specs, or from the feed NodeUsage.
package search

import (
	"fmt"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/bitset"
	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/internal/vec"
	"github.com/scoria-sim/scoria/sim/class"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/column"
	"github.com/scoria-sim/scoria/sim/hook"
	"github.com/scoria-sim/scoria/sim/world"
)

// Options are the settings of a run that bear on a search.
type Options struct {
	// RandomTies breaks ties at random, and Samples scores only a rotating sample of a large fleet.
	RandomTies, Samples bool
	// Evicts is set if any pod may be evicted.
	Evicts bool
}

// Rules are where a scheduler's search differs from the usual one.
type Rules struct {
	// RoomNow leaves out the nodes that will have room only once their evicted pods are gone.
	RoomNow bool
	// Reserved, if set, returns nodes that the pod may not have, whatever the filters say.
	Reserved func(*cluster.Pod) []*cluster.Node
	// SampleSize, if set, returns how many feasible nodes are enough in a run that samples. The next
	// sample then starts at the first feasible node that was left out, not after it.
	SampleSize func(pod *cluster.Pod, fleet int) int
}

// A Search serves one run. Only one search may be in progress, since all share scratch space.
type Search struct {
	// Rules may be set before the first search.
	Rules Rules
	*class.Sorter

	c        *cluster.State
	hooks    *hook.Set
	options  Options
	bestNode []hook.Named[func(*cluster.Pod, []hook.Candidate) *cluster.Node]
	volatile []bool // by shape

	layout *column.Layout
	// pools has the whole fleet's first.
	pools    []*column.Pool
	changed  *cluster.Feed
	versions []uint32 // counts each node's changes

	// present is right as of the last sync, which was in fleetEpoch or later.
	present    bitset.Set
	fleetEpoch int64
	alone      *hook.Topology
	rankings   rankings
	sheets     sheets

	// What follows is scratch space.
	peeking                       bool
	plain                         Plan
	program                       vec.Program
	totals, swept, floats, wholes []float64
	scores, byDomain              []float64
	seen                          []bool
	set                           bitset.Set
	nodes, releasing              []*cluster.Node
	indexes                       []uint32
	places                        []int32
	candidates                    []hook.Candidate
}

// New returns the search of a cluster that no node has joined yet.
func New(c *cluster.State, hooks *hook.Set, options Options) *Search {
	nodes := len(c.Nodes)
	x := &Search{
		c: c, hooks: hooks, options: options, changed: c.Watch(cluster.NodeUsage),
		versions: make([]uint32, nodes), present: bitset.New(nodes), set: bitset.New(nodes),
		Sorter: class.NewSorter(c, hooks), sheets: sheets{byKey: map[string]*sheet{}},
		bestNode: hook.Collect(hooks.Plugins, func(h *hook.Hooks) func(*cluster.Pod, []hook.Candidate) *cluster.Node { return h.BestNode }),
	}
	x.findVolatile()
	x.layout = column.NewLayout(c.World, hooks.Terms, options.Evicts)
	x.initRankings()
	x.pools = []*column.Pool{x.layout.NewPool(c.Nodes, world.Pods)}
	if gpu, found := c.World.Resource(world.GPU); found && x.rankings.totals == 0 && c.Shortcuts.On(shortcut.GPUPool) {
		x.pools = append(x.pools, x.layout.NewPool(c.Nodes, gpu))
	}
	for _, scratch := range []*[]float64{&x.totals, &x.swept, &x.floats, &x.wholes} {
		*scratch = make([]float64, vec.Padded(nodes))
	}
	return x
}

func (x *Search) findVolatile() {
	filters := slices.DeleteFunc(slices.Clone(x.Filters()), func(f *hook.NamedFilter) bool { return f.Reads != hook.ReadsAnything })
	terms := slices.DeleteFunc(slices.Clone(x.Terms()), func(t *hook.NamedTerm) bool { return t.Reads != hook.ReadsAnything })
	x.volatile = make([]bool, len(x.c.World.Shapes))
	for i, shape := range x.c.World.Shapes {
		x.volatile[i] = slices.ContainsFunc(filters, func(f *hook.NamedFilter) bool { return f.AppliesTo(shape) }) ||
			slices.ContainsFunc(terms, func(t *hook.NamedTerm) bool { return t.AppliesTo(shape) })
	}
}

// absent is the total of a node that is no candidate.
var absent = math.Inf(-1)

// Volatile reports whether a filter or a term of the shape reads anything, so that no answer
// about it can be kept.
func (x *Search) Volatile(shape *world.Shape) bool { return x.volatile[shape.Index] }

// Best returns the node on which the pod should be placed, or nil if none can take it. It tries
// the pod's nominated node, then nodes with room now, then nodes that will have room. rejected
// may be nil.
func (x *Search) Best(pod *cluster.Pod, rejected *Rejected) *cluster.Node {
	if !x.c.Shortcuts.On(shortcut.Rankings) {
		return x.Scan(x.PlainPlan(pod), pod, rejected, nil)
	}
	r := x.rankingOf(pod)
	reserved := x.reserved(pod)
	if !r.cacheable && r.split.ok && len(reserved) == 0 && pod.Nominated() == nil {
		if node, done := x.byDomains(&r.Plan, pod, rejected); done {
			return node
		}
	}
	if !r.cacheable || len(reserved) > 0 && !x.Rules.RoomNow {
		return x.Scan(&r.Plan, pod, rejected, nil)
	}
	if r.takesNominated(pod) && !slices.Contains(reserved, pod.Nominated()) {
		return pod.Nominated()
	}
	x.c.Shortcuts.Hit(shortcut.Rankings)
	x.catchUp(r, pod)
	if len(reserved) > 0 {
		return x.chooseExcept(r, pod, reserved)
	}
	return x.choose(r, pod)
}

// Peek is Best with no trace. It takes back its draws, and goes by totals alone, since a plugin's
// BestNode may remember what it chose.
func (x *Search) Peek(pod *cluster.Pod) *cluster.Node {
	random := x.c.Random
	x.peeking, x.c.Deciding = true, pod
	node := x.Best(pod, nil)
	x.peeking, x.c.Random = false, random
	return node
}

func (x *Search) reserved(pod *cluster.Pod) []*cluster.Node {
	if x.Rules.Reserved == nil {
		return nil
	}
	return x.Rules.Reserved(pod)
}

// Samples reports whether the run looks only at a sample of a large fleet.
func (x *Search) Samples() bool { return x.options.Samples }

// leastSample is the fewest nodes that Volcano looks for.
const leastSample = 100

// SamplesNow reports whether the fleet is that large, under the usual [Rules].
func (x *Search) SamplesNow() bool { return x.options.Samples && x.c.Present > leastSample }

// resumeAt notes where a sample stopped: at the first feasible node too many.
func (x *Search) resumeAt(node int) {
	if x.Rules.SampleSize == nil {
		node++
	}
	x.c.Random.SampleStart = node % len(x.c.Nodes)
}

// sampleSize returns how many feasible nodes a live scheduler looks for before it
// stops filtering, or 0 if it filters all.
func (x *Search) sampleSize(pod *cluster.Pod) int {
	const leastPercent = 5
	present := x.c.Present
	if x.options.Samples && x.Rules.SampleSize != nil {
		if size := x.Rules.SampleSize(pod, present); size < present {
			return size
		}
		return 0
	}
	if !x.SamplesNow() {
		return 0
	}
	return max(present*max(50-present/125, leastPercent)/100, leastSample)
}

// sample returns the feasible nodes that a live scheduler would find, in the fleet's order.
func (x *Search) sample(pod *cluster.Pod, feasible func(*cluster.Node) bool) []*cluster.Node {
	fleet, nodes := x.c.Nodes, x.nodes[:0]
	size, start := x.sampleSize(pod), x.c.Random.SampleStart
	if size == 0 {
		size, start = len(fleet), 0
	}
	wrapped := 0
	for i := range fleet {
		at := start + i
		if at >= len(fleet) {
			at -= len(fleet)
		}
		if !feasible(fleet[at]) {
			continue
		}
		if len(nodes) == size {
			x.resumeAt(at)
			break
		}
		nodes = append(nodes, fleet[at])
		if at < start {
			wrapped++
		}
	}
	if wrapped > 0 {
		slices.Reverse(nodes)
		slices.Reverse(nodes[:wrapped])
		slices.Reverse(nodes[wrapped:])
	}
	x.nodes = nodes
	return nodes
}

// pick chooses among candidates: the only one, a plugin's choice, or the highest
// total. It also returns the plugin's name, if one chose.
func (x *Search) pick(pod *cluster.Pod, candidates []hook.Candidate) (*cluster.Node, string) {
	if len(candidates) == 1 {
		return candidates[0].Node, ""
	}
	for i := 0; i < len(x.bestNode) && !x.peeking; i++ {
		h := x.bestNode[i]
		node := h.Call(pod, candidates)
		if node == nil {
			continue
		}
		if !slices.ContainsFunc(candidates, func(c hook.Candidate) bool { return c.Node == node }) {
			panic(fmt.Errorf("plugin %s chose node %s, which is not a candidate", h.Plugin, node.Spec.Name))
		}
		return node, h.Plugin
	}
	best, ties := absent, 0
	for _, c := range candidates {
		if c.Total > best {
			best, ties = c.Total, 1
		} else if c.Total == best {
			ties++
		}
	}
	skip := x.breakTie(ties)
	for _, c := range candidates {
		if c.Total == best {
			if skip == 0 {
				return c.Node, ""
			}
			skip--
		}
	}
	return nil, ""
}

// breakTie returns which of the tied nodes wins.
func (x *Search) breakTie(ties int) int {
	if !x.options.RandomTies || ties < 2 {
		return 0
	}
	return x.c.Random.IntN(ties)
}

// poolFor returns the smallest pool that has every node on which the shape fits.
func (x *Search) poolFor(shape *world.Shape) *column.Pool {
	if last := x.pools[len(x.pools)-1]; shape.Requests[last.Needs] > 0 {
		if last.Needs != world.Pods {
			x.c.Shortcuts.Hit(shortcut.GPUPool)
		}
		return last
	}
	return x.pools[0]
}

// sync tells the pools of the nodes that have changed.
func (x *Search) sync() {
	for _, i := range x.changed.Drain() {
		x.versions[i]++
		if x.c.Nodes[i].Present() {
			x.present.Add(int(i))
		} else {
			x.present.Remove(int(i))
		}
		for _, p := range x.pools {
			p.Note(x.c.Nodes[i])
		}
	}
}
