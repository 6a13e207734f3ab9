package studies

import (
	"slices"
	"testing"

	"github.com/scoria-sim/scoria/internal/whatif"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/sim"
)

func tuned(t *testing.T, r Runner, constraints ...string) *Study {
	t.Helper()
	keys, err := TuneKeys(nil, r.base())
	must(t, err)
	return conduct(t, r, Design{Kind: Tune, Seeds: 2, Budget: 24, Keys: keys, Goals: []Goal{{Metric: WaitP95}}, Limits: limits(t, constraints...)})
}

func TestTuneFindsThatPackingGPUsWins(t *testing.T) {
	t.Parallel()
	jobs := gpuRounds(8, 2000, always)
	r := newRunner(t, gpuNodes, jobs, "default")
	s := tuned(t, r)
	wantText(t, s.Finding, "Set ", "wait.p95 from 15m to 0s")
	if len(s.Points) > s.Budget {
		t.Errorf("it tried %d settings", len(s.Points))
	}
	for _, run := range s.Runs {
		if fresh := run.Seed.number() > float64(s.Seeds); fresh != (run.Part == testPart) || run.Metrics[0] != 20 {
			t.Fatalf("seed %s ran %g jobs in the part %s", run.Seed, run.Metrics[0], run.Part)
		}
	}
	check := conduct(t, newRunner(t, gpuNodes, jobs, "default", s.Best), Design{Kind: Compare, Seeds: 3})
	if got := check.Leading()[1]; got.Mean != 0 || got.Verdict != Better {
		t.Errorf("%s gives %+v", s.Best, got)
	}
	r.Workers = 5
	if dump(t, tuned(t, r)) != dump(t, read(t, save(t, s))) {
		t.Error("the search depends on the workers, or does not read back")
	}

	for _, number := range []int{3, len(s.Runs)} {
		run, err := s.Reopen(t.Context(), number, builtin.Registry())
		must(t, err)
		record, err := run.Simulate(t.Context(), nil)
		must(t, err)
		summary := results.Summarize(record, run.Options.Results())
		must(t, s.Confirm(number, summary))
		if summary.Jobs++; s.Confirm(number, summary) == nil {
			t.Error("other figures were confirmed")
		}
	}
}

func TestTuneReachesBinpacksWeightForGPUs(t *testing.T) {
	keys, err := TuneKeys(nil, newRunner(t, gpuNodes, gpuRounds(1, 0, always), "default").base())
	must(t, err)
	for _, name := range []string{"binpack.binpack.resources.nvidia.com/gpu", "nodeorder.leastrequested.weight"} {
		if !slices.ContainsFunc(keys, func(k Key) bool { return k.Name == name }) {
			t.Errorf("%s is not searched", name)
		}
	}
}

func TestTuneRecommendsNoChangeUnlessTheGainHolds(t *testing.T) {
	t.Parallel()
	everywhere := newRunner(t, gpuNodes, gpuRounds(8, 2000, always), "default")
	early := newRunner(t, gpuNodes, gpuRounds(8, 2000, func(round int) bool { return round < 4 }), "default")
	late := newRunner(t, gpuNodes, gpuRounds(8, 2000, func(round int) bool { return round >= 4 }), "default")
	for want, s := range map[string]*Study{
		"does not hold up":              tuned(t, early),
		"no setting that was tried bea": tuned(t, late),
		"keeps nodes.in_use.mean>=5":    tuned(t, everywhere, "nodes.in_use.mean>=5"),
	} {
		if wantText(t, s.Finding, "Make no change", want); s.Best != early.Loaded[0].Text {
			t.Errorf("the best is\n%s", s.Best)
		}
	}
	// Spreading keeps 2.4 nodes in use, and packing under 1.
	if s := tuned(t, everywhere, "nodes.in_use.mean>=2"); s.Value(s.Points[0], "nodes.in_use.mean") < 2 || !s.Points[0].Meets {
		t.Errorf("the winner breaks the constraint: %s", s.Finding)
	}
}

func TestHalvesAreByNumberOfJobs(t *testing.T) {
	var jobs []sim.JobSpec
	for _, submit := range []sim.Time{0, 1, 100, 101, 102, 103, 104, 900} {
		jobs = append(jobs, sim.JobSpec{Submit: submit})
	}
	for _, c := range []struct {
		part           string
		warmup, leaves sim.Time
		want           whatif.Part
	}{
		{searchPart, 0, 0, whatif.Part{End: 4}},
		{testPart, 0, 0, whatif.Part{First: 4, End: 8}},
		{searchPart, 2, 2, whatif.Part{End: 5}},
		{testPart, 2, 2, whatif.Part{First: 3, End: 8}},
	} {
		if got, warmup, err := halve(jobs, c.part, c.warmup); err != nil || got != c.want || warmup != c.leaves {
			t.Errorf("%+v gives %+v, %d, %v", c, got, warmup, err)
		}
	}
}
