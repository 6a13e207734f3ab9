// Package podaffinity has Kubernetes' filters and score for affinity and
// anti-affinity between pods.
//
// The nodes that have pods with such terms are listed only as a cycle begins. So
// under Volcano, whose cycles place many pods, a pod's terms do not bind others
// that are placed in its own cycle, unless its node was on the list.
package podaffinity

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/scoria-sim/scoria/policies/internal/census"
	"github.com/scoria-sim/scoria/sim"
)

type term struct {
	pods     *census.Selection
	topology *census.Topology
	weight   int64
}

type kind = census.Kind[[]term]

// sides returns a pod's affinity and anti-affinity, either of which may be empty.
func sides(c *sim.Constraints) (attract, repel corev1.PodAffinity) {
	if c.Affinity != nil && c.Affinity.PodAffinity != nil {
		attract = *c.Affinity.PodAffinity
	}
	if c.Affinity != nil && c.Affinity.PodAntiAffinity != nil {
		repel = corev1.PodAffinity(*c.Affinity.PodAntiAffinity)
	}
	return attract, repel
}

// Attractions returns the terms of a pod's required affinity.
func Attractions(c *sim.Constraints) []corev1.PodAffinityTerm {
	attract, _ := sides(c)
	return attract.RequiredDuringSchedulingIgnoredDuringExecution
}

// Repulsions returns the terms of a pod's required anti-affinity.
func Repulsions(c *sim.Constraints) []corev1.PodAffinityTerm {
	_, repel := sides(c)
	return repel.RequiredDuringSchedulingIgnoredDuringExecution
}

// declareMutual declares a term that also bears on the pods that it selects.
func declareMutual(x *census.Index, c *sim.Constraints, k *kind, written corev1.PodAffinityTerm, weight int32) {
	t := term{x.Select(c.Namespace, written), x.Topology(written.TopologyKey), int64(weight)}
	k.Rules = append(k.Rules, t)
	k.Join(t.pods.AuthorsIn(t.topology), t.weight)
}

// concerned returns the test of whether a shape has mutual terms or is selected by some.
func concerned(c *census.Census[[]term]) func(*sim.Shape) bool {
	return func(shape *sim.Shape) bool {
		k := c.Of(shape)
		return len(k.Rules)+len(k.Selections) > 0
	}
}

func addOwnTerms(tally *census.Tally, k *kind) (found bool) {
	for _, t := range k.Rules {
		found = tally.Add(t.topology, &t.pods.Group, t.weight, nil) || found
	}
	return found
}

func addOthersTerms(tally *census.Tally, k *kind, counts func(node int) bool) {
	for _, selection := range k.Selections {
		for _, authors := range selection.Authors {
			tally.Add(authors.Topology, &authors.Group, 1, counts)
		}
	}
}

// Affinity returns the filter for required affinity.
func Affinity(s *sim.Session, hooks *sim.Hooks) sim.Filter {
	c := census.New(s, hooks, census.Plan[[]term]{
		Releasing: true,
		Uses:      func(c *sim.Constraints) bool { return len(Attractions(c)) > 0 },
		Declare: func(x *census.Index, c *sim.Constraints, k *kind) {
			// Only a pod that matches every term counts for any.
			pods := x.Select(c.Namespace, Attractions(c)...)
			for _, written := range Attractions(c) {
				k.Rules = append(k.Rules, term{pods, x.Topology(written.TopologyKey), 1})
			}
		},
	})
	var (
		tally        census.Tally
		terms        []term
		found, first bool
	)
	return sim.Filter{
		Name:    "podaffinity",
		Applies: func(shape *sim.Shape) bool { return len(c.Of(shape).Rules) > 0 },
		Prepare: func(pod *sim.Pod) {
			k := c.Of(pod.Shape)
			tally.Reset()
			terms, found = k.Rules, addOwnTerms(&tally, k)
			// The first of pods that seek each other may go anywhere.
			first = !found && slices.Contains(k.Selections, terms[0].pods)
		},
		Check: func(_ *sim.Pod, node *sim.Node) string {
			lacksKey := func(t term) bool { return t.topology.Domain[node.Index] < 0 }
			if found && tally.Everywhere(node) || first && !slices.ContainsFunc(terms, lacksKey) {
				return ""
			}
			return "does not match the pod affinity"
		},
	}
}

// RepelledByOthers is the reason of [AntiAffinity] if the terms are not the pod's own.
const RepelledByOthers = "does not match another pod's anti-affinity"

// AntiAffinity returns the filter for required anti-affinity: the pod's own, and
// that of the pods that are there.
func AntiAffinity(s *sim.Session, hooks *sim.Hooks) sim.Filter {
	c := census.New(s, hooks, census.Plan[[]term]{
		Releasing: true,
		Uses:      func(c *sim.Constraints) bool { return len(Repulsions(c)) > 0 },
		Declare: func(x *census.Index, c *sim.Constraints, k *kind) {
			k.Join(&x.Marked, 1)
			for _, written := range Repulsions(c) {
				declareMutual(x, c, k, written, 1)
			}
		},
	})
	var own, others census.Tally
	return sim.Filter{
		Name: "podantiaffinity", Resolvable: true, Applies: concerned(c),
		Prepare: func(pod *sim.Pod) {
			own.Reset()
			others.Reset()
			addOwnTerms(&own, c.Of(pod.Shape))
			addOthersTerms(&others, c.Of(pod.Shape), c.Listed)
		},
		Check: func(_ *sim.Pod, node *sim.Node) string {
			switch {
			case own.Around(node) > 0:
				return "does not match the pod anti-affinity"
			case others.Around(node) > 0:
				return RepelledByOthers
			default:
				return ""
			}
		},
	}
}

// Scoring has the arguments of the score. Volcano's are the zero value.
type Scoring struct {
	// RequiredWeight is how much a pod is drawn to one whose required affinity it matches.
	RequiredWeight int32
	// OnlyOwnTerms leaves unscored a pod that has no preferred terms.
	OnlyOwnTerms bool
}

// Term returns the score for preferred affinity and anti-affinity: the pod's own,
// and that of the pods that are there.
func (scoring Scoring) Term(s *sim.Session, hooks *sim.Hooks) sim.Term {
	c := census.New(s, hooks, census.Plan[[]term]{
		Releasing: true,
		Uses: func(c *sim.Constraints) bool {
			return c.Affinity != nil && (c.Affinity.PodAffinity != nil || c.Affinity.PodAntiAffinity != nil)
		},
		Declare: func(x *census.Index, c *sim.Constraints, k *kind) {
			k.Join(&x.Marked, 1)
			attract, repel := sides(c)
			for _, written := range attract.PreferredDuringSchedulingIgnoredDuringExecution {
				declareMutual(x, c, k, written.PodAffinityTerm, written.Weight)
			}
			for _, written := range repel.PreferredDuringSchedulingIgnoredDuringExecution {
				declareMutual(x, c, k, written.PodAffinityTerm, -written.Weight)
			}
			for i := 0; scoring.RequiredWeight > 0 && i < len(Attractions(c)); i++ {
				written := Attractions(c)[i]
				k.Join(x.Select(c.Namespace, written).AuthorsIn(x.Topology(written.TopologyKey)), int64(scoring.RequiredWeight))
			}
		},
	})
	applies := concerned(c)
	if scoring.OnlyOwnTerms {
		applies = func(shape *sim.Shape) bool { return len(c.Of(shape).Rules) > 0 }
	}
	var tally census.Tally
	return sim.Term{
		Whole: true, Applies: applies,
		Prepare: func(pod *sim.Pod, _ []*sim.Node) {
			tally.Reset()
			if k := c.Of(pod.Shape); len(k.Rules) > 0 {
				// For a pod with terms of its own, Kubernetes looks at all nodes.
				addOwnTerms(&tally, k)
				addOthersTerms(&tally, k, nil)
			} else {
				addOthersTerms(&tally, k, c.Listed)
			}
		},
		Score:     func(_ *sim.Pod, node *sim.Node) float64 { return float64(tally.Around(node)) },
		Normalize: percentOfRange,
	}
}

func percentOfRange(_ *sim.Pod, _ []*sim.Node, scores []float64) {
	lowest, highest := int64(scores[0]), int64(scores[0])
	for _, score := range scores {
		lowest, highest = min(lowest, int64(score)), max(highest, int64(score))
	}
	for i, score := range scores {
		scores[i] = float64(int64(100 * ((score - float64(lowest)) / float64(max(highest-lowest, 1)))))
	}
}
