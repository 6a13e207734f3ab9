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
	a.s.StopIfCanceled()
	leads := (mayReserve || a.strict) && !e.stuck
	if !leads && !a.mayStart(e) {
		return aside
	}
	if !a.withinLimits(e) {
		a.release(e)
		return aside
	}
	var spots []spot
	if !leads || e.spots == nil && displaced == nil {
		spots = a.assign(e, a.s.Now(), a.timelines)
	}
	switch {
	case spots != nil && a.start(e, spots):
		return begun
	case !leads:
		return aside
	case a.isHopeless(e):
		return hopeless
	case !a.strict:
		if (e.spots == nil || a.compressing) && !a.replan(e, displaced) {
			return aside
		}
		if e.start > a.s.Now() {
			return first
		}
		spots = e.spots
		if a.start(e, spots) {
			return begun
		}
	}
	if spots != nil && a.running == 0 {
		// It is not room that it lacks, so to wait for it would stop the fleet for ever.
		e.stuck = true
		a.release(e)
		return aside
	}
	return first
}

// limited is false if every job that has a reservation is known to be still within its limits.
func (a *action) limited() bool { return a.hasLimits || a.s.Parts().Cluster.PendingJobs > 0 }

// withinLimits reports whether the job is admitted, and its queue may have more.
func (a *action) withinLimits(e *entry) bool {
	if e.spots != nil && !a.limited() {
		return true
	}
	return e.job.Phase() != sim.JobPending && a.s.Valid(e.job) && !a.s.Overused(e.job.Queue) && a.s.Allocatable(e.wants[0].pods[0])
}
