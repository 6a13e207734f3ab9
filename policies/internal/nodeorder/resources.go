package nodeorder

import (
	"math/bits"

	"github.com/scoria-sim/scoria/internal/vec"
	"github.com/scoria-sim/scoria/sim"
)

func leastRequested(*sim.Session, *sim.Hooks) sim.Term { return percentTerm(sim.PercentFree) }

func mostRequested(*sim.Session, *sim.Hooks) sim.Term { return percentTerm(sim.PercentUsed) }

// percentTerm scores the mean percentage of CPU and memory that is free, or used.
func percentTerm(measure sim.Measure) sim.Term {
	score := func(pod *sim.Pod, node *sim.Node) float64 {
		var sum, count uint64
		for r, used := range node.Assumed() {
			if capacity := node.Capacity()[r]; capacity > 0 {
				part := min(used+pod.Shape.Assumed[r], capacity)
				if measure == sim.PercentFree {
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
	return sim.Term{Reads: sim.ReadsUsage, Whole: true, Score: score, Formula: &sim.Formula{Measure: measure}}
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
	asks := func(shape *sim.Shape) bool {
		return shape.Requests[sim.CPU] > 0 || shape.Requests[sim.Memory] > 0 || len(resources(shape)) > 2
	}
	return sim.Term{Reads: sim.ReadsUsage, Whole: true, Applies: asks, Score: score, Formula: &sim.Formula{Measure: sim.Balance}}
}
