package policies_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/builtin"
	pt "github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/sim"
)

func wrapping(name string, wrappers ...policies.Wrapper) policies.Registry {
	registry := builtin.Registry()
	plugin, _ := registry.Plugin(name)
	for _, w := range wrappers {
		plugin = policies.Wrap(plugin, w)
	}
	registry.Plugins = append(registry.Plugins, plugin)
	return registry
}

func around(target string, hooks policies.Around) policies.Wrapper {
	return policies.Wrapper{Target: target, Open: func(*sim.Session) policies.Around { return hooks }}
}

// onePod puts a pod of 2 CPUs and 2 GiB to nodes of 4 and 8 of each.
func onePod(registry policies.Registry, entry string) pt.Scenario {
	return pt.Scenario{
		Registry: registry, Config: pt.With(entry),
		Nodes: pt.Fleet(pt.Size(4, 4, 0), pt.Size(8, 8, 0)), Jobs: pt.Jobs(pt.Size(2, 2, 0)),
	}
}

func TestHooksAroundATerm(t *testing.T) {
	sevenForA := func(_ *sim.Pod, node *sim.Node) (float64, bool) { return 7, node.Index == 0 }
	plusOne := func(_ *sim.Pod, _ *sim.Node, score float64) float64 { return score + 1 }
	reverse := func(_ *sim.Pod, _ []*sim.Node, scores []float64) { slices.Reverse(scores) }
	keepRaw := func(*sim.Pod, []*sim.Node, []float64) bool { return true }
	for name, test := range map[string]struct {
		plugin, target string
		hooks          policies.Around
		want           []float64
	}{
		"no hooks":                  {"binpack", "binpack", policies.Around{}, []float64{50, 25}},
		"hooks see points":          {"binpack", "binpack", policies.Around{AfterScore: plusOne}, []float64{51, 26}},
		"before answers":            {"binpack", "binpack", policies.Around{BeforeScore: sevenForA}, []float64{7, 25}},
		"after sees before's":       {"nodeorder", "leastrequested", policies.Around{BeforeScore: sevenForA, AfterScore: plusOne}, []float64{8, 76}},
		"no Normalize of its own":   {"binpack", "binpack", policies.Around{AfterNormalize: reverse}, []float64{25, 50}},
		"the target normalizes":     {"nodeorder", "tainttoleration", policies.Around{BeforeScore: sevenForA}, []float64{0, 300}},
		"before normalizes instead": {"nodeorder", "tainttoleration", policies.Around{BeforeScore: sevenForA, BeforeNormalize: keepRaw}, []float64{21, 0}},
	} {
		decision := onePod(wrapping(test.plugin, around(test.target, test.hooks)), "name: "+test.plugin).Decision(t, "j0")
		i := slices.IndexFunc(decision.Terms, func(s sim.TermScores) bool { return s.Term.Name == test.target })
		if got := decision.Terms[i].Weighted; !slices.Equal(got, test.want) {
			t.Errorf("%s: weighted scores are %v, want %v", name, got, test.want)
		}
	}
}

func TestNameWeightAndOriginal(t *testing.T) {
	registry := wrapping("binpack",
		policies.Wrapper{Target: "binpack", Name: "first"},
		policies.Wrapper{Target: "first", Name: "second", Weight: new(0.5)})
	scores := onePod(registry, "name: binpack").Decision(t, "j0").Terms[0]
	if term := scores.Term; term.Name != "second" || term.Original.Name != "binpack" || term.Original.Weight != 1 || term.Formula == nil {
		t.Errorf("the term is %+v, from %+v", term, term.Original)
	}
	if want := []float64{25, 12.5}; !slices.Equal(scores.Weighted, want) {
		t.Errorf("weighted scores are %v, want %v", scores.Weighted, want)
	}
}

func TestHooksAroundAFilter(t *testing.T) {
	// podcount does not apply to these pods, and the hooks must be asked all the same.
	notB := around("podcount", policies.Around{BeforeFilter: func(_ *sim.Pod, node *sim.Node) (string, bool) { return "not b", node.Index == 1 }})
	s := onePod(wrapping("predicates", notB), "name: nodeorder")
	if got, rejection := s.Placements(t), s.Decision(t, "j0").Rejections[0]; got != "a" || rejection.Reason != "not b" || rejection.Filter.Original == nil {
		t.Errorf("placed on %s, with %+v", got, rejection)
	}

	pardon := around("unschedulable", policies.Around{AfterFilter: func(_ *sim.Pod, _ *sim.Node, reason string) string {
		return strings.TrimPrefix(reason, "cordoned")
	}})
	s = onePod(wrapping("predicates", pardon), "name: nodeorder")
	s.Nodes[1].Cordoned = true
	if got := s.Placements(t); got != "b" {
		t.Errorf("placed on %s, want the cordoned node b", got)
	}
}

func TestAMissingTargetEndsTheRun(t *testing.T) {
	_, err := onePod(wrapping("binpack", policies.Wrapper{Target: "binpak"}), "name: binpack").Try(t)
	if want := `plugin binpack: there is no filter or term "binpak" to wrap, only ["binpack"]`; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestTheFastPathIsRightUnderWrappers(t *testing.T) {
	byJob := func(pod *sim.Pod, node *sim.Node) int { return (pod.Job.Index + node.Index) % 3 }
	byUsage := func(pod *sim.Pod, node *sim.Node) int {
		return int(pod.Shape.Requests[sim.CPU]/1000+node.Used()[sim.Pods]) % 3
	}
	bySpec := func(_ *sim.Pod, node *sim.Node) int { return node.Index % 3 }
	for reads, pick := range []func(*sim.Pod, *sim.Node) int{sim.ReadsAnything: byJob, sim.ReadsUsage: byUsage, sim.ReadsSpecs: bySpec} {
		hooks := policies.Around{
			BeforeFilter: func(pod *sim.Pod, node *sim.Node) (string, bool) { return "no", pick(pod, node) == 2 },
			AfterScore: func(pod *sim.Pod, node *sim.Node, score float64) float64 {
				return score + 20.3*float64(pick(pod, node))
			},
		}
		for seed, target := range [][2]string{
			{"predicates", "podcount"}, {"predicates", "unschedulable"}, {"binpack", "binpack"},
			{"nodeorder", "leastrequested"}, {"nodeorder", "balancedresource"}, {"nodeorder", "tainttoleration"},
		} {
			w := around(target[1], hooks)
			w.Reads = sim.Reads(reads)
			s := pt.Busy(uint64(seed), wrapping(target[0], w), pt.With("name: nodeorder", "name: binpack"))
			wrapped := s.Placements(t)
			if s.Registry = builtin.Registry(); wrapped == s.Placements(t) {
				t.Errorf("wrapping %s changed nothing", target[1])
			}
		}
	}
}
