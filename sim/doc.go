// Package sim is Scoria's engine: a virtual clock that replays jobs on a fleet
// and runs a scheduler's actions and plugins at every event.
//
// [NewWorld] compiles the inputs once, and [Run] replays them under a
// [Scheduler] any number of times. A plugin supplies [Hooks]; an action steers
// a [Session] and changes it through a [Statement]. The package reads no files,
// starts no goroutines and never looks at the wall clock.
package sim
