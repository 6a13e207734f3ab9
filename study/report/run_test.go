package report

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/view"
	"github.com/scoria-sim/scoria/study/whatif"
)

// onPaper has a fill node n0 from 0 to 100 s, and b wait for it from 20 s and then hold
// half of it until 200 s. The node n1 is too small for either, and c fits nowhere.
func onPaper(t *testing.T) scenario.Run {
	jobs := [][]string{{"a", "red", "1000", "100", "4"}, {"b", "red", "1020", "100", "2"}, {"c", "red", "1030", "100", "9"}}
	return scenario.Run{Workload: load(t, [][]string{{"n0", "4"}, {"n1", "1"}}, jobs), Config: plain()}
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-9 }

func TestARunWorkedOutOnPaper(t *testing.T) {
	p := build(t, saveRun(t, onPaper(t)))
	wantLines(t, append([]string{sentenceOf(p)}, p.Finding.Details...),
		"Under plain, 1 of 3 jobs never finished; the others did, with a mean wait of 40s: 100% of the waiting was because too little was free in the whole fleet.",
		"Although jobs waited, 1 node ran nothing, such as n1.")
	if used := chartOf[view.Plot](t, p, "Utilization over time").Series[0].Y; !near(used[25], 0.8) || !near(used[75], 0.4) {
		t.Errorf("%g and then %g of the CPUs are allocated, want 4 and 2 of 5", used[25], used[75])
	}
	if curve := chartOf[view.Plot](t, p, "Distribution of waits").Series[0]; curve.Y[0] != 1.0/3 || slices.Max(curve.Y) != 2.0/3 || slices.Max(curve.X) != 80 {
		t.Errorf("the waits go from %g to %g of the jobs at %g s, want 1/3, 2/3 and 80", curve.Y[0], slices.Max(curve.Y), slices.Max(curve.X))
	}
	// The columns are 2 s wide, and nothing waits in the first 20 s.
	for title, want := range map[string][2][3]float64{
		"Use of CPUs by node":         {{1, 1, 0.5}, {0, 0, 0}},
		"Idle CPUs while jobs waited": {{0, 0, 0.5}, {0, 1, 1}},
	} {
		for node, cells := range chartOf[view.Map](t, p, title).Cells {
			if got := [3]float64{cells[5], cells[25], cells[75]}; !slices.EqualFunc(got[:], want[node][:], near) {
				t.Errorf("%s: n%d has %v, want %v", title, node, got, want[node])
			}
		}
	}
	// CPUs are stranded for 80 s on n1, and then 100 s on n1 and half of n0: 380 of 1,000.
	// The nodes are 50% and then 25% from their mean.
	wantLines(t, shownOf(t, p, "Resources")[:1], "CPUs|5|60.0%|80.0%|38.0%|37.5%|At 0s, for 1m40s")
}

func TestEachQueueHasItsOwnCause(t *testing.T) {
	// Until 100 s each node has one CPU free, so wide's one job waits 90 s for two
	// on one node. The three jobs of huge wait 50 s for more than is free in all.
	jobs := [][]string{{"a", "first", "0", "100", "3"}, {"b", "first", "0", "100", "3"}, {"c", "wide", "10", "0", "2"},
		{"d", "huge", "50", "0", "3"}, {"e", "huge", "50", "0", "3"}, {"f", "huge", "50", "0", "3"}}
	p := reportOn(t, load(t, [][]string{{"n0", "4"}, {"n1", "4"}}, jobs))
	wantLines(t, []string{p.Finding.Reason, p.Finding.Details[0]},
		"62% of the waiting was because too little was free in the whole fleet",
		"The queue wide waited longest, 1m30s on average: 100% of its waiting was because enough was free, but not on any one node.")
	var bars []string
	for _, row := range chartOf[view.Bars](t, p, "Waits by cause").Rows {
		for _, part := range row.Bars[0].Parts {
			bars = append(bars, fmt.Sprint(row.Name, ": ", part.Name, " ", part.Value))
		}
	}
	wantLines(t, bars, "wide: fragmented 90", "huge: too little free 50")
}

func TestTheQueueThatWaitedLongestStays(t *testing.T) {
	for _, hopeless := range []int{1, 12, 22} {
		// The queues take turns on one node, so the last waits longest.
		jobs := rows(23, func(i int) string { return fmt.Sprintf("j%02d|q%02[1]d|0|60|4", i) })
		jobs = append(jobs, rows(hopeless, func(i int) string { return fmt.Sprintf("never%d|q%02[1]d|0|60|9", i) })...)
		p := reportOn(t, load(t, [][]string{{"n", "4"}}, jobs))
		if !strings.HasPrefix(p.Finding.Details[0], "The queue q22 waited longest, 22m on average") {
			t.Errorf("with %d hopeless jobs, the page says %q", hopeless, p.Finding.Details)
		}
		queues := shownOf(t, p, "Queues")
		if !strings.HasPrefix(queues[0], "q22|1|0|22m|") || !slices.ContainsFunc(queues, func(row string) bool { return strings.Contains(row, "|2|1|") }) {
			t.Errorf("with %d hopeless jobs, the queues are %q", hopeless, queues)
		}
		wantCharts(t, p, "Share over time: q22")
		wantLines(t, []string{chartOf[view.Bars](t, p, "Waits by cause").Rows[0].Name}, "q22")
	}
}

func TestEveryNodeIsOnAMapAndTheLeastUsedAreNamed(t *testing.T) {
	nodes := "name,cpu,memory,nvidia.com/gpu,taints\ncpu-0,4,4Gi,,\n"
	for i := range 30 {
		nodes += fmt.Sprintf("gpu-%d,4,4Gi,1,%s\n", i, map[bool]string{true: "broken=yes:NoSchedule"}[i%10 == 7])
	}
	p := reportOn(t, loadCSV(t, nodes, "job,submit,duration,replicas,min_available,cpu,nvidia.com/gpu\ntrain,0,60,28,1,1,1\netl,0,120,1,1,4,\nlate,1,1,1,1,1,1\n"))
	wantLines(t, shownOf(t, p, "Mean use of each node")[:3],
		"gpu-7|0.0% of 1|0.0% of 4|0.0% of 4Gi|ran nothing; tainted broken",
		"gpu-17|0.0% of 1|0.0% of 4|0.0% of 4Gi|ran nothing; tainted broken",
		"gpu-27|0.0% of 1|0.0% of 4|0.0% of 4Gi|ran nothing; tainted broken")
	if !slices.Contains(p.Finding.Details, "Although jobs waited, 3 nodes ran nothing, such as gpu-7.") {
		t.Errorf("the page says %q", p.Finding.Details)
	}
	gpus, cpus := chartOf[view.Map](t, p, "Use of GPUs"), chartOf[view.Map](t, p, "Use of CPUs")
	if len(gpus.Rows) != 30 || gpus.Y.Label != "30 of 31 nodes" || len(cpus.Rows) != 31 {
		t.Errorf("the maps have %d nodes, labelled %q, and %d", len(gpus.Rows), gpus.Y.Label, len(cpus.Rows))
	}
	if idle := chartOf[view.Map](t, p, "Idle GPUs while jobs waited").Cells; idle[7][5] != 1 || idle[6][5] != 0 {
		t.Errorf("%g of a tainted node is stranded and %g of its neighbour, want 1 and 0", idle[7][5], idle[6][5])
	}
}

func TestAbsentNodesAreNotIdle(t *testing.T) {
	p := reportOn(t, loadCSV(t, "name,cpu,memory,join,leave,outages,taints\n"+
		"busy,4,4Gi,,,,\nlate,4,4Gi,40,,,\ngone,4,4Gi,,80,,\nflaky,4,4Gi,,,40..80,\nnever,4,4Gi,1h,,,\nunready,4,4Gi,,,,node.kubernetes.io/not-ready:NoSchedule\n",
		"job,submit,duration,cpu,memory\na,0,118,4,1Gi\n"))
	var thirds []string
	for _, cells := range chartOf[view.Map](t, p, "Use of CPUs").Cells {
		thirds = append(thirds, fmt.Sprint(cells[20], cells[60], cells[100]))
	}
	wantLines(t, thirds, "1 1 1", "NaN 0 0", "0 0 NaN", "0 NaN 0", "NaN NaN NaN", "NaN NaN NaN")
	wantLines(t, shownOf(t, p, "Mean use of each node"),
		"late|0.0% of 4|0.0% of 4Gi|ran nothing; out of service for 40s",
		"gone|0.0% of 4|0.0% of 4Gi|ran nothing; out of service for 38s",
		"flaky|0.0% of 4|0.0% of 4Gi|ran nothing; out of service for 40s",
		"busy|100.0% of 4|25.0% of 4Gi|",
		"never|||out of service throughout",
		"unready|0.0% of 4|0.0% of 4Gi|out of service: cordoned or not ready")
}

// quietQuarter has a quarter of a node in use for 90 days, and all of it for one hour.
func quietQuarter(t *testing.T) *scenario.Workload {
	return loadCSV(t, "name,cpu,memory\nn,4,8Gi\n",
		"job,submit,duration,cpu,memory\nsteady,2024-01-01T00:00:00Z,90d,1,1Gi\nblip,2024-01-01T00:01:00Z,0,0,0\nburst,2024-02-15T09:00:00Z,1h,3,1Gi\n")
}

func TestAShortPeakIsDrawnAndDated(t *testing.T) {
	p := reportOn(t, quietQuarter(t))
	wantLines(t, shownOf(t, p, "Resources")[:1], "CPUs|4|25.0%|100.0%|0.0%|0.0%|Thu 15 Feb 2024 09:00, for 1h")
	chart := chartOf[view.Plot](t, p, "Utilization over time")
	if peak := chart.Series[2]; slices.Max(chart.Series[0].High) != 1 || peak.Y[0] != 1 || peak.X[0] != 1707987600 || chart.X.Unit != view.Date {
		t.Errorf("the band reaches %g, and the peak is %v on the axis %v", slices.Max(chart.Series[0].High), peak, chart.X)
	}
	if !strings.Contains(p.Subject, "from 1 Jan 2024 to 31 Mar 2024") {
		t.Errorf("the subject is %q", p.Subject)
	}

	denser, err := quietQuarter(t).With(whatif.Changes{Load: 2})
	check(t, err)
	if axis := chartOf[view.Plot](t, reportOn(t, denser), "Utilization over time").X; axis.Unit != view.Time {
		t.Errorf("jobs that a load has moved are drawn at dates: %v", axis)
	}
}

func TestWhatIsNotModelledHeadsThePage(t *testing.T) {
	w := loadCSV(t, "name,cpu,memory,volcano.sh/vgpu-number\nn,4,4Gi,10\n", "job,submit,duration,volcano.sh/vgpu-number\na,0,60,1\n")
	run := scenario.Run{Workload: w, Config: builtin.Formats.Parse("shared", []byte(plain().Text+"  - name: deviceshare\n    arguments: {deviceshare.VGPUEnable: true}\n"), builtin.Registry())}
	header := headOf(written(t, build(t, saveRun(t, run))))
	if !strings.Contains(header, "<aside>") || !strings.Contains(header, "deviceshare") {
		t.Errorf("the page begins with %s", header)
	}
	if caveats := reportOn(t, busy(t, "")).Finding.Caveats; len(caveats) > 0 {
		t.Errorf("a clean run has the caveats %v", caveats)
	}
}

func TestRunsWithLittleToDraw(t *testing.T) {
	for finding, c := range map[string]struct {
		job    string
		warmup sim.Time
	}{
		"no job ran":         {job: "a|q|0|10|9"},
		"with no wait":       {job: "a|q|0|0|1"},
		"nothing to measure": {job: "a|q|0|10|1", warmup: sim.Day},
	} {
		run := scenario.Run{Workload: load(t, [][]string{{"n", "4"}}, [][]string{strings.Split(c.job, "|")}), Config: recipe(t, "")}
		record, err := run.Simulate(t.Context(), nil)
		check(t, err)
		run.Options.Warmup = c.warmup // earlier versions stored runs whose warm-up covers every job
		if got := sentenceOf(build(t, saveRecord(t, run, record))); !strings.Contains(got, finding) {
			t.Errorf("the finding is %q, want %q in it", got, finding)
		}
	}
}

func TestJobsThatAreCutOffAreNotSaidToFinish(t *testing.T) {
	p := reportOn(t, loadCSV(t, "name,cpu,memory\nn,4,4Gi\n", "job,submit,duration,cpu,cut_off\na,0,1h,1,true\n"))
	wantLines(t, []string{sentenceOf(p)}, "Under plain, every job ran, with no wait.")
}

func TestAnEvictionLoopIsTheFinding(t *testing.T) {
	r, err := readRun(t.Context(), saveRun(t, onPaper(t)), builtin.Registry())
	check(t, err)
	r.Loops = []sim.Loop{{Jobs: []int{1}, Plugins: []string{"gang"}}}
	headline, _ := r.headline()
	if got := headline + strings.Join(r.details(), " "); !regexp.MustCompile(`^Under.* for ever.* Jobs: b .* victims: gang`).MatchString(got) {
		t.Errorf("the page begins with %q", got)
	}
}

func TestAChangedInputCostsOnlyWhatNeedsIt(t *testing.T) {
	w := busy(t, "")
	single := saveRun(t, scenario.Run{Workload: w, Config: recipe(t, "")})
	compared := saveStudy(t, w, experiment.Design{Kind: experiment.Compare, Seeds: 2}, recipe(t, ""), recipe(t, "binpack"))
	trace := w.Source.Trace[0]
	for _, spoil := range []func() error{
		func() error { return os.WriteFile(trace, []byte("job,submit,duration,cpu\na,0,1,1\n"), 0o666) },
		func() error { return os.Remove(trace) },
	} {
		check(t, spoil())
		ofRun, ofStudy := build(t, single), build(t, compared)
		wantCharts(t, ofRun, "Utilization over time", "Distribution of waits", "Share by queue", "Mean use by node")
		wantCharts(t, ofStudy, "Mean wait", "Mean wait by queue: binpack")
		for _, p := range []*view.Page{ofRun, ofStudy} {
			if missing := p.Missing(); len(missing) == 0 || !strings.Contains(missing[0], "jobs.csv") || !strings.Contains(written(t, p), `class="gap"`) {
				t.Errorf("what is missing, %q, does not name the file", missing)
			}
		}
	}
}

func TestThePageStaysSmall(t *testing.T) {
	w := load(t, rows(10_000, func(i int) string { return fmt.Sprintf("node-%d|4", i) }), rows(2_000, func(i int) string {
		return fmt.Sprintf("j%d|queue-%d|%d|%d|%d", i, i%1000, i/50, 1+i%7, 1+i%4)
	}))
	r, err := readRun(t.Context(), saveRun(t, scenario.Run{Workload: w, Config: plain()}), builtin.Registry())
	check(t, err)
	for i := range 2_000 {
		r.Reasons = append(r.Reasons, view.Reason{Text: fmt.Sprint("reason ", i), Jobs: 1})
	}
	// A million jobs take too long to simulate here, so their rows are made up.
	r.jobs = table.Table{Rows: 1_000_000, Columns: []table.Column{
		table.Float("submit", func(int) float64 { return 0 }),
		table.Float("wait", func(row int) float64 { return float64(row) }),
	}}
	ofRun := written(t, &view.Page{Sections: runs{r}.sections()})
	if names := slices.Compact(slices.Sorted(slices.Values(regexp.MustCompile(`node-\d+`).FindAllString(ofRun, -1)))); len(ofRun) > 1e6 || len(names) != 10_000 {
		t.Errorf("the page of the run has %d bytes and %d nodes, want at most 1 MB and all", len(ofRun), len(names))
	}
	sweep := &experiment.Study{Metrics: []string{"a", "b"}, Design: experiment.Design{Kind: experiment.Sweep, Goals: []experiment.Goal{{Metric: "a"}, {Metric: "b"}}}}
	for i := range experiment.MaxRuns {
		sweep.Points = append(sweep.Points, experiment.Point{Meets: i%3 > 0, Front: i%3 == 1, Metrics: []float64{float64(i), float64(i * i % 1009)}})
	}
	if size := len(written(t, view.NewStudy(sweep).Page())); size > 400_000 {
		t.Errorf("the page of the sweep has %d bytes", size)
	}
}
