package start

import (
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// A Watch tells an action when there may be something new to decide.
type Watch struct {
	// Tell, if it is set, is told of each job that is admitted, or one of whose pods comes or goes.
	Tell func(*sim.Job)

	s *sim.Session
	// admitted is the last job that was.
	admitted *sim.Job
	// changed is set if a job was admitted, or a pod came or went, since the last pass.
	changed          bool
	admittedIn, seen int64
	passedAt         sim.Time
}

// NewWatch is for the Open of an action that starts jobs as a whole. HoldsBack, which may be nil, is as in [sim.Hooks].
func NewWatch(s *sim.Session, action string, holdsBack func(*sim.Job) string) *Watch {
	w := &Watch{s: s}
	note := func(job *sim.Job) {
		if w.changed = true; w.Tell != nil {
			w.Tell(job)
		}
	}
	moved := func(pod *sim.Pod) { note(pod.Job) }
	s.Assist(action, sim.Hooks{
		Admitted: func(job *sim.Job) { w.admitted, w.admittedIn = job, s.Cycle(); note(job) },
		Placed:   moved, Removed: moved, HoldsBack: holdsBack, Promises: sim.Promises{Gang: true},
	})
	return w
}

// Pass admits jobs, and calls pass once for all that has happened since it last did.
func (w *Watch) Pass(pass func()) {
	s := w.s
	s.AdmitByDefault()
	if w.admittedIn == s.Cycle() && (lacksPods(w.admitted) || slices.ContainsFunc(slices.Collect(s.Jobs()), lacksPods)) {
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
