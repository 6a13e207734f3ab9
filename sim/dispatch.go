package sim

import "github.com/scoria-sim/scoria/sim/search"

// A Dispatcher is an action that keeps its own queue of pods, and places them one by one. Under
// it, jobs are admitted as they arrive and never go back to Pending, a pod that disappears is
// replaced at once, and a node has room only once its evicted pods are gone. It must be the only
// action, since [Session.Pass] and [Session.Waiting] then find no jobs.
type Dispatcher struct {
	// Moved is told of each pod whose status has changed. If it is leaving a node, that is still set.
	Moved func(pod *Pod, from Status)
	// FleetChanged is told of each node that has joined or left.
	FleetChanged func(*Node)
	// Reserved and SampleSize steer every search: see [search.Rules].
	Reserved   func(*Pod) []*Node
	SampleSize func(pod *Pod, fleet int) int
}

// Dispatch is for the action's Open.
func (s *Session) Dispatch(d Dispatcher) {
	c := s.cluster
	c.AdmitsAll, c.OnMoved, c.OnFleetChanged, c.JobWatcher = true, d.Moved, d.FleetChanged, noWatcher{}
	s.search.Rules = search.Rules{RoomNow: true, Reserved: d.Reserved, SampleSize: d.SampleSize}
}

type noWatcher struct{}

func (noWatcher) BeforeJobChange(*Job) {}
func (noWatcher) BeforeFleetChange()   {}
