package hook

import (
	"cmp"
	"slices"

	"github.com/scoria-sim/scoria/sim/cluster"
)

// A Refusal is a verdict against, with the plugin that gave it.
type Refusal struct {
	Verdict
	Plugin string
}

// RefusesAdmission holds the vote on admitting a Pending job.
func (s *Set) RefusesAdmission(job *cluster.Job) (Refusal, bool) {
	permitted := false
	for i := range s.admit {
		h := &s.admit[i]
		if permitted && h.Tier != s.admit[i-1].Tier {
			break
		}
		verdict := h.Call(job)
		if verdict.Vote < Abstain {
			return Refusal{verdict, h.Plugin}, true
		}
		permitted = permitted || verdict.Vote > Abstain
	}
	return Refusal{}, false
}

// Pipelined holds the vote on letting a job that is not ready keep its placements.
func (s *Set) Pipelined(job *cluster.Job) bool {
	permitted := false
	for i := range s.pipelined {
		h := &s.pipelined[i]
		if permitted && h.Tier != s.pipelined[i-1].Tier {
			break
		}
		vote := h.Call(job)
		if vote < Abstain {
			return false
		}
		permitted = permitted || vote > Abstain
	}
	return true
}

// RefusesAllocation returns the first refusal to let the pod's queue have it.
func (s *Set) RefusesAllocation(pod *cluster.Pod) (Refusal, bool) {
	for i := range s.allocatable {
		if verdict := s.allocatable[i].Call(pod); verdict.Vote < Abstain {
			return Refusal{verdict, s.allocatable[i].Plugin}, true
		}
	}
	return Refusal{}, false
}

// Overused reports whether the queue is to get nothing more in this cycle, and who says so.
func (s *Set) Overused(queue *cluster.Queue) (plugin string, overused bool) {
	for i := range s.overused {
		if s.overused[i].Call(queue) {
			return s.overused[i].Plugin, true
		}
	}
	return "", false
}

func all[T any](hooks []Named[func(T) bool], subject T) bool {
	for i := range hooks {
		if !hooks[i].Call(subject) {
			return false
		}
	}
	return true
}

// Valid reports whether the job may be scheduled at all.
func (s *Set) Valid(job *cluster.Job) bool { return all(s.valid, job) }

// Ready reports whether the job's placements may be bound.
func (s *Set) Ready(job *cluster.Job) bool { return all(s.ready, job) }

// Preemptive reports whether the pod's queue may reclaim for it.
func (s *Set) Preemptive(pod *cluster.Pod) bool { return all(s.preemptive, pod) }

// Starving reports whether the job wants more than it has, and so may evict.
func (s *Set) Starving(job *cluster.Job) bool {
	for i := 0; i < len(s.starving) && s.starving[i].Tier == s.starving[0].Tier; i++ {
		if !s.starving[i].Call(job) {
			return false
		}
	}
	return len(s.starving) > 0
}

// firstOpinion returns the first answer that is not 0.
func firstOpinion[T any](orders []Named[func(a, b T) int], a, b T) int {
	for i := range orders {
		if opinion := orders[i].Call(a, b); opinion != 0 {
			return opinion
		}
	}
	return 0
}

// CompareJobs orders jobs by the plugins, then by arrival. It and CompareQueues spell out
// firstOpinion, which is not inlined.
func (s *Set) CompareJobs(a, b *cluster.Job) int {
	for i := range s.jobOrder {
		if opinion := s.jobOrder[i].Call(a, b); opinion != 0 {
			return opinion
		}
	}
	return cmp.Compare(a.Index, b.Index)
}

// CompareQueues orders queues by the plugins, then by name.
func (s *Set) CompareQueues(a, b *cluster.Queue) int {
	for i := range s.queueOrder {
		if opinion := s.queueOrder[i].Call(a, b); opinion != 0 {
			return opinion
		}
	}
	return cmp.Compare(a.Index, b.Index)
}

func (s *Set) comparePods(a, b *cluster.Pod) int {
	if opinion := firstOpinion(s.podOrder, a, b); opinion != 0 {
		return opinion
	}
	return cluster.ByAge(a, b)
}

// PendingPods appends the job's pending pods to pods, in pod order.
func (s *Set) PendingPods(job *cluster.Job, pods []*cluster.Pod) []*cluster.Pod {
	start := len(pods)
	for i := range job.Pods {
		if pod := &job.Pods[i]; pod.Status() == cluster.PodPending {
			pods = append(pods, pod)
		}
	}
	if len(job.Roles) > 1 || !s.Assume.RolePodOrder {
		slices.SortFunc(pods[start:], s.comparePods)
	}
	return pods
}

// CompareVictims returns a negative number if a is evicted before b to make room for a pod of
// the evictor's: in reverse order of queue, of job and of pod.
func (s *Set) CompareVictims(a, b *cluster.Pod, evictor *cluster.Queue) int {
	if a.Job.Queue != b.Job.Queue {
		for _, order := range s.victimQueueOrder {
			if opinion := order.Call(a.Job.Queue, b.Job.Queue, evictor); opinion != 0 {
				return opinion
			}
		}
		return s.CompareQueues(b.Job.Queue, a.Job.Queue)
	}
	if a.Job != b.Job {
		if opinion := firstOpinion(s.jobOrder, b.Job, a.Job); opinion != 0 {
			return opinion
		}
	}
	return s.comparePods(b, a)
}
