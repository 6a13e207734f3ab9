package search

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/verdict"
	"github.com/scoria-sim/scoria/study/whatif"
)

func row(t *testing.T, rows []experiment.Difference, config, group, metric string) experiment.Difference {
	t.Helper()
	i := slices.IndexFunc(rows, func(d experiment.Difference) bool {
		return d.Config == config && d.Group == group && d.Metric == metric
	})
	if i < 0 {
		t.Fatalf("no row for %s, %q, %s", config, group, metric)
	}
	return rows[i]
}

// luckyJobs is a busy trace of mixed sizes, whose waits turn on the lots.
func luckyJobs() string {
	random, jobs := rand.New(rand.NewPCG(1, 1)), "job,queue,submit,duration,cpu,nvidia.com/gpu\n"
	for i := range 40 {
		jobs += fmt.Sprintf("j%d,q%d,%d,%d,1,%d\n", i, i%2, 10*i, 30+random.IntN(90), 1<<random.IntN(4))
	}
	return jobs
}

func TestEquivalentConfigurationsRarelyDifferAndAPlantedDifferenceIsFound(t *testing.T) {
	t.Parallel()
	const comparisons, seeds = 200, 10
	r := newRunner(t, gpuNodes, luckyJobs(), unscored)
	design := experiment.Design{Kind: experiment.Compare, Configs: experiment.DescribeConfigs(r.Loaded), Seeds: seeds, Keys: []experiment.Key{{Name: "load", Sets: experiment.SetsLoad}}}
	// The two sides get different seeds, or they would be the same runs.
	compare := func(number int, load string) *experiment.Study {
		s := newSession(t.Context(), design, r)
		base, err := s.evaluate([]experiment.Variant{{Values: []string{"1"}}}, 2*number*seeds, seeds)
		must(t, err)
		other, err := s.evaluate([]experiment.Variant{{Values: []string{load}}}, (2*number+1)*seeds, seeds)
		must(t, err)
		s.CompareSamples(append(base, other...))
		return s.Study
	}
	falsely, varied := 0, 0
	for number := range comparisons {
		s := compare(number, "1")
		if slices.ContainsFunc(slices.Concat(s.Comparison, s.Breakdown), experiment.Difference.Clear) {
			falsely++
		}
		if s.Leading()[1].Difference != 0 {
			varied++
		}
	}
	if t.Logf("%d of %d report a difference", falsely, comparisons); falsely > 16 || varied < comparisons*9/10 {
		t.Errorf("%d report a difference, and the waits vary in %d", falsely, varied)
	}
	for number := range 10 {
		if got := compare(number, "2").Leading()[1]; got.Verdict != experiment.Worse {
			t.Errorf("twice the load gives %+v", got)
		}
	}
}

func TestComparisonOnPaper(t *testing.T) {
	r := newRunner(t, gpuNodes, gpuRounds(4, 2000, always), "default", "gpu-pack", "default")
	s := conduct(t, r, experiment.Design{Kind: experiment.Compare, Seeds: 3})
	for _, want := range []experiment.Difference{
		{Config: "gpu-pack", Metric: metric.WaitMean, Difference: -900 / 5, Verdict: experiment.Better},
		{Config: "gpu-pack", Metric: metric.WaitMean, Group: "large", Difference: -900, Verdict: experiment.Better},
		{Config: "gpu-pack", Metric: metric.WaitMean, Group: "small", Verdict: experiment.Unclear},
		{Config: "gpu-pack", Metric: metric.WaitP95, Group: "5-16 GPUs", Difference: -900, Verdict: experiment.Better},
		{Config: "default#2", Metric: metric.WaitMean, Verdict: experiment.Unclear},
	} {
		got := row(t, slices.Concat(s.Comparison, s.Breakdown), want.Config, want.Group, want.Metric)
		if got.Difference != want.Difference || got.Low != want.Difference || got.High != want.Difference || got.Verdict != want.Verdict {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	if got := row(t, s.Comparison, "gpu-pack", "", "nodes.in_use.mean"); got.Verdict != experiment.Lower {
		t.Errorf("a metric with no better direction gives %+v", got)
	}
	wantText(t, s.Finding, "Choose gpu-pack over default", "from 3m to 0s")
	if one := conduct(t, r, experiment.Design{Kind: experiment.Compare, Seeds: 1}); one.Interval != "" || one.Leading()[1].Verdict != "" {
		t.Errorf("one seed gives %q", one.Finding)
	}
}

// steady is a sample whose three runs are alike.
func steady(name string, wait float64, o experiment.Outcome) verdict.Sample {
	o.Metrics = append(o.Metrics, experiment.NewFigure(metric.WaitMean, wait), experiment.NewFigure("wait.max", wait), experiment.NewFigure(metric.NeverRan, float64(o.Unrun)))
	return verdict.Sample{Name: name, Outcomes: []*experiment.Outcome{&o, &o, &o}}
}

func judged(samples ...verdict.Sample) *experiment.Study {
	s := &verdict.Judge{Study: &experiment.Study{Outcomes: samples[0].Outcomes}}
	s.CompareSamples(samples)
	return s.Study
}

func TestUndoneWorkNeverWinsOnWaits(t *testing.T) {
	honest := steady("honest", 100, experiment.Outcome{})
	for remark, shirker := range map[string]verdict.Sample{
		"left unrun by shirker":           steady("shirker", 1, experiment.Outcome{Unrun: 1}),
		"evicted in a loop under shirker": steady("shirker", 1, experiment.Outcome{Metrics: []experiment.Figure{experiment.NewFigure(metric.Loops, 1)}}),
	} {
		s := judged(honest, shirker)
		if got := s.Leading()[1]; got.Verdict != experiment.Lower || got.Note == "" {
			t.Errorf("got %+v", got)
		}
		wantText(t, s.Finding, "Keep honest", remark)
		s = judged(shirker, honest)
		if got := s.Leading()[1]; got.Verdict != experiment.Higher {
			t.Errorf("against a baseline that leaves more unrun, got %+v", got)
		}
		wantText(t, s.Finding, "Choose honest")
	}
}

func TestAFilledFleetIsJudgedByItsPeak(t *testing.T) {
	filled := func(name string, peak, dropped float64) verdict.Sample {
		o := &experiment.Outcome{Metrics: []experiment.Figure{experiment.NewFigure("peak.nvidia.com/gpu", peak), experiment.NewFigure(metric.NeverRan, dropped)}}
		return verdict.Sample{Name: name, Outcomes: []*experiment.Outcome{o, o, o}}
	}
	samples := []verdict.Sample{filled("a", 0.8, 5), filled("b", 0.9, 9)}
	s := &verdict.Judge{Study: &experiment.Study{Outcomes: samples[0].Outcomes}}
	s.Source.WhatIf.Fill = 1.3
	s.CompareSamples(samples)
	wantText(t, s.Finding, "Choose b", "from 80% to 90%")
}

func TestAStarvedQueueIsInTheFinding(t *testing.T) {
	team := func(wait float64) experiment.Outcome {
		figures := []experiment.Figure{experiment.NewFigure(metric.Unfinished, 0), experiment.NewFigure(metric.WaitMean, wait), experiment.NewFigure(metric.WaitP95, wait)}
		return experiment.Outcome{Groups: []experiment.Group{{Slice: experiment.Slice{By: "queue", Group: "ads"}, Metrics: figures}}}
	}
	wantText(t, judged(steady("a", 100, team(10)), steady("b", 50, team(900))).Finding, "Choose b", "worse on the waits of queue ads")
}

func TestResampleAsksWhetherAnotherTraceWouldAgree(t *testing.T) {
	const day = 86400
	design := experiment.Design{Kind: experiment.Compare, Seeds: experiment.MinDraws, Resample: true}
	// If one day in ten shows the gain, a third of the draws lack that day.
	rare := conduct(t, newRunner(t, gpuNodes, gpuRounds(10, day, func(round int) bool { return round == 4 }), "default", "gpu-pack"), design)
	if got := rare.Leading()[1]; got.Verdict != experiment.Unclear || got.High != 0 || got.Low > -2*18 || math.Abs(got.Difference+18) > 6 || rare.Interval != experiment.OverDays {
		t.Errorf("got %+v", got)
	}
	daily := conduct(t, newRunner(t, gpuNodes, gpuRounds(10, day, always), "default", "gpu-pack"), design)
	if got := daily.Leading()[1]; got.Verdict != experiment.Better {
		t.Errorf("a gain on every day gives %+v", got)
	}
	_, err := newRunner(t, gpuNodes, gpuRounds(whatif.MinDays-1, day, always), "default", "gpu-pack").Conduct(t.Context(), design)
	wantText(t, fmt.Sprint(err), "too few")
}
