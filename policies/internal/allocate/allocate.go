// Package allocate is Volcano's allocate action.
package allocate

import (
	"slices"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
)

// Action declares the action.
func Action() policies.Action {
	return policies.Action{
		Name:      "allocate",
		Summary:   "places the pods of admitted jobs, a gang at a time",
		Arguments: []policies.Argument{{Name: "predicateErrorCacheEnable", Kind: policies.Bool, Default: "true"}},
		Steady:    true,
		New: func(args policies.Arguments) (func(*sim.Session) func(), error) {
			remembers := args.Bool("predicateErrorCacheEnable")
			return func(s *sim.Session) func() { return open(s, remembers) }, nil
		},
	}
}

type action struct {
	s                 *sim.Session
	admits, remembers bool
	// resumed has the attempts that get another turn in this cycle.
	resumed map[*sim.Job]attempt
	pods    []*sim.Pod // backs the attempts of this cycle
	jobs    []*sim.Job
}

// An attempt is how far a job has got in this cycle.
type attempt struct {
	untried []*sim.Pod
	failed  []*sim.Role
}

func open(s *sim.Session, remembers bool) func() {
	a := &action{s: s, admits: !s.HasAction("enqueue"), remembers: remembers, resumed: map[*sim.Job]attempt{}}
	// Diagnose remembers if this action does, even should every attempt be skipped.
	s.RememberRejections(remembers)
	s.RememberRejections(false)
	return a.run
}

func (a *action) run() {
	s := a.s
	if a.admits {
		a.jobs = s.Waiting(sim.ToAdmit, a.jobs[:0])
		for _, job := range a.jobs {
			s.Admit(job)
		}
	}
	pass := s.Pass(sim.ToPlace)
	for job := range pass.Jobs() {
		if recall := job.Recall(); recall != nil && !s.Ready(job) {
			s.Once(recall, []*sim.Job{job}, func() { a.turn(pass, job) })
		} else {
			a.turn(pass, job)
		}
	}
	if a.pods = a.pods[:0]; len(a.resumed) > 0 {
		clear(a.resumed)
	}
}

func (a *action) turn(pass *sim.Pass, job *sim.Job) {
	s, try := a.s, a.attempt(job)
	st := s.Begin()
	s.RememberRejections(a.remembers)
	a.place(st, job, &try)
	s.RememberRejections(false)
	switch {
	case s.Ready(job):
		st.Commit()
		if len(try.untried) > 0 {
			a.resumed[job] = try
			pass.Again(job)
		}
	case !s.Pipelined(job):
		st.Discard()
	}
}

func (a *action) attempt(job *sim.Job) attempt {
	if try, resumed := a.resumed[job]; resumed {
		return try
	}
	start := len(a.pods)
	a.pods = a.s.PendingPods(job, a.pods)
	return attempt{untried: slices.DeleteFunc(a.pods[start:], func(pod *sim.Pod) bool { return pod.Shape.BestEffort })}
}

// place tries the job's pods in order until the job is ready or cannot become so.
func (a *action) place(st sim.Statement, job *sim.Job, try *attempt) {
	for len(try.untried) > 0 {
		pod := try.untried[0]
		try.untried = try.untried[1:]
		if slices.Contains(try.failed, pod.Role) || !a.s.Allocatable(pod) {
			continue
		}
		if node := a.s.BestNode(pod); node != nil {
			if st.Place(pod, node); a.s.Ready(job) {
				return
			}
		} else if try.failed = append(try.failed, pod.Role); !mayGetReady(job, try.failed) {
			return
		}
	}
}

// mayGetReady reports whether the job can do without more pods of the failed roles.
func mayGetReady(job *sim.Job, failed []*sim.Role) bool {
	minimum := int(job.Spec.MinAvailable)
	if minimum >= len(job.Pods)-job.Count(sim.PodAbsent) {
		return false
	}
	if job.RoleMinimums() {
		return !slices.ContainsFunc(failed, func(role *sim.Role) bool { return role.ReadyCount() < int(role.Spec.MinAvailable) })
	}
	possible := job.Occupying() + job.Count(sim.PodPending)
	for _, role := range failed {
		possible -= role.Count(sim.PodPending)
	}
	return possible >= minimum
}
