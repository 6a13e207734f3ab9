package sim

import (
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim/cluster"
)

// A cycle is the steps of a scheduling cycle: the plugins' BeginCycle, and then the actions.
//
// Shortcut IdleCycles. Steady steps do the same whenever they find the cluster the same. So if it
// is as it was before their last run, that run changed nothing, and the cycle ends there. A cycle
// that only admits a job skips them all. Shortcut IdleEvictions asks again before the first step
// that evicts: in the cycle after a job is bound, allocate tries once more, but preempt need not.
// That does not hold in a hierarchy, where a bound pod counts for a parent's rank only from the next cycle.
type cycle struct {
	// always has the steps up to the last that is not steady, and steady the rest, in up to two stages.
	always  []step
	steady  []stage
	later   []Action // see Parts
	pending []*Job   // scratch space
}

type stage struct {
	shortcut shortcut.ID
	steps    []step
	// before is the cluster before their last run, if known is set.
	before cluster.Snapshot
	known  bool
}

type step struct {
	run func()
	// tracksTried is set if this step or a later one declares [Action.ReadsTried].
	tracksTried bool
}

func readsTried(a Action) bool { return a.ReadsTried }

func (s *Session) openActions(actions []Action) {
	var steps []step
	for _, plugin := range s.hooks.Plugins {
		if plugin.BeginCycle != nil {
			steps = append(steps, step{run: plugin.BeginCycle})
		}
	}
	hooks := len(steps)
	for i, action := range actions {
		s.cycle.later = actions[i+1:]
		steps = append(steps, step{action.Open(s), slices.ContainsFunc(actions[i:], readsTried)})
	}
	steady, evicting, assume := len(steps), len(steps), &s.hooks.Assume // which an Open may have lowered
	for steady > hooks && assume.Steady && actions[steady-hooks-1].Steady {
		steady--
		if actions[steady-hooks].Evicts && assume.Local && assume.LocalQueueOrder && s.Shortcuts().On(shortcut.IdleEvictions) {
			evicting = steady
		}
	}
	stages := []stage{{shortcut: shortcut.IdleCycles, steps: steps[steady:evicting]}, {shortcut: shortcut.IdleEvictions, steps: steps[evicting:]}}
	s.cycle.always, s.cycle.steady = steps[:steady], slices.DeleteFunc(stages, func(s stage) bool { return len(s.steps) == 0 })
}

// runCycle reports whether it bound a pod, evicted one or changed a job's phase.
func (s *Session) runCycle() bool {
	c := s.cluster
	c.BeginCycle()
	s.waiting.Update()
	random := c.Random
	s.work.Progress = false
	s.runSteps(s.cycle.always)
	s.runSteady()
	if !s.work.Progress {
		c.Random = random // merely holding a node must not change later draws
	}
	phaseChanged := c.EndCycle(s.hooks.GangPhases)
	s.work.EndCycle()
	return s.work.Progress || phaseChanged
}

func (s *Session) runSteady() {
	c := s.cluster
	// A snapshot does not cover these.
	covered := len(c.Moved()) == 0 && !s.waiting.Volatile() && (s.admits || c.PendingJobs == 0)
	for i := range s.cycle.steady {
		stage := &s.cycle.steady[i]
		if covered && stage.known && c.Unchanged(&stage.before) {
			c.Shortcuts.Hit(stage.shortcut)
			return
		}
		stage.before, stage.known = c.Snapshot(), covered
		s.runSteps(stage.steps)
	}
	s.diagnoser.NoteHolds()
}

func (s *Session) runSteps(steps []step) {
	for _, step := range steps {
		s.cluster.TracksTried = step.tracksTried
		step.run()
	}
}
