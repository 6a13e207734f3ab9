// Package census keeps count, node by node, of the groups of pods that
// affinities, topology spread and host ports depend on.
package census

import (
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// A Group is some of the pods that are on nodes.
type Group struct {
	// Nodes has the pods' summed weights by node index, and no zeros.
	Nodes map[int]int64
}

func (g *Group) add(node int, weight int64) {
	if g.Nodes == nil {
		g.Nodes = map[int]int64{}
	}
	g.Nodes[node] += weight
	if g.Nodes[node] == 0 {
		delete(g.Nodes, node)
	}
}

// A Kind is the pods with the same constraints.
type Kind[Rules any] struct {
	// Rules is what [Plan.Declare] made of the constraints, or the zero value.
	Rules Rules
	// Selections are those that select these pods.
	Selections []*Selection

	memberships []membership
	matched     bool
}

type membership struct {
	group  *Group
	weight int64
}

// Join makes each pod of the kind count in a group, with a weight.
func (k *Kind[Rules]) Join(group *Group, weight int64) {
	k.memberships = append(k.memberships, membership{group, weight})
}

// A Plan says what a census is to count.
type Plan[Rules any] struct {
	// Uses reports, cheaply, whether constraints have something to declare.
	Uses func(*sim.Constraints) bool
	// Declare compiles them, asking the index for the groups that they need.
	Declare func(*Index, *sim.Constraints, *Kind[Rules])
	// Releasing pods count too, from the cycle after their eviction.
	Releasing bool
}

// A Census does nothing until it is first asked, and in a world that does not
// use it, nothing at all.
type Census[Rules any] struct {
	Index
	plan    Plan[Rules]
	unused  bool
	kinds   map[*sim.Constraints]*Kind[Rules]
	byShape []*Kind[Rules] // nil until it starts
	none    Kind[Rules]
	// leaving has the evicted pods, each with the node on which it counts, if any.
	leaving map[*sim.Pod]*sim.Node
}

// New returns a census, and adds to the hooks what it needs to keep up.
func New[Rules any](s *sim.Session, hooks *sim.Hooks, plan Plan[Rules]) *Census[Rules] {
	c := &Census[Rules]{Index: Index{s: s}, plan: plan}
	c.unused = !slices.ContainsFunc(s.World().Shapes, func(shape *sim.Shape) bool { return plan.Uses(shape.Constraints) })
	if c.unused {
		return c
	}
	hooks.Placed, hooks.Removed = then(hooks.Placed, c.placed), then(hooks.Removed, c.removed)
	if earlier := hooks.Supposed; earlier != nil {
		hooks.Supposed = func(pod *sim.Pod, sign int64) { earlier(pod, sign); c.supposed(pod, sign) }
	} else {
		hooks.Supposed = c.supposed
	}
	if earlier := hooks.BeginCycle; earlier != nil {
		hooks.BeginCycle = func() { earlier(); c.beginCycle() }
	} else {
		hooks.BeginCycle = c.beginCycle
	}
	return c
}

func then(first, second func(*sim.Pod)) func(*sim.Pod) {
	if first == nil {
		return second
	}
	return func(pod *sim.Pod) { first(pod); second(pod) }
}

// Of returns the kind of a shape's pods.
func (c *Census[Rules]) Of(shape *sim.Shape) *Kind[Rules] {
	if c.unused {
		return &c.none
	}
	if c.byShape == nil {
		c.start()
	}
	if c.byShape[shape.Index] == nil {
		c.byShape[shape.Index] = c.match(shape.Constraints)
	}
	return c.byShape[shape.Index]
}

func (c *Census[Rules]) match(constraints *sim.Constraints) *Kind[Rules] {
	if c.kinds[constraints] == nil {
		c.kinds[constraints] = &Kind[Rules]{}
	}
	kind := c.kinds[constraints]
	if !kind.matched {
		kind.matched, kind.Selections = true, c.selecting(constraints)
		for _, selection := range kind.Selections {
			kind.Join(&selection.Group, 1)
		}
	}
	return kind
}

// start compiles the world's constraints, and counts what was placed before.
func (c *Census[Rules]) start() {
	shapes := c.s.World().Shapes
	c.open()
	c.kinds, c.byShape, c.leaving = map[*sim.Constraints]*Kind[Rules]{}, make([]*Kind[Rules], len(shapes)), map[*sim.Pod]*sim.Node{}
	for _, shape := range shapes {
		if constraints := shape.Constraints; c.plan.Uses(constraints) && c.kinds[constraints] == nil {
			c.kinds[constraints] = &Kind[Rules]{}
			c.plan.Declare(&c.Index, constraints, c.kinds[constraints])
		}
	}
	// Replay the cycle: first the pods that it began with, then its changes.
	c.eachPod(c.placed, sim.PodRunning, sim.PodEvicted, sim.PodReleasing)
	c.eachPod(c.removed, sim.PodReleasing)
	c.beginCycle()
	c.eachPod(c.removed, sim.PodEvicted)
	c.eachPod(c.placed, sim.PodAllocated, sim.PodPipelined, sim.PodBound)
}

func (c *Census[Rules]) eachPod(visit func(*sim.Pod), statuses ...sim.Status) {
	for _, node := range c.s.Nodes() {
		for _, pod := range node.Pods() {
			if slices.Contains(statuses, pod.Status()) {
				visit(pod)
			}
		}
	}
}

func (c *Census[Rules]) count(pod *sim.Pod, node *sim.Node, sign int64) {
	for _, m := range c.Of(pod.Shape).memberships {
		m.group.add(node.Index, sign*m.weight)
		if m.group == &c.Marked {
			c.remarked = append(c.remarked, node.Index)
		}
	}
}

func (c *Census[Rules]) placed(pod *sim.Pod) {
	if c.byShape != nil {
		c.count(pod, pod.Node(), 1)
	}
}

func (c *Census[Rules]) removed(pod *sim.Pod) {
	if c.byShape == nil {
		return
	}
	c.count(pod, pod.Node(), -1)
	if status := pod.Status(); c.plan.Releasing && (status == sim.PodEvicted || status == sim.PodReleasing) {
		c.leaving[pod] = nil
	}
}

// supposed counts even an evicted pod that the plan leaves out, as Kubernetes does.
func (c *Census[Rules]) supposed(pod *sim.Pod, sign int64) {
	c.count(pod, pod.Node(), sign)
	c.relist()
}

// beginCycle catches up with the evicted pods, of which no hook tells.
func (c *Census[Rules]) beginCycle() {
	for pod, node := range c.leaving {
		switch releasing := pod.Status() == sim.PodReleasing; {
		case releasing && node == nil:
			c.leaving[pod] = pod.Node()
			c.count(pod, pod.Node(), 1)
		case !releasing:
			delete(c.leaving, pod)
			if node != nil {
				c.count(pod, node, -1)
			}
		}
	}
	c.relist()
}

func (c *Census[Rules]) relist() {
	for _, node := range c.remarked {
		c.listed[node] = c.Marked.Nodes[node] > 0
	}
	c.remarked = c.remarked[:0]
}
