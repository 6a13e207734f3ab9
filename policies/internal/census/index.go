package census

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/scoria-sim/scoria/sim"
)

// An Index has the groups and topologies of a census.
type Index struct {
	// Marked is a group whose nodes are noted as each cycle begins: see Listed.
	Marked   Group
	listed   []bool
	remarked []int

	s          *sim.Session
	selections map[string]*Selection
	// byLabel files each selection under labels of which its pods must have one,
	// or else under the zero label.
	byLabel    map[label][]*Selection
	topologies map[string]*Topology
	key        []byte // scratch space
}

type label struct{ key, value string }

func (x *Index) open() {
	x.listed = make([]bool, len(x.s.Nodes()))
	x.selections, x.byLabel, x.topologies = map[string]*Selection{}, map[label][]*Selection{}, map[string]*Topology{}
}

// Listed reports whether a node had a Marked pod when the cycle began.
func (x *Index) Listed(node int) bool { return x.listed[node] }

// A Selection is the group of the pods that match all of some terms.
type Selection struct {
	Group
	// Authors has the pods whose own terms make this selection, by topology key.
	Authors []*Authors
	clauses []clause
}

// Authors are pods with a term that selects others within a topology's domain.
type Authors struct {
	Group
	Topology *Topology
}

// AuthorsIn returns the selection's authors for a topology.
func (s *Selection) AuthorsIn(topology *Topology) *Group {
	i := slices.IndexFunc(s.Authors, func(a *Authors) bool { return a.Topology == topology })
	if i < 0 {
		i, s.Authors = len(s.Authors), append(s.Authors, &Authors{Topology: topology})
	}
	return &s.Authors[i].Group
}

// A clause is one compiled term. A nil selector matches nothing.
type clause struct {
	namespaces              []string
	namespaceSelector, pods labels.Selector
}

func compile(selector *metav1.LabelSelector) labels.Selector {
	if selector == nil {
		return nil
	}
	// Readers refuse a selector that is not valid, and to check one again takes regular expressions.
	if len(selector.MatchExpressions) == 0 {
		return labels.SelectorFromValidatedSet(selector.MatchLabels)
	}
	compiled, _ := metav1.LabelSelectorAsSelector(selector)
	return compiled
}

func (c *clause) matches(pod *sim.Constraints) bool {
	if c.pods == nil || !c.pods.Matches(labels.Set(pod.Labels)) {
		return false
	}
	// Its name is the only label of a namespace that is known here.
	return slices.Contains(c.namespaces, pod.Namespace) ||
		c.namespaceSelector != nil && c.namespaceSelector.Matches(labels.Set{corev1.LabelMetadataName: pod.Namespace})
}

// appendKey appends what tells the clause from others. No name or selector has a control character.
func (c *clause) appendKey(key []byte) []byte {
	for _, namespace := range c.namespaces {
		key = append(append(key, namespace...), '\t')
	}
	for _, selector := range [...]labels.Selector{c.namespaceSelector, c.pods} {
		if selector != nil {
			key = append(append(key, '\r'), selector.String()...)
		}
		key = append(key, '\n')
	}
	return key
}

func compileAll(namespace string, terms []corev1.PodAffinityTerm) (clauses []clause) {
	for _, term := range terms {
		c := clause{term.Namespaces, compile(term.NamespaceSelector), compile(term.LabelSelector)}
		if len(term.Namespaces) == 0 && term.NamespaceSelector == nil {
			c.namespaces = []string{namespace}
		}
		clauses = append(clauses, c)
	}
	return clauses
}

func matchesAll(clauses []clause, pod *sim.Constraints) bool {
	return len(clauses) > 0 && !slices.ContainsFunc(clauses, func(c clause) bool { return !c.matches(pod) })
}

// Matcher returns the test of whether a pod matches all the terms of a pod in a namespace, and there are some.
func Matcher(namespace string, terms ...corev1.PodAffinityTerm) func(*sim.Constraints) bool {
	clauses := compileAll(namespace, terms)
	return func(pod *sim.Constraints) bool { return matchesAll(clauses, pod) }
}

// Select returns the pods that match all the terms of a pod in a namespace.
func (x *Index) Select(namespace string, terms ...corev1.PodAffinityTerm) *Selection {
	clauses := compileAll(namespace, terms)
	x.key = x.key[:0]
	for _, c := range clauses {
		x.key = c.appendKey(x.key)
	}
	if known := x.selections[string(x.key)]; known != nil {
		return known
	}
	added := &Selection{clauses: clauses}
	x.selections[string(x.key)] = added
	if clauses[0].pods != nil {
		for _, l := range x.rarestLabels(clauses[0].pods) {
			x.byLabel[l] = append(x.byLabel[l], added)
		}
	}
	return added
}

// rarestLabels returns labels of which a selected pod must have one. It picks those
// with the fewest selections so far, so that a pod is tried on few.
func (x *Index) rarestLabels(selector labels.Selector) []label {
	best, least := []label{{}}, -1
	requirements, _ := selector.Requirements()
	for _, r := range requirements {
		if r.Operator() != selection.Equals && r.Operator() != selection.In {
			continue
		}
		var options []label
		filed := 0
		values := r.ValuesUnsorted()
		slices.Sort(values)
		for _, value := range slices.Compact(values) {
			options = append(options, label{r.Key(), value})
			filed += len(x.byLabel[label{r.Key(), value}])
		}
		if least < 0 || filed < least {
			best, least = options, filed
		}
	}
	return best
}

// selecting returns the selections that have such a pod, in no order.
func (x *Index) selecting(pod *sim.Constraints) (found []*Selection) {
	try := func(l label) {
		for _, s := range x.byLabel[l] {
			if matchesAll(s.clauses, pod) {
				found = append(found, s)
			}
		}
	}
	try(label{})
	for key, value := range pod.Labels {
		try(label{key, value})
	}
	return found
}
