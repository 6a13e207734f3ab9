package autoscale

import (
	"slices"

	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/search"
)

// A trial supposes pods to be on nodes, present or not, so that the filters see each when they are
// asked about the next. No search may be made until it is undone.
type trial struct {
	c      *cluster.State
	search *search.Search
	suits  func(*cluster.Pod, *cluster.Node) bool
	steps  []supposition
	nodes  []*cluster.Node
	open   func(at int) bool
	// Room only shrinks while one list of nodes is filled, so each shape goes on where it stopped.
	cursors []cursor
	list    int
}

type supposition struct {
	pod  *cluster.Pod
	node *cluster.Node
	sign int64
}

type cursor struct {
	list, at int
	job      *cluster.Job
}

func (t *trial) init(c *cluster.State, x *search.Search, suits func(*cluster.Pod, *cluster.Node) bool) {
	*t = trial{c: c, search: x, suits: suits, cursors: make([]cursor, len(c.World.Shapes))}
}

func (t *trial) suppose(pod *cluster.Pod, node *cluster.Node, sign int64) {
	t.c.Suppose(pod, node, sign)
	t.steps = append(t.steps, supposition{pod, node, sign})
}

// undo takes back all but the first steps.
func (t *trial) undo(kept int) {
	for _, step := range slices.Backward(t.steps[kept:]) {
		t.c.Suppose(step.pod, step.node, -step.sign)
	}
	t.steps = t.steps[:kept]
}

// fill begins to fill those of the nodes that are open, by their place in the list.
func (t *trial) fill(nodes []*cluster.Node, open func(at int) bool) {
	t.nodes, t.open = nodes, open
	t.list++
}

// firstFit supposes a pending pod to be on the first of the nodes that takes it, and returns that or nil.
// The first skipped of them are known not to.
func (t *trial) firstFit(pod *cluster.Pod, skipped int) *cluster.Node {
	c := &t.cursors[pod.Shape.Index]
	// What keeps one job's pods off a node need not keep another's.
	if c.list != t.list || c.job != pod.Job && (pod.Shape.DistinctNodes || t.suits != nil) {
		*c = cursor{t.list, skipped, pod.Job}
	}
	var plan *search.Plan
	for ; c.at < len(t.nodes); c.at++ {
		node := t.nodes[c.at]
		if !t.open(c.at) || !node.HasRoom(pod.Shape) || pod.HasSiblingOn(node) || t.suits != nil && !t.suits(pod, node) {
			continue
		}
		if plan == nil {
			t.c.Deciding, plan = pod, t.search.PlainPlan(pod)
			plan.Prepare(pod)
		}
		if filter, _ := plan.Rejects(pod, node); filter == nil {
			t.suppose(pod, node, 1)
			return node
		}
	}
	return nil
}
