package build

import (
	"slices"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/input"
)

// An emptyCell is where a node's row gives no CPU, or no memory.
type emptyCell struct {
	at               input.Place
	column, resource string
}

// NoteEmpty records that a node's row leaves a resource
// empty. That means none of a device, but every real node has CPUs and memory.
func (s *Set) NoteEmpty(at input.Place, column, resource string) {
	if (resource == "cpu" || resource == "memory") && !slices.ContainsFunc(s.empty, func(e emptyCell) bool { return e.resource == resource }) {
		s.empty = append(s.empty, emptyCell{at, column, resource})
	}
}

// checkEmptyCells accepts a fleet that leaves a resource out altogether, as a list
// of GPUs does, unless it counts memory and the jobs ask for CPUs.
func (s *Set) checkEmptyCells() error {
	has := func(node *sim.NodeSpec, resource string) bool {
		amount, _ := node.Capacity.Of(resource)
		return amount > 0
	}
	for _, e := range s.empty {
		needed := e.resource == "cpu" && slices.Contains(s.requested, "cpu")
		for i := range s.Nodes {
			if (has(&s.Nodes[i], e.resource) || needed && has(&s.Nodes[i], "memory")) && !e.at.File.Converted() {
				return e.at.Errorf("column %q is empty, which would leave the node with no %s; fill it in, or write 0 if it has none", e.column, e.resource)
			}
		}
	}
	return nil
}
