package search

import (
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/hook"
)

// Shortcut Classes. What filters and terms that read only specs say is the same for all pods with
// the same constraints, and never changes. So a selector is matched against the fleet once, however
// many jobs have it.
type class struct {
	barred Barred
	// flat has the weighted score of each such term on which all nodes agree.
	flat map[*hook.NamedTerm]float64
}

// Barred marks the nodes that a filter which reads only specs rejects. It is nil if none does.
type Barred []bool

// Has reports whether the node is barred.
func (b Barred) Has(node *cluster.Node) bool { return b != nil && b[node.Index] }

// Barred returns the nodes, present or not, that the pod can never be on.
func (x *Search) Barred(pod *cluster.Pod) Barred { return x.classOf(pod).barred }

// Suits reports whether the node is not among those.
func (x *Search) Suits(pod *cluster.Pod, node *cluster.Node) bool {
	if x.c.Shortcuts.On(shortcut.Classes) {
		return !x.Barred(pod).Has(node)
	}
	return !slices.ContainsFunc(x.hooks.Filters, func(f *hook.NamedFilter) bool {
		return f.Reads == hook.ReadsSpecs && f.AppliesTo(pod.Shape) && f.Check(pod, node) != ""
	})
}

// classBudget bounds the bytes of the classes that are kept.
const classBudget = 64 << 20

func (x *Search) classOf(pod *cluster.Pod) *class {
	if known := x.classes[pod.Shape.Class]; known != nil && x.c.Shortcuts.On(shortcut.Classes) {
		x.c.Shortcuts.Hit(shortcut.Classes)
		return known
	}
	nodes := x.c.Nodes
	c := &class{flat: map[*hook.NamedTerm]float64{}}
	for _, filter := range x.hooks.Filters {
		if filter.Reads != hook.ReadsSpecs || !filter.AppliesTo(pod.Shape) {
			continue
		}
		for _, node := range nodes {
			if filter.Check(pod, node) != "" {
				if c.barred == nil {
					c.barred = make([]bool, len(nodes))
				}
				c.barred[node.Index] = true
			}
		}
	}
	open := slices.DeleteFunc(slices.Clone(nodes), c.barred.Has)
	for _, term := range x.hooks.Terms {
		if term.Reads == hook.ReadsSpecs && term.AppliesTo(pod.Shape) && len(open) > 0 {
			c.flatten(term, pod, open)
		}
	}
	x.classBytes += len(nodes)
	if x.classBytes > classBudget {
		clear(x.classes)
		x.classBytes = 0
	}
	x.classes[pod.Shape.Class] = c
	return c
}

func (c *class) flatten(term *hook.NamedTerm, pod *cluster.Pod, nodes []*cluster.Node) {
	scores := []float64{term.Score(pod, nodes[0])}
	for _, node := range nodes[1:] {
		if term.Score(pod, node) != scores[0] {
			return
		}
	}
	if term.Normalize != nil {
		term.Normalize(pod, nodes[:1], scores)
	}
	c.flat[term] = weigh(term, scores[0], nodes[0])
}
