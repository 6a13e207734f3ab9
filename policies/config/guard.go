package config

import (
	"fmt"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// A guard puts the name of a plugin or an action into the panics of its hooks.
// The engine adds the pod and the time.
type guard struct {
	culprit string
	// bare hooks run unguarded, at full speed. They are Scoria's own, so a panic in
	// one is a bug, and its stack names the plugin's package.
	bare bool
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

func (g guard) action(open func(*sim.Session) func()) func(*sim.Session) func() {
	return func(s *sim.Session) func() {
		defer g.blame()
		step := open(s)
		g.cover(reflect.ValueOf(&step).Elem())
		return step
	}
}

func (g guard) plugin(open func(*sim.Session) sim.Hooks) func(*sim.Session) sim.Hooks {
	return func(s *sim.Session) sim.Hooks {
		defer g.blame()
		hooks := open(s)
		// A plugin may hand the same slices to every run.
		hooks.Filters, hooks.Terms = slices.Clone(hooks.Filters), slices.Clone(hooks.Terms)
		g.cover(reflect.ValueOf(&hooks).Elem())
		return hooks
	}
}

// cover guards every function in a value, so a new hook needs no code here.
func (g guard) cover(v reflect.Value) {
	switch {
	case g.bare:
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			g.cover(v.Field(i))
		}
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			g.cover(v.Index(i))
		}
	case v.Kind() == reflect.Func && !v.IsNil():
		g.coverFunction(v)
	}
}

// coverFunction spares the hooks that are asked most the cost of a call by reflection.
func (g guard) coverFunction(v reflect.Value) {
	switch hook := v.Addr().Interface().(type) {
	case *func(*sim.Pod, *sim.Node) string:
		guard2(g, hook)
	case *func(*sim.Pod, *sim.Node) float64:
		guard2(g, hook)
	case *func(a, b *sim.Job) int:
		guard2(g, hook)
	case *func(a, b *sim.Queue) int:
		guard2(g, hook)
	case *func(a, b *sim.Pod) int:
		guard2(g, hook)
	case *func(*sim.Job) bool:
		guard1(g, hook)
	case *func(*sim.Shape) bool:
		guard1(g, hook)
	case *func(*sim.Pod) sim.Verdict:
		guard1(g, hook)
	case *func(*sim.Pod):
		f := *hook
		*hook = func(pod *sim.Pod) { defer g.blame(); f(pod) }
	case *func():
		f := *hook
		*hook = func() { defer g.blame(); f() }
	default:
		f := reflect.ValueOf(v.Interface())
		v.Set(reflect.MakeFunc(v.Type(), func(args []reflect.Value) []reflect.Value {
			defer g.blame()
			return f.Call(args)
		}))
	}
}

func guard1[A, R any](g guard, hook *func(A) R) {
	f := *hook
	*hook = func(a A) R { defer g.blame(); return f(a) }
}

func guard2[A, B, R any](g guard, hook *func(A, B) R) {
	f := *hook
	*hook = func(a A, b B) R { defer g.blame(); return f(a, b) }
}
