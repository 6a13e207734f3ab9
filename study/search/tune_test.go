package search

import (
	"slices"
	"testing"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/scenario"
)

func tuned(t *testing.T, r Runner, constraints ...string) *experiment.Study {
	t.Helper()
	keys, err := experiment.TuneKeys(nil, r.Base(scenario.Options{}))
	must(t, err)
	return conduct(t, r, experiment.Design{Kind: experiment.Tune, Seeds: 2, Budget: 24, Keys: keys, Goals: []experiment.Goal{{Metric: metric.WaitP95}}, Limits: limits(t, constraints...)})
}

func TestTuneFindsThatPackingGPUsWins(t *testing.T) {
	t.Parallel()
	jobs := gpuRounds(8, 2000, always)
	r := newRunner(t, gpuNodes, jobs, "default")
	s := tuned(t, r)
	wantText(t, s.Finding, "Set ", "the 95th-percentile wait from 15m to 0s")
	for _, finding := range builtin.Formats.Parse("best", []byte(s.Best), builtin.Registry()).Findings {
		if finding.Severity > config.Note {
			t.Errorf("check says of the winner: %s", finding)
		}
	}
	if len(s.Points) > s.Budget {
		t.Errorf("it tried %d settings", len(s.Points))
	}
	for _, run := range s.Runs {
		if fresh := run.Seed.Number() > float64(s.Seeds); fresh != (run.Part == experiment.TestPart) || run.Metrics[0] != 20 {
			t.Fatalf("seed %s ran %g jobs in the part %s", run.Seed, run.Metrics[0], run.Part)
		}
	}
	check := conduct(t, newRunner(t, gpuNodes, jobs, "default", s.Best), experiment.Design{Kind: experiment.Compare, Seeds: 3})
	if got := check.Leading()[1]; got.Mean != 0 || got.Verdict != experiment.Better {
		t.Errorf("%s gives %+v", s.Best, got)
	}
	r.Workers = 5
	if dump(t, tuned(t, r)) != dump(t, read(t, save(t, s))) {
		t.Error("the search depends on the workers, or does not read back")
	}

	for _, number := range []int{3, len(s.Runs)} {
		s := experiment.Saved{Study: s, Home: new(folder.Folder)}
		run, err := s.Reopen(t.Context(), number, builtin.Registry())
		must(t, err)
		record, err := run.Simulate(t.Context(), nil)
		must(t, err)
		summary := run.Summarize(record)
		must(t, s.Confirm(number, summary))
		if summary.Jobs++; s.Confirm(number, summary) == nil {
			t.Error("other figures were confirmed")
		}
	}
}

func TestTuneReachesBinpacksWeightForGPUs(t *testing.T) {
	keys, err := experiment.TuneKeys(nil, newRunner(t, gpuNodes, gpuRounds(1, 0, always), "default").Base(scenario.Options{}))
	must(t, err)
	for _, name := range []string{"binpack.binpack.resources.nvidia.com/gpu", "nodeorder.leastrequested.weight"} {
		if !slices.ContainsFunc(keys, func(k experiment.Key) bool { return k.Name == name }) {
			t.Errorf("%s is not searched", name)
		}
	}
}

func TestTuneRecommendsNoChangeUnlessTheGainHolds(t *testing.T) {
	t.Parallel()
	everywhere := newRunner(t, gpuNodes, gpuRounds(8, 2000, always), "default")
	early := newRunner(t, gpuNodes, gpuRounds(8, 2000, func(round int) bool { return round < 4 }), "default")
	late := newRunner(t, gpuNodes, gpuRounds(8, 2000, func(round int) bool { return round >= 4 }), "default")
	for want, s := range map[string]*experiment.Study{
		"does not hold up":                       tuned(t, early),
		"on which the search runs, no job waits": tuned(t, late),
		"keeps nodes.in_use.mean>=5":             tuned(t, everywhere, "nodes.in_use.mean>=5"),
	} {
		if wantText(t, s.Finding, want); s.Recommendation.Advice == experiment.Change || s.Best != early.Loaded[0].Text {
			t.Errorf("the best is\n%s", s.Best)
		}
	}
	// Spreading keeps 2.4 nodes in use, and packing under 1.
	if s := tuned(t, everywhere, "nodes.in_use.mean>=2"); s.Value(s.Points[0], "nodes.in_use.mean") < 2 || !s.Points[0].Meets {
		t.Errorf("the winner breaks the constraint: %s", s.Finding)
	}
}
