package sim

// An Observer watches a run without changing it. Any field may be left out.
type Observer struct {
	// Arrived is told of each job as it arrives.
	Arrived func(*Job)
	// Wants asks for a pod's next choice of node to be passed to Decided. Such a
	// choice takes the plain path. It may be undone later: see Bound.
	Wants   func(*Pod) bool
	Decided func(*Decision)
	// Bound is told of each stay as it starts.
	Bound func(*Pod, Stay)
	// Evicting is told of each eviction just before it is made. It may be undone
	// later: the record shows whether the victim's stay ended so.
	Evicting func(*Session, *Eviction)
	// Settled is called after the last cycle of each instant, and returns whether
	// the run is to go on.
	Settled func(*Session) bool
}

func (o *Observer) watches() bool {
	return o.Arrived != nil || o.Wants != nil || o.Bound != nil || o.Evicting != nil || o.Settled != nil
}

// NextEvent is for [Observer.Settled]. It returns when something will next happen,
// or [Never]: until then the cluster stays as it is.
func (s *Session) NextEvent() Time { return s.events.next }
