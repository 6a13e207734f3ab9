package sim

import (
	"slices"

	"github.com/scoria-sim/scoria/sim/waitq"
)

// preludes returns the steps that come before the actions, for pods whose place the scheduler does not decide.
func (s *Session) preludes(scheduler Scheduler) (steps []Action) {
	w := s.World()
	if slices.ContainsFunc(scheduler.Actions, func(a Action) bool { return a.Alone }) {
		return nil
	}
	// Jobs that are underway come first, since a record begins with them.
	for j := 0; j < len(w.Jobs) && w.Jobs[j].Submit == w.Jobs[0].Submit && steps == nil; j++ {
		if w.Jobs[j].Underway {
			steps = append(steps, Action{Name: "underway", Open: resumeUnderway})
		}
	}
	if slices.ContainsFunc(w.Queues, func(q QueueSpec) bool { return q.Name == NoQueue }) {
		s.cluster.SetsApart = true
		steps = append(steps, Action{Name: "other schedulers", Open: placeForeign})
	}
	return steps
}

// placeForeign stands in for other schedulers. It binds each of their pods that has room, in
// order of arrival, on the node that the configuration's filters and scores choose.
func placeForeign(s *Session) func() {
	var jobs []*Job
	var pods []*Pod
	return func() {
		jobs = s.Waiting(waitq.ToPlaceByOthers, jobs[:0])
		for _, job := range jobs {
			pods = s.PendingPods(job, pods[:0])
			for _, pod := range pods {
				statement := s.Begin()
				if node := s.BestNode(pod); node != nil && (pod.Shape.BestEffort || node.HasRoomNow(pod.Shape)) {
					statement.Place(pod, node)
					statement.Commit()
				} else {
					statement.Discard()
				}
			}
		}
	}
}

// resumeUnderway admits the jobs that were running and, once their pods exist, puts those back on their nodes.
func resumeUnderway(s *Session) func() {
	nodes := map[string]*Node{}
	for _, node := range s.Nodes() {
		nodes[node.Spec.Name] = node
	}
	start := s.World().Jobs[0].Submit
	return func() {
		if s.Now() != start {
			return
		}
		statement := s.Begin()
		for _, job := range slices.Collect(s.Jobs()) {
			if !job.Spec.Underway {
				continue
			}
			s.Admit(job)
			for i := range job.Pods {
				pod := &job.Pods[i]
				if specs := pod.Role.Spec.Pods; specs != nil && pod.Status() == PodPending && specs[pod.Index].RecordedStart <= start {
					if node := nodes[specs[pod.Index].Node]; node != nil && node.Present() && node.HasRoomNow(pod.Shape) && !pod.HasSiblingOn(node) {
						statement.Place(pod, node)
					}
				}
			}
		}
		statement.Commit()
	}
}
