package sim

import "cmp"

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
	// Constraints is never nil.
	Constraints *Constraints

	declared    Vector
	constraints int // dense index of Constraints
	roles       int // how many roles have this shape
}

func (w *World) compileShapes(templates []*Template) {
	width := len(w.Resources)
	shapes := make([]Shape, len(templates))
	amounts := make(Vector, width*len(templates))
	unconstrained := &Constraints{}
	index := map[*Constraints]int{}
	w.Shapes = make([]*Shape, len(templates))
	for i, template := range templates {
		shape := &shapes[i]
		w.Shapes[i] = shape
		shape.Index = i
		shape.Constraints = cmp.Or(template.Constraints, unconstrained)
		if _, known := index[shape.Constraints]; !known {
			index[shape.Constraints] = len(index)
		}
		shape.constraints = index[shape.Constraints]
		shape.Requests = amounts[i*width : (i+1)*width : (i+1)*width]
		w.compileRequests(shape, template)
	}
	w.constraints = len(index)
	for _, id := range w.roleShape {
		shapes[id].roles++
	}
}

func (w *World) compileRequests(shape *Shape, template *Template) {
	w.fill(shape.Requests, template.Requests)
	shape.BestEffort = true
	for r, amount := range shape.Requests {
		if amount > 0 && Resource(r) != Pods {
			shape.BestEffort = false
		}
	}
	shape.Requests[Pods] = 1

	shape.declared = shape.Requests
	if template.Declared != nil {
		shape.declared = w.Vector(*template.Declared)
		shape.declared[Pods] = 1
	}

	shape.Assumed = [2]int64{cmp.Or(shape.Requests[CPU], assumedCPU), cmp.Or(shape.Requests[Memory], assumedMemory)}
	if template.Assumed != nil {
		copy(shape.Assumed[:], w.Vector(template.Assumed))
	}
}
