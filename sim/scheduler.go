package sim

import "slices"

// A Scheduler is a configuration, ready to run. It holds no state of its own,
// so runs may share it.
type Scheduler struct {
	Actions []Action
	Tiers   [][]Plugin
}

// trusted reports whether every action and plugin is.
func (s Scheduler) trusted() bool {
	return !slices.ContainsFunc(s.Actions, func(a Action) bool { return !a.Trusted }) &&
		!slices.ContainsFunc(slices.Concat(s.Tiers...), func(p Plugin) bool { return !p.Trusted })
}

// An Action is one step of every scheduling cycle, such as allocate.
type Action struct {
	Name string
	// Open is called once for each run, and returns the step.
	Open func(*Session) func()
	// Admits says that it decides which jobs are admitted: see [Session.AdmitByDefault].
	Admits bool
	// Evicts must be set if the action may evict or pipeline pods.
	Evicts bool
	// ReadsTried says that it asks for which nominated pods this cycle has looked for a node.
	// Without such an action, the engine does not keep track.
	ReadsTried bool
	// Steady actions act only on where the admitted jobs' pods are and on what the
	// plugins say, and are skipped in a cycle that could only repeat an idle one. One that
	// passes over a bound pod that it might evict once it runs must call [cluster.State.WatchStarts].
	Steady bool
	// Alone says that it must place every pod itself, even one that was [JobSpec.Underway].
	Alone bool
	// Trusted is the promise of [Plugin.Trusted].
	Trusted bool
}

// A Plugin steers the actions.
type Plugin struct {
	Name string
	// Open is called once for each run. The hooks may keep state for that run.
	Open func(*Session) Hooks
	// Trusted promises that the plugin writes to no spec or shape, and uses no job, role
	// or pod after the instant at which the job finishes. Unless all plugins and actions
	// promise that, a run works on a copy of the world and reuses no job's memory.
	Trusted bool
}
