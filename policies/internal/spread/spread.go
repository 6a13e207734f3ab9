// Package spread has Kubernetes' filters and score for topology spread constraints.
package spread

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scoria-sim/scoria/internal/bitset"
	"github.com/scoria-sim/scoria/policies/internal/census"
	"github.com/scoria-sim/scoria/policies/internal/match"
	"github.com/scoria-sim/scoria/sim"
)

// Defaults are the constraints for a pod that has an owner and none of its own. Volcano has none.
type Defaults struct {
	Constraints []corev1.TopologySpreadConstraint
	// System is set for Kubernetes' own, which also score a node that lacks one of their keys.
	System bool
}

// For returns the constraints that are in effect for a pod.
func (d Defaults) For(pod *sim.Constraints) []corev1.TopologySpreadConstraint {
	if len(pod.Spread) > 0 || isEmpty(pod.Owner) {
		return pod.Spread
	}
	constraints := slices.Clone(d.Constraints)
	for i := range constraints {
		constraints[i].LabelSelector = pod.Owner
	}
	return constraints
}

func isEmpty(s *metav1.LabelSelector) bool {
	return s == nil || len(s.MatchLabels)+len(s.MatchExpressions) == 0
}

type rule struct {
	*corev1.TopologySpreadConstraint
	pods     *census.Selection
	topology *census.Topology
}

// A survey is how the pods that a rule selects lie now.
type survey struct {
	rule
	// counts is by domain. Marks is too, for those that are being looked at.
	counts []int64
	marks  []bool
	// most is the highest count that leaves room for the pod, in a filter, and
	// weight what each pod adds to a score.
	most   int64
	weight float64
}

// A spreader works with the rules of one value of whenUnsatisfiable.
type spreader struct {
	s        *sim.Session
	census   *census.Census[[]rule]
	required *match.Index
	system   bool

	// What follows is about the pod in hand.
	pod     *sim.Constraints
	matches bitset.Set // the nodes of its node selector and affinity, or nil for all
	surveys []survey
}

func (d Defaults) newSpreader(s *sim.Session, hooks *sim.Hooks, action corev1.UnsatisfiableConstraintAction) *spreader {
	ours := func(c corev1.TopologySpreadConstraint) bool { return c.WhenUnsatisfiable == action }
	return &spreader{s: s, system: d.System, required: match.NewIndex(s), census: census.New(s, hooks, census.Plan[[]rule]{
		Uses: func(c *sim.Constraints) bool { return slices.ContainsFunc(d.For(c), ours) },
		Declare: func(x *census.Index, c *sim.Constraints, k *census.Kind[[]rule]) {
			for _, written := range d.For(c) {
				if ours(written) {
					pods := x.Select(c.Namespace, corev1.PodAffinityTerm{LabelSelector: written.LabelSelector})
					k.Rules = append(k.Rules, rule{&written, pods, x.Topology(written.TopologyKey)})
				}
			}
		},
	})}
}

func (p *spreader) applies(shape *sim.Shape) bool { return len(p.census.Of(shape).Rules) > 0 }

// survey counts the pods in each domain, for each of a pod's rules.
func (p *spreader) survey(pod *sim.Pod) {
	rules := p.census.Of(pod.Shape).Rules
	p.pod, p.matches = pod.Shape.Constraints, nil
	if match.HasRequired(p.pod) {
		p.matches = p.required.Of(p.pod)
	}
	p.surveys = slices.Grow(p.surveys[:0], len(rules))[:len(rules)]
	for i, r := range rules {
		v := &p.surveys[i]
		v.rule = r
		v.counts = append(v.counts[:0], make([]int64, r.topology.Domains)...)
		v.marks = append(v.marks[:0], make([]bool, r.topology.Domains+1)...)
	}
	for i := range p.surveys {
		v := &p.surveys[i]
		for node, pods := range v.selected() {
			if v.topology.Domain[node] >= 0 && p.includes(v, p.s.Nodes()[node]) {
				v.counts[v.topology.Domain[node]] += pods
			}
		}
	}
}

// selected returns the rule's pods by node. An empty selector counts none.
func (r *rule) selected() map[int]int64 {
	if isEmpty(r.LabelSelector) {
		return nil
	}
	return r.pods.Nodes
}

// hasAllKeys reports whether the node has the label of each rule, or need not.
func (p *spreader) hasAllKeys(node *sim.Node) bool {
	if p.system && len(p.pod.Spread) == 0 {
		return true
	}
	for i := range p.surveys {
		if p.surveys[i].topology.Domain[node.Index] < 0 {
			return false
		}
	}
	return true
}

// includes reports whether a node and its pods count for a rule.
func (p *spreader) includes(v *survey, node *sim.Node) bool {
	ignoresAffinity := v.NodeAffinityPolicy != nil && *v.NodeAffinityPolicy != corev1.NodeInclusionPolicyHonor
	honoursTaints := v.NodeTaintsPolicy != nil && *v.NodeTaintsPolicy == corev1.NodeInclusionPolicyHonor
	return node.Present() && p.hasAllKeys(node) &&
		(ignoresAffinity || p.matches == nil || p.matches.Has(node.Index)) &&
		(!honoursTaints || match.ToleratesNode(p.pod, node.Spec))
}

// mark marks a node's domain, and reports whether that is new. The nodes without one share a mark.
func (v *survey) mark(node *sim.Node) bool {
	marked := &v.marks[v.topology.Domain[node.Index]+1]
	was := *marked
	*marked = true
	return !was
}

const (
	lacksKey  = "lacks the label of a topology spread constraint"
	tooSkewed = "would exceed the skew of a topology spread constraint"
)

// Filters returns the filters for DoNotSchedule. They are two, since evictions
// may mend a skew but not a missing label.
func (d Defaults) Filters(s *sim.Session, hooks *sim.Hooks) []sim.Filter {
	p := d.newSpreader(s, hooks, corev1.DoNotSchedule)
	only := func(reason string) func(*sim.Pod, *sim.Node) string {
		return func(_ *sim.Pod, node *sim.Node) string {
			if p.firstFault(node) == reason {
				return reason
			}
			return ""
		}
	}
	return []sim.Filter{
		// One Prepare serves both.
		{Name: "topologykey", Applies: p.applies, Prepare: p.prepareFilters, Check: only(lacksKey)},
		{Name: "podtopologyspread", Applies: p.applies, Check: only(tooSkewed), Resolvable: true},
	}
}

func (p *spreader) prepareFilters(pod *sim.Pod) {
	p.survey(pod)
	for i := range p.surveys {
		v := &p.surveys[i]
		v.most = p.fewest(v) + int64(v.MaxSkew)
		if slices.Contains(p.census.Of(pod.Shape).Selections, v.pods) {
			v.most--
		}
	}
}

// fewest returns the lowest count among the domains of the nodes that count, or 0
// if they are fewer than the rule's minDomains.
func (p *spreader) fewest(v *survey) int64 {
	fewest, domains := int64(math.MaxInt32), 0
	for _, node := range p.s.Nodes() {
		if fewest == 0 || domains == v.topology.Domains {
			break
		}
		if p.includes(v, node) && v.mark(node) {
			fewest = min(fewest, v.counts[v.topology.Domain[node.Index]])
			domains++
		}
	}
	if domains == 0 || v.MinDomains != nil && domains < int(*v.MinDomains) {
		return 0
	}
	return fewest
}

func (p *spreader) firstFault(node *sim.Node) string {
	for i := range p.surveys {
		v := &p.surveys[i]
		if domain := v.topology.Domain[node.Index]; domain < 0 {
			return lacksKey
		} else if v.counts[domain] > v.most {
			return tooSkewed
		}
	}
	return ""
}
