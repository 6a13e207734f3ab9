package volcano_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/policies/builtin"
	pt "github.com/scoria-sim/scoria/policies/policytest"
)

func page(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("../../docs/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTheManualGivesEveryTermsDefault(t *testing.T) {
	c := parse(tier("allocate", "name: nodeorder", "name: binpack", "name: resource-strategy-fit"))
	for _, term := range c.Terms() {
		_, argument, _ := strings.Cut(term.Key, ".")
		if row := fmt.Sprintf("| `%s` | `%s` | %g |", term.Name, argument, term.Weight); !strings.Contains(page(t, "volcano.md"), row) {
			t.Errorf("volcano.md lacks %s", row)
		}
	}
}

func TestTheWorkedExample(t *testing.T) {
	recipe, _ := builtin.Formats.FindRecipe("default")
	decision := pt.Scenario{
		Registry: builtin.Registry(), Config: recipe.Text,
		Nodes: pt.Fleet(pt.Times(2, pt.Size(8, 32, 0))...), Jobs: pt.Jobs(pt.Size(4, 8, 0), pt.Size(2, 4, 0)),
	}.Decision(t, "j1")
	scores := map[string][]float64{"total": {decision.Candidates[0].Total, decision.Candidates[1].Total}}
	for _, term := range decision.Terms {
		scores[term.Term.Name] = term.Weighted
	}
	rows := regexp.MustCompile(`(?m)^\| ([a-z]+) \|.*\| ([\d.]+) \| ([\d.]+) \|$`).FindAllStringSubmatch(page(t, "volcano.md"), -1)
	if len(rows) != 5 || decision.Chosen.Spec.Name != "b" {
		t.Fatalf("the example has %d rows, and the pod went to %s", len(rows), decision.Chosen.Spec.Name)
	}
	for _, row := range rows {
		if got := fmt.Sprint(scores[row[1]]); got != fmt.Sprint(row[2:]) {
			t.Errorf("%s is %s, but volcano.md says %s", row[1], got, row[2:])
		}
	}
}

func TestTheManualShowsRealFindings(t *testing.T) {
	blocks := regexp.MustCompile("(?s)```\\w+\n(.*?)```").FindAllStringSubmatch(page(t, "configuration.md"), -1)
	text, shown := blocks[0][1], blocks[1][1]
	findings := builtin.Formats.Parse("scheduler.conf", []byte(text), builtin.Registry()).Findings
	for _, finding := range findings {
		if !strings.Contains(shown, finding.String()+"\n") || len(findings) != strings.Count(shown, "\n") {
			t.Errorf("configuration.md does not show %s, or shows more", finding)
		}
	}
	if len(findings) == 0 {
		t.Error("the example has no findings")
	}
}
