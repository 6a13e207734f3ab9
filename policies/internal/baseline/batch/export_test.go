package batch

import (
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
)

// Promising declares an action with so many reservations that notes, after each
// cycle, the earliest start that each job has been promised.
func Promising(name string, depth int, promised map[int]sim.Time) policies.Action {
	return policies.Action{Name: name, New: policies.Fixed(func(s *sim.Session) func() {
		a := newAction(discipline{name: name, depth: depth}, s)
		return func() {
			a.run()
			for _, e := range a.holders {
				if earlier, known := promised[e.job.Index]; !known || e.start < earlier {
					promised[e.job.Index] = e.start
				}
			}
		}
	})}
}
