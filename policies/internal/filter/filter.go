// Package filter has Kubernetes' filters that look at one pod and one node, for any scheduler that
// borrows them. Those that count other pods are in packages podaffinity and spread. Each function
// opens one for a run, and adds to the hooks what it needs.
package filter

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/scoria-sim/scoria/internal/bitset"
	"github.com/scoria-sim/scoria/policies/internal/match"
	"github.com/scoria-sim/scoria/sim"
)

// unless returns the reason if the check did not pass.
func unless(passed bool, reason string) string {
	if passed {
		return ""
	}
	return reason
}

// PodCount keeps a node within its limit on pods.
func PodCount(s *sim.Session, _ *sim.Hooks) sim.Filter {
	return sim.Filter{
		Name: "podcount", Reads: sim.ReadsUsage, Resolvable: true, CountsPods: true,
		// Otherwise the test for room has already said the same.
		Applies: func(shape *sim.Shape) bool { return shape.BestEffort || s.Evicts() },
		Check: func(_ *sim.Pod, node *sim.Node) string {
			return unless(node.Requested()[sim.Pods] < node.Capacity()[sim.Pods], "too many pods")
		},
	}
}

// Cordon keeps pods off cordoned nodes.
func Cordon(s *sim.Session, _ *sim.Hooks) sim.Filter {
	taints := []corev1.Taint{{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}}
	return sim.Filter{
		Name: "unschedulable", Reads: sim.ReadsSpecs,
		Check: func(pod *sim.Pod, node *sim.Node) string {
			return unless(!node.Spec.Cordoned || match.Tolerates(pod.Shape.Constraints, &taints[0]), "cordoned")
		},
		Narrow: byTaint(s.World(), func(node *sim.NodeSpec) []corev1.Taint {
			if node.Cordoned {
				return taints
			}
			return nil
		}),
	}
}

// NodeAffinity matches the node selector and required node affinity.
func NodeAffinity(s *sim.Session, _ *sim.Hooks) sim.Filter {
	matches := match.NewIndex(s)
	return sim.Filter{
		Name: "nodeaffinity", Reads: sim.ReadsSpecs,
		Applies: func(shape *sim.Shape) bool { return match.HasRequired(shape.Constraints) },
		Check: func(pod *sim.Pod, node *sim.Node) string {
			switch c := pod.Shape.Constraints; {
			case matches.Of(c).Has(node.Index):
				return ""
			case c.Affinity == nil:
				return "does not match the node selector"
			default:
				return "does not match the node selector or affinity"
			}
		},
		Narrow: func(pod *sim.Pod, nodes bitset.Set) { nodes.Keep(matches.Of(pod.Shape.Constraints)) },
	}
}

// Taints keeps pods off nodes with taints that they do not tolerate.
func Taints(s *sim.Session, _ *sim.Hooks) sim.Filter {
	return sim.Filter{
		Name: "tainttoleration", Reads: sim.ReadsSpecs,
		Check: func(pod *sim.Pod, node *sim.Node) string {
			return unless(match.ToleratesNode(pod.Shape.Constraints, node.Spec), "has a taint that is not tolerated")
		},
		Narrow: byTaint(s.World(), func(node *sim.NodeSpec) []corev1.Taint { return node.Taints }),
	}
}

// byTaint returns a Narrow that asks about each hard taint once, however many nodes have it.
func byTaint(w *sim.World, taintsOf func(*sim.NodeSpec) []corev1.Taint) func(*sim.Pod, bitset.Set) {
	holders := map[corev1.Taint][]int{}
	for i := range w.Nodes {
		for _, taint := range taintsOf(&w.Nodes[i]) {
			if taint.Effect != corev1.TaintEffectPreferNoSchedule {
				taint.TimeAdded = nil
				holders[taint] = append(holders[taint], i)
			}
		}
	}
	return func(pod *sim.Pod, nodes bitset.Set) {
		for taint, tainted := range holders {
			if !match.Tolerates(pod.Shape.Constraints, &taint) {
				for _, i := range tainted {
					nodes.Remove(i)
				}
			}
		}
	}
}
