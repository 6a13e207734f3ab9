package term

import (
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/sim"
)

// Below the least an image is not worth a point, and past the most no more.
const (
	leastImageBytes = 23 << 20
	mostImageBytes  = 1000 << 20 // for each container
)

type image struct {
	// holders are the indexes of the nodes that have it, in order.
	holders []int
	// size is what the first of them says, as in Volcano's cache.
	size int64
	// worth is the size × the share of the fleet that has it.
	worth int64
}

type images struct {
	s      *sim.Session
	byName map[string]*image

	pod    *sim.Constraints
	wanted []*image // by the pod's containers
}

// ImageLocality prefers the nodes that have the pod's images, the more so the
// larger and the more widespread those are. Volcano sums it with the floats.
//
// Volcano notes how widespread a node's images are each time that the node
// reports its status. Here all nodes have reported since the fleet last changed.
func ImageLocality(s *sim.Session, _ *sim.Hooks) sim.Term {
	m := &images{s: s}
	term := sim.Term{Reads: sim.ReadsSpecs, Score: m.score}
	term.Applies = func(shape *sim.Shape) bool { return len(m.of(shape.Constraints)) > 0 }
	if slices.ContainsFunc(s.World().Nodes, func(n sim.NodeSpec) bool { return n.ComesOrGoes() }) {
		term.Reads, term.Prepare = sim.ReadsAnything, m.revalue
	}
	return term
}

func (m *images) index() {
	nodes := m.s.World().Nodes
	m.byName = map[string]*image{}
	for i := range nodes {
		for _, listed := range nodes[i].Images {
			for _, name := range listed.Names {
				if m.byName[name] == nil {
					m.byName[name] = &image{size: listed.SizeBytes}
				}
				m.byName[name].holders = append(m.byName[name].holders, i)
			}
		}
	}
	for _, found := range m.byName {
		found.holders = slices.Compact(found.holders)
		found.value(len(found.holders), len(nodes))
	}
}

func (i *image) value(holders, fleet int) {
	i.worth = int64(float64(i.size) * (float64(holders) / float64(fleet)))
}

// of returns the pod's images, leaving out those that no node has.
func (m *images) of(pod *sim.Constraints) []*image {
	if len(pod.Images) == 0 {
		return nil
	}
	if m.byName == nil {
		m.index()
	}
	if pod != m.pod {
		m.pod, m.wanted = pod, m.wanted[:0]
		for _, name := range pod.Images {
			if strings.LastIndex(name, ":") <= strings.LastIndex(name, "/") {
				name += ":latest"
			}
			if found := m.byName[name]; found != nil {
				m.wanted = append(m.wanted, found)
			}
		}
	}
	return m.wanted
}

// revalue values the pod's images by the nodes that are in the fleet now.
func (m *images) revalue(pod *sim.Pod, _ []*sim.Node) {
	nodes, fleet := m.s.Nodes(), 0
	for _, node := range nodes {
		if node.Present() {
			fleet++
		}
	}
	for _, wanted := range m.of(pod.Shape.Constraints) {
		holders := 0
		for _, i := range wanted.holders {
			if nodes[i].Present() {
				holders++
			}
		}
		wanted.value(holders, fleet)
	}
}

func (m *images) score(pod *sim.Pod, node *sim.Node) float64 {
	var sum int64
	for _, wanted := range m.of(pod.Shape.Constraints) {
		if _, has := slices.BinarySearch(wanted.holders, node.Index); has {
			sum += wanted.worth
		}
	}
	most := mostImageBytes * int64(len(pod.Shape.Constraints.Images))
	return float64(maxScore * (min(max(sum, leastImageBytes), most) - leastImageBytes) / (most - leastImageBytes))
}
