// Package preemptive has the action that suspends jobs for those that rank higher, and the
// plugins that rank jobs by their remaining or attained service. None is Volcano's.
package preemptive

import (
	"slices"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/start"
	"github.com/scoria-sim/scoria/sim"
)

// Action declares the action.
func Action() policies.Action {
	return policies.Action{
		Name:    "preemptive",
		Summary: "runs the jobs that come first in the order, and suspends others to make room",
		New:     policies.Fixed(open),
	}
}

func open(s *sim.Session) func() {
	watch := start.NewWatch(s, "preemptive", nil)
	if l := newLine(s); l != nil {
		watch.Tell = l.moved.Add
		return func() { watch.Pass(l.pass) }
	}
	var jobs []*sim.Job
	pass := func() {
		jobs = slices.AppendSeq(jobs[:0], s.Jobs())
		if slices.ContainsFunc(jobs, waits) {
			slices.SortFunc(jobs, s.CompareJobs)
			start.InOrder(s, jobs)
		}
	}
	return func() { watch.Pass(pass) }
}

func waits(job *sim.Job) bool { return job.Waiting() > 0 }
