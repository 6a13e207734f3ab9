package kube_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/scoria-sim/scoria/internal/must"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/sim"
)

const header = "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n"

func parse(text string) *config.Config {
	return builtin.Formats.Parse("test", []byte(text), builtin.Registry())
}

func findingFiles(t testing.TB) map[string]string {
	files := map[string]string{}
	for _, file := range must.Get(txtar.ParseFile("testdata/findings.txtar"))(t).Files {
		files[file.Name] = string(file.Data)
		if !strings.HasPrefix(files[file.Name], "apiVersion") {
			files[file.Name] = header + files[file.Name]
		}
	}
	return files
}

func TestFindings(t *testing.T) {
	wanted := regexp.MustCompile(`(error|warning|note): ([^;]*)`)
	for name, text := range findingFiles(t) {
		left := slices.Clone(parse(text).Findings)
		for i, line := range strings.Split(text, "\n") {
			for _, want := range wanted.FindAllStringSubmatch(line, -1) {
				at := slices.IndexFunc(left, func(f config.Finding) bool {
					return f.Line == i+1 && f.Severity.String() == want[1] && strings.Contains(f.Message, want[2])
				})
				if at < 0 {
					t.Errorf("%s: line %d lacks %q", name, i+1, want[0])
					continue
				}
				left = slices.Delete(left, at, at+1)
			}
		}
		if len(left) > 0 {
			t.Errorf("%s: unexpected findings %v", name, left)
		}
	}
}

func TestEveryFormIsTheSameScheduler(t *testing.T) {
	bare := policytest.Recipe(t, "kube-pack")
	for name, text := range map[string]string{
		"ConfigMap":        "kind: ConfigMap\ndata:\n  config.yaml: |\n    " + strings.ReplaceAll(bare, "\n", "\n    "),
		"ConfigMap's JSON": `{"kind": "ConfigMap", "data": {"config": ` + strconv.Quote(bare) + `}}`,
		"configz":          string(must.Get(os.ReadFile("testdata/configz.json"))(t)),
		"Windows":          "\ufeff" + strings.ReplaceAll(bare, "\n", "\r\n"),
		"resolved":         parse(bare).Resolved(),
	} {
		c := parse(text)
		// A file may spell out the default list, which is no difference in effect.
		differences := slices.DeleteFunc(config.Differences(parse(bare), c), func(d config.Difference) bool { return strings.HasSuffix(d.Key, "Allocation.resources") })
		if config.Worst(c.Findings) > config.Note || len(differences) > 0 || len(config.Differences(c, parse(c.Text))) > 0 {
			t.Errorf("%s: findings %v, differences %v", name, c.Findings, differences)
		}
	}
}

func TestFindingsCiteTheConfigMapsLine(t *testing.T) {
	c := parse("kind: ConfigMap\ndata:\n  a.yaml: |\n    " + strings.ReplaceAll(header+"parallelism: 0\n", "\n", "\n    "))
	if len(c.Findings) != 1 || c.Findings[0].Line != 6 {
		t.Errorf("got %v, want one finding at line 6", c.Findings)
	}
}

func weights(c *config.Config) (all []float64) {
	for _, term := range c.Terms() {
		all = append(all, term.Weight)
	}
	return all
}

func TestOlderVersionsKeepTheirWeights(t *testing.T) {
	for version, want := range map[string][]float64{"v1beta2": {1, 1, 1, 2, 1, 1, 1}, "v1beta3": {3, 2, 1, 2, 2, 1, 1}} {
		c := parse(strings.Replace(header, "v1", version, 1) + "profiles: [{plugins: {filter: {enabled: [{name: EBSLimits}]}}}]")
		resolved := parse(c.Resolved())
		if !slices.Equal(weights(c), want) || !slices.Equal(weights(resolved), want) || config.Worst(c.Findings) != config.Warning || config.Worst(resolved.Findings) != config.Note {
			t.Errorf("%s: weights %v, resolved %v, want %v; findings %v, then %v", version, weights(c), weights(resolved), want, c.Findings, resolved.Findings)
		}
	}
}

func TestEditsChangeOnlyTheirValues(t *testing.T) {
	const mine = header + `profiles:
- schedulerName: default-scheduler # ours
  plugins:
    multiPoint:
      enabled:
      - name: NodeAffinity
        weight: 4 # tuned by hand
`
	for _, test := range []struct{ key, value, want string }{
		{"NodeAffinity.weight", "7", strings.Replace(mine, "4", "7", 1)},
		{"ImageLocality.weight", "1", mine},
		{"ImageLocality.weight", "0", mine + "    score:\n      disabled:\n      - name: ImageLocality\n"},
		{"NodeResourcesFit.weight", "5", mine + "    score:\n      enabled:\n      - name: NodeResourcesFit\n        weight: 5\n"},
		{"NodeResourcesFit.scoringStrategy.type", "MostAllocated", mine + "  pluginConfig:\n  - name: NodeResourcesFit\n    args:\n      scoringStrategy:\n        type: MostAllocated\n"},
		{"podMaxBackoffSeconds", "60", mine + "podMaxBackoffSeconds: 60\n"},
	} {
		if got := must.Get(parse(mine).With(test.key, test.value))(t).Text; got != test.want {
			t.Errorf("%s=%s gives\n%s", test.key, test.value, got)
		}
	}
}

func TestEverySettingTakesEveryValueOfItsRange(t *testing.T) {
	world := must.Get(sim.NewWorld(nil, policytest.Jobs(policytest.Size(1, 1, 1)), nil))(t)
	for _, text := range []string{header, header + "profiles: [{}]", policytest.Recipe(t, "kube-pack"), findingFiles(t)["sound"], parse(header).Resolved()} {
		c := parse(text)
		tuned, _ := c.Weights(world)
		for _, s := range append(c.Settings(), tuned...) {
			for _, value := range config.SplitList(s.Range) {
				if s.Range == config.WeightRange && s.Term == "" && !strings.HasSuffix(strings.ToLower(s.Argument), "weight") {
					break // it is no number
				}
				changed := must.Get(c.With(s.Key(), value))(t)
				if got := must.Get(changed.Setting(s.Key()))(t).Value; got != value {
					t.Errorf("%s=%s reads back as %s from\n%s", s.Key(), value, got, changed.Text)
				}
			}
		}
	}
}

func TestAdviceOnTheWork(t *testing.T) {
	c := parse(header + `profiles:
- plugins: {score: {enabled: [{name: ImageLocality, weight: 9}]}}
  pluginConfig: [{name: NodeResourcesFit, args: {ignoredResourceGroups: [nvidia.com], scoringStrategy: {type: MostAllocated}}}]`)
	jobs := policytest.Jobs(policytest.Size(1, 1, 1))
	jobs[0].Roles[0].Template.Constraints = policytest.Constraints(t, "scheduler: volcano, owner: {matchLabels: {app: web}}")
	got := fmt.Sprint(c.FindingsFor(must.Get(sim.NewWorld(policytest.Fleet(policytest.Size(8, 8, 8)), jobs, nil))(t)))
	for _, want := range []string{
		"note: no profile is named volcano", "4: warning: the weight of ImageLocality has no effect here: no node lists its images",
		"5: warning: the fleet has GPUs", "warning: this work has pods that the default spread keeps apart", "pods of this work ask for nvidia.com/gpu",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in %s", want, got)
		}
	}
}

func FuzzConfiguration(f *testing.F) {
	for _, text := range findingFiles(f) {
		f.Add(text)
	}
	f.Add(string(must.Get(os.ReadFile("testdata/configz.json"))(f)))
	world := must.Get(sim.NewWorld(policytest.Zoned("ab"), policytest.Jobs(policytest.Size(1, 1, 0)), nil))(f)
	f.Fuzz(func(t *testing.T, text string) {
		c := parse(text)
		c.PrintInEffect(&strings.Builder{})
		c.FindingsFor(world)
		resolved := c.Resolved()
		if _, err := c.Scheduler(); err != nil || !strings.Contains(c.Text, "kind: Kube") {
			return
		}
		if again := parse(resolved); !slices.Equal(weights(again), weights(c)) {
			t.Errorf("resolved, the weights %v become %v, with %v", weights(c), weights(again), again.Findings)
		}
	})
}
