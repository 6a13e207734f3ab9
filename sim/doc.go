// Package sim is Scoria's engine: a virtual clock that replays jobs on a fleet
// and runs a scheduler's actions and plugins at every event.
//
// [NewWorld] compiles the inputs once, and [Run] replays them under a
// [Scheduler] any number of times. A plugin supplies [Hooks]; an action steers
// a [Session] and changes it through a [Statement].
//
// This package has the event loop and the scheduling cycle. The rest is in its parts, each of
// which imports only those before it. Their types have aliases here, and their documentation there:
//
//	world     the inputs and the record     go doc ./sim/world JobSpec
//	cluster   jobs, pods, nodes and queues  go doc ./sim/cluster Pod
//	hook      what plugins say              go doc ./sim/hook Hooks
//	agenda    what is still to happen
//	work      the pods' stays and work
//	class     which pods filters tell apart
//	column    the nodes, laid out for scoring
//	search    the choice of a node
//	waitq     the jobs that wait
//	diagnose  why one waits
//
// Invariants: the engine reads no files, starts no goroutines and never looks at the wall clock.
// It knows no action or plugin by name. No shortcut changes a result: see [Options.Exhaustive].
package sim
