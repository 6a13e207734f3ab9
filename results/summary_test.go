package results

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/internal/must"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/sim"
)

// example is the case that docs/results.md works out, from the given time on.
func example(t *testing.T, from int) *sim.Record {
	return record(t,
		[]sim.NodeSpec{node("n1", 4, 2), node("n2", 4, 0)},
		[]sim.JobSpec{job("a", "red", from, 60, 2, 3, 0), job("b", "blue", from+20, 40, 1, 4, 1), job("c", "red", from+90, 5, 1, 1, 0)},
		nil,
		stay(0, 0, 0, from, from+60), stay(0, 1, 1, from, from+60), stay(1, 0, 0, from+60, from+100), stay(2, 0, 1, from+90, from+95))
}

func TestWorkedExample(t *testing.T) {
	for _, from := range []int{0, 1_700_000_000} {
		wantMetrics(t, Summarize(example(t, from), Options{}), map[string]float64{
			"jobs.total": 3, "jobs.completed": 3, "jobs.never_ran": 0, "jobs.unfinished": 0, "evictions": 0, "makespan": 100,
			"wait.mean": 40.0 / 3, "wait.p50": 0, "wait.p95": 40, "wait.p99": 40, "wait.max": 40,
			"jct.mean": (60 + 80 + 5) / 3.0, "jct.p50": 60, "jct.p95": 80, "jct.p99": 80, "jct.max": 80,
			"imbalance.cpu": (0.5*35 + 0.375*5) / 100, "imbalance.nvidia.com/gpu": 0, "imbalance.pods": 0.0005 * 35 / 100,
			"slowdown.mean":   (1 + 2 + 1) / 3.0,
			"utilization.cpu": (6*60 + 4*40 + 5) / 800.0, "peak.cpu": 0.75, "stranded.cpu": 2 * 40 / 800.0,
			"utilization.nvidia.com/gpu": 0.2, "peak.nvidia.com/gpu": 0.5, "stranded.nvidia.com/gpu": 0.4,
			"nodes.in_use.mean": (2*60 + 40 + 5) / 100.0,
			"fairness.jain":     (60 + 0.5*40) / 100,
		})
	}
}

func TestWorkedExampleTables(t *testing.T) {
	_, tables, err := tabulate(example(t, 0), Options{Interval: seconds(80)})
	if err != nil {
		t.Fatal(err)
	}
	wantTable(t, tables, "jobs", `
		job queue submit start end wait slowdown outcome   dominant_resource
		a   red   0      0     60  0    1        completed cpu
		b   blue  20     60    100 40   2        completed cpu
		c   red   90     90    95  0    1        completed cpu`)
	wantTable(t, tables, "placements", `
		pod      node start end outcome   job queue
		a-main-0 n1   0     60  completed a   red
		a-main-1 n2   0     60  completed a   red
		b-main-0 n1   60    100 completed b   blue
		c-main-0 n2   90    95  completed c   red`)
	wantTable(t, tables, "timeline", `
		start end resource       capacity allocated requested
		0     80  cpu            8        5.5       2
		0     80  memory         0        0         0
		0     80  pods           2000     1.75      0.5
		0     80  nvidia.com/gpu 2        0.25      0.5
		80    100 cpu            8        4.25      0
		80    100 memory         0        0         0
		80    100 pods           2000     1.25      0
		80    100 nvidia.com/gpu 2        1         0`)
	wantTable(t, tables, "queues", `
		start queue dominant_share dominant_resource fair_share running_jobs waiting_jobs
		0     blue  0.125          cpu               0.375      0.25         0.5
		0     red   0.5625         cpu               0.4375     0.75         0
		80    blue  0.5            cpu               0.5        1            0
		80    red   0.03125        cpu               0.03125    0.25         0`)
	wantTable(t, tables, "nodes", `
		node resource       capacity mean   peak
		n1   cpu            4        0.85   1
		n1   pods           1000     0.001  0.001
		n1   nvidia.com/gpu 2        0.2    0.5
		n2   cpu            4        0.4625 0.75
		n2   pods           1000     0.00065 0.001`)
	wantTable(t, tables, "by_queue", `
		queue jobs wait_mean dominant_share fair_share jct_mean jct_p50 jct_max
		blue  1    40        0.2            0.4        80       80      80
		red   2    0         0.4562         0.3563     32.5     5       60`)
	wantTable(t, tables, "by_size", `
		size        jobs wait_max
		no GPU      2    0
		up to 1 GPU 1    40`)
}

func TestEveryMetricIsDescribed(t *testing.T) {
	r := example(t, 0)
	r.World.Jobs[0].User, r.World.Jobs[0].HasRecordedWait = "ann", true
	for _, m := range Summarize(r, Options{}).Metrics() {
		if _, known := metric.Describe(m.Name); !known {
			t.Errorf("%s has no description", m.Name)
		}
	}
}

func TestWarmup(t *testing.T) {
	wantMetrics(t, Summarize(example(t, 500), Options{Warmup: seconds(20)}), map[string]float64{
		"jobs.total": 2, "jobs.warmup": 1, "wait.mean": 20, "makespan": 100,
		"utilization.cpu": (6*40 + 4*40 + 5) / 640.0, "fairness.jain": 0.75,
	})
	wantMetrics(t, Summarize(example(t, 500), Options{Warmup: sim.Never}), map[string]float64{
		"jobs.total": 0, "jobs.warmup": 3, "wait.mean": math.NaN(), "utilization.cpu": math.NaN(),
	})
}

// A service holds 1 of 4 CPUs for ten days before a job takes 2 more for 100 s.
func TestServicesDoNotStretchTheTime(t *testing.T) {
	const begins = 10 * 86400
	jobs := []sim.JobSpec{job("dns", "", 0, begins+100, 1, 1, 0), job("train", "", begins, 100, 1, 2, 0)}
	jobs[0].CutOff = true
	r := record(t, []sim.NodeSpec{node("n", 4, 0)}, jobs, nil, stay(0, 0, 0, 0, begins+100), stay(1, 0, 0, begins, begins+100))
	summary, tables, _ := tabulate(r, Options{Interval: seconds(100)})
	wantMetrics(t, summary, map[string]float64{"makespan": 100, "utilization.cpu": 0.75, "jct.max": 100, "jobs.total": 2, "jobs.cut_off": 1})
	wantTable(t, tables, "nodes", "resource mean\n cpu 0.75 pods 0.002")
	if want := (sim.Span{Start: seconds(begins), End: seconds(begins + 100)}); summary.Services != 1 || summary.Window != want || summary.Busy != want {
		t.Errorf("got %d services, the window %v and the busy time %v", summary.Services, summary.Window, summary.Busy)
	}
	if got := Summarize(r, Options{Warmup: seconds(begins + 40)}).Window.Start; got != seconds(begins+40) {
		t.Errorf("a warm-up counts from the first submit, but ends at %v", got)
	}
}

func TestUnrecordedUseIsUnknown(t *testing.T) {
	r := record(t, []sim.NodeSpec{node("n", 4, 2)}, []sim.JobSpec{job("a", "", 0, 10, 1, 1, 0)}, nil, stay(0, 0, 0, 0, 10))
	summary, tables, _ := tabulate(r, Options{Interval: seconds(10), Unrecorded: []string{sim.GPU}})
	for _, family := range []string{"utilization.", "peak.", "stranded.", "imbalance.", "lost_hours."} {
		wantMetrics(t, summary, map[string]float64{family + sim.GPU: math.NaN(), "utilization.cpu": 0.25})
	}
	wantTable(t, tables, "timeline", "resource capacity allocated requested\n cpu 4 1 0 memory 0 0 0 pods 1000 1 0 nvidia.com/gpu 2 - -")
	wantTable(t, tables, "nodes", "resource mean peak\n cpu 0.25 0.25 pods 0.001 0.001 nvidia.com/gpu - -")
}

func TestChurnEvictionsAndReservations(t *testing.T) {
	nodes := []sim.NodeSpec{node("stays", 4, 0), node("visits", 4, 0)}
	nodes[1].Join, nodes[1].Leave, nodes[1].Reserved = seconds(1800), seconds(3600), amounts(1, 0)
	preempted, lost := stay(0, 0, 0, 0, 900), stay(0, 0, 1, 1800, 3600)
	preempted.Outcome, preempted.Lost = sim.Preempted, seconds(900)
	lost.Outcome, lost.Lost = sim.NodeLost, seconds(1800)
	r := record(t, nodes, []sim.JobSpec{job("a", "red", 0, 3600, 1, 2, 0)}, nil, preempted, lost, stay(0, 0, 0, 3600, 7200))
	summary, tables, err := tabulate(r, Options{})
	if err != nil {
		t.Fatal(err)
	}
	const capacity = 4*7200 + 4*1800.0
	wantMetrics(t, summary, map[string]float64{
		"evictions": 1, "pods.node_lost": 1, "lost_hours.cpu": 1.5, "wait.max": 0, "slowdown.mean": 2,
		"utilization.cpu": (2*6300 + 1800) / capacity, "stranded.cpu": 4 * 900 / capacity, "peak.cpu": 0.5,
	})
	wantTable(t, tables, "by_queue", "queue evictions node_lost lost_hours.cpu\n red 1 1 1.5")
	wantTable(t, tables, "nodes", `
		node   resource mean    peak
		stays  cpu      0.3125  0.5
		stays  pods     0.000625 0.001
		visits cpu      0.75    0.75
		visits pods     0.001   0.001`)
}

func TestJobsThatDoNotFinish(t *testing.T) {
	nodes := []sim.NodeSpec{node("n", 4, 0)}
	jobs := []sim.JobSpec{job("half", "", 0, 10, 2, 3, 0), job("huge", "", 5, 10, 1, 9, 1)}
	summary, tables, _ := tabulate(record(t, nodes, jobs, nil, stay(0, 0, 0, 0, 10)), Options{})
	wantMetrics(t, summary, map[string]float64{"jobs.unfinished": 1, "jobs.never_ran": 1, "wait.mean": 0, "slowdown.mean": math.NaN()})
	wantTable(t, tables, "jobs", `
		job  start end wait outcome    reason
		half 0     -   0    unfinished too little free: cpu
		huge -     -   -    never-ran  too little free: cpu`)
	if b := summary.Blockers; len(b) != 1 || b[0].Jobs != 2 || b[0].Example != "half" {
		t.Errorf("blockers = %v", b)
	}

	for _, jobs := range [][]sim.JobSpec{jobs, nil} {
		summary, tables, _ = tabulate(record(t, nodes, jobs, nil), Options{})
		wantMetrics(t, summary, map[string]float64{
			"jobs.never_ran": float64(len(jobs)), "makespan": 0, "wait.p95": math.NaN(), "peak.cpu": math.NaN(), "fairness.jain": math.NaN(),
		})
		wantTable(t, tables, "timeline", "start")
	}
}

func TestPodOfNoDurationSetsNoPeak(t *testing.T) {
	jobs := []sim.JobSpec{job("a", "", 0, 10, 1, 1, 0), job("b", "", 5, 0, 1, 3, 0)}
	summary, tables, _ := tabulate(record(t, []sim.NodeSpec{node("n", 4, 0)}, jobs, nil, stay(0, 0, 0, 0, 10), stay(1, 0, 0, 5, 5)), Options{})
	wantMetrics(t, summary, map[string]float64{"peak.cpu": 0.25, "jobs.completed": 2})
	wantTable(t, tables, "nodes", "peak\n 0.25 0.001")
}

// Each queue has ten pods of 1 CPU waiting behind those that run.
func TestFairnessFollowsWeights(t *testing.T) {
	jobs := []sim.JobSpec{job("a", "red", 0, 10, 16, 1, 0), job("b", "blue", 0, 10, 12, 1, 0)}
	jobs[0].User, jobs[1].User = "ann", "bob"
	var stays []sim.Stay
	for pod := range int32(8) {
		stays = append(stays, stay(pod/6, pod%6, 0, 0, 10))
	}
	r := record(t, []sim.NodeSpec{node("n", 8, 0)}, jobs, []sim.QueueSpec{{Name: "red", Weight: 3}}, stays...)
	summary, tables, _ := tabulate(r, Options{})
	wantMetrics(t, summary, map[string]float64{"fairness.jain": 1, "fairness.users.jain": 4 / (2 * (1.5*1.5 + 0.5*0.5))})
	wantTable(t, tables, "by_user", "user dominant_share fair_share\n ann 0.75 0.5 bob 0.25 0.5")
}

func TestRecordedWaitsAndCutOff(t *testing.T) {
	r := example(t, 0)
	jobs := r.World.Jobs
	jobs[0].HasRecordedWait, jobs[1].HasRecordedWait, jobs[1].RecordedWait, jobs[2].CutOff = true, true, seconds(30), true
	r.World = must.Get(sim.NewWorld(r.World.Nodes, jobs, nil))(t)
	summary, tables, _ := tabulate(r, Options{})
	wantMetrics(t, summary, map[string]float64{"recorded_wait.mean": 15, "recorded_wait.max": 30, "jobs.cut_off": 1})
	wantTable(t, tables, "jobs", "recorded_wait cut_off\n 0 false 30 false - true")
}

func TestPercentilesAndIdleEnds(t *testing.T) {
	jobs := []sim.JobSpec{job("early", "", 0, 10_000, 1, 1, 0)}
	stays := []sim.Stay{stay(0, 0, 0, 0, 10_000)}
	for i := 1; i < 200; i++ {
		jobs = append(jobs, job(fmt.Sprintf("j%03d", i), "", 4000, 1, 1, 1, 0))
		stays = append(stays, stay(int32(i), 0, 0, 4000+i, 4001+i))
	}
	summary := Summarize(record(t, []sim.NodeSpec{node("n", 4, 0)}, jobs, nil, stays...), Options{})
	wantMetrics(t, summary, map[string]float64{"wait.p50": 99, "wait.p95": 189, "wait.p99": 197, "wait.max": 199})
	if want := (sim.Span{Start: seconds(4000), End: seconds(4200)}); summary.Busy != want {
		t.Errorf("busy = %v, want %v", summary.Busy, want)
	}
	if steady := Summarize(example(t, 0), Options{}); steady.Busy != steady.Span {
		t.Errorf("busy = %v, want the whole run", steady.Busy)
	}
}

func TestIntervalsAreBounded(t *testing.T) {
	const year = 365 * 86400
	r := record(t, []sim.NodeSpec{node("n", 4, 0)}, []sim.JobSpec{job("a", "", 0, year, 1, 1, 0)}, nil, stay(0, 0, 0, 0, year))
	if _, tables, _ := tabulate(r, Options{}); tables[4].Rows != 365 {
		t.Errorf("%s has %d rows, want one a day", tables[4].Name, tables[4].Rows)
	}
	if _, _, err := tabulate(r, Options{Interval: sim.Second}); err == nil || !strings.Contains(err.Error(), "use 10m or more") {
		t.Errorf("got %v", err)
	}
}
