package autoscale

import (
	"slices"

	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/world"
)

// The defaults of unremovable-node-recheck-timeout and max-scale-down-parallelism.
const (
	recheckAfter = 5 * world.Minute
	mostAtOnce   = 10
)

// noteUsage brings the list of the nodes under the threshold up to date.
func (a *Scaler) noteUsage() {
	for _, i := range a.usage.Drain() {
		m := a.members[i]
		if m == nil {
			continue
		}
		low := m.Present() && a.underThreshold(m.Node)
		if low != m.low {
			at, _ := slices.BinarySearchFunc(a.low, m.Index, func(other *member, index int) int { return other.Index - index })
			if low {
				a.low = slices.Insert(a.low, at, m)
			} else {
				a.low, m.unneeded = slices.Delete(a.low, at, at+1), world.Never
			}
		}
		m.low, m.changed = low, true
	}
}

// underThreshold goes by a node's GPUs if it has any, and otherwise by the fuller of its CPU and memory.
func (a *Scaler) underThreshold(node *cluster.Node) bool {
	under := func(r world.Resource, threshold float64) bool {
		return float64(node.Used()[r])/float64(max(node.Capacity()[r], 1)) <= threshold
	}
	if a.gpu >= 0 && node.Capacity()[a.gpu] > 0 {
		return under(a.gpu, a.ScaleDownGPUUtilizationThreshold)
	}
	return under(world.CPU, a.ScaleDownUtilizationThreshold) && under(world.Memory, a.ScaleDownUtilizationThreshold)
}

// scaleDown judges the nodes under the threshold, and orders away those that have been unneeded
// for long enough. Empty ones come first, so that no pod is expected to move to one.
func (a *Scaler) scaleDown(mayRemove bool) {
	a.timer = world.Never
	drained := false
	for _, empty := range [...]bool{true, false} {
		for _, m := range slices.Backward(a.low) {
			if m.state != up || (len(m.UnsortedPods()) == 0) != empty {
				continue
			}
			due := mayRemove && !drained && len(a.leaving) < mostAtOnce && a.now-m.unneeded > a.ScaleDownUnneededTime
			a.judge(m, due)
			switch {
			case m.unneeded != world.Never && due:
				m.become(leaving)
				a.leaving, drained = append(a.leaving, Change{a.now, m.Node, false}), !empty
			case m.unneeded != world.Never:
				a.timer = min(a.timer, max(m.unneeded+a.ScaleDownUnneededTime+1, a.calm))
			case m.recheck > a.now:
				a.timer = min(a.timer, m.recheck)
			}
		}
	}
}

// judge decides whether a node is unneeded. Whether its pods can move is asked when it would become
// so, when they change, and when it is due to go.
func (a *Scaler) judge(m *member, due bool) {
	switch {
	case m.pool.size() <= m.pool.Min || m.expectsIn == a.now || m.recheck > a.now:
		m.unneeded = world.Never
	case m.unneeded != world.Never && !m.changed && !due:
	case a.podsCanMove(m):
		m.unneeded, m.changed = min(m.unneeded, a.now), false
	default:
		m.unneeded, m.recheck = world.Never, a.now+recheckAfter
	}
}

// podsCanMove reports whether all of a node's pods may be evicted, and have room on nodes that are needed.
func (a *Scaler) podsCanMove(from *member) bool {
	if len(from.UnsortedPods()) == 0 {
		return true
	}
	if slices.ContainsFunc(from.UnsortedPods(), a.pinned) {
		return false
	}
	defer a.trial.undo(len(a.trial.steps))
	pods := slices.Clone(from.Pods())
	for _, pod := range pods {
		a.trial.suppose(pod, from.Node, -1)
	}
	a.trial.fill(a.c.Nodes, func(at int) bool {
		m := a.members[at]
		return m == nil && a.c.Nodes[at].Present() || m != nil && m != from && m.state == up && m.unneeded == world.Never
	})
	return !slices.ContainsFunc(pods, func(pod *cluster.Pod) bool {
		return !expendable(pod) && a.trial.firstFit(pod.Replacement(), 0) == nil
	})
}

// pinned reports whether a pod keeps its node in the fleet. Kubernetes' own controllers make no
// gangs, so a job whose pods need one another stands for one of a custom controller.
func (a *Scaler) pinned(pod *cluster.Pod) bool {
	job, role := pod.Job.Spec, pod.Role.Spec
	guarded := role.Unpreemptable || role.Critical || len(pod.Shape.Constraints.Budgets) > 0 ||
		a.SkipNodesWithCustomControllerPods && (job.Together || job.MinAvailable > 1)
	return pod.Status() != cluster.PodRunning || guarded && !expendable(pod)
}
