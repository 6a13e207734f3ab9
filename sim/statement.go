package sim

import (
	"errors"
	"fmt"

	"github.com/scoria-sim/scoria/sim/cluster"
)

// A Statement is a series of changes that can be undone as one. Statements
// nest: what an inner one neither commits nor discards belongs to the outer.
// Placements that are never committed hold their room until the cycle ends.
type Statement struct {
	s    *Session
	mark cluster.Mark
}

// Begin starts a statement.
func (s *Session) Begin() Statement {
	s.StopIfCanceled()
	return Statement{s, s.cluster.Mark()}
}

// Save remembers a value that a plugin is about to change, so that discarding
// the statement in progress restores it.
func (s *Session) Save(value *int64) { s.cluster.Save(value) }

// Lot draws a random number from 0 to n−1. Discarding a statement takes its draws back.
// A run with no seed draws as one with seed 0 does.
func (s *Session) Lot(n int) int { return s.cluster.Random.IntN(n) }

// Place puts a pending pod on a node: allocated if there is room now, and
// pipelined if it must wait for releasing pods.
func (st Statement) Place(pod *Pod, node *Node) { st.s.cluster.Place(pod, node) }

// Overcommit is Place for a scheduler that does not count all that a pod requests: the node need
// not have room.
func (st Statement) Overcommit(pod *Pod, node *Node) { st.s.cluster.Overcommit(pod, node) }

// Pipeline holds room on a node for a pending pod, which is not bound in this cycle.
func (st Statement) Pipeline(pod *Pod, node *Node) {
	if !st.s.evicts {
		panic(errors.New("an action pipelined a pod, but does not declare Evicts"))
	}
	st.s.cluster.Pipeline(pod, node)
}

// Evict evicts a running pod to make room for another or, if forPod is nil, for none.
// It loses the work since its last checkpoint, and is pending again once its grace period is over
// and its job is admitted: one that falls under its minimum may have to be admitted anew.
// The outcome must be [Preempted] or [Reclaimed]. The plugins are those that offered it, if any.
func (st Statement) Evict(pod, forPod *Pod, outcome Outcome, plugins ...string) {
	s := st.s
	if pod.Status() != PodRunning || !s.evicts {
		panic(fmt.Errorf("pod %s was evicted while not running, or by an action that does not declare Evicts", pod.Name()))
	}
	if outcome != Preempted && outcome != Reclaimed {
		panic(fmt.Errorf("pod %s was evicted with an outcome other than Preempted or Reclaimed", pod.Name()))
	}
	eviction := Eviction{Victim: pod, For: forPod, Outcome: outcome, Plugins: plugins}
	if evicting := s.options.Observer.Evicting; evicting != nil {
		evicting(s, new(eviction))
	}
	s.cluster.Evict(eviction)
}

// Commit binds the pods that the statement allocated and carries out its evictions.
func (st Statement) Commit() {
	for _, change := range st.s.cluster.Since(st.mark) {
		if change.Eviction != nil {
			st.s.work.BeginGrace(change.Eviction)
		} else if change.Pod != nil {
			st.s.Bind(change.Pod)
		}
	}
	st.s.cluster.Keep(st.mark)
}

// Bind starts a pod that is allocated, for good. [Statement.Commit] calls it.
func (s *Session) Bind(pod *Pod) { s.work.Bind(pod) }

// Discard undoes the statement, with its random draws, its samples and what plugins saved.
func (st Statement) Discard() { st.s.cluster.Undo(st.mark) }

// Nominate makes a node the first that is tried for a pod, from the next cycle until it is bound.
// Placing the pod again in this cycle withdraws that, but discarding a statement does not.
func (s *Session) Nominate(pod *Pod, node *Node) { s.cluster.Propose(pod, node) }

// Unplace makes a pod that is allocated or pipelined pending again.
func (s *Session) Unplace(pod *Pod) {
	if pod.Held() {
		s.cluster.Move(pod, PodPending)
	}
}

// Admit lets a Pending job into its queue. Its pods exist from the next cycle.
func (s *Session) Admit(job *Job) {
	if job.Phase() == JobPending {
		s.cluster.Admit(job)
		for i := 0; i < len(s.onAdmitted) && !job.Foreign(); i++ {
			s.onAdmitted[i](job)
		}
	}
}

// AdmitByDefault admits every Pending job, unless some action declares [Action.Admits]. An action
// that places pods calls it first.
func (s *Session) AdmitByDefault() {
	if !s.admits && s.cluster.PendingJobs > 0 {
		s.cycle.pending = s.Waiting(ToAdmit, s.cycle.pending[:0])
		for _, job := range s.cycle.pending {
			s.Admit(job)
		}
	}
}
