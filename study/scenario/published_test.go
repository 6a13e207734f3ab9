package scenario_test

import (
	"math"
	"os"
	"testing"

	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/whatif"
	"github.com/scoria-sim/scoria/traces"
)

const (
	sharedData = "../../../shared/data/"
	kth        = sharedData + "swf/KTH-SP2-filtered.swf.gz"
)

func published(tb testing.TB, recipe string, sources traces.Sources, changes whatif.Changes) scenario.Run {
	tb.Helper()
	if _, err := os.Stat(sharedData); err != nil {
		tb.Skip("../shared/data is not beside the checkout")
	}
	workload, err := scenario.Load(tb.Context(), scenario.Source{Sources: sources, WhatIf: changes})
	if err != nil {
		tb.Fatal(err)
	}
	c, err := builtin.Formats.Load(recipe, builtin.Registry())
	if err != nil {
		tb.Fatal(err)
	}
	return scenario.Run{Workload: workload, Config: c}
}

func kthRun(tb testing.TB, recipe string, exact bool) scenario.Run {
	tb.Helper()
	return published(tb, recipe, traces.Sources{Trace: []string{kth}}, whatif.Changes{ExactEstimates: exact})
}

func fillRun(tb testing.TB, recipe string) scenario.Run {
	tb.Helper()
	sources := traces.Sources{
		Fleet: []string{sharedData + "openb/openb_node_list_gpu_node.csv"}, Trace: []string{sharedData + "openb/openb_pod_list_default.csv"},
	}
	return published(tb, recipe, sources, whatif.Changes{Fill: 1.3})
}

func replayed(tb testing.TB, run scenario.Run) *sim.Record {
	tb.Helper()
	record, err := run.Simulate(tb.Context(), nil)
	if err != nil {
		tb.Fatal(err)
	}
	return record
}

func TestKTHFigures(t *testing.T) {
	for _, test := range []struct {
		recipe                                   string
		exact                                    bool
		wait, slowdown, waitSlack, slowdownSlack float64
	}{
		{"fcfs", false, 353776.41, 6814.9733, 0.005, 0.00005},
		{"easy", true, 6327.68, 71.7224, 0.005, 0.00005},
		{"easy", false, 6836.87, 92.5765, 0.005 * 6836.87, 0.005 * 92.5765},
	} {
		s := results.Summarize(replayed(t, kthRun(t, test.recipe, test.exact)), results.Options{})
		if s.NeverRan > 0 || math.Abs(s.Wait.Mean-test.wait) > test.waitSlack || math.Abs(s.Slowdown-test.slowdown) > test.slowdownSlack {
			t.Errorf("%+v: the mean wait is %v and the slowdown %v, and %d jobs never ran", test, s.Wait.Mean, s.Slowdown, s.NeverRan)
		}
	}
}

func TestEASYGivesThePublishedSchedule(t *testing.T) {
	record := replayed(t, kthRun(t, "easy", true))
	schedule, err := traces.Load(t.Context(), traces.Sources{Trace: []string{sharedData + "swf/published/KTH-SP2.easy-exact-runtimes.swf.gz"}})
	if err != nil || len(schedule.Jobs) != len(record.Jobs) {
		t.Fatalf("the published schedule does not have the trace's jobs: %v", err)
	}
	for j, want := range schedule.Jobs {
		job := record.World.Jobs[j]
		if wait := record.Jobs[j].Start - job.Submit; job.Name != want.Name || wait != want.RecordedWait {
			t.Fatalf("job %s waits %v s, and the published job %s waits %v s", job.Name, wait.Seconds(), want.Name, want.RecordedWait.Seconds())
		}
	}
}

// scripts/reproduce.py has the whole table, over ten seeds.
func TestFGDFillsTheFleet(t *testing.T) {
	record := replayed(t, fillRun(t, "fgd"))
	gpu, _ := record.World.Resource(sim.GPU)
	if peak := 100 * results.Summarize(record, results.Options{}).Resources[gpu].Peak; math.Abs(peak-95.39) > 1 {
		t.Errorf("FGD allocates %.2f%% of the GPUs, and 95.39%% in the paper", peak)
	}
}

func BenchmarkPublished(b *testing.B) {
	for _, run := range []scenario.Run{kthRun(b, "fcfs", false), kthRun(b, "easy", false), kthRun(b, "conservative", false), fillRun(b, "fgd")} {
		b.Run(run.Config.Name, func(b *testing.B) {
			for b.Loop() {
				replayed(b, run)
			}
		})
	}
}
