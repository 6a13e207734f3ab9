package policies

import (
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// A Plugin declares a plugin: its name, its arguments and how to make it.
type Plugin struct {
	Name string
	// Summary says in a line what the plugin does.
	Summary   string
	Arguments []Argument
	// Repeatable plugins may appear more than once in a configuration, each
	// time with arguments of their own. One that declares a String argument
	// "name" goes by its value.
	Repeatable bool
	// BuiltIn is set by package builtin. Such a plugin runs without the guard that names
	// it in a panic. Clear it in a copy whose New you replace.
	BuiltIn bool
	// New is called once when a configuration is loaded, and the function that it
	// returns once for each run. Runs go on in parallel, so a run's state belongs
	// in that function. Return an [ArgumentError] to point at a line.
	New func(Arguments) (func(*sim.Session) sim.Hooks, error)
}

// An Action declares an action, as [Plugin] does a plugin. Its arguments come
// from the configuration's "configurations" list.
type Action struct {
	Name      string
	Summary   string
	Arguments []Argument
	// These are as in [sim.Action]. Evicts must be set if the action may evict or pipeline pods.
	Admits, Evicts, ReadsTried, Steady bool
	// BuiltIn is as in [Plugin].
	BuiltIn bool
	New     func(Arguments) (func(*sim.Session) func(), error)
}

// A Metric is a figure of a program's own, which every run and study then has beside Scoria's.
type Metric struct {
	Name string
	// Of is called for several runs at once. The window is the time that the other metrics
	// cover, which is after the warm-up. NaN means not defined.
	Of func(record *sim.Record, window sim.Span) float64
}

// A Registry is the plugins and actions that a configuration may name, and the metrics that its runs add.
type Registry struct {
	Plugins []Plugin
	Actions []Action
	Metrics []Metric
}

// Plugin returns the last plugin of the given name, so that one which is
// appended replaces a built-in one.
func (r Registry) Plugin(name string) (Plugin, bool) {
	return last(r.Plugins, func(p Plugin) bool { return p.Name == name })
}

// Action returns the last action of the given name.
func (r Registry) Action(name string) (Action, bool) {
	return last(r.Actions, func(a Action) bool { return a.Name == name })
}

func last[T any](list []T, matches func(T) bool) (found T, ok bool) {
	for _, entry := range slices.Backward(list) {
		if matches(entry) {
			return entry, true
		}
	}
	return found, false
}

// Fixed is the New of a plugin or an action that takes no arguments.
func Fixed[Open any](open Open) func(Arguments) (Open, error) {
	return func(Arguments) (Open, error) { return open, nil }
}
