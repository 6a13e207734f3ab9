package world

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Kubernetes and its autoscalers taint a node that is unready, cordoned, under
// pressure or about to be removed. Such a taint describes the state of one
// machine, where any other describes what its pool is for.
var statePrefixes = []string{
	"node.kubernetes.io/", "node.cloudprovider.kubernetes.io/",
	"ToBeDeletedByClusterAutoscaler", "DeletionCandidateOfClusterAutoscaler", "karpenter.sh/disrupt",
}

func describesState(taint corev1.Taint) bool {
	return slices.ContainsFunc(statePrefixes, func(prefix string) bool { return strings.HasPrefix(taint.Key, prefix) })
}

// OutOfService reports whether the node is cordoned, or has a taint that keeps pods off
// it because of its state.
func (n *NodeSpec) OutOfService() bool {
	return n.Cordoned || slices.ContainsFunc(n.Taints, func(taint corev1.Taint) bool {
		return describesState(taint) && taint.Effect != corev1.TaintEffectPreferNoSchedule
	})
}

// Uncordon removes the node's cordon, and the taints that describe its state.
func (n *NodeSpec) Uncordon() {
	n.Cordoned = false
	n.Taints = slices.DeleteFunc(slices.Clone(n.Taints), describesState)
}

// ExpectedLength returns the user's estimate or, if there is none, an exact one.
func (j *JobSpec) ExpectedLength() Time {
	if j.Estimate > 0 {
		return j.Estimate
	}
	return j.Length()
}

// Length returns how long the job takes if no pod of it waits.
func (j *JobSpec) Length() (longest Time) {
	for r := range j.Roles {
		role := &j.Roles[r]
		if role.Pods == nil && role.Replicas > 0 {
			turns := Time(1)
			if role.Parallelism > 0 {
				turns += Time((role.Replicas - 1) / role.Parallelism)
			}
			longest = max(longest, role.Delay+min(role.Duration, MaxInstant/turns)*turns)
		}
		for _, pod := range role.Pods {
			longest = max(longest, pod.Delay+pod.Duration)
		}
	}
	return longest
}

// pause is the least time without arrivals that sets services apart from a trace.
const pause = Day

// CountServices returns how many of the jobs, which are in order, are services that ran before the
// trace began: a dump of a cluster has pods that are months old beside a few days of jobs. They
// come first, were all still running when the record ended, and are followed by
// a pause in the arrivals. The trace begins with the job after them.
// A recording needs no such guess, since it marks all that was running.
func CountServices(jobs []JobSpec) (count int) {
	for count < len(jobs)-1 && jobs[count].Underway {
		count++
	}
	if count > 0 {
		return count
	}
	var end Time
	for next := 1; next < len(jobs) && jobs[next-1].CutOff; next++ {
		last := &jobs[next-1]
		end = max(end, last.Submit+last.Length())
		if begins := jobs[next].Submit; begins-last.Submit >= pause && begins < end {
			count = next
		}
	}
	return count
}
