package sim

import (
	"errors"
	"slices"
)

// An attempt that fails and is discarded can leave three things behind, so no shortcut may
// skip it unless it does the same:
//
//   - A pod that was pipelined after evictions is proposed for that node, and nominated to
//     it when the cycle ends.
//   - Placing a pod otherwise withdraws what an earlier action of the cycle proposed.
//   - A nominated pod for which nodes were filtered may not preempt for the rest of the cycle.

func (p *Pod) nominationPrint() (sum uint64) {
	if p.nominated != nil {
		sum += mix(p.id + uint64(p.nominated.Index))
	}
	if p.proposed != nil {
		sum += mix(p.id - uint64(p.proposed.Index) - 1)
	}
	return sum
}

// setNomination keeps the job's count of nominees in step with the pod.
func (p *Pod) setNomination(nominated, proposed *Node) {
	if proposed == nominated {
		proposed = nil
	}
	if p.nominated != nil || p.proposed != nil {
		p.Job.nominees--
	}
	p.Job.print -= p.nominationPrint()
	p.nominated, p.proposed = nominated, proposed
	p.Job.print += p.nominationPrint()
	if nominated != nil || proposed != nil {
		p.Job.nominees++
	}
}

// proposes reports whether an earlier action of the cycle has proposed a nomination,
// which even a failed attempt to place the pod would withdraw.
func (j *Job) proposes() bool {
	for i := range j.Pods {
		if j.Pods[i].proposed != nil {
			return true
		}
	}
	return false
}

// filter notes that an action is filtering nodes for the pod, if an action may yet ask.
func (s *Session) filter(pod *Pod) {
	if s.current = pod; pod.nominated != nil && pod.filtered != s.cycle && (s.noting || s.preempting) {
		job := pod.Job
		if job.filtered != s.cycle {
			job.filtered, job.filteredPrint = s.cycle, 0
		}
		job.filteredPrint += pod.id << 8
		s.filteredPrint += pod.id
		pod.filtered = s.cycle
	}
}

// MayPreempt reports whether the pod's policy and its nomination let it preempt.
func (s *Session) MayPreempt(pod *Pod) bool {
	if !s.preempting {
		panic(errors.New("an action asked whether the pod may preempt, but does not declare Preempts"))
	}
	node := pod.nominated
	if pod.Role.Spec.NeverPreempts || node != nil && !node.present {
		return false
	}
	if node == nil {
		return true
	}
	s.current = pod
	s.readNode(node)
	p := s.search.planFor(pod)
	p.prepare(pod)
	if !p.passes(pod, node, true) {
		return true
	}
	// Kubernetes' filters fail on a pod that no action has prepared them for in
	// this cycle, and Volcano takes that as a sign that the node is still full.
	prepared := pod.filtered == s.cycle || len(s.plugins.filters) == 0
	if prepared && p.passes(pod, node, false) {
		return false
	}
	return node.releasing == 0 || !slices.ContainsFunc(node.pods, func(other *Pod) bool {
		return other.status == PodReleasing && other.Role.Spec.Priority < pod.Role.Spec.Priority
	})
}
