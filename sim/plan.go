package sim

import (
	"fmt"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/vec"
)

// A plan is how the nodes are filtered and scored for one shape.
type plan struct {
	shape *Shape
	// barred and base stand for the filters and the whole terms that were settled
	// in advance.
	barred  []bool
	base    float64
	filters []*hook[Filter]
	terms   []plannedTerm
	// program rules out the nodes that have no room and, if fused, gives the others' totals.
	program vec.Program
	fused   bool
	// cacheable is set if a node's total changes only when the node does.
	cacheable bool
	// volatile is set if some filter or term reads anything.
	volatile bool
	// trusting is set while the filters have rejected no winner, and are asked of winners alone.
	trusting bool
}

type plannedTerm struct {
	*hook[Term]
	// formulaic is set if Formula may be used in place of Score, and flat if every
	// node's weighted score is value.
	formulaic, flat bool
	value           float64
}

// planPlain leaves every filter and term to be asked about every node.
func (p *plan) planPlain(s *Session, shape *Shape) {
	*p = plan{shape: shape, filters: p.filters[:0], terms: p.terms[:0], program: p.program}
	for _, filter := range s.plugins.filters {
		keep(&p.filters, filter, applies(filter.call.Applies, shape))
	}
	for _, term := range s.plugins.terms {
		keep(&p.terms, plannedTerm{hook: term}, applies(term.call.Applies, shape))
	}
}

// planFast takes every shortcut that the filters and terms allow.
func (p *plan) planFast(s *Session, pod *Pod) {
	p.planPlain(s, pod.Shape)
	class := s.search.classOf(pod)
	p.barred = class.barred
	p.filters = slices.DeleteFunc(p.filters, func(f *hook[Filter]) bool { return f.call.Reads == ReadsSpecs })
	p.volatile = slices.ContainsFunc(p.filters, func(f *hook[Filter]) bool { return f.call.Reads == ReadsAnything })
	p.cacheable = !p.volatile

	commutes := true // whole numbers can be added in any order
	for i := range p.terms {
		t := &p.terms[i]
		if t.call.Reads == ReadsSpecs {
			t.value, t.flat = class.flat[t.hook]
		}
		local := t.call.Reads != ReadsAnything && t.call.Normalize == nil
		p.volatile = p.volatile || t.call.Reads == ReadsAnything
		t.formulaic = local && !t.flat && t.call.Formula != nil
		p.cacheable = p.cacheable && (t.flat || local)
		if t.call.Whole {
			commutes = commutes && (t.formulaic && isWhole(t.call.factor()) || t.flat && isWhole(t.value))
		}
	}
	p.terms = slices.DeleteFunc(p.terms, func(t plannedTerm) bool {
		settled := commutes && t.flat && t.call.Whole
		if settled {
			p.base += t.value
		}
		return settled
	})
	p.fused = s.search.fuse(p)
}

func (t *Term) factor() float64 {
	if t.Scale == 0 {
		return t.Weight
	}
	return t.Scale * t.Weight
}

func weigh(term *hook[Term], score float64, node *Node) float64 {
	weighted := float64(score * term.call.factor())
	if math.IsNaN(weighted) || math.IsInf(weighted, 0) {
		panic(fmt.Errorf("plugin %s: term %s scored %v on node %s", term.plugin, term.call.Name, score, node.Spec.Name))
	}
	return weighted
}

// prepare tells the filters which pod they are about to check.
func (p *plan) prepare(pod *Pod) {
	for _, filter := range p.filters {
		if filter.call.Prepare != nil {
			filter.call.Prepare(pod)
		}
	}
}

// rejects returns the first filter that keeps the pod off the node, and its
// reason. With evicting, it passes what evictions might resolve.
func (p *plan) rejects(pod *Pod, node *Node, evicting bool) (*hook[Filter], string) {
	for _, filter := range p.filters {
		if evicting && filter.call.Resolvable {
			continue
		}
		if reason := filter.call.Check(pod, node); reason != "" {
			return filter, reason
		}
	}
	return nil, ""
}

// passes reports whether the filters let the pod on the node, room aside.
func (p *plan) passes(pod *Pod, node *Node, evicting bool) bool {
	if !node.present || p.barred != nil && p.barred[node.Index] {
		return false
	}
	filter, _ := p.rejects(pod, node, evicting)
	return filter == nil
}

// feasible reports whether the pod can be placed on the node, now or once its
// releasing pods are gone.
func (p *plan) feasible(pod *Pod, node *Node) bool {
	return (p.shape.BestEffort || p.shape.Requests.Fits(node.free)) && p.passes(pod, node, false)
}
