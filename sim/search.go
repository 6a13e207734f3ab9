package sim

import (
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/internal/vec"
)

// search finds the node for a pod. It has two ways, which agree. A scan filters
// and scores the nodes afresh. A ranking keeps a shape's totals, and rescores
// only the nodes that have changed since it was last used.
type search struct {
	s      *Session
	layout layout
	// pools has the whole fleet's first.
	pools []*pool
	stale []*Node
	// versions counts each node's changes.
	versions []uint32

	classes    []*class
	classBytes int
	rankings   rankings
	rejections rejections

	// What follows is scratch space.
	plain                         plan
	program                       vec.Program
	totals, swept, floats, wholes []float64
	scores                        []float64
	nodes                         []*Node
	places                        []int32
	candidates                    []Candidate
}

func (x *search) init(s *Session) {
	x.s = s
	x.layout.init(s)
	x.rankings.init(s)
	x.pools = []*pool{x.newPool(Pods)}
	if gpu, found := s.world.Resource(GPU); found && x.rankings.totals == 0 {
		x.pools = append(x.pools, x.newPool(gpu))
	}
	x.classes, x.versions = make([]*class, s.world.constraints), make([]uint32, len(s.nodes))
	for _, scratch := range []*[]float64{&x.totals, &x.swept, &x.floats, &x.wholes} {
		*scratch = make([]float64, vec.Padded(len(s.nodes)))
	}
}

// sampleSize returns how many feasible nodes a live Volcano looks for before it
// stops filtering, or 0 if it filters all.
func (s *Session) sampleSize() int {
	const least, leastPercent = 100, 5
	if s.options.Seed == nil || s.options.ScoreAllNodes || s.present <= least {
		return 0
	}
	return max(s.present*max(50-s.present/125, leastPercent)/100, least)
}

// sample appends the feasible nodes that Volcano would find, in the fleet's order.
func (s *Session) sample(nodes []*Node, feasible func(*Node) bool) []*Node {
	size, start := s.sampleSize(), s.chance.sample
	if size == 0 {
		size, start = len(s.nodes), 0
	}
	wrapped := 0
	for i := range s.nodes {
		at := start + i
		if at >= len(s.nodes) {
			at -= len(s.nodes)
		}
		if !feasible(s.nodes[at]) {
			continue
		}
		if len(nodes) == size {
			// Volcano stops at the first node too many, and starts after it next time.
			s.chance.sample = (at + 1) % len(s.nodes)
			break
		}
		nodes = append(nodes, s.nodes[at])
		if at < start {
			wrapped++
		}
	}
	if wrapped > 0 {
		slices.Reverse(nodes)
		slices.Reverse(nodes[:wrapped])
		slices.Reverse(nodes[wrapped:])
	}
	return nodes
}

// BestNode returns the node on which the pod should be placed, or nil if none
// can take it. It tries the pod's nominated node, then nodes with room now, then
// nodes that will have room. A best-effort pod needs no room.
func (s *Session) BestNode(pod *Pod) *Node {
	s.filter(pod)
	x, observer := &s.search, &s.options.Observer
	if observer.Wants != nil && observer.Wants(pod) {
		s.stir() // the plan is not known to be steady
		decision := &Decision{Pod: pod}
		decision.Chosen = x.scan(x.plainPlan(pod), pod, decision)
		observer.Decided(decision)
		return decision.Chosen
	}
	if s.options.Exhaustive {
		return x.scan(x.plainPlan(pod), pod, nil)
	}
	r := x.rankings.of(s, pod)
	if !r.cacheable {
		return x.scan(&r.plan, pod, nil)
	}
	if pod.nominated != nil {
		s.readNode(pod.nominated)
	}
	if x.takesNominated(&r.plan, pod) {
		return pod.nominated
	}
	if roomy, known := s.readRoomFor(pod); known {
		return x.bestAmong(r, pod, roomy)
	}
	x.catchUp(r, pod)
	start := s.chance
	if node := x.choose(r, pod); node != nil || len(s.releasing) == 0 {
		return node
	}
	// Rankings leave out the nodes that will have room only later.
	if size := s.sampleSize(); size > 0 && (len(s.releasing) >= size || s.chance != start) {
		s.chance = start
		return x.scan(&r.plan, pod, nil)
	}
	s.eviction.nodes = append(s.eviction.nodes[:0], s.releasing...)
	slices.SortFunc(s.eviction.nodes, byIndex)
	return x.bestAmong(r, pod, s.eviction.nodes)
}

// bestAmong is BestNode when no other nodes than these can take the pod.
func (x *search) bestAmong(r *ranking, pod *Pod, nodes []*Node) *Node {
	nodes = x.preferIdle(pod, slices.DeleteFunc(nodes, func(node *Node) bool { return !r.feasible(pod, node) }))
	switch len(nodes) {
	case 0:
		return nil
	case 1:
		return nodes[0]
	}
	node, _ := x.pick(pod, x.rescore(r, pod, nodes))
	return node
}

func (x *search) plainPlan(pod *Pod) *plan {
	x.plain.planPlain(x.s, pod.Shape)
	return &x.plain
}

func (x *search) takesNominated(p *plan, pod *Pod) bool {
	return pod.nominated != nil && !pod.Shape.BestEffort && p.feasible(pod, pod.nominated)
}

// pick chooses among candidates: the only one, a plugin's choice, or the highest
// total. It also returns the plugin's name, if one chose.
func (x *search) pick(pod *Pod, candidates []Candidate) (*Node, string) {
	if len(candidates) == 1 {
		return candidates[0].Node, ""
	}
	for _, h := range x.s.plugins.bestNode {
		node := h.call(pod, candidates)
		if node == nil {
			continue
		}
		if !slices.ContainsFunc(candidates, func(c Candidate) bool { return c.Node == node }) {
			panic(fmt.Errorf("plugin %s chose node %s, which is not a candidate", h.plugin, node.Spec.Name))
		}
		return node, h.plugin
	}
	best, ties := absent, 0
	for _, c := range candidates {
		if c.Total > best {
			best, ties = c.Total, 1
		} else if c.Total == best {
			ties++
		}
	}
	lot := x.s.breakTie(ties)
	for _, c := range candidates {
		if c.Total == best {
			if lot == 0 {
				return c.Node, ""
			}
			lot--
		}
	}
	return nil, ""
}

// breakTie returns which of the tied nodes wins.
func (s *Session) breakTie(ties int) int {
	if s.options.Seed == nil || ties < 2 {
		return 0
	}
	return s.Lot(ties)
}
