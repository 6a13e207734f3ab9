package sim

import (
	"math"

	"github.com/scoria-sim/scoria/internal/vec"
)

// A Formula says that a term's Score is one of the usual measures of how full a pod
// leaves a node, which the engine can work out for many nodes at once.
type Formula struct {
	Measure Measure
	// Aims has an entry for each resource, if the measure is Fullness.
	Aims []Aim
}

// A Measure is the arithmetic of a [Formula]. Each counts the pod as on the node.
type Measure uint8

const (
	// Fullness is binpack's: the weighted mean of [Node.Used] ÷ capacity over the
	// resources that the pod asks for.
	Fullness Measure = iota
	// PercentFree and PercentUsed are leastrequested's and mostrequested's: the mean
	// whole percentage of CPU and memory by [Node.Assumed], rounded down.
	PercentFree
	PercentUsed
	// Balance is balancedresource's: ⌊(1 − σ) × 100⌋ for [Node.Requested] ÷ capacity
	// over CPU, memory and, if the pod asks for any, GPUs.
	Balance
)

// An Aim is how Fullness scores one resource. A weight of 0 leaves it out.
type Aim struct {
	Weight int
	// Free scores what is left in place of what is used.
	Free bool
}

func (f *Formula) view() view {
	return [...]view{Fullness: usedView, PercentFree: assumedView, PercentUsed: assumedView, Balance: requestedView}[f.Measure]
}

func (f *Formula) counts(w *World, r Resource) bool {
	if f.Measure == Fullness {
		return f.Aims[r].Weight != 0
	}
	return r <= Memory || f.Measure == Balance && w.Resources[r] == GPU
}

func (f *Formula) in(p *vec.Program) *vec.Measure {
	return [...]*vec.Measure{Fullness: &p.Fullness, PercentFree: &p.Free, PercentUsed: &p.Used, Balance: &p.Balance}[f.Measure]
}

// requireRoom starts a program that rules out the nodes on which the shape does not fit now.
func (l *layout) requireRoom(p *vec.Program, shape *Shape) {
	p.Reset()
	for r, amount := range shape.Requests {
		if amount > 0 {
			p.Needs = append(p.Needs, vec.Need{Room: l.column(roomView, Resource(r)), Amount: float64(amount)})
		}
	}
	if shape.BestEffort {
		p.Needs[0].Amount = noRoom / 2 // any node that is in the fleet
	}
}

// compile adds a term's formula to a program that has none of its kind, and reports
// whether that gives the term's score on every node that has room.
func (x *search) compile(p *vec.Program, term *Term, shape *Shape) bool {
	l, f := &x.layout, term.Formula
	m := f.in(p)
	if len(m.Loads) > 0 {
		return false
	}
	loads := m.Loads
	for i, request := range shape.Requests {
		r := Resource(i)
		if request == 0 && (f.Measure == Fullness || r > Memory || l.most[r] == 0) || !f.counts(x.s.world, r) {
			continue
		}
		if l.most[r] > vec.MaxCapacity || l.least[r] == 0 && (request == 0 || shape.BestEffort) || f.Measure == Fullness && shape.BestEffort {
			return false
		}
		load := vec.Load{Used: l.column(f.view(), r), Capacity: l.column(capacityView, r), Request: float64(request)}
		if f.Measure == Fullness {
			load.Weight, load.Free = float64(f.Aims[r].Weight), f.Aims[r].Free
		} else if f.Measure != Balance {
			load.Request = float64(shape.Assumed[r])
		}
		loads = append(loads, load)
	}
	if f.Measure != Fullness && len(loads) == 1 {
		loads = append(loads, loads[0]) // neither a mean nor a deviation minds
	}
	m.Loads, m.Factor = loads, term.factor()
	return len(loads) > 0 || f.Measure == Fullness
}

// fuse reports whether one program gives the plan's totals, with the same rounding.
func (x *search) fuse(p *plan) bool {
	x.layout.requireRoom(&p.program, p.shape)
	for _, t := range p.terms {
		term := &t.call
		if !t.formulaic || term.Whole == (term.Formula.Measure == Fullness) || term.Whole && !isWhole(term.factor()) || !x.compile(&p.program, term, p.shape) {
			x.layout.requireRoom(&p.program, p.shape)
			return false
		}
	}
	p.program.Base = p.base
	return true
}

func isWhole(x float64) bool { return x == math.Trunc(x) }

// sweep returns a term's weighted score for each of the rows, or absent for one that
// has no room. It returns nil if the term must be asked instead.
func (x *search) sweep(t plannedTerm, shape *Shape, rows rows) []float64 {
	if !t.formulaic {
		return nil
	}
	if x.layout.requireRoom(&x.program, shape); !x.compile(&x.program, &t.call, shape) {
		return nil
	}
	return x.program.Run(&rows.Table, rows.from, rows.to, x.swept)
}
