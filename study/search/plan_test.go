package search

import (
	"slices"
	"testing"

	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/scenario"
)

func planned(t *testing.T, r Runner, kind string, prices []string, budget int, targets ...string) (*experiment.Study, []string) {
	t.Helper()
	changes := r.Workload.Source.WhatIf
	changes.Prices = prices
	priced, err := r.Workload.With(changes)
	must(t, err)
	r.Workload = priced
	keys, perHour, err := experiment.PlanKeys(kind, r.Base(scenario.Options{}))
	must(t, err)
	s := conduct(t, r, experiment.Design{Kind: experiment.Plan, Seeds: 1, Budget: budget, MaxNodes: 100, Keys: keys, Prices: perHour, Limits: limits(t, targets...)})
	if i := slices.IndexFunc(s.Points, func(p experiment.Point) bool { return p.Chosen }); i >= 0 {
		return s, s.Points[i].Values
	}
	return s, nil
}

// burst is jobs of one CPU and one hour that all arrive at once.
func burst(count int) string { return "job,submit,duration,cpu\n" + lines(count, "j%d,0,1h,1") }

// On n nodes of 2 CPUs, 90 jobs run in ⌈90 ÷ 2n⌉ waves, and the last waits an
// hour for each wave before it.
func TestPlanOnPaper(t *testing.T) {
	for _, present := range []int{1, 60} {
		r := newRunner(t, "name,cpu,memory\n"+lines(present, "n%d,2,8Gi"), burst(90), "default")
		for target, want := range map[string]string{"wait.max<=0": "45", "wait.max<=1h": "23", "wait.max<=119m": "23", "makespan<=45h": "1"} {
			if s, got := planned(t, r, "all", nil, 2, target); !slices.Equal(got, []string{want}) {
				t.Errorf("from %d nodes, %s gives %s", present, target, s.Finding)
			}
		}
	}
}

// 30 jobs keep n nodes of one CPU fully used only if n divides 30. With at most
// five waves too, only 6, 10, 15 and 30 will do: doubling and bisecting miss 6.
func TestPlanDoesNotAssumeThatMoreNodesHelp(t *testing.T) {
	for _, present := range []int{1, 30} {
		r := newRunner(t, "name,cpu,memory\n"+lines(present, "n%d,1,8Gi"), burst(30), "default")
		s, _ := planned(t, r, "all", nil, 2, "utilization.cpu>=100%", "makespan<=5h")
		wantText(t, s.Finding, "Use 6 nodes", "missed with 7, 8, 9", "Every smaller count was tried")
	}
}

func TestPlanRunsEveryJob(t *testing.T) {
	const nodes = "name,cpu,memory\nsmall,2,8Gi\nlarge,8,8Gi\n"
	r := newRunner(t, nodes, burst(2)+"wide,2h,1h,8\n", "default")
	s, _ := planned(t, r, "large", nil, 2, "wait.max<=0")
	wantText(t, s.Finding, "Use 1 8cpu node, as now")
	s, answer := planned(t, newRunner(t, nodes, burst(2)+"wide,2h,1h,9\n", "default"), "all", nil, 2, "wait.max<=0")
	if wantText(t, s.Finding, "No fleet", "larger than any node: cpu", "the jobs left unrun are 1"); answer != nil {
		t.Errorf("got the answer %v", answer)
	}
}

// 19 CPUs at once cost 3 for a node of 8 and 1 for a node of 2. Two of 8 and two
// of 2 cost 8; three of 8 cost 9, as do one of 8 and six of 2; ten of 2 cost 10.
func TestCheapestMixOnPaper(t *testing.T) {
	r := newRunner(t, "name,cpu,memory\nlarge,8,8Gi\n"+lines(20, "n%d,2,8Gi"), burst(19), "default")
	for budget, assurance := range map[int]string{500: "Every cheaper mix was tried", 15: "a cheaper one may exist"} {
		s, _ := planned(t, r, "all", []string{"8cpu=3", "2cpu=1"}, budget, "wait.max<=0")
		wantText(t, s.Finding, "Use 2 8cpu nodes and 2 2cpu nodes, at 8.00 an hour against 23.00 now", assurance)
		if dump(t, read(t, save(t, s))) != dump(t, s) {
			t.Error("the plan does not read back")
		}
	}
}

func TestLimits(t *testing.T) {
	want := []experiment.Limit{{Metric: "wait.p95", AtLeast: false, Value: 600}, {Metric: "fairness.jain", AtLeast: true, Value: 0.9}, {Metric: "peak.cpu", AtLeast: false, Value: 0.5}}
	if got := limits(t, "wait.p95<=10m", " fairness.jain >= 0.9", "peak.cpu<=50%"); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
	for _, written := range []string{"wait.p95", "wait.p95<10m", "wait.p95<=soon", "evictions<=NaN", "utilization.cpu>=60"} {
		if limit, err := experiment.ParseLimit(written); err == nil {
			t.Errorf("%s gives %+v", written, limit)
		}
	}
}
