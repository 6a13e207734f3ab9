package sim

import "slices"

// A class is what the filters and terms that read only specs say of all pods
// with the same constraints.
type class struct {
	// barred marks the nodes that such a filter rejects. It is nil if none does.
	barred []bool
	// flat has the weighted score of each such term on which all nodes agree.
	flat map[*hook[Term]]float64
}

// classBudget bounds the bytes of the classes that are kept.
const classBudget = 64 << 20

func (x *search) classOf(pod *Pod) *class {
	if known := x.classes[pod.Shape.constraints]; known != nil {
		return known
	}
	nodes := x.s.nodes
	c := &class{flat: map[*hook[Term]]float64{}}
	for _, filter := range x.s.plugins.filters {
		if filter.call.Reads != ReadsSpecs || !applies(filter.call.Applies, pod.Shape) {
			continue
		}
		for _, node := range nodes {
			if filter.call.Check(pod, node) != "" {
				if c.barred == nil {
					c.barred = make([]bool, len(nodes))
				}
				c.barred[node.Index] = true
			}
		}
	}
	open := slices.DeleteFunc(slices.Clone(nodes), c.bars)
	for _, term := range x.s.plugins.terms {
		if term.call.Reads == ReadsSpecs && applies(term.call.Applies, pod.Shape) && len(open) > 0 {
			c.flatten(term, pod, open)
		}
	}
	if x.classBytes += len(nodes); x.classBytes > classBudget {
		clear(x.classes)
		x.classBytes = 0
	}
	x.classes[pod.Shape.constraints] = c
	return c
}

func (c *class) bars(node *Node) bool { return c.barred != nil && c.barred[node.Index] }

func (c *class) flatten(term *hook[Term], pod *Pod, nodes []*Node) {
	scores := []float64{term.call.Score(pod, nodes[0])}
	for _, node := range nodes[1:] {
		if term.call.Score(pod, node) != scores[0] {
			return
		}
	}
	if term.call.Normalize != nil {
		term.call.Normalize(pod, nodes[:1], scores)
	}
	c.flat[term] = weigh(term, scores[0], nodes[0])
}

func applies(test func(*Shape) bool, shape *Shape) bool { return test == nil || test(shape) }
