package nodeorder

import (
	"math/bits"

	"github.com/scoria-sim/scoria/internal/vec"
	"github.com/scoria-sim/scoria/policies/internal/fullness"
	"github.com/scoria-sim/scoria/sim"
)

func leastRequested(s *sim.Session, _ *sim.Hooks) sim.Term { return percentTerm(s.World(), true) }

func mostRequested(s *sim.Session, _ *sim.Hooks) sim.Term { return percentTerm(s.World(), false) }

// percentTerm scores the mean percentage of CPU and memory that is free, or used.
func percentTerm(w *sim.World, free bool) sim.Term {
	score := func(pod *sim.Pod, node *sim.Node) float64 {
		var sum, count uint64
		for r, used := range node.Assumed() {
			if capacity := node.Capacity()[r]; capacity > 0 {
				part := min(used+pod.Shape.Assumed[r], capacity)
				if free {
					part = capacity - part
				}
				high, low := bits.Mul64(uint64(part), maxScore)
				percent, _ := bits.Div64(high, low, uint64(capacity))
				sum += percent
				count++
			}
		}
		return float64(sum / max(count, 1))
	}
	sweep := func(shape *sim.Shape, nodes *sim.Columns, factor float64, totals []float64) {
		load := func(r sim.Resource) vec.Load {
			return vec.Load{Used: nodes.Assumed(r), Capacity: nodes.Capacity(r), Request: float64(shape.Assumed[r]), Free: free}
		}
		vec.AddPercent(totals, &[2]vec.Load{load(sim.CPU), load(sim.Memory)}, factor)
	}
	if fullness.Largest(w, sim.CPU, sim.Memory) > vec.MaxPercent {
		sweep = nil
	}
	return sim.Term{Reads: sim.ReadsUsage, Whole: true, Score: score, Sweep: sweep}
}

// balancedResource scores how evenly a node's own resources would be used.
func balancedResource(s *sim.Session, _ *sim.Hooks) sim.Term {
	gpu, hasGPU := s.World().Resource(sim.GPU)
	all := [...]sim.Resource{sim.CPU, sim.Memory, gpu}
	resources := func(shape *sim.Shape) []sim.Resource {
		if hasGPU && shape.Requests[gpu] > 0 {
			return all[:]
		}
		return all[:2]
	}
	score := func(pod *sim.Pod, node *sim.Node) float64 {
		fractions := make([]float64, 0, len(all))
		for _, r := range resources(pod.Shape) {
			if capacity := node.Capacity()[r]; capacity > 0 {
				fractions = append(fractions, min(float64(node.Requested()[r]+pod.Shape.Requests[r])/float64(capacity), 1))
			}
		}
		return vec.Balance(fractions)
	}
	sweep := func(shape *sim.Shape, nodes *sim.Columns, factor float64, totals []float64) {
		loads := make([]vec.Load, 0, len(all))
		for _, r := range resources(shape) {
			loads = append(loads, vec.Load{Used: nodes.Requested(r), Capacity: nodes.Capacity(r), Request: float64(shape.Requests[r])})
		}
		vec.AddBalance(totals, loads, factor)
	}
	if fullness.Largest(s.World(), sim.CPU, sim.Memory, max(gpu, sim.CPU)) > vec.MaxFraction {
		sweep = nil
	}
	asks := func(shape *sim.Shape) bool {
		return shape.Requests[sim.CPU] > 0 || shape.Requests[sim.Memory] > 0 || len(resources(shape)) > 2
	}
	return sim.Term{Reads: sim.ReadsUsage, Whole: true, Applies: asks, Score: score, Sweep: sweep}
}
