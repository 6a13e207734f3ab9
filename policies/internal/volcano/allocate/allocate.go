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
			cachesErrors := args.Bool("predicateErrorCacheEnable")
			return func(s *sim.Session) func() { return open(s, cachesErrors) }, nil
		},
	}
}

type action struct {
	s *sim.Session
	// rejected is Volcano's predicate error cache, or nil if that is off.
	rejected *sim.Rejected
	// resumed has the attempts that get another turn in this cycle.
	resumed map[*sim.Job]attempt
	pods    []*sim.Pod // backs the attempts of this cycle
	replay  *replay    // nil unless the run allows it
}

// An attempt is how far a job has got in this cycle.
type attempt struct {
	untried []*sim.Pod
	failed  []*sim.Role
}

func open(s *sim.Session, cachesErrors bool) func() {
	a := &action{s: s, resumed: map[*sim.Job]attempt{}, replay: newReplay(s)}
	if cachesErrors {
		a.rejected = &sim.Rejected{Reason: "was rejected for an earlier pod of the role, and predicateErrorCacheEnable keeps it so"}
		s.DiagnoseWith(a.rejected)
	}
	return a.run
}

func (a *action) run() {
	a.s.AdmitByDefault()
	if a.replay != nil && a.replay.run() {
		return
	}
	pass := a.s.Pass(sim.ToPlace)
	for job := range pass.Jobs() {
		a.turn(pass, job)
	}
	a.pods = a.pods[:0]
	if len(a.resumed) > 0 {
		clear(a.resumed)
	}
}

func (a *action) turn(pass *sim.Pass, job *sim.Job) {
	s, try := a.s, a.attempt(job)
	st := s.Begin()
	a.rejected.Reset()
	a.place(st, job, &try)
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
		// Volcano does not take one pod without a role to speak for the others.
		hopeless := !pod.Role.Spec.Roleless && slices.Contains(try.failed, pod.Role)
		if hopeless || !a.s.Allocatable(pod) {
			continue
		}
		if node := a.s.BestNodeExcept(pod, a.rejected); node != nil {
			st.Place(pod, node)
			if a.s.Ready(job) {
				return
			}
			continue
		}
		if !slices.Contains(try.failed, pod.Role) {
			try.failed = append(try.failed, pod.Role)
		}
		if !mayGetReady(job, try.failed) {
			return
		}
	}
}

// mayGetReady reports whether the job can do without more pods of the failed roles.
func mayGetReady(job *sim.Job, failed []*sim.Role) bool {
	minimum := int(job.Spec.MinAvailable)
	if minimum >= len(job.Pods)-job.Unmade() {
		return false
	}
	if job.RoleMinimums() {
		return !slices.ContainsFunc(failed, func(role *sim.Role) bool {
			return !role.Spec.Roleless && role.ReadyCount() < int(role.Spec.MinAvailable)
		})
	}
	possible := job.Occupying() + job.Count(sim.PodPending)
	for i := range job.Roles {
		// To Volcano, all pods without a role have the same one.
		role := &job.Roles[i]
		if slices.ContainsFunc(failed, func(f *sim.Role) bool { return f == role || f.Spec.Roleless && role.Spec.Roleless }) {
			possible -= role.Count(sim.PodPending)
		}
	}
	return possible >= minimum
}
