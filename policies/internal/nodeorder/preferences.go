package nodeorder

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/scoria-sim/scoria/policies/internal/match"
	"github.com/scoria-sim/scoria/sim"
)

// taintToleration prefers the nodes with the fewest soft taints that the pod
// does not tolerate.
func taintToleration(*sim.Session) sim.Term {
	return sim.Term{
		Reads: sim.ReadsSpecs, Whole: true,
		Score: func(pod *sim.Pod, node *sim.Node) (untolerated float64) {
			for i := range node.Spec.Taints {
				taint := &node.Spec.Taints[i]
				if taint.Effect == corev1.TaintEffectPreferNoSchedule && !match.Tolerates(pod.Shape.Constraints, taint) {
					untolerated++
				}
			}
			return untolerated
		},
		Normalize: func(pod *sim.Pod, nodes []*sim.Node, scores []float64) {
			percentOfHighest(pod, nodes, scores)
			for i, score := range scores {
				scores[i] = maxScore - score
			}
		},
	}
}

func percentOfHighest(_ *sim.Pod, _ []*sim.Node, scores []float64) {
	if highest := int64(slices.Max(scores)); highest != 0 {
		for i, score := range scores {
			scores[i] = float64(maxScore * int64(score) / highest)
		}
	}
}
