package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/internal/must"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/view"
)

// rounds is a trace on which packing wins. In each of 40 rounds, four jobs of one GPU run
// for 1000 s, and at 100 s a fifth arrives, which in the first so many needs a whole
// node. Spread out, the four leave it none for 900 s. Two nodes have no GPU.
func rounds(t *testing.T, whole int) scenario.Run {
	nodes := "name,cpu,memory,nvidia.com/gpu\ng0,64,256Gi,8\ng1,64,256Gi,8\ng2,64,256Gi,8\ng3,64,256Gi,8\nc0,4,8Gi,\nc1,4,8Gi,\n"
	jobs := "job,queue,submit,duration,cpu,memory,nvidia.com/gpu\n"
	for round := range 40 {
		for i := range 4 {
			jobs += fmt.Sprintf("s%d-%d,small,%d,1000,14,1Gi,1\n", round, i, round*20_000)
		}
		jobs += fmt.Sprintf("w%d,large,%d,500,8,32Gi,%d\n", round, round*20_000+100, map[bool]int{true: 8, false: 1}[round < whole])
	}
	// Under any setting, the last of these waits.
	for i := 0; whole < 40 && i < 5; i++ {
		jobs += fmt.Sprintf("last%d,large,900000,500,8,32Gi,8\n", i)
	}
	return scenario.Run{Workload: loadCSV(t, nodes, jobs), Config: recipe(t, "default")}
}

func reportOnStudy(t *testing.T, base scenario.Run, design experiment.Design, others ...*config.Config) *view.Page {
	t.Helper()
	p := build(t, saveStudy(t, base.Workload, design, append([]*config.Config{base.Config}, others...)...))
	if missing := p.Missing(); missing != nil {
		t.Errorf("the page lacks %q", missing)
	}
	return p
}

func keysOf(t *testing.T, base scenario.Run, written ...string) []experiment.Key {
	keys, err := experiment.ParseKeys(written, base, false)
	check(t, err)
	return keys
}

var byMeanWait = []experiment.Goal{{Metric: metric.WaitMean}}

func TestAComparisonLeadsWithTheWholeFinding(t *testing.T) {
	final := builtin.Formats.Parse("v2. final", []byte(recipe(t, "binpack").Text), builtin.Registry())
	p := reportOnStudy(t, rounds(t, 40), experiment.Design{Kind: experiment.Compare, Seeds: 6}, final)
	wantLines(t, []string{sentenceOf(p)}, "Choose v2. final over default: it takes the mean wait from 3m to 0s in every run.")
	wantLines(t, figuresOf(p)[:1], "Mean wait: *0s with v2. final, 3m with default")
	wantCharts(t, p, "Mean wait by queue: v2. final", "Waits by cause, in each queue: default", "Use of GPUs by node: v2. final")
}

func TestOnlyARecommendedSettingStandsOut(t *testing.T) {
	study := &experiment.Study{Design: experiment.Design{Kind: experiment.Compare}, Comparison: []experiment.Difference{
		{Config: "now", Metric: metric.WaitMean, Mean: 30}, {Config: "sound", Metric: metric.WaitMean, Mean: 20}, {Config: "lucky", Metric: metric.WaitMean, Mean: 10},
	}}
	for want, advice := range map[string]experiment.Recommendation{
		"*20s with sound, 30s with now": {Advice: experiment.Change, Config: "sound"},
		"*30s with now, 10s with lucky": {Advice: experiment.Keep, Config: "now"},
		"30s with now, 10s with lucky":  {Advice: experiment.Withheld},
	} {
		study.Recommendation = advice
		wantLines(t, figuresOf(view.NewStudy(study).Page())[:1], "Mean wait: "+want)
	}
}

func TestASweepHasItsBestSettingAtEachLoad(t *testing.T) {
	base := rounds(t, 40)
	p := reportOnStudy(t, base, experiment.Design{Kind: experiment.Sweep, Seeds: 6, Keys: keysOf(t, base, "binpack.weight=1,50", "load=0.5,1"), Goals: byMeanWait})
	// At half the load, the fifth job arrives at 200 s, and waits 800 s.
	wantLines(t, slices.Sorted(slices.Values(shownOf(t, p, "The best setting at each load"))),
		"load=0.5|binpack.weight=50|0s|2m40s|better", "load=1|binpack.weight=50|0s|3m|better")
	wantLines(t, figuresOf(p)[:1], "Mean wait: *0s with binpack.weight=50, 3m with binpack.weight=1")
	if compared := chartOf[view.Intervals](t, p, "Mean wait").Rows; len(compared) != 1 || compared[0].Name != "binpack.weight=50, load=1" {
		t.Errorf("the baseline is compared with %v, want only the other weight at today's load", compared)
	}
}

func TestSettingsOfFourKeysHaveDistinctLabels(t *testing.T) {
	base := rounds(t, 40)
	keys := keysOf(t, base, "leastrequested.weight=1,2", "binpack.weight=1,50", "mostrequested.weight=0,1", "balancedresource.weight=1,2")
	p := reportOnStudy(t, base, experiment.Design{Kind: experiment.Sweep, Seeds: 2, Keys: keys, Goals: byMeanWait})
	names := map[string]bool{}
	for _, row := range chartOf[view.Intervals](t, p, "Mean wait").Rows {
		names[row.Name] = true
	}
	legend := chartOf[view.Plot](t, p, "Distribution of waits").Series
	if len(names) != 12 || legend[0].Name == legend[1].Name {
		t.Errorf("the rows are %v, and the lines %q and %q", names, legend[0].Name, legend[1].Name)
	}
	// A row's name is broken over lines, and never cut short.
	for _, text := range regexp.MustCompile(`>[^<>]*weight[^<>]*…[^<>]*</text>`).FindAllString(written(t, p), -1) {
		t.Errorf("a chart has %s", text)
	}
}

func TestATuneSaysWhatBecameOfItsWinner(t *testing.T) {
	// With whole nodes asked for in the first half alone, the winner gains nothing in the test.
	for whole, want := range map[int]string{40: "The weights to use", 20: "The search's winner was rejected"} {
		base := rounds(t, whole)
		p := reportOnStudy(t, base, experiment.Design{Kind: experiment.Tune, Seeds: 2, Budget: 4, Keys: keysOf(t, base, "binpack.weight=1,50"), Goals: byMeanWait})
		winner := p.Sections[0]
		if winner.Title != want || (len(winner.Listings) > 0) != (whole == 40) {
			t.Errorf("under %q stands %q, with %d files; want %q", sentenceOf(p), winner.Title, len(winner.Listings), want)
		}
		wantLines(t, shownOf(t, p, winner.Tables[0].Title)[:1], "binpack.weight|1|50")
		wantCharts(t, p, "Mean wait in the search")
	}
}

func planOn(t *testing.T, base scenario.Run, kind string, prices ...string) *view.Page {
	changes := base.Workload.Source.WhatIf
	changes.Prices = prices
	base.Workload = must.Get(base.Workload.With(changes))(t)
	keys, perHour, err := experiment.PlanKeys(kind, base)
	check(t, err)
	target := []experiment.Limit{{Metric: metric.WaitMax, Value: 1}}
	return reportOnStudy(t, base, experiment.Design{Kind: experiment.Plan, Seeds: 2, Keys: keys, Prices: perHour, Limits: target, MaxNodes: 40, Budget: 60})
}

func TestAPlansFiguresSayWhatTheyCount(t *testing.T) {
	// The four small jobs spread over four nodes, so a fifth is needed.
	base := rounds(t, 40)
	wantLines(t, figuresOf(planOn(t, base, "g0"))[:3],
		"Nodes of the kind 8gpu: *5 planned, 4 now", "Nodes in the whole fleet: *7 planned, 6 now", "Longest wait: *0s planned, 15m now")
	wantLines(t, figuresOf(planOn(t, base, "all", "g0=10"))[:1], "Cost per hour of the priced nodes: *50.00 planned, 40.00 now")

	mixed := planOn(t, base, "all", "g0=10", "c0=1")
	wantLines(t, figuresOf(mixed)[:1], "Cost per hour: *50.00 planned, 42.00 now")
	for _, row := range shownOf(t, mixed, "The answer") {
		var gpus, cpus int
		if _, err := fmt.Sscanf(row, "%d|%d", &gpus, &cpus); err != nil || max(gpus-5, 5-gpus)+cpus > 6 {
			t.Errorf("%q stands among the neighbours of 5 and 0 nodes", row)
		}
	}
}

func TestWeakEvidenceHeadsThePage(t *testing.T) {
	jobs := "job,submit,duration,cpu,cut_off\n"
	for i := range 10 {
		jobs += fmt.Sprintf("j%d,%d,1h,4,true\n", i, i)
	}
	nodes := "name,cpu,memory\n"
	for i := range 20 {
		nodes += fmt.Sprintf("n%d,4,4Gi\n", i)
	}
	p := planOn(t, scenario.Run{Workload: loadCSV(t, nodes, jobs), Config: recipe(t, "default")}, "all")
	page := written(t, p)
	if header := headOf(page); !strings.Contains(header, "<h1>No recommendation<") || !strings.Contains(header, "<b>10 of 10 jobs are cut off") {
		t.Errorf("the page begins with %s", header)
	}
	if _, body, _ := strings.Cut(page, "</header>"); strings.Contains(body, "the answer") || strings.Contains(body, "planned") {
		t.Error("the page marks a fleet as the answer")
	}
}

func TestAStudysPageIsInPlainWords(t *testing.T) {
	p := reportOnStudy(t, rounds(t, 40), experiment.Design{Kind: experiment.Compare, Seeds: 6}, recipe(t, "binpack"))
	page := written(t, p)
	jargon := regexp.MustCompile(`Bonferroni|\blots\b|Jain|\b(fairness|stranded|wait|jct|imbalance|utilization|peak)\.[a-z]\w+`)
	if found := jargon.FindAllString(page, -1); found != nil || !strings.Contains(page, "Method: ") {
		t.Errorf("the page has %q, or no note on the method", found)
	}
}
