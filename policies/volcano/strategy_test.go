package volcano_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/policies/config"
	pt "github.com/scoria-sim/scoria/policies/policytest"
)

func TestResourceStrategyFit(t *testing.T) {
	for argument, want := range map[string]string{
		`resourceStrategyFitWeight: "5"`:           "error Volcano exits",
		"resourceStrategyFitWeight: 2.5":           "warning reads 2.5 as 2",
		"resourceStrategyFitWeight: -1":            "warning uses its default, 10",
		"resources: {cpu: {type: MostAlocated}}":   "warning did you mean MostAllocated?",
		"resources: {cpu: {weight: 0}}":            "warning uses 1",
		"resources: {cpu: {wieght: 2}}":            "warning did you mean weight?",
		"resources: {'*': {type: LeastAllocated}}": "warning must come last",
	} {
		requireFindings(t, only("name: resource-strategy-fit\n    arguments:\n      "+argument), "6 "+want)
	}
	beside := func(resources string) string {
		return tier("allocate", "name: nodeorder", "{name: resource-strategy-fit, arguments: {resources: {"+resources+"}}}")
	}
	requireFindings(t, beside("cpu: {type: MostAllocated}"), "5 warning resource-strategy-fit (weight 10 by default) prefers full")
	requireFindings(t, beside("cpu: {type: LeastAllocated}, a/b: {type: MostAllocated}"))
}

func strategyFit(arguments string) string {
	return only("{name: resource-strategy-fit, arguments: {" + arguments + "}}")
}

func TestWhatVolcanoPassesOverInSraAndProportional(t *testing.T) {
	const on = "enable: true, resources: a/b"
	for arguments, want := range map[string][]string{
		"sra: {" + on + ", weight: 2, resourceWeight: {a/b: 0}}":        nil,
		"sra: {enable: false, resources: a/b}":                          nil,
		"sra: {" + on + "}":                                             {"without a weight"},
		"sra: {" + on + ", weight: -1}":                                 {"weight is negative"},
		"sra: {" + on + ", weight: 0.5}":                                {"reads 0.5 as 0"},
		"sra: {enable: true, weight: 1}":                                {"without resources"},
		"sra: {" + on + " c/d, weight: 1}":                              {"with commas"},
		"sra: {" + on + ", weight: 1, resourceWeight: {c/d: 2}}":        {`ignores the key "c/d"`},
		"sra: {" + on + ", weight: 1, resourceWeight: {a/b: -2}}":       {"so Volcano uses 1"},
		"proportional: {enabled: true, resources: a/b}":                 {"did you mean enable?", "without enable: true"},
		"proportional: {" + on + ", resourceProportion: {a/b.cpus: 4}}": {"did you mean a/b.cpu?"},
		"proportional: {" + on + ", weight: 1}":                         {`unknown key "weight"`},
		"proportional: {enable: true, resources: cpu}":                  {"ignores cpu"},
	} {
		for i := range want {
			want[i] = "4 warning " + want[i]
		}
		requireFindings(t, strategyFit(arguments), want...)
	}
}

func TestSettingsInsideArguments(t *testing.T) {
	const scarce = "sra: {enable: true, resources: a/b, Weight: 1}, proportional: {enable: true, resources: a/b}"
	for _, test := range []struct{ arguments, key, value, want string }{
		{"", "resources.cpu.weight", "3", "resources.cpu.weight: 1 → 3"},
		{"", "resources.nvidia.com/gpu.weight", "3", `resources.nvidia.com/gpu.type: (none) → "LeastAllocated", resources.nvidia.com/gpu.weight: (none) → 3`},
		{"resources: {cpu: {Weight: 2}}", "resource-strategy-fit.resources.cpu.weight", "3", "resources.cpu.weight: 2 → 3"},
		{"resources: {cpu: }", "resources.cpu.type", "MostAllocated", `resources.cpu.type: "LeastAllocated" → "MostAllocated"`},
		{"resources: {a/*: {type: MostAllocated}}", "resources.a/b.weight", "3", `resources.a/b.type: (none) → "MostAllocated", resources.a/b.weight: (none) → 3`},
		{scarce, "sra.weight", "5", "sra.weight: 1 → 5"},
		{scarce, "sra.resourceWeight.a/b", "0", "sra.resourceWeight.a/b: 1 → 0"},
		{scarce, "proportional.resourceProportion.a/b.cpu", "2.5", "proportional.resourceProportion.a/b.cpu: 1 → 2.5"},
	} {
		c := parse(strategyFit(test.arguments))
		changed := with(t, c, test.key, test.value)
		var got []string
		for _, d := range config.Differences(c, changed) {
			got = append(got, strings.TrimPrefix(d.String(), "resource-strategy-fit."))
		}
		if strings.Join(got, ", ") != test.want || len(changed.Findings) > 0 {
			t.Errorf("%s=%s gives %q and %v in\n%s", test.key, test.value, got, changed.Findings, changed.Text)
		}
	}
	for _, test := range [][3]string{
		{"resources.cpu.weight", "0", "must be at least 1"},
		{"resources.cpu.type", "Most", "must be LeastAllocated or MostAllocated"},
		{"resources.cpu.wieght", "2", "did you mean resources.cpu.weight?"},
		{"sra.weight", "2", "enable: true first"},
	} {
		if _, err := parse(strategyFit("")).With(test[0], test[1]); !strings.Contains(fmt.Sprint(err), test[2]) {
			t.Errorf("got %v, want %s", err, test[2])
		}
	}
}

func TestWeightsIncludeThoseOfEachResource(t *testing.T) {
	c := parse(tier("allocate", "name: binpack",
		"{name: resource-strategy-fit, arguments: {resources: {cpu: {}, nvidia.com/*: {weight: 4}}, sra: {enable: true, resources: a/b, weight: 2}}}"))
	var got []string
	weights, _ := c.Weights(world(t, pt.Fleet(pt.Size(1, 1, 1)), nil))
	for _, s := range weights {
		got = append(got, fmt.Sprintf("%s=%s from %.1s", s.Argument, s.Value, s.Range))
	}
	want := []string{
		"binpack.weight=1 from 0", "binpack.cpu=1 from 0", "binpack.memory=1 from 0", "binpack.resources.nvidia.com/gpu=1 from 0",
		"resourceStrategyFitWeight=10 from 0", "resources.cpu.weight=1 from 1", "resources.nvidia.com/gpu.weight=4 from 1", "sra.weight=2 from 0",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
