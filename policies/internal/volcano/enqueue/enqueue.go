// Package enqueue is Volcano's enqueue action.
package enqueue

import (
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
)

// Action declares the action.
func Action() policies.Action {
	return policies.Action{
		Name:    "enqueue",
		Summary: "admits the Pending jobs that the plugins permit",
		Admits:  true,
		New:     policies.Fixed(open),
	}
}

func open(s *sim.Session) func() {
	return func() {
		for job := range s.Pass(sim.ToAdmit).Jobs() {
			if s.Admissible(job) {
				s.Admit(job)
			}
		}
	}
}
