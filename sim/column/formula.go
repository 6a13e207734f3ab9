package column

import (
	"github.com/scoria-sim/scoria/internal/vec"
	"github.com/scoria-sim/scoria/sim/hook"
	"github.com/scoria-sim/scoria/sim/world"
)

// Shortcut Formulas. The terms that give a formula become one program, which package vec runs over
// columns of the nodes' amounts. Under the default recipe that scores eight nodes in a few
// instructions, where each would take three calls. A program depends only on the shape.

// viewOf has the view that each measure reads.
var viewOf = [...]view{hook.Fullness: usedView, hook.PercentFree: assumedView, hook.PercentUsed: assumedView, hook.Balance: requestedView}

// counts reports whether the formula looks at the resource.
func counts(f *hook.Formula, w *world.World, r world.Resource) bool {
	if f.Aims != nil {
		return f.Aims[r].Weight != 0
	}
	return r <= world.Memory || f.Measure == hook.Balance && w.Resources[r] == world.GPU
}

func measureIn(f *hook.Formula, p *vec.Program) *vec.Measure {
	return [...]*vec.Measure{hook.Fullness: &p.Fullness, hook.PercentFree: &p.Free, hook.PercentUsed: &p.Used, hook.Balance: &p.Balance}[f.Measure]
}

// RequireRoom starts a program that rules out the nodes on which the shape does not fit now.
func (l *Layout) RequireRoom(p *vec.Program, shape *world.Shape) {
	p.Reset()
	for r, amount := range shape.Requests {
		if amount > 0 {
			p.Needs = append(p.Needs, vec.Need{Room: l.column(roomView, world.Resource(r)), Amount: float64(amount)})
		}
	}
	if shape.BestEffort {
		p.Needs[0].Amount = noRoom / 2 // any node that is in the fleet
	}
}

// Compile adds a term's formula to a program that has none of its kind, and reports
// whether that gives the term's score on every node that has room.
func (l *Layout) Compile(p *vec.Program, term *hook.Term, shape *world.Shape) bool {
	f := term.Formula
	m := measureIn(f, p)
	if len(m.Loads) > 0 {
		return false
	}
	loads := m.Loads
	for i, request := range shape.Requests {
		r := world.Resource(i)
		if request == 0 && (f.Measure == hook.Fullness || r > world.Memory || l.most[r] == 0) || !counts(f, l.world, r) {
			continue
		}
		if l.most[r] > vec.MaxCapacity || l.least[r] == 0 && (request == 0 || shape.BestEffort) || f.Measure == hook.Fullness && shape.BestEffort {
			return false
		}
		load := vec.Load{Used: l.column(viewOf[f.Measure], r), Capacity: l.column(capacityView, r), Request: float64(request)}
		if f.Measure == hook.Fullness {
			load.Weight, load.Free = float64(f.Aims[r].Weight), f.Aims[r].Free
		} else if f.Measure != hook.Balance {
			load.Request = float64(shape.Assumed[r])
		}
		loads = append(loads, load)
	}
	if f.Measure != hook.Fullness && len(loads) == 1 {
		loads = append(loads, loads[0]) // neither a mean nor a deviation minds
	}
	m.Loads, m.Factor = loads, term.Factor()
	return len(loads) > 0 || f.Measure == hook.Fullness
}
