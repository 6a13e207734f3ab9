package sim

// Suspend takes a job's running pods off their nodes at once, with no grace period. They are
// pending again, keep all their work, and pay [Options.Restore] when they next start. A pod that is
// bound to the same node within this cycle has never left, and pays nothing.
//
// Discarding a statement does not undo it, but [Session.Resume] does. Do not call it during a [Pass].
func (s *Session) Suspend(job *Job) { s.work.Suspend(job) }

// SuspendPod is [Session.Suspend] for one pod, and shrinks an elastic job. If the cycle leaves pods
// that work together under their minimum, the rest are suspended too.
func (s *Session) SuspendPod(pod *Pod) { s.work.SuspendPod(pod) }

// Resume binds the job's suspended pods to the nodes that they had, and reports whether it could.
// If one cannot go there now, it binds none. A suspended job may also be placed like any other.
func (s *Session) Resume(job *Job) bool {
	pods := make([]*Pod, len(job.Pods))
	for i := range pods {
		pods[i] = &job.Pods[i]
	}
	return s.ResumePods(pods)
}

// ResumePods is [Session.Resume] for some of a job's pods.
func (s *Session) ResumePods(pods []*Pod) bool {
	st, resumed, asItWas := s.Begin(), false, true
	for _, pod := range pods {
		stay := s.work.LastStay(pod)
		if pod.Status() != PodPending || stay == nil || stay.End != Never && stay.Outcome != Suspended {
			continue
		}
		// The filters need not agree to a state that there already was. A pod from an earlier one makes it new.
		node := s.Nodes()[stay.Node]
		asItWas = asItWas && s.work.JustLeft(pod)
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
