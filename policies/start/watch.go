package start

import (
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// A Watch tells an action when there may be something new to decide.
type Watch struct {
	s *sim.Session
	// changed is set if a job was admitted, or a pod came or went, since the last pass.
	changed          bool
	admittedIn, seen int64
	passedAt         sim.Time
}

// NewWatch is for the Open of an action that starts jobs as a whole. HoldsBack, which may be nil, is as in [sim.Hooks].
func NewWatch(s *sim.Session, action string, holdsBack func(*sim.Job) string) *Watch {
	w := &Watch{s: s}
	moved := func(*sim.Pod) { w.changed = true }
	s.Assist(action, sim.Hooks{
		Admitted: func(*sim.Job) { w.changed, w.admittedIn = true, s.Cycle() },
		Placed:   moved, Removed: moved, HoldsBack: holdsBack, Promises: sim.Promises{Gang: true},
	})
	return w
}

// Pass admits jobs, and calls pass once for all that has happened since it last did.
func (w *Watch) Pass(pass func()) {
	s := w.s
	s.AdmitByDefault()
	if w.admittedIn == s.Cycle() && slices.ContainsFunc(slices.Collect(s.Jobs()), lacksPods) {
		return // the next cycle has them
	}
	if w.changed || w.passedAt != s.Now() || w.seen != s.Revision() {
		pass()
		w.changed, w.passedAt, w.seen = false, s.Now(), s.Revision()
	}
}

func lacksPods(job *sim.Job) bool {
	return job.Phase() != sim.JobPending && job.Count(sim.PodAbsent) > 0
}
