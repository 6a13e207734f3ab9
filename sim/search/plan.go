package search

import (
	"slices"

	"github.com/scoria-sim/scoria/internal/bitset"
	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/internal/vec"
	"github.com/scoria-sim/scoria/sim/class"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/hook"
	"github.com/scoria-sim/scoria/sim/world"
)

// A Plan is how the nodes are filtered and scored for one shape.
type Plan struct {
	shape *world.Shape
	// roomNow is as in [Rules].
	roomNow bool
	// suited and base stand for the filters and the whole terms that were settled
	// in advance.
	suited  class.Suited
	base    float64
	filters []*hook.NamedFilter
	terms   []plannedTerm
	// program rules out the nodes that have no room and, if fused, gives the others' totals.
	program vec.Program
	fused   bool
	// cacheable is set if a node's total changes only when the node does. Otherwise it may be split.
	cacheable bool
	split     split
	// cacheableEvicting is the same, leaving out the filters that evictions may resolve.
	cacheableEvicting bool
	// lazy is set while the filters are asked about the best node alone.
	lazy bool
}

type plannedTerm struct {
	*hook.NamedTerm
	// formulaic is set if Formula may be used in place of Score.
	formulaic bool
	known     class.Term
}

// PlainPlan returns a plan that asks every filter and term about every node, and then any more
// filters. It is valid until the next search.
func (x *Search) PlainPlan(pod *cluster.Pod, more ...*hook.NamedFilter) *Plan {
	x.plan(&x.plain, pod.Shape, x.hooks.Filters, x.hooks.Terms, nil)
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

// plan lists the filters and terms that apply. known, if not nil, has an entry for each term.
func (x *Search) plan(p *Plan, shape *world.Shape, filters []*hook.NamedFilter, terms []*hook.NamedTerm, known []class.Term) {
	*p = Plan{shape: shape, roomNow: x.Rules.RoomNow, filters: p.filters[:0], terms: p.terms[:0], program: p.program, split: p.split}
	for _, filter := range filters {
		if filter.AppliesTo(shape) {
			p.filters = append(p.filters, filter)
		}
	}
	for i, term := range terms {
		if !term.AppliesTo(shape) {
			continue
		}
		t := plannedTerm{NamedTerm: term}
		if known != nil {
			t.known = known[i]
		}
		p.terms = append(p.terms, t)
	}
}

// planFast takes every shortcut that the filters and terms allow.
func (x *Search) planFast(p *Plan, pod *cluster.Pod) {
	suited, known := x.Survey(pod)
	x.plan(p, pod.Shape, x.Filters(), x.Terms(), known)
	p.suited = suited
	p.cacheableEvicting = !slices.ContainsFunc(p.filters, func(f *hook.NamedFilter) bool { return f.Reads == hook.ReadsAnything && !f.Resolvable })
	p.filters = slices.DeleteFunc(p.filters, func(f *hook.NamedFilter) bool { return f.Reads == hook.ReadsSpecs })

	commutes := true // whole numbers can be added in any order
	for i := range p.terms {
		t := &p.terms[i]
		local := t.Reads != hook.ReadsAnything && t.Normalize == nil
		t.formulaic = local && !t.known.Flat && t.Formula != nil && x.c.Shortcuts.On(shortcut.Formulas)
		p.cacheableEvicting = p.cacheableEvicting && (t.known.Flat || local)
		if t.Whole {
			commutes = commutes && (t.formulaic && isWhole(t.Factor()) || t.known.Flat && isWhole(t.known.Value))
		}
	}
	p.terms = slices.DeleteFunc(p.terms, func(t plannedTerm) bool {
		settled := commutes && t.known.Flat && t.Whole
		if settled {
			p.base += t.known.Value
		}
		return settled
	})
	p.fused, p.cacheable = x.fuse(p), p.cacheableEvicting && !x.Volatile(pod.Shape)
	if !p.cacheable {
		x.split(p)
	}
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
	if !node.Present() || !p.suited.Has(node) {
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

// bar makes absent the totals of the nodes that are not suited.
func (p *Plan) bar(totals []float64, nodes []uint32) {
	if p.suited == nil {
		return
	}
	for i, node := range nodes {
		if !bitset.Set(p.suited).Has(int(node)) {
			totals[i] = absent
		}
	}
}

func (p *Plan) takesNominated(pod *cluster.Pod) bool {
	return pod.Nominated() != nil && (p.roomNow || !pod.Shape.BestEffort) && p.Feasible(pod, pod.Nominated())
}
