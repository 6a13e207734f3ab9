package batch

import "github.com/scoria-sim/scoria/sim"

// An outcome is how a job's turn ended.
type outcome uint8

const (
	// begun jobs have started.
	begun outcome = iota
	// first jobs wait, and those behind must make way: all, or as a reservation says.
	first
	// aside jobs wait, and hold nobody back.
	aside
	// hopeless jobs do not fit even in the empty fleet.
	hopeless
)

// turn starts a job if it can, and otherwise plans for it if it may reserve.
func (a *action) turn(e *entry, mayReserve bool, displaced *entry) outcome {
	leads := (mayReserve || a.strict) && !e.stuck
	if !leads && !a.mayStart(e) {
		return aside
	}
	if !a.withinLimits(e) {
		a.release(e)
		return aside
	}
	if !leads {
		if spots := a.assign(e, a.s.Now()); spots != nil && a.start(e, spots) {
			return begun
		}
		return aside
	}
	if a.isHopeless(e) {
		a.release(e)
		return hopeless
	}
	var spots []spot
	if a.strict {
		spots = a.assign(e, a.s.Now())
	} else if !a.replan(e, displaced) {
		return aside
	} else if e.start == a.s.Now() {
		spots = e.spots
	}
	switch {
	case spots == nil:
	case a.start(e, spots):
		return begun
	case len(a.claims) == 0:
		// It is not room that it lacks, so to wait for it would stop the fleet for ever.
		e.stuck = true
		a.release(e)
		return aside
	}
	return first
}

// withinLimits reports whether the job is admitted, and its queue may have more.
func (a *action) withinLimits(e *entry) bool {
	return e.job.Phase() != sim.JobPending && a.s.Valid(e.job) && !a.s.Overused(e.job.Queue) && a.s.Allocatable(e.wants[0].pods[0])
}

// An attempt is a job whose pods are being placed.
type attempt struct {
	entry *entry
	// only, if set, is the node that the pod must take.
	only *sim.Node
}

// check keeps the pods of an attempt off the nodes that are spoken for.
func (a *action) check(pod *sim.Pod, node *sim.Node) string {
	switch e := a.attempt.entry; {
	case e == nil:
	case a.attempt.only != nil && a.attempt.only != node:
		return "is not where the job's plan has this pod"
	case a.forecasts && !a.timelines[node.Index].fits(pod.Shape.Requests, a.s.Now(), e.length):
		return "is reserved, or leaves, before the job is expected to end"
	}
	return ""
}

// start binds a job's pods on the nodes that the plugins like best or, if that
// leaves one of them without a node, on the spots that are known to fit.
func (a *action) start(e *entry, spots []spot) bool {
	held, gains := e.spots != nil, a.gains
	a.release(e)
	if a.place(e, spots, false) || a.place(e, spots, true) {
		return true
	}
	if a.gains = gains; held {
		a.reserve(e, e.start, spots)
	}
	return false
}

func (a *action) place(e *entry, spots []spot, pinned bool) bool {
	s := a.s
	defer func() { a.attempt = attempt{} }()
	a.attempt.entry = e
	st := s.Begin()
	for _, spot := range spots {
		if pinned {
			a.attempt.only = spot.on.node
		}
		for _, pod := range spot.pods {
			var node *sim.Node
			if s.Allocatable(pod) {
				node = s.BestNode(pod)
			}
			if node != nil {
				st.Place(pod, node)
			}
			if pod.Status() != sim.PodAllocated {
				st.Discard()
				return false
			}
		}
	}
	if !s.Ready(e.job) {
		st.Discard()
		return false
	}
	st.Commit()
	return true
}
