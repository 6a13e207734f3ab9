package volcano_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/policies/config"
	pt "github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/sim"
)

const commented = `# Ours.
actions: "enqueue, allocate"
tiers:
- plugins:
  - name: gang
    enablePreemptable: no # since March
  # Scoring.
  - name: nodeorder
    arguments:
      mostrequested.weight: "100" # tuned
      leastrequested.weight: 0
  - name: binpack
`

func with(t *testing.T, c *config.Config, key, value string) *config.Config {
	t.Helper()
	changed, err := c.With(key, value)
	if err != nil {
		t.Fatal(err)
	}
	return changed
}

func TestWithKeepsCommentsAndOrder(t *testing.T) {
	c := parse(commented)
	changed := with(t, with(t, c, "nodeorder.mostrequested.weight", "5"), "binpack.resources.nvidia.com/gpu", "3")
	want := strings.Replace(commented, `"100"`, "5", 1) + `    arguments:
      binpack.resources: nvidia.com/gpu
      binpack.resources.nvidia.com/gpu: 3
`
	if changed.Text != want || c.Text != commented {
		t.Errorf("got\n%s\nwant\n%s", changed.Text, want)
	}
	got, _ := changed.Setting("mostrequested.weight")
	if want := (config.Setting{Owner: "nodeorder", Argument: "mostrequested.weight", Value: "5", Set: true, Term: "mostrequested", Range: config.WeightRange}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestWithChangesOnePlace(t *testing.T) {
	c := parse(pt.With("{name: expr, arguments: &shared {score: time, weight: 2}}", "{name: expr, arguments: *shared}"))
	for key, want := range map[string]string{"expr.weight": "[expr.weight: 2 → 0.5]", "expr-2.weight": "[expr-2.weight: 2 → 0.5]"} {
		if got := fmt.Sprint(config.Differences(c, with(t, c, key, "0.5"))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if got := value(t, with(t, c, "expr.name", "yes"), "yes.name"); got != `"yes"` {
		t.Errorf("the name is %s", got)
	}
}

func TestWithSetsAnActionsArgument(t *testing.T) {
	var depth int
	registry := policies.Registry{Actions: []policies.Action{{
		Name: "dig", Arguments: []policies.Argument{{Name: "depth", Default: "4"}},
		New: func(a policies.Arguments) (func(*sim.Session) func(), error) {
			depth = a.Int("depth")
			return func(*sim.Session) func() { return func() {} }, nil
		},
	}}}
	c := with(t, with(t, builtin.Formats.Parse("f", []byte("actions: dig"), registry), "depth", "8"), "dig.depth", "9")
	if want := "actions: dig\nconfigurations:\n- name: dig\n  arguments:\n    depth: 9\n"; c.Text != want || depth != 9 {
		t.Errorf("depth is %d in\n%s", depth, c.Text)
	}
}

func TestWithRefuses(t *testing.T) {
	c := parse(pt.With("name: nodeorder", "{name: expr, arguments: {score: time}}", "{name: expr, arguments: {score: time}}"))
	for _, test := range [][3]string{
		{"mostrequested.weight", "0.5", `mostrequested.weight must be a whole number, not "0.5"`},
		{"mostrequest.weight", "1", "did you mean mostrequested.weight?"},
		{"binpack.weight", "1", "add the plugin binpack to it first"},
		{"weight", "1", "it could be expr.weight or expr-2.weight"},
		{"expr.score", "oops", "unknown name oops"},
	} {
		if _, err := c.With(test[0], test[1]); err == nil || !strings.Contains(err.Error(), test[2]) {
			t.Errorf("got %v, want %s", err, test[2])
		}
	}
}

func TestDifferences(t *testing.T) {
	a := parse(pt.With("{name: nodeorder, arguments: {leastrequested.weight: 1}}", "name: drf"))
	b := parse(pt.With("{name: nodeorder, enableBestNode: false, arguments: {mostrequested.weight: 2}}", "{name: binpack, arguments: {binpack.cpu: 3}}") + "actions: allocate")
	var got []string
	for _, d := range config.Differences(a, b) {
		got = append(got, d.String())
	}
	want := []string{
		"actions: enqueue, allocate, backfill → allocate",
		"tier 1: gang, predicates, nodeorder, drf → gang, predicates, nodeorder, binpack",
		"nodeorder.enableBestNode: true → false",
		"nodeorder.mostrequested.weight: 0 → 2",
		"binpack.binpack.cpu: (none) → 3",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestTermsAreThoseThatPluginsGive(t *testing.T) {
	registry := withPlugin(func(*sim.Session) sim.Hooks { return sim.Hooks{Terms: []sim.Term{{Name: "fixed", Weight: 4}}} })
	text := pt.With("name: mine", "{name: binpack, enableNodeOrder: false}",
		"{name: expr, arguments: {filter: 'true'}}", "{name: expr, arguments: {name: east, score: time, weight: 0.5}}")
	want := []config.Term{
		{Plugin: "mine", Name: "fixed", Weight: 4},
		{Plugin: "binpack", Name: "binpack", Weight: 1, Key: "binpack.binpack.weight", Off: "enableNodeOrder is false"},
		{Plugin: "east", Name: "east", Weight: 0.5, Key: "east.weight", Set: true},
	}
	c := builtin.Formats.Parse("f", []byte(text), registry)
	if got := c.Terms(); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
	if c.Deployable() || !builtin.Formats.Parse("f", []byte(commented), builtin.Registry()).Deployable() {
		t.Error("Deployable is wrong")
	}
}

func TestValuesThatVolcanoPassesOverAreNotInEffect(t *testing.T) {
	c := parse(tier("enqueue, allocate", "{name: overcommit, arguments: {overcommit-factor: 0.5}}", "{name: sla, arguments: {sla-waiting-time: 1d}}",
		"{name: binpack, arguments: {binpack.cpu: -1, binpack.resources: a/b, binpack.resources.a/b: 2, binpack.resources.c/d: 3}}",
		"{name: resource-strategy-fit, arguments: {resourceStrategyFitWeight: -3}}"))
	var ignored []string
	for _, s := range c.Settings() {
		if s.Ignored {
			ignored = append(ignored, s.Argument)
		}
	}
	want := []string{"overcommit-factor", "sla-waiting-time", "binpack.cpu", "binpack.resources.c/d", "resourceStrategyFitWeight"}
	if term := c.Terms()[1]; !slices.Equal(ignored, want) || term.Set || term.Weight != 10 {
		t.Errorf("got %q and %+v", ignored, term)
	}
}
