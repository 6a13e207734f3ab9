// Package podspec reads what a pod asks of a scheduler: its size, its constraints, its priority
// and the disruption budgets that cover it.
package podspec

import "github.com/scoria-sim/scoria/sim"

// A Reader knows those objects of a cluster that bear on all its pods.
type Reader struct {
	// defined has the PriorityClasses by name, with the default one's as "". Those in seen
	// are built in, or known from pods that have them.
	defined, seen map[string]Class
	// dumped is set if a dump has listed the classes, so that any other has been deleted.
	dumped bool

	budgets     map[string][]budget // by namespace
	selected    map[label]bool
	anySelector bool
	images      map[string]bool // those that some node has
}

// NewReader returns a reader for a cluster that has only the built-in classes.
func NewReader() *Reader {
	return &Reader{
		defined: map[string]Class{}, seen: map[string]Class{"": {}, clusterCritical: {Value: 2_000_000_000}, nodeCritical: {Value: 2_000_001_000}},
		budgets: map[string][]budget{}, selected: map[label]bool{}, images: map[string]bool{},
	}
}

// NoteImages records the images that nodes have.
func (r *Reader) NoteImages(nodes []sim.NodeSpec) {
	for i := range nodes {
		for _, image := range nodes[i].Images {
			for _, name := range image.Names {
				r.images[name] = true
			}
		}
	}
}
