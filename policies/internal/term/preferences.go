package term

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/scoria-sim/scoria/internal/vec"
	"github.com/scoria-sim/scoria/policies/internal/match"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/hook"
)

// NodeAffinity prefers the nodes that match the most weight of preferred terms.
func NodeAffinity(s *sim.Session, _ *sim.Hooks) sim.Term {
	weights := match.Preferred(s.World())
	return sim.Term{
		Reads: sim.ReadsSpecs, Whole: true, Normalize: percentOfHighest,
		Applies: func(shape *sim.Shape) bool { return match.HasPreferred(shape.Constraints) },
		Score:   func(pod *sim.Pod, node *sim.Node) float64 { return weights.Of(pod.Shape.Constraints)[node.Index] },
	}
}

// TaintToleration prefers the nodes with the fewest soft taints that the pod
// does not tolerate.
func TaintToleration(s *sim.Session, _ *sim.Hooks) sim.Term {
	alike := hook.Divide(s.Nodes(), func(node *sim.Node) (soft string, has bool) {
		for _, taint := range node.Spec.Taints {
			if taint.Effect == corev1.TaintEffectPreferNoSchedule {
				soft += strconv.Quote(taint.Key) + strconv.Quote(taint.Value)
			}
		}
		return soft, soft != ""
	})
	return sim.Term{
		Reads: sim.ReadsSpecs, Whole: true, Alike: func(*sim.Pod) *hook.Topology { return alike },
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
	if highest := int64(vec.Max(scores)); highest != 0 {
		for i, score := range scores {
			scores[i] = float64(maxScore * int64(score) / highest)
		}
	}
}
