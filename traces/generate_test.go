package traces

import (
	"crypto/sha256"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/scoria-sim/scoria/sim"
)

const oneShape = "shapes: [{name: s, requests: {cpu: 2}, duration: {median: 10m}}]\n"

func mustGenerate(t *testing.T, description string, seed uint64) *Inputs {
	t.Helper()
	in, err := Generate("workload", []byte(description), seed)
	if err != nil {
		t.Fatal(err)
	}
	return in
}

func wantNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if math.Abs(got/want-1) > tolerance {
		t.Errorf("%s is %g, want %g", what, got, want)
	}
}

// The hash holds the demo still, on every machine, since the docs show its figures.
func TestDemoIsAlwaysTheSame(t *testing.T) {
	description, err := os.ReadFile("../study/scenario/demo.yaml")
	if err != nil {
		t.Fatal(err)
	}
	in := mustGenerate(t, string(description), 1)
	wantEqual(t, "warnings", in.Warnings, nil)
	wantEqual(t, "hash", fmt.Sprintf("%.8x", sha256.Sum256([]byte(wantRoundTrip(t, in).trace))), "1524a542b0076f54")
	if other := mustGenerate(t, string(description), 2); other.Jobs[100].Submit == in.Jobs[100].Submit {
		t.Error("another seed gives the same jobs")
	}
}

func TestGeneratedLoadAndShares(t *testing.T) {
	in := mustGenerate(t, `span: 14d
load: 0.8
arrivals: {daily: 0.5, peak: 12h, weekend: 0.5}
nodes: [{name: n, count: 4, resources: {cpu: 10, memory: 1Ti}}]
teams: [{name: a, share: 3, weight: 2}, {name: b}]
`+oneShape, 1)
	var work, ofA, byDay, atWeekend float64
	var durations []sim.Time
	count := func(total *float64, is bool) {
		if is {
			*total += 1 / float64(len(in.Jobs))
		}
	}
	for _, job := range in.Jobs {
		work += 2 * job.Roles[0].Duration.Seconds()
		durations = append(durations, job.Roles[0].Duration)
		count(&ofA, job.Queue == "a")
		count(&byDay, (job.Submit+18*sim.Hour)%sim.Day < 12*sim.Hour)
		count(&atWeekend, job.Submit/sim.Day%7 >= 5)
	}
	slices.Sort(durations)
	wantNear(t, "the load", work/(40*14*sim.Day.Seconds()), 0.8, 0.001)
	wantNear(t, "the median duration", durations[len(durations)/2].Seconds(), 600, 0.04)
	wantNear(t, "team a's share", ofA, 0.75, 0.02)
	wantNear(t, "the share from 6:00 to 18:00", byDay, 0.5+0.5/math.Pi, 0.02)
	wantNear(t, "the weekend's share", atWeekend, 1.0/6, 0.05)
	wantEqual(t, "queues", in.Queues, []sim.QueueSpec{{Name: "a", Weight: 2}, {Name: "b", Weight: 1}})
}

func TestGeneratedDurations(t *testing.T) {
	for duration, mean := range map[string]float64{
		"distribution: exponential, mean: 100":     100,
		"distribution: pareto, min: 100, alpha: 5": 125,
		"median: 100, sigma: 0.5":                  100 * math.Exp(0.125),
		"median: 100, sigma: 0, max: 1m":           60,
	} {
		var sum float64
		for _, job := range mustGenerate(t, "span: 1d\njobs: 5000\nshapes: [{name: s, duration: {"+duration+"}}]", 1).Jobs {
			sum += job.Roles[0].Duration.Seconds()
		}
		wantNear(t, "the mean of "+duration, sum/5000, mean, 0.04)
	}
}

func TestBadDescriptions(t *testing.T) {
	for description, want := range map[string]string{
		"span: 1d\njobs: 1\nshaeps: []":                                                      `workload:3: unknown key "shaeps"`,
		"span: soon\njobs: 1\n" + oneShape:                                                   `workload:1: span is "soon": expected seconds`,
		"span: 1d\n" + oneShape:                                                              "expected either load or jobs",
		"span: 1d\nload: 0.5\n" + oneShape:                                                   "a load needs nodes",
		"span: 1d\njobs: 1":                                                                  "a shape is missing",
		"span: 1d\njobs: 1\nshapes: [{name: s}]":                                             "workload:3: duration's median is missing",
		"span: 1d\njobs: 1\nshapes: [{name: s, duration: {mean: 5}}]":                        "the lognormal distribution does not take it",
		"span: 1d\njobs: 1\nteams: [{name: t, mix: {other: 1}}]\n" + oneShape:                "no shape has that name",
		"span: 1d\njobs: 10000001\n" + oneShape:                                              "from 1 to 10000000",
		"span: 1d\njobs: 1000000\nshapes: [{name: s, replicas: 200, duration: {median: 1}}]": "at most 100000000 pods",
		"span: 300d\nload: 1\nnodes: [{name: n, count: 99, resources: {cpu: 8}}]\nshapes: [{name: s, requests: {cpu: 1}, duration: {median: 1}}]": "more than 10000000 jobs",
	} {
		_, err := Generate("workload", []byte(description), 1)
		wantText(t, fmt.Sprint(err), want)
	}
}
