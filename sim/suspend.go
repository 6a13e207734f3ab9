package sim

import "github.com/scoria-sim/scoria/sim/cluster"

// suspensions has the pods that this cycle has suspended. They are pending, but their stays go on
// until the cycle ends, so that one which is back on its node by then has never left.
type suspensions struct {
	pods []*Pod
	// since has, for each that is still away, the newcomers when it left.
	since map[*Pod]int
	// returns counts the pods that came back after a newcomer.
	returns int
}

// newcomers rises whenever a pod is bound, other than to undo its suspension.
func (s *Session) newcomers() int { return len(s.record.Stays) + s.suspensions.returns }

// Suspend takes a job's running pods off their nodes at once, with no grace period. They are
// pending again, keep all their work, and pay [Options.Restore] when they next start. A pod that is
// bound to the same node within this cycle has never left, and pays nothing.
//
// Discarding a statement does not undo it, but [Session.Resume] does. Do not call it during a [Pass].
func (s *Session) Suspend(job *Job) {
	for i := range job.Pods {
		s.SuspendPod(&job.Pods[i])
	}
}

// SuspendPod is [Session.Suspend] for one pod, and shrinks an elastic job. If the cycle leaves pods
// that work together under their minimum, the rest are suspended too.
func (s *Session) SuspendPod(pod *Pod) {
	if pod.Status() != PodRunning {
		return
	}
	away := &s.suspensions
	if away.since == nil {
		away.since = map[*Pod]int{}
	}
	away.pods, away.since[pod] = append(away.pods, pod), s.newcomers()
	s.cluster.Suspend(pod)
}

// Resume binds the job's suspended pods to the nodes that they had, and reports whether it could.
// If one cannot go there now, it binds none. A suspended job may also be placed like any other.
func (s *Session) Resume(job *Job) bool {
	st, resumed, asItWas := s.Begin(), false, true
	for i := range job.Pods {
		pod := &job.Pods[i]
		stay := s.lastStay(pod)
		if pod.Status() != PodPending || stay == nil || stay.End != Never && stay.Outcome != Suspended {
			continue
		}
		// The filters need not agree to a state that there already was. A pod from an earlier one makes it new.
		then, away := s.suspensions.since[pod]
		node := s.Nodes()[stay.Node]
		asItWas = asItWas && away && then == s.newcomers()
		if !s.canStart(pod, node, asItWas) {
			st.Discard()
			return false
		}
		s.cluster.PlaceAgain(pod, node)
		resumed = true
	}
	st.Commit()
	return resumed
}

// Move suspends the job and binds its pending pods, in their order in the job, each to one of the
// nodes. If one cannot go there now, it leaves the job as it was and returns false.
func (s *Session) Move(job *Job, nodes ...*Node) bool {
	ran := job.Count(PodRunning) > 0
	s.Suspend(job)
	st := s.Begin()
	for i := 0; i < len(job.Pods) && len(nodes) > 0; i++ {
		if pod := &job.Pods[i]; pod.Status() == PodPending {
			if !s.canStart(pod, nodes[0], false) {
				break
			}
			st.Place(pod, nodes[0])
			nodes = nodes[1:]
		}
	}
	if len(nodes) == 0 {
		st.Commit()
		return true
	}
	if st.Discard(); ran {
		s.Resume(job)
	}
	return false
}

func (s *Session) canStart(pod *Pod, node *Node, unfiltered bool) bool {
	if !node.Present() || pod.HasSiblingOn(node) || !pod.Shape.BestEffort && (!node.HasRoom(pod.Shape) || !node.HasRoomNow(pod.Shape)) {
		return false
	}
	if unfiltered {
		return true
	}
	plan := s.search.PlainPlan(pod)
	plan.Prepare(pod)
	return plan.Passes(pod, node)
}

// comesBack is called for a pod that is being bound, and reports whether its stay just goes on.
func (s *Session) comesBack(pod *Pod) bool {
	then, away := s.suspensions.since[pod]
	if !away {
		return false
	}
	if int(s.stayOf(pod).Node) != pod.Node().Index {
		s.endSuspended(pod)
		return false
	}
	if then != s.newcomers() {
		s.suspensions.returns++
	}
	delete(s.suspensions.since, pod)
	s.cluster.Move(pod, PodRunning)
	if s.pacing != nil { // its neighbours may have changed while it was away
		s.pacing.markNode(pod.Node())
	}
	return true
}

// settleSuspensions is called when a cycle has ended.
func (s *Session) settleSuspensions() {
	away := &s.suspensions
	for i := 0; i < len(away.pods); i++ {
		pod := away.pods[i]
		if _, still := away.since[pod]; !still {
			continue
		}
		s.endSuspended(pod)
		if job := pod.Job; job.Together() && job.Count(PodRunning) > 0 && job.Occupying() < int(job.Spec.MinAvailable) {
			s.Suspend(job)
		}
	}
	away.pods = away.pods[:0]
}

func (s *Session) endSuspended(pod *Pod) {
	delete(s.suspensions.since, pod)
	s.stayOf(pod).Outcome, s.cycle.progress = Suspended, true
	if !cluster.ProgressOf(pod).Works || s.stopWork(pod, true) == 0 {
		s.loops.evicted(&Eviction{Victim: pod, Outcome: Suspended}, s.Now()) // it may never get past its restore
	}
	s.endStay(pod)
}
