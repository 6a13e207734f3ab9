package strategyfit_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/internal/config"
	pt "github.com/scoria-sim/scoria/internal/policytest"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/sim"
)

func scenario(arguments string, nodes []sim.Amounts, pods ...sim.Amounts) pt.Scenario {
	return pt.Scenario{
		Registry: builtin.Registry(), Config: pt.With("{name: resource-strategy-fit, arguments: {" + arguments + "}}"),
		Nodes: pt.Fleet(nodes...), Jobs: pt.Jobs(pods...),
	}
}

func TestStrategies(t *testing.T) {
	// The pod takes a half of the first node's CPUs, an eighth of its memory and a quarter of its GPUs.
	nodes := []sim.Amounts{pt.Size(8, 64, 4), pt.Size(64, 64, 8)}
	for arguments, want := range map[string]float64{
		"":                              687.5,
		"resourceStrategyFitWeight: 2":  137.5,
		"resourceStrategyFitWeight: -1": 687.5,
		"resources: {cpu: {weight: 3}, nvidia.com/gpu: {Type: MostAllocated, weight: -2}}": 437.5,
		"resources: {nvidia.com/gpu: {type: Unknown}}":                                     750,
		"resources: {nv*: {}, nvidia.com/*: {type: MostAllocated}}":                        250,
		"resources: {nvidia.com/gpu: {}, nvidia.com/gpu*: {type: MostAllocated}}":          750,
		"resources: {'*': {}, 'nvidia*gpu': {}}":                                           0,
	} {
		decision := scenario(arguments, nodes, pt.Size(4, 8, 1)).Decision(t, "j0")
		if got := pt.Scores(decision, "resource-strategy-fit")[0]; got != want {
			t.Errorf("%s: scored %v, want %v", arguments, got, want)
		}
	}
}

func TestScarceResourcesAreAvoided(t *testing.T) {
	nodes := []sim.Amounts{pt.Size(8, 64, 4), pt.Size(8, 64, 0)}
	const scarce = "resources: 'nvidia.com/gpu, example.com/fpga', resourceWeight: {nvidia.com/gpu: 3}"
	for sra, want := range map[string][]float64{
		"enable: true, weight: 2, " + scarce: {50, 200},
		"enable: true, weight: 2":            {0, 0},
		"enable: true, " + scarce:            nil,
		"weight: 2, " + scarce:               nil,
	} {
		decision := scenario("sra: {"+sra+"}", nodes, pt.Size(1, 1, 0)).Decision(t, "j0")
		if got := pt.Scores(decision, "sra"); !slices.Equal(got, want) {
			t.Errorf("%s: scored %v, want %v", sra, got, want)
		}
	}
}

func TestIdleScarceResourcesKeepTheirProportion(t *testing.T) {
	nodes := []sim.Amounts{pt.Size(10, 10, 2), pt.Size(64, 64, 0)}
	small, gpu := pt.Size(2, 2, 0), pt.Size(1, 1, 1)
	for proportion, want := range map[string]string{
		"":                            "aaaaa",
		"nvidia.com/gpu.cpu: 4":       "abaab",
		"nvidia.com/gpu.memory: 4.25": "abaab",
	} {
		arguments := "resourceStrategyFitWeight: 0, proportional: {enable: true, resources: nvidia.com/gpu, resourceProportion: {" + proportion + "}}"
		if got := scenario(arguments, nodes, small, small, gpu, small, small).Placements(t); got != want {
			t.Errorf("%s: placed on %s, want %s", proportion, got, want)
		}
	}
}

func TestWhatVolcanoCannotDecodeIsAnError(t *testing.T) {
	text := scenario("sra: {weight: heavy}", nil).Config
	_, err := config.Parse("test", []byte(text), builtin.Registry()).Scheduler()
	if want := "test:6: error: resource-strategy-fit: sra: 'Weight' expected type 'int'"; err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}
