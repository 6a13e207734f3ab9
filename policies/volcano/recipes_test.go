package volcano_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/policies/config"
	pt "github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/sim"
)

func TestRecipesHaveNoMistakes(t *testing.T) {
	for _, recipe := range builtin.Formats.Recipes() {
		c := parse(recipe.Text)
		if recipe.Summary == "" || config.Worst(c.Findings) != config.Note || slices.ContainsFunc(c.Findings, func(f config.Finding) bool { return f.Unmodelled }) {
			t.Errorf("%s: summary %q, findings %q", recipe.Name, recipe.Summary, c.Findings)
		}
	}
}

func TestRecipesDoWhatTheirNamesSay(t *testing.T) {
	size := pt.Size
	for _, test := range []struct {
		recipe, why string
		nodes, pods []sim.Amounts
		want        string
	}{
		{
			"spread", "pods go evenly, whatever their size and the nodes'",
			[]sim.Amounts{size(16, 16, 0), size(64, 64, 0), size(32, 32, 0)},
			append([]sim.Amounts{size(8, 8, 0)}, pt.Times(5, size(1, 1, 0))...), "bcacab",
		},
		{
			"least-used", "the small pods go to the other node until it is as full",
			pt.Times(2, size(8, 8, 0)), append([]sim.Amounts{size(3, 3, 0)}, pt.Times(4, size(1, 1, 0))...), "abbba",
		},
		{
			"most-used", "the small node is the fullest, until it is full",
			[]sim.Amounts{size(8, 8, 0), size(4, 4, 0), size(8, 8, 0)}, pt.Times(4, size(2, 2, 0)), "bbaa",
		},
		{
			"balanced", "each pod goes to the node of its own proportions, however full",
			[]sim.Amounts{size(8, 32, 0), size(32, 8, 0)}, []sim.Amounts{size(4, 1, 0), size(1, 4, 0), size(4, 1, 0)}, "bab",
		},
		{
			"binpack", "one node is filled before the next",
			pt.Times(3, size(8, 32, 0)), pt.Times(5, size(4, 2, 0)), "aabbc",
		},
		{
			"gpu-pack-cpu-spread", "pods with GPUs share a node, and the others take turns on the emptier ones",
			pt.Times(3, size(64, 64, 8)), append(pt.Times(3, size(8, 8, 1)), pt.Times(4, size(4, 4, 0))...), "aaabcbc",
		},
		{
			"gpu-pack", "the last pod joins the GPUs in use, though the other node's CPUs are fuller",
			pt.Times(2, size(64, 64, 8)), []sim.Amounts{size(56, 56, 0), size(10, 10, 1), size(1, 1, 1)}, "abb",
		},
	} {
		recipe, _ := builtin.Formats.FindRecipe(test.recipe)
		s := pt.Scenario{Registry: builtin.Registry(), Config: recipe.Text, Nodes: pt.Fleet(test.nodes...), Jobs: pt.Jobs(test.pods...)}
		if got := s.Placements(t); got != test.want {
			t.Errorf("%s placed on %s, want %s: %s", test.recipe, got, test.want, test.why)
		}
		if !parse(recipe.Text).Deployable() {
			t.Errorf("%s would not load in Volcano", test.recipe)
		}
	}
}

func TestSpreadOnNodesWithUnequalPodSlots(t *testing.T) {
	nodes := pt.Fleet(append(pt.Times(3, pt.Size(16, 64, 0)), pt.Size(96, 1152, 8))...)
	for i, slots := range []int64{58, 58, 58, 737} {
		nodes[i].Capacity[len(nodes[i].Capacity)-1].Value = slots
		nodes[i].Labels = map[string]string{corev1.LabelHostname: nodes[i].Name}
	}
	s := pt.Scenario{Registry: builtin.Registry(), Config: pt.Recipe(t, "spread"), Nodes: nodes, Jobs: pt.Jobs(pt.Times(40, pt.Size(1, 2, 0))...)}
	placed := s.Placements(t)
	for _, node := range nodes {
		slots, _ := node.Capacity.Of("pods")
		if got, share := strings.Count(placed, node.Name), 40*float64(slots)/(3*58+737); math.Abs(float64(got)-share) > 2 {
			t.Errorf("%s has %d pods, and its share of the slots is worth %.1f", node.Name, got, share)
		}
	}
	requireFor(t, parse(s.Config), world(t, s.Nodes, s.Jobs), "note topology spread")

	// Two terms that are weighed for this fleet and this pod cost the same on every node.
	fitted := s
	fitted.Config = `{actions: allocate, tiers: [{plugins: [{name: resource-strategy-fit, arguments: {resources: {
  cpu: {type: LeastAllocated, weight: 17}, memory: {type: MostAllocated, weight: 30}}}}]}]}`
	if placed = fitted.Placements(t); strings.Count(placed, "a") != 10 || strings.Count(placed, "d") != 10 {
		t.Errorf("weights that fit the fleet placed on %s", placed)
	}

	app := map[string]string{"app": "x"}
	constraints := &sim.Constraints{Labels: app, Spread: []corev1.TopologySpreadConstraint{{
		MaxSkew: 1, TopologyKey: corev1.LabelHostname, WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: &metav1.LabelSelector{MatchLabels: app},
	}}}
	for i := range s.Jobs {
		s.Jobs[i].Roles[0].Template.Constraints = constraints
	}
	placed = s.Placements(t)
	for _, node := range nodes {
		if got := strings.Count(placed, node.Name); got != 10 {
			t.Errorf("with a topology spread, %s has %d pods", node.Name, got)
		}
	}
}
