// Package batch has the actions of a batch system, none of which is Volcano's.
// They keep all waiting jobs in one line, in the plugins' job order, and differ
// in what a job that cannot start does to those behind it.
package batch

import (
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/hook"
)

// A discipline is what sets one of the actions apart.
type discipline struct {
	name, summary string
	// strict is set if no job may pass one that cannot start.
	strict bool
	// depth is how many of the jobs that cannot start get a reservation.
	depth int
}

// Actions declares fcfs, greedy, easy and conservative.
func Actions() []policies.Action {
	var actions []policies.Action
	for _, d := range []discipline{
		{name: "fcfs", summary: "starts jobs strictly in order, whatever their queue", strict: true},
		{name: "greedy", summary: "starts every job that fits, in order, whatever its queue"},
		{name: "easy", summary: "lets a job pass others if it will not delay the first that waits", depth: 1},
		{name: "conservative", summary: "lets a job pass others if it will delay none of them", depth: math.MaxInt},
	} {
		actions = append(actions, policies.Action{Name: d.name, Summary: d.summary, New: policies.Fixed(d.open)})
	}
	return actions
}

type action struct {
	discipline
	s *sim.Session
	line
	plan

	// ended is set if a pod has ended since the last pass, and compressing if this
	// pass may move reservations forward.
	ended, compressing bool
	// hasLimits is set if a plugin may hold back a job that was admitted.
	hasLimits bool
	// placing is set while the action itself moves pods.
	placing bool
	// blocker is the job at which a strict pass stopped.
	blocker *entry
	// reserved counts the jobs that this pass has left with a reservation.
	reserved int
	// started is set if a pass of this cycle has started a job.
	started bool
	// changed is set if a pass may have something to do that the last one had not.
	changed bool
	// unsettled is set if a job in line may have another phase when the cycle ends.
	unsettled bool
	admitted  int64 // the last cycle that admitted a job
	passedAt  sim.Time
	revision  int64
}

func (d discipline) open(s *sim.Session) func() { return newAction(d, s).run }

func newAction(d discipline, s *sim.Session) *action {
	a := &action{discipline: d, s: s, line: newLine(s, d.parks(s)), plan: newPlan(s, d.depth > 0)}
	a.hasLimits = !s.Shortcuts().On(shortcut.BatchPlans) || slices.ContainsFunc(s.Parts().Hooks.Plugins, func(p hook.Plugin) bool {
		return p.Valid != nil || p.Overused != nil || p.Allocatable != nil
	})
	s.Assist(d.name, sim.Hooks{
		Admitted:  func(job *sim.Job) { a.admitted, a.changed = s.Cycle(), true; a.watch(job) },
		Placed:    func(pod *sim.Pod) { a.claim(pod); a.moved(pod) },
		Removed:   func(pod *sim.Pod) { a.unclaim(pod); a.moved(pod) },
		HoldsBack: a.holdsBack,
		Promises:  sim.Promises{Gang: true},
	})
	return a
}

func (a *action) moved(pod *sim.Pod) {
	a.changed = true
	a.ended = a.ended || pod.Status() == sim.PodSucceeded || pod.Status() == sim.PodAbsent
	if !a.placing && (pod.Status() != sim.PodSucceeded || a.entryOf[pod.Job.Index] != nil) {
		a.watch(pod.Job)
		a.unsettled = true
	}
}

func (a *action) run() {
	s := a.s
	s.AdmitByDefault()
	if a.admitted == s.Cycle() {
		// The next cycle has the new jobs' pods, and they may rank first.
		return
	}
	a.changed = a.catchUp(a.release) || a.changed
	if a.all.root == nil {
		a.blocker = nil
		return
	}
	// Shortcut BatchIdle: a later cycle of the instant makes no pass unless a job or a pod has changed.
	// But even a pass that starts nothing bears on which nominated pods may preempt.
	if !a.changed && a.passedAt == s.Now() && a.revision == s.Revision() && s.Shortcuts().On(shortcut.BatchIdle) && !s.Evicts() {
		s.Shortcuts().Hit(shortcut.BatchIdle)
		return
	}
	a.passedAt, a.revision = s.Now(), s.Revision()
	if a.advance() {
		for len(a.holders) > 0 {
			a.release(a.holders[len(a.holders)-1])
		}
	}
	// Room that a pass gives back may serve a job that it had already passed.
	a.started = false
	for gains := int64(-1); gains != a.gains.count(); {
		gains = a.gains.count()
		a.pass()
	}
	a.changed, a.unsettled = a.started || a.unsettled, false
}

// holdsBack says why a job that fits is not started.
func (a *action) holdsBack(job *sim.Job) string {
	e := a.entryOf[job.Index]
	switch {
	case e == nil:
		return ""
	case a.blocker != nil && a.blocker != e:
		return "job " + a.blocker.job.Spec.Name + " is ahead of it"
	case !a.forecasts:
		return ""
	}
	if other := a.obstacle(e); other != nil {
		return "it would delay job " + other.job.Spec.Name
	}
	return "no node with room for it stays for as long as it is expected to run"
}
