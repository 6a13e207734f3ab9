// Package sla is Volcano's sla plugin.
package sla

import (
	"cmp"
	"time"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
)

const waitKey = "sla-waiting-time"

// Plugin declares the plugin.
func Plugin() policies.Plugin {
	return policies.Plugin{
		Name:      "sla",
		Summary:   "puts the earliest deadline first, and lets overdue jobs in and hold nodes",
		Arguments: []policies.Argument{{Name: waitKey, Kind: policies.String}},
		New: func(args policies.Arguments) (func(*sim.Session) sim.Hooks, error) {
			// Volcano goes on without a waiting time that it cannot parse.
			wait, _ := time.ParseDuration(args.String(waitKey))
			return func(*sim.Session) sim.Hooks { return hooks(sim.Time(wait.Microseconds())) }, nil
		},
	}
}

func hooks(defaultWait sim.Time) sim.Hooks {
	deadline := func(job *sim.JobSpec) sim.Time {
		if wait := cmp.Or(job.MaxWait, defaultWait); wait > 0 {
			return job.Submit + wait
		}
		return sim.Never
	}
	vote := func(job *sim.Job) sim.Vote {
		if job.Overdue() {
			return sim.Permit
		}
		return sim.Abstain
	}
	return sim.Hooks{
		Deadline:  deadline,
		JobOrder:  func(a, b *sim.Job) int { return cmp.Compare(deadline(a.Spec), deadline(b.Spec)) },
		Admit:     func(job *sim.Job) sim.Verdict { return sim.Verdict{Vote: vote(job)} },
		Pipelined: vote,
		Promises:  sim.Promises{Steady: true, Local: true, LocalJobOrder: true, OnlyOverdue: true},
	}
}
