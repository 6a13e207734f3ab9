package config

import (
	"fmt"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
)

// A guard puts the name of a plugin or an action into the panics of its hooks.
// The engine adds the pod and the time.
type guard struct {
	culprit string
	// always also guards Scoria's own functions. Otherwise those run bare, at full
	// speed: a panic in one is a bug, and its stack names the plugin's package.
	always bool
}

// blamed is a panic that already names its culprit.
type blamed struct{ error }

func (b blamed) Unwrap() error { return b.error }

// blame must be deferred. A hook may reach another's through the session, and
// the innermost is to blame.
func (g guard) blame() {
	switch cause := recover().(type) {
	case nil:
	case blamed:
		panic(cause)
	case runtime.Error:
		panic(blamed{fmt.Errorf("%s panicked: %w\n%s", g.culprit, cause, debug.Stack())})
	case error:
		panic(blamed{fmt.Errorf("%s: %w", g.culprit, cause)})
	default:
		panic(blamed{fmt.Errorf("%s panicked: %v", g.culprit, cause)})
	}
}

// spares reports whether a function is nil or runs bare.
func (g guard) spares(function any) bool {
	return reflect.ValueOf(function).IsNil() || !g.always && isBuiltIn(function)
}

// isBuiltIn reports whether a function is nil or Scoria's own.
func isBuiltIn(function any) bool {
	value, own := reflect.ValueOf(function), reflect.TypeFor[policies.Plugin]().PkgPath()+"/"
	return value.IsNil() || strings.HasPrefix(runtime.FuncForPC(value.Pointer()).Name(), own)
}

func (g guard) action(open func(*sim.Session) func()) func(*sim.Session) func() {
	return func(s *sim.Session) func() {
		defer g.blame()
		step := open(s)
		guardDo0(g, &step)
		return step
	}
}

func (g guard) plugin(open func(*sim.Session) sim.Hooks) func(*sim.Session) sim.Hooks {
	return func(s *sim.Session) sim.Hooks {
		defer g.blame()
		return g.hooks(open(s))
	}
}

func (g guard) hooks(h sim.Hooks) sim.Hooks {
	guardDo0(g, &h.BeginCycle)
	guard2(g, &h.JobOrder)
	guard2(g, &h.QueueOrder)
	guard2(g, &h.PodOrder)
	guard1(g, &h.Admit)
	guardDo1(g, &h.Admitted)
	guard1(g, &h.Deadline)
	guard1(g, &h.Overused)
	guard1(g, &h.Allocatable)
	guard1(g, &h.Valid)
	guard1(g, &h.Ready)
	guard1(g, &h.Pipelined)
	guard2(g, &h.BestNode)
	guard2(g, &h.BestDevice)
	guardDo1(g, &h.Placed)
	guardDo1(g, &h.Removed)
	guard1(g, &h.Starving)
	guard3(g, &h.Preemptable)
	guard3(g, &h.Reclaimable)
	guard1(g, &h.Preemptive)
	guard3(g, &h.VictimQueueOrder)
	guard1(g, &h.HoldsBack)
	guardDo2(g, &h.Promises.AdmitRoom)
	guardDo1(g, &h.Promises.FleetRoom)
	guardDo2(g, &h.Promises.AllocateRoom)
	guard1(g, &h.Promises.ReclaimsFrom)
	// A plugin may hand the same slices to every run.
	h.Filters, h.Terms = slices.Clone(h.Filters), slices.Clone(h.Terms)
	for i := range h.Filters {
		g.filter(&h.Filters[i])
	}
	for i := range h.Terms {
		g.term(&h.Terms[i])
	}
	return h
}

func (g guard) filter(f *sim.Filter) {
	guard1(g, &f.Applies)
	guardDo1(g, &f.Prepare)
	guard2(g, &f.Check)
}

func (g guard) term(t *sim.Term) {
	guard1(g, &t.Applies)
	guardDo2(g, &t.Prepare)
	guard2(g, &t.Score)
	if f := t.Normalize; !g.spares(f) {
		t.Normalize = func(pod *sim.Pod, nodes []*sim.Node, scores []float64) {
			defer g.blame()
			f(pod, nodes, scores)
		}
	}
}

// The guards of functions by their number of parameters. Those named Do return nothing.

func guardDo0(g guard, hook *func()) {
	if f := *hook; !g.spares(f) {
		*hook = func() { defer g.blame(); f() }
	}
}

func guardDo1[A any](g guard, hook *func(A)) {
	if f := *hook; !g.spares(f) {
		*hook = func(a A) { defer g.blame(); f(a) }
	}
}

func guardDo2[A, B any](g guard, hook *func(A, B)) {
	if f := *hook; !g.spares(f) {
		*hook = func(a A, b B) { defer g.blame(); f(a, b) }
	}
}

func guard1[A, R any](g guard, hook *func(A) R) {
	if f := *hook; !g.spares(f) {
		*hook = func(a A) R { defer g.blame(); return f(a) }
	}
}

func guard2[A, B, R any](g guard, hook *func(A, B) R) {
	if f := *hook; !g.spares(f) {
		*hook = func(a A, b B) R { defer g.blame(); return f(a, b) }
	}
}

func guard3[A, B, C, R any](g guard, hook *func(A, B, C) R) {
	if f := *hook; !g.spares(f) {
		*hook = func(a A, b B, c C) R { defer g.blame(); return f(a, b, c) }
	}
}
