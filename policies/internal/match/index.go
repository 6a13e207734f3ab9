package match

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/scoria-sim/scoria/internal/bitset"
	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim"
)

// An Index finds the nodes that match a pod's node selector and required node affinity.
//
// Shortcut LabelIndex. It lists the nodes by the value of each label that is asked about, so a
// selector costs as much as the nodes that it names. Node affinity is narrowed down in the same way,
// and Kubernetes' own code judges the nodes that are left.
type Index struct {
	nodes     []sim.NodeSpec
	shortcuts *shortcut.Set
	byKey     map[string]map[string][]int32
	// judged keeps the answers for node affinity, which many pods have in common.
	judged map[string]bitset.Set

	last                      *sim.Constraints
	all, matches, term, named bitset.Set
}

// NewIndex returns an index that does nothing until it is asked.
func NewIndex(s *sim.Session) *Index { return newIndex(s.World().Nodes, s.Shortcuts()) }

func newIndex(nodes []sim.NodeSpec, shortcuts *shortcut.Set) *Index {
	n := len(nodes)
	return &Index{
		nodes: nodes, shortcuts: shortcuts, byKey: map[string]map[string][]int32{}, judged: map[string]bitset.Set{},
		all: bitset.Full(n), matches: bitset.New(n), term: bitset.New(n), named: bitset.New(n),
	}
}

// Of returns the nodes that match. They are valid until it is asked about another pod.
func (x *Index) Of(pod *sim.Constraints) bitset.Set {
	if pod != x.last {
		x.last = pod
		x.find(pod)
	}
	return x.matches
}

func (x *Index) find(pod *sim.Constraints) {
	copy(x.matches, x.all)
	if !x.shortcuts.On(shortcut.LabelIndex) {
		x.matches.Keep(x.judge(pod, func() bitset.Set { return slices.Clone(x.all) }))
		return
	}
	x.shortcuts.Hit(shortcut.LabelIndex)
	if pod.NodeSelector != nil {
		requirements, selects := pod.NodeSelector.Requirements()
		if !selects {
			clear(x.matches)
		}
		for i := range requirements {
			x.require(x.matches, &requirements[i])
		}
	}
	if affinity := required(pod); affinity != nil {
		x.matches.Keep(x.judge(&sim.Constraints{Affinity: pod.Affinity}, func() bitset.Set { return x.narrow(affinity) }))
	}
}

// require removes the nodes that do not meet a requirement.
func (x *Index) require(nodes bitset.Set, r *labels.Requirement) {
	switch r.Operator() {
	case selection.In, selection.Equals, selection.DoubleEquals:
		nodes.Keep(x.having(r.Key(), r.ValuesUnsorted()))
	case selection.NotIn, selection.NotEquals:
		nodes.Drop(x.having(r.Key(), r.ValuesUnsorted()))
	default:
		for i := range nodes.All() {
			if !r.Matches(labels.Set(x.nodes[i].Labels)) {
				nodes.Remove(i)
			}
		}
	}
}

// having returns, until the next call, the nodes whose label has one of the values.
func (x *Index) having(key string, values []string) bitset.Set {
	byValue := x.byKey[key]
	if byValue == nil {
		byValue = map[string][]int32{}
		for i := range x.nodes {
			if value, labelled := x.nodes[i].Labels[key]; labelled {
				byValue[value] = append(byValue[value], int32(i))
			}
		}
		x.byKey[key] = byValue
	}
	clear(x.named)
	for _, value := range values {
		for _, i := range byValue[value] {
			x.named.Add(int(i))
		}
	}
	return x.named
}

// narrow returns the nodes that have the values which some term asks for.
func (x *Index) narrow(affinity *corev1.NodeSelector) bitset.Set {
	others := slices.Clone(x.all)
	for _, term := range affinity.NodeSelectorTerms {
		copy(x.term, x.all)
		for _, e := range term.MatchExpressions {
			if e.Operator == corev1.NodeSelectorOpIn {
				x.term.Keep(x.having(e.Key, e.Values))
			}
		}
		others.Drop(x.term)
	}
	nodes := slices.Clone(x.all)
	nodes.Drop(others)
	return nodes
}

// judge returns those of some nodes that Kubernetes matches with the pod.
func (x *Index) judge(pod *sim.Constraints, among func() bitset.Set) bitset.Set {
	key := requiredKey(pod)
	if known := x.judged[key]; known != nil {
		return known
	}
	if len(x.judged)*len(x.all) > tableBudget {
		clear(x.judged)
	}
	nodes, matches, node := among(), compileRequired(pod), &corev1.Node{}
	for i := range nodes.All() {
		node.Name, node.Labels = x.nodes[i].Name, x.nodes[i].Labels
		if !matches(node) {
			nodes.Remove(i)
		}
	}
	x.judged[key] = nodes
	return nodes
}
