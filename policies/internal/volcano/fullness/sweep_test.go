package fullness_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/builtin"
	pt "github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/sim"
)

// totals returns every candidate's total in every decision of a scenario.
func totals(t *testing.T, s pt.Scenario, exhaustive bool) (seen []float64) {
	t.Helper()
	note := func(_ *sim.Pod, candidates []sim.Candidate) *sim.Node {
		for _, c := range candidates {
			seen = append(seen, c.Total)
		}
		// Whatever the totals, the nodes fill unevenly.
		return candidates[len(seen)%len(candidates)].Node
	}
	s.Registry, s.Options.Exhaustive = builtin.Registry(), exhaustive
	s.Registry.Plugins = append(s.Registry.Plugins, policies.Plugin{
		Name: "note", New: policies.Fixed(func(*sim.Session) sim.Hooks { return sim.Hooks{BestNode: note} }),
	})
	if _, err := s.Try(t); err != nil {
		t.Fatal(err)
	}
	return seen
}

// The fast path sweeps, and the exhaustive one calls Score.
func TestSweepsGiveTheTotalsOfScores(t *testing.T) {
	for seed, scale := range []int64{1, 1, 1 << 10, 1 << 12, 1 << 20} {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		sizes := func(n int, most int64) (all []sim.Amounts) {
			for range n {
				size := pt.Size(most*random.Int64N(5)/4, scale*most*random.Int64N(5)/4, random.Int64N(most/4))
				size[1].Value += random.Int64N(2) * random.Int64N(size[1].Value/8+1)
				all = append(all, size)
			}
			return all
		}
		s := pt.Scenario{Nodes: pt.Fleet(sizes(23, 48)...), Jobs: pt.Jobs(sizes(100, 8)...), Config: pt.With(
			"{name: nodeorder, arguments: {mostrequested.weight: 7}}",
			"{name: binpack, arguments: {binpack.memory: 3, binpack.resources: nvidia.com/gpu, binpack.resources.nvidia.com/gpu: 7}}",
			"{name: resource-strategy-fit, arguments: {resources: {cpu: {type: MostAllocated}, memory: {weight: 2}}}}",
			"name: note",
		)}
		if swept, scored := totals(t, s, false), totals(t, s, true); len(scored) < 500 || !slices.Equal(swept, scored) {
			t.Errorf("seed %d: %d swept totals differ from %d scored", seed, len(swept), len(scored))
		}
	}
}
