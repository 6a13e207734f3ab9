// Package term has Kubernetes' scores that look at one pod and one node, for any scheduler that
// borrows them. The caller sets each one's name and weight.
package term

import (
	"math/bits"
	"slices"

	"github.com/scoria-sim/scoria/internal/vec"
	"github.com/scoria-sim/scoria/sim"
)

// maxScore is the most that a term gives before its weight.
const maxScore = 100

// A Weighted is a resource that a term looks at.
type Weighted struct {
	Resource string
	Weight   int64
}

// CPUAndMemory are the resources that Kubernetes scores unless it is told others.
var CPUAndMemory = []Weighted{{"cpu", 1}, {"memory", 1}}

// LeastRequested prefers the emptiest nodes.
func LeastRequested(s *sim.Session, _ *sim.Hooks) sim.Term {
	return Allocation{Resources: CPUAndMemory, Free: true}.Term(s.World())
}

// MostRequested prefers the fullest nodes.
func MostRequested(s *sim.Session, _ *sim.Hooks) sim.Term {
	return Allocation{Resources: CPUAndMemory}.Term(s.World())
}

// BalancedResource is [Balance] over CPU, memory and GPUs.
func BalancedResource(s *sim.Session, _ *sim.Hooks) sim.Term {
	return Balance(s.World(), append(slices.Clone(CPUAndMemory), Weighted{sim.GPU, 1}))
}

type counted struct {
	resource sim.Resource
	weight   int64
	// always is set if it counts even for a pod that asks for none.
	always bool
}

// count leaves out the resources that no node has. Kubernetes never scores the number of pods.
func count(w *sim.World, resources []Weighted) (list []counted) {
	for _, listed := range resources {
		if r, known := w.Resource(listed.Resource); known && r != sim.Pods {
			list = append(list, counted{r, listed.Weight, r <= sim.Memory || listed.Resource == "ephemeral-storage"})
		}
	}
	return list
}

// beginsAsUsual reports whether the first two resources are CPU and memory, with one weight.
func beginsAsUsual(list []counted) bool {
	return len(list) >= 2 && list[0].resource+list[1].resource == sim.CPU+sim.Memory && list[0].weight == list[1].weight
}

// An Allocation scores the weighted mean percentage of some resources that is used, or free.
type Allocation struct {
	Resources []Weighted
	Free      bool
	// Curve, if set, gives a resource's score for each percentage. One that scores 0 is then left
	// out, and the mean is rounded to the nearest, not down.
	Curve *[maxScore + 1]int64
}

// Term returns the term.
func (a Allocation) Term(w *sim.World) sim.Term {
	list := count(w, a.Resources)
	term := sim.Term{Reads: sim.ReadsUsage, Whole: true, Score: func(pod *sim.Pod, node *sim.Node) float64 { return a.score(list, pod.Shape, node) }}
	if len(list) == 2 && beginsAsUsual(list) && a.Curve == nil {
		term.Formula = &sim.Formula{Measure: sim.PercentUsed}
		if a.Free {
			term.Formula.Measure = sim.PercentFree
		}
	}
	return term
}

func (a *Allocation) score(list []counted, shape *sim.Shape, node *sim.Node) float64 {
	var sum, weights int64
	for _, c := range list {
		r := c.resource
		capacity, part := node.Capacity()[r], node.Requested()[r]+shape.Requests[r]
		if capacity <= 0 || shape.Requests[r] == 0 && !c.always {
			continue
		}
		if r <= sim.Memory {
			part = node.Assumed()[r] + shape.Assumed[r]
		}
		part = min(part, capacity)
		if a.Free {
			part = capacity - part
		}
		high, low := bits.Mul64(uint64(part), maxScore)
		percent, _ := bits.Div64(high, low, uint64(capacity))
		score := int64(percent)
		if a.Curve != nil {
			score = a.Curve[percent]
		}
		if score > 0 || a.Curve == nil {
			sum, weights = sum+score*c.weight, weights+c.weight
		}
	}
	if a.Curve != nil {
		sum, weights = 2*sum+weights, 2*weights
	}
	return float64(sum / max(weights, 1))
}

// Balance scores how evenly a node's own resources would be used. It skips a pod that asks for none of them.
func Balance(w *sim.World, resources []Weighted) sim.Term {
	list := count(w, resources)
	term := sim.Term{Reads: sim.ReadsUsage, Whole: true}
	term.Applies = func(shape *sim.Shape) bool {
		return slices.ContainsFunc(list, func(c counted) bool { return shape.Requests[c.resource] > 0 })
	}
	term.Score = func(pod *sim.Pod, node *sim.Node) float64 {
		fractions := make([]float64, 0, 4)
		for _, c := range list {
			if capacity, request := node.Capacity()[c.resource], pod.Shape.Requests[c.resource]; capacity > 0 && (request > 0 || c.always) {
				fractions = append(fractions, min(float64(node.Requested()[c.resource]+request)/float64(capacity), 1))
			}
		}
		return vec.Balance(fractions)
	}
	if beginsAsUsual(list) && (len(list) == 2 || len(list) == 3 && !list[2].always) {
		term.Formula = &sim.Formula{Measure: sim.Balance, Aims: make([]sim.Aim, len(w.Resources))}
		for _, c := range list {
			term.Formula.Aims[c.resource].Weight = 1
		}
	}
	return term
}
