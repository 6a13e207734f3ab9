package search

import (
	"math"

	"github.com/scoria-sim/scoria/sim/column"
	"github.com/scoria-sim/scoria/sim/hook"
	"github.com/scoria-sim/scoria/sim/world"
)

// fuse reports whether one program gives the plan's totals, with the same rounding.
func (x *Search) fuse(p *Plan) bool {
	x.layout.RequireRoom(&p.program, p.shape)
	for _, t := range p.terms {
		term := &t.Term
		if !t.formulaic || term.Whole == (term.Formula.Measure == hook.Fullness) || term.Whole && !isWhole(term.Factor()) || !x.layout.Compile(&p.program, term, p.shape) {
			x.layout.RequireRoom(&p.program, p.shape)
			return false
		}
	}
	p.program.Base = p.base
	return true
}

func isWhole(x float64) bool { return x == math.Trunc(x) }

// sweep returns a term's weighted score for each of the rows, or absent for one that
// has no room. It returns nil if the term must be asked instead.
func (x *Search) sweep(t plannedTerm, shape *world.Shape, rows column.Rows) []float64 {
	if !t.formulaic {
		return nil
	}
	x.layout.RequireRoom(&x.program, shape)
	if !x.layout.Compile(&x.program, &t.Term, shape) {
		return nil
	}
	return x.program.Run(&rows.Table, rows.From, rows.To, x.swept)
}
