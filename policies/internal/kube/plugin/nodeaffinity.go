package plugin

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/internal/filter"
	"github.com/scoria-sim/scoria/policies/internal/match"
	"github.com/scoria-sim/scoria/policies/internal/term"
	"github.com/scoria-sim/scoria/sim"
)

// nodeAffinity adds the profile's addedAffinity to every pod's own.
func nodeAffinity(args policies.Arguments) (opener, error) {
	affinity, err := decode[*corev1.NodeAffinity](args, "addedAffinity")
	added := &sim.Constraints{Affinity: &corev1.Affinity{NodeAffinity: affinity}}
	return func(s *sim.Session, hooks *sim.Hooks) sim.Term {
		if match.HasRequired(added) {
			matches := match.Required(s.World()).Of(added)
			hooks.Filters = []sim.Filter{{Name: "addedaffinity", Reads: sim.ReadsSpecs, Check: func(_ *sim.Pod, node *sim.Node) string {
				if matches[node.Index] {
					return ""
				}
				return "node(s) didn't match scheduler-enforced node affinity"
			}}}
		}
		hooks.Filters = append(hooks.Filters, reworded(filter.NodeAffinity(s, hooks), "node(s) didn't match Pod's node affinity/selector"))
		t := term.NodeAffinity(s, hooks)
		if own := t.Score; match.HasPreferred(added) {
			weights := match.Preferred(s.World()).Of(added)
			t.Applies, t.Score = nil, func(pod *sim.Pod, node *sim.Node) float64 { return own(pod, node) + weights[node.Index] }
		}
		return t
	}, err
}
