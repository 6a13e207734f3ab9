package report

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/internal/config"
	"github.com/scoria-sim/scoria/internal/report/chart"
	"github.com/scoria-sim/scoria/internal/scenario"
	"github.com/scoria-sim/scoria/internal/studies"
	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/sim"
)

// onPaper has a fill node n0 from 0 to 100 s, and b wait for it and then hold half
// of it until 200 s. The node n1 is too small for either, and c fits nowhere.
func onPaper(t *testing.T) scenario.Run {
	jobs := [][]string{{"a", "red", "1000", "100", "4"}, {"b", "red", "1020", "100", "2"}, {"c", "red", "1030", "100", "9"}}
	return scenario.Run{Workload: load(t, [][]string{{"n0", "4"}, {"n1", "1"}}, jobs), Config: config.Parse("plain", []byte(
		"actions: allocate\ntiers:\n- plugins:\n  - name: predicates\n  - name: numa-aware\n"), builtin.Registry())}
}

func wantCharts(t *testing.T, p *Page, want ...string) {
	t.Helper()
	written(t, p)
	for _, title := range want {
		if !slices.Contains(chartTitles(p), title) {
			t.Errorf("there is no chart %q among %q", title, chartTitles(p))
		}
	}
}

func TestARunWorkedOutOnPaper(t *testing.T) {
	f := saveRun(t, onPaper(t))
	p := build(t, f)
	if want := "Under plain, 1 of 3 jobs never finished; the others did, with a mean wait of 40s: " +
		"100% of the waiting was because too little was free in the whole fleet."; p.Finding != want {
		t.Errorf("the finding is %q, want %q", p.Finding, want)
	}
	wantCharts(t, p, "Utilization over time", "Distribution of waits", "Waits by cause", "Share by queue", "cpu by node")
	if last := p.Sections[len(p.Sections)-1]; !strings.Contains(last.Notes[0], "numa-aware") {
		t.Errorf("the page ends with %q, not with what is not modelled", last.Notes)
	}

	r, err := readRun(t.Context(), f, builtin.Registry())
	check(t, err)
	if used := r.overTime(r.timeline, "allocated", "resource", "cpu").means; math.Abs(used[50]-4)+math.Abs(used[150]-2) > 1e-9 {
		t.Errorf("%g and then %g CPUs are allocated, want 4 and 2", used[50], used[150])
	}
	if curve := r.startedWithin("wait", chart.Style{}); curve.Y[0] != 1.0/3 || slices.Max(curve.Y) != 2.0/3 || math.Abs(slices.Max(curve.X)-80) > 1e-9 {
		t.Errorf("the waits go from %g to %g of the jobs at %g s, want 1/3, 2/3 and 80", curve.Y[0], slices.Max(curve.Y), slices.Max(curve.X))
	}
	data, err := base64.StdEncoding.DecodeString(regexp.MustCompile(`base64,([^"]*)`).FindStringSubmatch(written(t, p))[1])
	check(t, err)
	picture, err := png.Decode(bytes.NewReader(data))
	check(t, err)
	size := picture.Bounds().Size()
	shade := func(x, y int) uint8 { return picture.(*image.Paletted).ColorIndexAt(x*size.X/4, y*size.Y/4) }
	if got := [4]uint8{shade(1, 1), shade(3, 1), shade(1, 3), shade(3, 3)}; got != [4]uint8{16, 8, 0, 0} {
		t.Errorf("the heat map has the sixteenths %v, want n0 full and then half full, and n1 idle", got)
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
		w := load(t, [][]string{{"n", "4"}}, [][]string{strings.Split(c.job, "|")})
		p := build(t, saveRun(t, scenario.Run{Workload: w, Config: recipe(t, ""), Options: scenario.Options{Warmup: c.warmup}}))
		if written(t, p); !strings.Contains(p.Finding, finding) {
			t.Errorf("the finding is %q, want %q in it", p.Finding, finding)
		}
	}
}

func TestAnEvictionLoopIsTheFinding(t *testing.T) {
	f := saveRun(t, onPaper(t))
	r, err := readRun(t.Context(), f, builtin.Registry())
	check(t, err)
	r.waits.Record.Loops = []sim.Loop{{Jobs: []int{1}, Plugins: []string{"gang"}}}
	if got := r.finding() + r.remarks()[0]; !regexp.MustCompile(`for ever.* by gang.* 1 job, among them b`).MatchString(got) {
		t.Errorf("the page begins with %q", got)
	}
}

func TestAChangedInputCostsOnlyWhatNeedsIt(t *testing.T) {
	w := busy(t, "")
	single := saveRun(t, scenario.Run{Workload: w, Config: recipe(t, "")})
	compared := saveStudy(t, w, studies.Design{Kind: studies.Compare, Seeds: 2}, recipe(t, ""), recipe(t, "binpack"))
	trace := w.Source.Trace[0]
	for _, spoil := range []func() error{
		func() error { return os.WriteFile(trace, []byte("job,submit,duration,cpu\na,0,1,1\n"), 0o666) },
		func() error { return os.Remove(trace) },
	} {
		check(t, spoil())
		ofRun, ofStudy := build(t, single), build(t, compared)
		wantCharts(t, ofRun, "Utilization over time", "Distribution of waits", "Share by queue", "Mean use by node")
		wantCharts(t, ofStudy, "Mean wait", "Mean wait by queue: binpack")
		for _, p := range []*Page{ofRun, ofStudy} {
			if len(p.Gaps) == 0 || !strings.Contains(p.Gaps[0], "jobs.csv") || !strings.Contains(written(t, p), `class="gap"`) {
				t.Errorf("the gaps %q do not name the file", p.Gaps)
			}
		}
	}
}

func TestEachKindOfStudy(t *testing.T) {
	base := scenario.Run{Workload: busy(t, ""), Config: recipe(t, "")}
	keys, err := studies.ParseKeys([]string{"binpack.weight=0,1,50", "leastrequested.weight=1,9"}, base, false)
	check(t, err)
	fleet, _, err := studies.PlanKeys("all", nil, base)
	check(t, err)
	goals := []studies.Goal{{Metric: studies.WaitMean}, {Metric: studies.WaitP95}}
	target := func(seconds float64) []studies.Limit {
		return []studies.Limit{{Metric: studies.WaitP95, Value: seconds}}
	}
	for _, c := range []struct {
		design studies.Design
		charts []string
	}{
		{studies.Design{Kind: studies.Sweep, Keys: keys, Goals: goals}, []string{"Pareto front: wait.mean against wait.p95", "What moves wait.p95", "Waits by cause"}},
		{studies.Design{Kind: studies.Tune, Keys: keys, Goals: goals[:1], Budget: 4}, []string{"Mean wait in the search", "Waits by cause"}},
		{studies.Design{Kind: studies.Plan, Keys: fleet, Limits: target(1), MaxNodes: 20, Budget: 9}, []string{"95th-percentile wait by fleet", "cpu by node: planned fleet"}},
		{studies.Design{Kind: studies.Plan, Keys: fleet, Limits: target(0), MaxNodes: 4, Budget: 9}, []string{"95th-percentile wait by fleet", "cpu by node"}},
	} {
		c.design.Seeds = 2
		f := saveStudy(t, base.Workload, c.design, base.Config)
		p := build(t, f)
		wantCharts(t, p, c.charts...)
		s, err := studies.Read(f)
		check(t, err)
		if !strings.HasPrefix(s.Finding, p.Headline()[0]) || p.Gaps != nil {
			t.Errorf("the %s found %q, but its page has %q and the gaps %q", s.Kind, s.Finding, p.Finding, p.Gaps)
		}
	}
}

func TestTheLargeFiguresAreThoseOfTheConfigurationToHave(t *testing.T) {
	s := survey{&studies.Study{Design: studies.Design{Kind: studies.Compare}, Comparison: []studies.Difference{
		{Config: "now", Metric: studies.WaitMean, Mean: 30}, {Config: "sound", Metric: studies.WaitMean, Mean: 20}, {Config: "lucky", Metric: studies.WaitMean, Mean: 10},
	}}}
	for chosen, want := range map[string]figure{"sound": {"Mean wait", "20s", "sound (now: 30s)"}, "": {"Mean wait", "30s", "now (lucky: 10s)"}} {
		if s.Chosen = chosen; s.figures(s.pair())[0] != want {
			t.Errorf("with %q chosen, the first figure is %q, want %q", chosen, s.figures(s.pair())[0], want)
		}
	}
}

func TestThePageStaysSmall(t *testing.T) {
	const most = 400_000
	w := load(t, rows(10_000, func(i int) string { return fmt.Sprintf("node-%d|4", i) }), rows(2_000, func(i int) string {
		return fmt.Sprintf("j%d|queue-%d|%d|%d|%d", i, i%1000, i/50, 1+i%7, 1+i%4)
	}))
	c := config.Parse("plain", []byte("actions: allocate\ntiers:\n- plugins:\n  - name: predicates\n"), builtin.Registry())
	r, err := readRun(t.Context(), saveRun(t, scenario.Run{Workload: w, Config: c}), builtin.Registry())
	check(t, err)
	// A million jobs take too long to simulate here, so their rows are made up.
	r.jobs.Table = table.Table{Rows: 1_000_000, Columns: []table.Column{
		table.Float("submit", func(int) float64 { return 0 }),
		table.Float("wait", func(row int) float64 { return float64(row) }),
		table.Text("reason", func(row int) string {
			if row%500 == 0 {
				return fmt.Sprint("reason ", row)
			}
			return ""
		}),
	}}
	ofRun := &Page{Sections: runs{r}.sections()}
	ofStudy := build(t, saveStudy(t, w, studies.Design{Kind: studies.Compare, Seeds: 2}, c, config.Parse("other", []byte(c.Text), builtin.Registry())))
	sweep := survey{&studies.Study{Metrics: []string{"a", "b"}, Design: studies.Design{Kind: studies.Sweep, Goals: []studies.Goal{{Metric: "a"}, {Metric: "b"}}}}}
	for i := range studies.MaxRuns {
		sweep.Points = append(sweep.Points, studies.Point{Meets: i%3 > 0, Front: i%3 == 1, Metrics: []float64{float64(i), float64(i * i % 1009)}})
	}
	for name, p := range map[string]*Page{"run": ofRun, "comparison": ofStudy, "sweep": {Sections: []section{sweep.front()}}} {
		if size := len(written(t, p)); size > most {
			t.Errorf("the page of the %s has %d bytes, want at most %d", name, size, most)
		}
	}
}
