package match

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/scoria-sim/scoria/sim"
)

// A Table has what some rule of a pod says of each node. Pods whose rules are
// alike share a row, even if their other constraints differ.
type Table[T any] struct {
	nodes   []sim.NodeSpec
	key     func(*sim.Constraints) string
	compile func(*sim.Constraints) func(*corev1.Node) T

	rows    map[string][]T
	last    *sim.Constraints
	lastRow []T
}

// tableBudget bounds the values that a table keeps.
const tableBudget = 4 << 20

// Of returns the answers for a pod, by node index.
func (t *Table[T]) Of(pod *sim.Constraints) []T {
	if pod != t.last {
		t.last, t.lastRow = pod, t.row(pod)
	}
	return t.lastRow
}

func (t *Table[T]) row(pod *sim.Constraints) []T {
	key := t.key(pod)
	if row, known := t.rows[key]; known {
		return row
	}
	if t.rows == nil || len(t.rows)*len(t.nodes) > tableBudget {
		t.rows = map[string][]T{}
	}
	row, judge, node := make([]T, len(t.nodes)), t.compile(pod), &corev1.Node{}
	for i := range t.nodes {
		node.ObjectMeta = metav1.ObjectMeta{Name: t.nodes[i].Name, Labels: t.nodes[i].Labels}
		row[i] = judge(node)
	}
	t.rows[key] = row
	return row
}

func nodeAffinity(pod *sim.Constraints) corev1.NodeAffinity {
	if pod.Affinity == nil || pod.Affinity.NodeAffinity == nil {
		return corev1.NodeAffinity{}
	}
	return *pod.Affinity.NodeAffinity
}

func required(pod *sim.Constraints) *corev1.NodeSelector {
	return nodeAffinity(pod).RequiredDuringSchedulingIgnoredDuringExecution
}

func preferred(pod *sim.Constraints) []corev1.PreferredSchedulingTerm {
	return nodeAffinity(pod).PreferredDuringSchedulingIgnoredDuringExecution
}

// HasRequired reports whether a pod has a node selector or required node affinity.
func HasRequired(pod *sim.Constraints) bool { return pod.NodeSelector != nil || required(pod) != nil }

// HasPreferred reports whether a pod has preferred node affinity.
func HasPreferred(pod *sim.Constraints) bool { return len(preferred(pod)) > 0 }

// Required returns the table of whether a node matches a pod's node selector and
// required node affinity.
func Required(w *sim.World) *Table[bool] {
	return &Table[bool]{nodes: w.Nodes, key: requiredKey, compile: compileRequired}
}

func requiredKey(pod *sim.Constraints) string {
	return fmt.Sprintf("%q%v", pod.NodeSelector, required(pod))
}

func compileRequired(pod *sim.Constraints) func(*corev1.Node) bool {
	affinity := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: corev1.PodSpec{Affinity: pod.Affinity}})
	return func(node *corev1.Node) bool {
		// As in Kubernetes, a term that is not valid matches nothing.
		matches, _ := affinity.Match(node)
		return matches && (pod.NodeSelector == nil || pod.NodeSelector.Matches(labels.Set(node.Labels)))
	}
}

// Preferred returns the table of the summed weights of a pod's preferred node
// affinity terms that a node matches.
func Preferred(w *sim.World) *Table[float64] {
	return &Table[float64]{
		nodes: w.Nodes,
		key: func(pod *sim.Constraints) string {
			return (&corev1.NodeAffinity{PreferredDuringSchedulingIgnoredDuringExecution: preferred(pod)}).String()
		},
		compile: func(pod *sim.Constraints) func(*corev1.Node) float64 {
			terms, err := nodeaffinity.NewPreferredSchedulingTerms(preferred(pod))
			if err != nil {
				panic(fmt.Errorf("preferred node affinity: %w", err))
			}
			return func(node *corev1.Node) float64 { return float64(terms.Score(node)) }
		},
	}
}
