// Package backfill is Volcano's backfill action.
package backfill

import (
	"slices"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
)

// Action declares the action.
func Action() policies.Action {
	return policies.Action{
		Name:      "backfill",
		Summary:   "places the pods that request nothing",
		Arguments: []policies.Argument{{Name: "predicateErrorCacheEnable", Kind: policies.Bool, Default: "true"}},
		Steady:    true,
		New:       policies.Fixed(open),
	}
}

func open(s *sim.Session) func() {
	var jobs []*sim.Job
	var pods []*sim.Pod
	return func() {
		jobs = s.Waiting(sim.ToBackfill, jobs[:0])
		if len(jobs) == 0 {
			return
		}
		pods = list(s, jobs, pods[:0])
		for _, pod := range pods {
			if pod.Shape.BestEffort {
				place(s, pod)
			}
		}
	}
}

// list appends the jobs' pending pods in the order of queue, job and pod, which
// no placement then changes.
func list(s *sim.Session, jobs []*sim.Job, pods []*sim.Pod) []*sim.Pod {
	jobs = slices.DeleteFunc(jobs, func(job *sim.Job) bool { return !s.Valid(job) })
	for _, job := range jobs {
		for i := 0; i < len(job.Pods) && job.Count(sim.PodPipelined) > 0; i++ {
			if pod := &job.Pods[i]; pod.Shape.BestEffort && pod.Status() == sim.PodPipelined {
				s.Unplace(pod)
			}
		}
	}
	slices.SortFunc(jobs, func(a, b *sim.Job) int {
		if a.Queue != b.Queue {
			return s.CompareQueues(a.Queue, b.Queue)
		}
		return s.CompareJobs(a, b)
	})
	for _, job := range jobs {
		pods = s.PendingPods(job, pods)
	}
	return pods
}

// place holds a node for the pod, and binds all that its job holds if it is ready.
func place(s *sim.Session, pod *sim.Pod) {
	node := s.BestNode(pod)
	if node == nil {
		return
	}
	job, st := pod.Job, s.Begin()
	st.Place(pod, node)
	if !s.Ready(job) {
		return
	}
	st.Commit()
	for i := 0; i < len(job.Pods) && job.Count(sim.PodAllocated) > 0; i++ {
		s.Bind(&job.Pods[i])
	}
}
