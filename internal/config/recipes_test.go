package config_test

import (
	"slices"
	"testing"

	"github.com/scoria-sim/scoria/internal/config"
	pt "github.com/scoria-sim/scoria/internal/policytest"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/sim"
)

func TestRecipesHaveNoMistakes(t *testing.T) {
	for _, recipe := range config.Recipes() {
		c := parse(recipe.Text)
		if recipe.Summary == "" || c.Worst() != config.Note || slices.ContainsFunc(c.Findings, func(f config.Finding) bool { return f.Unmodelled }) {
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
			"gpu-pack", "the last pod joins the GPUs in use, though the other node's CPUs are fuller",
			pt.Times(2, size(64, 64, 8)), []sim.Amounts{size(56, 56, 0), size(10, 10, 1), size(1, 1, 1)}, "abb",
		},
	} {
		recipe, _ := config.FindRecipe(test.recipe)
		s := pt.Scenario{Registry: builtin.Registry(), Config: recipe.Text, Nodes: pt.Fleet(test.nodes...), Jobs: pt.Jobs(test.pods...)}
		if got := s.Placements(t); got != test.want {
			t.Errorf("%s placed on %s, want %s: %s", test.recipe, got, test.want, test.why)
		}
		if !parse(recipe.Text).ForVolcano() {
			t.Errorf("%s would not load in Volcano", test.recipe)
		}
	}
}
