package gavel_test

import (
	"math"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/study/scenariotest"
	"github.com/scoria-sim/scoria/traces"
)

const twoTypes = "name,cpu,nvidia.com/gpu,labels slow,8,1,nvidia.com/gpu.product=k80 fast,8,1,nvidia.com/gpu.product=v100"

func TestEachJobGetsTheTypeThatSuitsIt(t *testing.T) {
	scenariotest.Tables(t, policytest.Recipe(t, "gavel"), twoTypes, "job,submit,duration,nvidia.com/gpu,profile a,0,2000,1,a b,0,3000,1,b",
		"profile,gpu_model,speed a,k80,2 b,v100,3").WantStays(t, "b fast 0-1000, a slow 0-1000")
}

func TestRounds(t *testing.T) {
	const node, header = "name,cpu,nvidia.com/gpu n,8,1", "job,submit,duration,cpu,nvidia.com/gpu,attribute.weight "
	recipe := policytest.Recipe(t, "gavel")
	scenariotest.Tables(t, recipe, node, header+"a,0,500,,1, b,0,500,,1, cpu,5,10,1,,", "").
		WantStays(t, "a n 0-360 suspended, cpu n 5-15, b n 360-720 suspended, a n 720-860, b n 860-1000")
	scenariotest.Tables(t, recipe, node, header+"a,0,900,,1,4 b,0,100,,1,", "").WantStays(t, "a n 0-720 suspended, b n 720-820, a n 820-1000")
	// A newcomer waits for the first round after the allocation has lasted 1920 s.
	scenariotest.Tables(t, recipe, "name,nvidia.com/gpu n,2", header+"a,0,3000,,1, b,10,100,,1,", "").WantStays(t, "a n 0-3000, b n 2160-2260")
	// A job that can never run takes no one's turn.
	scenariotest.Tables(t, recipe, node, header+"a,0,500,9,1, b,0,500,,1,", "").WantStays(t, "b n 0-500")
}

// The figures are those of Gavel's own simulator: see docs/baselines.md.
func TestAgreesWithGavelsSimulator(t *testing.T) {
	const data = "../../../../../shared/data/gavel/"
	for aware, want := range map[string]float64{"true": 14_981, "false": 19_145} {
		s := scenariotest.Files(t, strings.Replace(policytest.Recipe(t, "gavel"), "Aware: true", "Aware: "+aware, 1),
			traces.Sources{Trace: []string{data + "max_min_fairness.trace"}, Speeds: []string{data + "simulation_throughputs.json.gz"}})
		s.Nodes = policytest.Fleet(policytest.Times(3, policytest.Size(0, 0, 12))...)
		for i, model := range []string{"v100", "p100", "k80"} {
			s.Nodes[i].Labels = map[string]string{"nvidia.com/gpu.product": model}
		}
		if got := s.MeanCompletion(t); math.Abs(got/want-1) > 0.05 {
			t.Errorf("with awareness %s, the mean completion time is %.0f s, and Gavel's %.0f s", aware, got, want)
		}
	}
}
