package whatif

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
	"github.com/scoria-sim/scoria/traces"
)

const h100 = "NVIDIA-H100-80GB-HBM3"

func tainted(n sim.NodeSpec, keys ...string) sim.NodeSpec {
	for _, key := range keys {
		n.Taints = append(n.Taints, corev1.Taint{Key: key, Effect: corev1.TaintEffectNoSchedule})
	}
	return n
}

func TestNodesOutOfServiceGoFirstAndAreNotCopied(t *testing.T) {
	nodes := []sim.NodeSpec{
		tainted(node("a", "T4", 1), "gpu", corev1.TaintNodeUnschedulable, "repair"), tainted(node("b", "T4", 1), "gpu"),
		tainted(node("c", "T4", 1), "gpu"), tainted(node("d", "T4", 1), "gpu"), tainted(node("e", "V100", 1), "gpu", corev1.TaintNodeNotReady),
	}
	nodes[2].Cordoned, nodes[4].Cordoned = true, true
	for change, want := range map[string][2]string{
		"T4=3":    {"b d", "3 of T4 (2 in service), 1 of V100 (0 in service)"},
		"T4=2":    {"b d", "2 of T4, 1 of V100 (0 in service)"},
		"T4=1":    {"b", "1 of T4, 1 of V100 (0 in service)"},
		"T4=+2":   {"b d T4-5 T4-6", "6 of T4 (4 in service), 1 of V100 (0 in service)"},
		"V100=+1": {"b d V100-2", "4 of T4 (2 in service), 2 of V100 (1 in service)"},
	} {
		changed, account := apply(t, Changes{Nodes: []string{change}}, traces.Inputs{Nodes: nodes})
		var usable []string
		for _, n := range changed.Nodes {
			if !n.OutOfService() && len(n.Taints) == 1 && n.Taints[0].Key == "gpu" {
				usable = append(usable, n.Name)
			}
		}
		if strings.Join(usable, " ") != want[0] || account.Notes[0] != "The fleet has "+want[1]+"." {
			t.Errorf("%s leaves %v in service, and says %q", change, usable, account.Notes)
		}
	}
	if len(nodes[4].Taints) != 2 || nodes[4].Taints[1].Key != corev1.TaintNodeNotReady {
		t.Error("the inputs themselves were changed")
	}
}

func TestAPartOfANameFindsItsKind(t *testing.T) {
	kinds, _ := Changes{}.Kinds([]sim.NodeSpec{
		node("a", h100, 8), node("b", "NVIDIA-A100-SXM4-80GB", 8), node("c", "NVIDIA-L40S", 8), node("d", "NVIDIA-L40", 8), node("e", "V100M32", 8),
	})
	for name, want := range map[string]int{"H100": 0, "h100": 0, "A100": 1, "L40S": 2, "L40": 3, "V100": 4} {
		if got, err := kinds.Find(name); got != want || err != nil {
			t.Errorf("%s finds kind %d (%v), want %d", name, got, err, want)
		}
	}
	for name, want := range map[string]string{
		"80GB": "in full: 1 of " + h100 + ", 1 of NVIDIA-A100-SXM4-80GB", "A10": "no kind", "L4": "no kind", "": "no kind", "\xff(": "no kind",
	} {
		if _, err := kinds.Find(name); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %q", name, err, want)
		}
	}
}

func TestANewKindServesTheJobsThatSelectItsModel(t *testing.T) {
	const resources = "=1:cpu=4,nvidia.com/gpu=4"
	selector := labels.SelectorFromSet(labels.Set{world.ModelLabel: h100, corev1.LabelOSStable: "linux"})
	train := job("train", 0, sim.Hour)
	train.Roles[0].Template = &sim.Template{Constraints: &sim.Constraints{NodeSelector: selector}}
	fleet := []sim.NodeSpec{node("a", "T4", 1), tainted(node("b", h100, 8), "gpu")}
	for _, n := range fleet {
		n.Labels[corev1.LabelOSStable] = "linux"
	}
	for _, c := range []struct {
		nodes, taints int
		change, note  string
		selected      bool
	}{
		{2, 1, "H100" + resources, "has the labels and taints of " + h100, true},
		{1, 0, "H100" + resources, "has the GPU model " + h100, true},
		{2, 1, "B200" + resources + ",like=H100", "has the labels and taints of " + h100, true},
		{2, 0, "B200" + resources, "selectors of 1 job reject the new kind B200", false},
	} {
		changed, account := apply(t, Changes{Nodes: []string{c.change}}, traces.Inputs{Nodes: fleet[:c.nodes], Jobs: []sim.JobSpec{train}})
		added := changed.Nodes[c.nodes]
		gpus, _ := added.Capacity.Of(sim.GPU)
		if selector.Matches(labels.Set(added.Labels)) != c.selected || len(added.Taints) != c.taints || gpus != 4000 {
			t.Errorf("%s adds %+v", c.change, added)
		}
		if len(account.Notes) != 2 || !slices.ContainsFunc(account.Notes, func(note string) bool { return strings.Contains(note, c.note) }) {
			t.Errorf("%s says %q, want %q", c.change, account.Notes, c.note)
		}
	}
}
