// Package fullness has the score that binpack and resource-strategy-fit share:
// how full a pod leaves each resource that it asks for.
package fullness

import (
	"github.com/scoria-sim/scoria/internal/vec"
	"github.com/scoria-sim/scoria/sim"
)

// An Aim is how one resource is scored. A weight of 0 leaves it out.
type Aim struct {
	Weight int
	// Free scores what is left in place of what is used.
	Free bool
}

// Term returns the term, given the aim for each resource's name.
func Term(w *sim.World, name string, weight int, aimOf func(resource string) Aim) sim.Term {
	s, exact := &scorer{}, true
	for r, resource := range w.Resources {
		aim := aimOf(resource)
		s.aims = append(s.aims, aim)
		exact = exact && (aim.Weight == 0 || Largest(w, sim.Resource(r)) <= vec.MaxFraction)
	}
	term := sim.Term{Name: name, Weight: float64(weight), Scale: 100, Reads: sim.ReadsUsage, Score: s.score}
	if exact {
		term.Sweep = s.sweep
	}
	return term
}

// Largest returns the most that any node has of the resources. A sweep works in
// floats, so it is left out for a world whose nodes are too large for them.
func Largest(w *sim.World, resources ...sim.Resource) (largest int64) {
	for node := range w.Nodes {
		for _, r := range resources {
			largest = max(largest, w.Capacity(node)[r])
		}
	}
	return largest
}

type scorer struct {
	aims  []Aim // by resource
	loads []vec.Load
}

// score is the weighted mean over the resources, from 0 to 1. It is 0 if the pod
// overfills one.
func (s *scorer) score(pod *sim.Pod, node *sim.Node) float64 {
	var sum, weights float64
	for r, request := range pod.Shape.Requests {
		weight := float64(s.aims[r].Weight)
		if request == 0 || weight == 0 {
			continue
		}
		weights += weight
		if part, capacity := node.Used()[r]+request, node.Capacity()[r]; capacity > 0 {
			if part > capacity {
				return 0
			}
			if s.aims[r].Free {
				part = capacity - part
			}
			sum += float64(float64(part)*weight) / float64(capacity)
		}
	}
	if weights == 0 {
		return 0
	}
	return sum / weights
}

func (s *scorer) sweep(shape *sim.Shape, nodes *sim.Columns, factor float64, totals []float64) {
	s.loads = s.loads[:0]
	for r, request := range shape.Requests {
		if aim := s.aims[r]; request > 0 && aim.Weight != 0 {
			s.loads = append(s.loads, vec.Load{
				Used: nodes.Used(sim.Resource(r)), Capacity: nodes.Capacity(sim.Resource(r)),
				Request: float64(request), Weight: float64(aim.Weight), Free: aim.Free,
			})
		}
	}
	if len(s.loads) > 0 {
		vec.AddFullness(totals, s.loads, factor)
	}
}
