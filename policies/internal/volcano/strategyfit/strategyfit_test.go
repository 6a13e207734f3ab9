package strategyfit_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/policies/builtin"
	pt "github.com/scoria-sim/scoria/policies/policytest"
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
	_, err := builtin.Formats.Parse("test", []byte(text), builtin.Registry()).Scheduler()
	if want := "test:6: error: resource-strategy-fit: sra: 'Weight' expected type 'int'"; err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestANodeThatListsNoneOfAScarceResourceIsStillFiltered(t *testing.T) {
	none := append(pt.Size(4, 16, 0), sim.Amount{Resource: sim.GPU})
	for _, test := range []struct {
		nodes []sim.Amounts
		want  sim.Time
	}{
		{[]sim.Amounts{none, pt.Size(1, 16, 1)}, sim.Hour},
		{[]sim.Amounts{none}, sim.Hour},
		{[]sim.Amounts{pt.Size(4, 16, 0), pt.Size(1, 16, 1)}, sim.Second},
	} {
		s := scenario("proportional: {enable: true, resources: nvidia.com/gpu}", test.nodes, pt.Times(2, pt.Size(4, 1, 0))...)
		s.Config = strings.NewReplacer("backfill", "preempt", "name: gang", "name: priority").Replace(s.Config)
		s.Jobs[1].Priority = 9
		stays := s.Run(t).Stays
		// A preemptor starts once its victim's grace is over, which is well within a minute.
		if start := stays[1].Start; start < test.want || start > test.want+sim.Minute {
			t.Errorf("on %v, the job of high priority starts at %v s, want %v", test.nodes, start.Seconds(), test.want.Seconds())
		}
	}
}
