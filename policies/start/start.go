// Package start has the two steps that most actions for training jobs are made of: starting a job
// as a whole, and running jobs in an order, with those that come later making way.
package start

import (
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// Job binds as many of the job's pending pods as fit now, or none if those are under its minimum, and
// reports whether it bound any. Each takes the node that the plugins like best, among those that the
// filters pass. If the job's speed depends on its spread, it gets the narrowest that has room for all.
func Job(s *sim.Session, job *sim.Job, filters ...sim.Filter) bool {
	if !eligible(s, job) {
		return false
	}
	pods := neededFirst(job, s.PendingPods(job, nil))
	for _, spread := range s.Spreads(job) {
		if place(s, pods, 0, append(slices.Clip(filters), s.RoomWithin(spread, alike(pods)))) {
			return true
		}
	}
	return place(s, pods, len(pods)-Lacks(job), filters)
}

// Try is [Job] with the caller's choice of a node for each pod, or of none. It only places the pods, and
// reports whether they are enough: the caller then commits the statement, or discards it.
func Try(s *sim.Session, st sim.Statement, job *sim.Job, choose func(*sim.Pod) *sim.Node) bool {
	if !eligible(s, job) {
		return false
	}
	pods := neededFirst(job, s.PendingPods(job, nil))
	return try(s, st, pods, len(pods)-Lacks(job), choose)
}

func eligible(s *sim.Session, job *sim.Job) bool {
	return job.Count(sim.PodPending) > 0 && job.Phase() != sim.JobPending && s.Valid(job) && !s.Overused(job.Queue)
}

// Lacks returns how many more pods the job needs, if it is to gain any.
func Lacks(job *sim.Job) int { return max(int(job.Spec.MinAvailable)-job.Occupying(), 1) }

func alike(pods []*sim.Pod) (count int) {
	for _, pod := range pods {
		if pod.Shape == pods[0].Shape {
			count++
		}
	}
	return count
}

// neededFirst keeps one role's spare pods from taking the room of another's minimum.
func neededFirst(job *sim.Job, pods []*sim.Pod) []*sim.Pod {
	if len(job.Roles) == 1 || !job.RoleMinimums() {
		return pods
	}
	var needed, spare []*sim.Pod
	taken := make([]int, len(job.Roles))
	for _, pod := range pods {
		if taken[pod.Role.Index]++; pod.Role.Occupying()+taken[pod.Role.Index] <= int(pod.Role.Spec.MinAvailable) {
			needed = append(needed, pod)
		} else {
			spare = append(spare, pod)
		}
	}
	return append(needed, spare...)
}

// place binds the pods, or all but at most so many.
func place(s *sim.Session, pods []*sim.Pod, spare int, filters []sim.Filter) bool {
	st := s.Begin()
	if !try(s, st, pods, spare, func(pod *sim.Pod) *sim.Node { return s.BestNodeWith(pod, "start", filters...) }) {
		st.Discard()
		return false
	}
	st.Commit()
	return true
}

func try(s *sim.Session, st sim.Statement, pods []*sim.Pod, spare int, choose func(*sim.Pod) *sim.Node) bool {
	job := pods[0].Job
	var refused *sim.Shape
	for i := 0; i < len(pods) && spare >= 0; i++ {
		pod := pods[i]
		if pod.Shape != refused && s.Allocatable(pod) {
			if node := choose(pod); node != nil && (pod.Shape.BestEffort || node.HasRoomNow(pod.Shape)) {
				st.Place(pod, node)
				continue
			}
		}
		refused, spare = pod.Shape, spare-1
	}
	short := func(role sim.Role) bool {
		return role.Occupying() < int(min(role.Spec.MinAvailable, role.Spec.Replicas-int32(role.Unmade())))
	}
	return spare >= 0 && job.Occupying() >= int(job.Spec.MinAvailable) && (!job.RoleMinimums() || !slices.ContainsFunc(job.Roles, short)) && s.Ready(job)
}
