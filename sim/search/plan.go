package search

import (
	"fmt"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/internal/vec"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/hook"
	"github.com/scoria-sim/scoria/sim/world"
)

// A Plan is how the nodes are filtered and scored for one shape.
type Plan struct {
	shape *world.Shape
	// roomNow is as in [Rules].
	roomNow bool
	// barred and base stand for the filters and the whole terms that were settled
	// in advance.
	barred  Barred
	base    float64
	filters []*hook.NamedFilter
	terms   []plannedTerm
	// program rules out the nodes that have no room and, if fused, gives the others' totals.
	program vec.Program
	fused   bool
	// cacheable is set if a node's total changes only when the node does.
	cacheable bool
	// lazy is set while the filters are asked about the best node alone.
	lazy bool
}

type plannedTerm struct {
	*hook.NamedTerm
	// formulaic is set if Formula may be used in place of Score, and flat if every
	// node's weighted score is value.
	formulaic, flat bool
	value           float64
}

// PlainPlan returns a plan that asks every filter and term about every node, and then any more
// filters. It is valid until the next search.
func (x *Search) PlainPlan(pod *cluster.Pod, more ...*hook.NamedFilter) *Plan {
	x.planPlain(&x.plain, pod.Shape)
	x.plain.filters = append(x.plain.filters, more...)
	return &x.plain
}

// Prepare returns the pod's plan, ready to be asked about nodes. It is valid until the next search.
func (x *Search) Prepare(pod *cluster.Pod) *Plan {
	var p *Plan
	if x.c.Shortcuts.On(shortcut.Rankings) {
		p = &x.rankingOf(pod).Plan
	} else {
		p = x.PlainPlan(pod)
	}
	p.Prepare(pod)
	return p
}

func (x *Search) planPlain(p *Plan, shape *world.Shape) {
	*p = Plan{shape: shape, roomNow: x.Rules.RoomNow, filters: p.filters[:0], terms: p.terms[:0], program: p.program}
	for _, filter := range x.hooks.Filters {
		if filter.AppliesTo(shape) {
			p.filters = append(p.filters, filter)
		}
	}
	for _, term := range x.hooks.Terms {
		if term.AppliesTo(shape) {
			p.terms = append(p.terms, plannedTerm{NamedTerm: term})
		}
	}
}

// planFast takes every shortcut that the filters and terms allow.
func (x *Search) planFast(p *Plan, pod *cluster.Pod) {
	x.planPlain(p, pod.Shape)
	class := x.classOf(pod)
	p.barred, p.cacheable = class.barred, !x.Volatile(pod.Shape)
	p.filters = slices.DeleteFunc(p.filters, func(f *hook.NamedFilter) bool { return f.Reads == hook.ReadsSpecs })

	commutes := true // whole numbers can be added in any order
	for i := range p.terms {
		t := &p.terms[i]
		if t.Reads == hook.ReadsSpecs {
			t.value, t.flat = class.flat[t.NamedTerm]
		}
		local := t.Reads != hook.ReadsAnything && t.Normalize == nil
		t.formulaic = local && !t.flat && t.Formula != nil && x.c.Shortcuts.On(shortcut.Formulas)
		p.cacheable = p.cacheable && (t.flat || local)
		if t.Whole {
			commutes = commutes && (t.formulaic && isWhole(factor(&t.Term)) || t.flat && isWhole(t.value))
		}
	}
	p.terms = slices.DeleteFunc(p.terms, func(t plannedTerm) bool {
		settled := commutes && t.flat && t.Whole
		if settled {
			p.base += t.value
		}
		return settled
	})
	p.fused = x.fuse(p)
}

func factor(t *hook.Term) float64 {
	if t.Scale == 0 {
		return t.Weight
	}
	return t.Scale * t.Weight
}

func weigh(term *hook.NamedTerm, score float64, node *cluster.Node) float64 {
	weighted := float64(score * factor(&term.Term))
	if math.IsNaN(weighted) || math.IsInf(weighted, 0) {
		panic(fmt.Errorf("plugin %s: term %s scored %v on node %s", term.Plugin, term.Name, score, node.Spec.Name))
	}
	return weighted
}

// Prepare tells the filters which pod they are about to check.
func (p *Plan) Prepare(pod *cluster.Pod) {
	for _, filter := range p.filters {
		if filter.Prepare != nil {
			filter.Prepare(pod)
		}
	}
}

// Rejects returns the first filter that keeps the pod off the node, and its reason.
func (p *Plan) Rejects(pod *cluster.Pod, node *cluster.Node) (*hook.NamedFilter, string) {
	for _, filter := range p.filters {
		if reason := filter.Check(pod, node); reason != "" {
			return filter, reason
		}
	}
	return nil, ""
}

// Passes reports whether the pod may be on the node, room aside.
func (p *Plan) Passes(pod *cluster.Pod, node *cluster.Node) bool {
	return p.passesFilters(pod, node, false) && !pod.HasSiblingOn(node)
}

// PassesAfterEvictions is Passes without the filters that evictions may resolve.
func (p *Plan) PassesAfterEvictions(pod *cluster.Pod, node *cluster.Node) bool {
	return p.passesFilters(pod, node, true) && !pod.HasSiblingOn(node)
}

// passesFilters is the part of those that holds for every pod of the shape.
func (p *Plan) passesFilters(pod *cluster.Pod, node *cluster.Node, evicting bool) bool {
	if !node.Present() || p.barred.Has(node) {
		return false
	}
	for _, filter := range p.filters {
		if (!evicting || !filter.Resolvable) && filter.Check(pod, node) != "" {
			return false
		}
	}
	return true
}

// Feasible reports whether the pod can be placed on the node, now or once its
// releasing pods are gone.
func (p *Plan) Feasible(pod *cluster.Pod, node *cluster.Node) bool {
	if p.roomNow {
		return node.HasRoomNow(p.shape) && p.Passes(pod, node)
	}
	return (p.shape.BestEffort || p.shape.Requests.Fits(node.Free())) && p.Passes(pod, node)
}

func (p *Plan) takesNominated(pod *cluster.Pod) bool {
	return pod.Nominated() != nil && (p.roomNow || !pod.Shape.BestEffort) && p.Feasible(pod, pod.Nominated())
}
