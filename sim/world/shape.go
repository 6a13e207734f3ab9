package world

import (
	"cmp"
	"math"

	"github.com/scoria-sim/scoria/internal/list"
)

// What Kubernetes' scoring assumes of a container that asks for no CPU or memory.
const (
	assumedCPU    = 100
	assumedMemory = 200 << 20
)

// A Shape is a compiled [Template]: all that filters and scores know of a pod,
// apart from its job.
type Shape struct {
	// Index is the shape's place in [World.Shapes].
	Index int
	// Requests includes the one pod.
	Requests Vector
	// Assumed is the CPU and memory that leastrequested and mostrequested count.
	Assumed [2]int64
	// BestEffort pods ask for nothing but their place as a pod.
	BestEffort bool
	// DistinctNodes pods take a node that has no other pod of their job.
	DistinctNodes bool
	// Constraints is never nil.
	Constraints *Constraints
	// Reach is nil unless some speed of 0 applies to the pod's job.
	Reach *Reach
	// Declared is what admission counts of a pod, or nil if that is Requests.
	Declared Vector
	// Class is the same for shapes on which all hooks that read only specs agree.
	Class int
	// Roles is how many of the world's roles have this shape.
	Roles int
}

// MostPerNode returns how many pods of one job with this shape a node may take, room
// aside. It is low enough that its sum over all nodes does not overflow.
func (s *Shape) MostPerNode() int {
	if s.DistinctNodes {
		return 1
	}
	return math.MaxInt32
}

// A usedTemplate becomes a shape.
type usedTemplate struct {
	shapeKey
	template    *Template
	roles, pods int
}

// A shapeKey is what pods of one template must also share to have the same shape.
type shapeKey struct {
	distinctNodes bool
	// queue is 0 unless some queue has node groups, which are constraints too, or is exempt from them.
	queue int32
	reach *Reach
}

func (w *World) compileShapes(templates []usedTemplate) {
	width := len(w.Resources)
	shapes := make([]Shape, len(templates))
	amounts := make(Vector, width*len(templates))
	unconstrained := &Constraints{}
	type constraintsKey struct {
		*Constraints
		queue int32
		reach *Reach
	}
	index := map[constraintsKey]int{}
	w.Shapes = make([]*Shape, len(templates))
	for i, key := range templates {
		template := key.template
		shape := &shapes[i]
		w.Shapes[i] = shape
		shape.Index, shape.DistinctNodes, shape.Reach, shape.Roles = i, key.distinctNodes, key.reach, key.roles
		shape.Constraints = cmp.Or(template.Constraints, unconstrained)
		constraints := constraintsKey{shape.Constraints, key.queue, key.reach}
		class, known := index[constraints]
		if !known {
			class, index = len(index), list.Foresee(index, i, len(templates))
			index[constraints] = class
		}
		shape.Class = class
		shape.Requests = amounts[i*width : (i+1)*width : (i+1)*width]
		w.compileRequests(shape, template)
	}
	w.Classes = len(index)
}

func (w *World) compileRequests(shape *Shape, template *Template) {
	for _, amount := range template.Requests {
		if r, known := w.Resource(amount.Resource); known {
			shape.Requests[r] = amount.Value
		}
	}
	shape.BestEffort = true
	for r, amount := range shape.Requests {
		if amount > 0 && Resource(r) != Pods {
			shape.BestEffort = false
		}
	}
	shape.Requests[Pods] = 1

	if template.Declared != nil {
		shape.Declared = w.Vector(*template.Declared)
		shape.Declared[Pods] = 1
	}

	shape.Assumed = [2]int64{cmp.Or(shape.Requests[CPU], assumedCPU), cmp.Or(shape.Requests[Memory], assumedMemory)}
	if template.Assumed != nil {
		copy(shape.Assumed[:], w.Vector(template.Assumed))
	}
}
