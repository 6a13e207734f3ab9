package match

import (
	"fmt"
	"math/rand/v2"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/scoria-sim/scoria/internal/must"
	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim"
)

func TestTheIndexAgreesWithKubernetes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	nodes := make([]sim.NodeSpec, 70)
	for i := range nodes {
		nodes[i] = sim.NodeSpec{Name: fmt.Sprint("n", i), Labels: map[string]string{pick("a", "c"): pick("", "1", "2"), pick("b", "c"): pick("1", "3", "x")}}
	}
	// Some of these are not valid, and so match nothing.
	expression := func() corev1.NodeSelectorRequirement {
		operator := corev1.NodeSelectorOperator(pick("In", "In", "NotIn", "Exists", "DoesNotExist", "Gt"))
		return corev1.NodeSelectorRequirement{Key: pick("a", "b"), Operator: operator, Values: []string{pick("1", "2"), "x"}[:random.IntN(3)]}
	}
	index, matched := newIndex(nodes, &shortcut.Set{}), 0
	for range 1000 {
		pod := &sim.Constraints{NodeSelector: []labels.Selector{nil, labels.Nothing(), labels.SelectorFromSet(labels.Set{"a": "1"})}[random.IntN(3)]}
		if random.IntN(2) == 0 {
			pod.NodeSelector = must.Get(labels.Parse(pick("a=1", "a=", "a!=2", "a in (1,2)", "a", "d") + pick("", ",b notin (1,x)", ",!b", ",b>1", ",c==3")))(t)
		}
		terms := make([]corev1.NodeSelectorTerm, random.IntN(3))
		for i := range terms {
			terms[i].MatchExpressions = []corev1.NodeSelectorRequirement{expression(), expression()}[:random.IntN(3)]
			terms[i].MatchFields = []corev1.NodeSelectorRequirement{{Key: "metadata.name", Operator: "NotIn", Values: []string{"n3"}}}[:random.IntN(2)]
		}
		if random.IntN(2) == 0 {
			pod.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: terms}}}
		}
		judge := compileRequired(pod)
		for i, spec := range nodes {
			node := &corev1.Node{}
			node.Name, node.Labels = spec.Name, spec.Labels
			if got := index.Of(pod).Has(i); got != judge(node) {
				t.Fatalf("%v with %v: the index says %t of %v", pod.NodeSelector, required(pod), got, spec.Labels)
			} else if got {
				matched++
			}
		}
	}
	if matched < 1000 {
		t.Errorf("only %d pairs matched", matched)
	}
}
