// Package fullness has the score that binpack and resource-strategy-fit share:
// how full a pod leaves each resource that it asks for.
package fullness

import "github.com/scoria-sim/scoria/sim"

// Term returns the term, given the aim for each resource's name.
func Term(w *sim.World, name string, weight int, aimOf func(resource string) sim.Aim) sim.Term {
	var all aims
	for _, resource := range w.Resources {
		all = append(all, aimOf(resource))
	}
	return sim.Term{
		Name: name, Weight: float64(weight), Scale: 100, Reads: sim.ReadsUsage,
		Score: all.score, Formula: &sim.Formula{Measure: sim.Fullness, Aims: all},
	}
}

// aims has one for each resource.
type aims []sim.Aim

// score is the weighted mean over the resources, from 0 to 1. It is 0 if the pod
// overfills one.
func (all aims) score(pod *sim.Pod, node *sim.Node) float64 {
	var sum, weights float64
	for r, request := range pod.Shape.Requests {
		weight := float64(all[r].Weight)
		if request == 0 || weight == 0 {
			continue
		}
		weights += weight
		if part, capacity := node.Used()[r]+request, node.Capacity()[r]; capacity > 0 {
			if part > capacity {
				return 0
			}
			if all[r].Free {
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
