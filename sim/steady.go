package sim

import "slices"

// A cycle is the steps of a scheduling cycle. Most cycles only admit a job or change a
// phase, so steps that could only repeat their last idle run are skipped. Those must
// come last: any action that is not steady makes all before it run always.
type cycle struct {
	// The evicting steps are the steady ones from the first that evicts. They are
	// skipped more often still, since they need not rerun when bound pods begin to run.
	always, steady, evicting []func()
	// steadyAt and evictingAt are how things stood when those steps last ran.
	steadyAt, evictingAt happenings
}

// happenings counts all that could make a steady action do something else.
type happenings struct {
	stirs, starts, revision int64
	// placed and filtered are fingerprints of what earlier steps of the cycle did.
	placed, filtered uint64
}

// stir makes the steady steps run again, and keeps the work in hand from being recalled.
// It is called for every lasting change to a pod, and whenever an answer may differ
// next time for a reason that no fingerprint covers.
func (s *Session) stir() { s.stirs++ }

func (s *Session) openCycle(actions []Action) *cycle {
	c := &cycle{always: slices.Clone(s.plugins.beginCycle)}
	steps := make([]func(), len(actions))
	for i, action := range actions {
		steps[i] = s.openStep(action, actions[i+1:]) // which may lower the foresight
	}
	for i, action := range actions {
		switch step, foresight := steps[i], &s.plugins.foresight; {
		case !action.Steady || !foresight.steady:
			c.always, c.steady, c.evicting = slices.Concat(c.always, c.steady, c.evicting, []func(){step}), nil, nil
		case len(c.evicting) > 0 || action.Evicts && foresight.recalls:
			c.evicting = append(c.evicting, step)
		default:
			c.steady = append(c.steady, step)
		}
	}
	return c
}

func (s *Session) openStep(action Action, later []Action) func() {
	step, noting := action.Open(s), slices.ContainsFunc(later, func(a Action) bool { return a.Preempts })
	if !s.preempts {
		return step
	}
	return func() {
		s.preempting, s.noting = action.Preempts, noting
		step()
	}
}

func run(steps []func()) {
	for _, step := range steps {
		step()
	}
}

// runSteps runs those that could do something.
func (s *Session) runSteps(c *cycle) {
	run(c.always)
	if s.pending > 0 && !s.HasAction("enqueue") {
		s.stir() // it is allocate that admits jobs
	}
	now, placed := happenings{stirs: s.stirs, starts: s.starts, revision: s.revision, filtered: s.filteredPrint}, len(s.tentative) > 0
	if now == c.steadyAt && !placed {
		return
	}
	if c.steadyAt = now; placed {
		s.stir() // the next cycle may find other pods placed, or none
	}
	run(c.steady)
	now = happenings{stirs: s.stirs, revision: s.revision, placed: s.print, filtered: s.filteredPrint}
	if len(c.evicting) == 0 || now != c.evictingAt {
		c.evictingAt, s.held, s.heldIn = now, s.held[:0], s.cycle
		run(c.evicting)
	}
}
