package report

import (
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/view"
)

func TestFoldersOfTheFirstReleaseAreReported(t *testing.T) {
	for name, want := range map[string]struct{ finding, figure, chart string }{
		"run":     {"Under default, every job finished, with a mean wait of 5m", "Jobs completed: *6, 0 never ran", "Mean use by node"},
		"compare": {"Choose ", "Mean wait: *0s with gpu-pack, 5m with default", "Mean wait by size"},
		"sweep":   {"Use ", "Mean wait: *0s with mostrequested.weight=9, 5m with mostrequested.weight=0", "Mean wait by mostrequested.weight"},
	} {
		f, err := folder.Open("../../cmd/cli/testdata/stored/format-1/" + name)
		check(t, err)
		p := build(t, f)
		if !strings.HasPrefix(sentenceOf(p), want.finding) {
			t.Errorf("the %s finds %q", name, sentenceOf(p))
		}
		wantLines(t, figuresOf(p)[:1], want.figure)
		wantCharts(t, p, want.chart)
	}
}

func TestAnOldRunIsJudgedIfItCanBeReplayed(t *testing.T) {
	for name, replayed := range map[string]bool{"whole": true, "narrow": false, "plan": false} {
		f, err := folder.Open("../../cmd/cli/testdata/stored/format-1-slurm/" + name)
		check(t, err)
		p := build(t, f)
		missing := strings.Join(p.Missing(), " ")
		if replayed != (missing == "") || replayed != strings.Contains(p.Subject, " from 1") && name != "plan" || !replayed && !strings.Contains(missing, "a correction") {
			t.Errorf("%s is about %q, and lacks %q", name, p.Subject, missing)
		}
		if warns := strings.Contains(headOf(written(t, p)), "An earlier version"); warns == replayed {
			t.Errorf("%s has the caveats %v", name, p.Finding.Caveats)
		}
	}
}

func TestAStoredRunHasTheTablesThatWerePrinted(t *testing.T) {
	w := loadCSV(t, "name,cpu,memory,outages\nn0,4,4Gi,30..60\nn1,2,4Gi,\n",
		"job,queue,user,submit,duration,cpu\nearly,red,ann,0,5,1\na,red,ann,10,100,4\nb,blue,bo,15,50,3\nc,blue,bo,20,10,9\nd,red,cy,25,10,9\n")
	run := scenario.Run{Workload: w, Config: plain(), Options: scenario.Options{Warmup: sim.Second}}
	record, err := run.Simulate(t.Context(), nil)
	check(t, err)
	stored, err := readRun(t.Context(), saveRecord(t, run, record), builtin.Registry())
	check(t, err)
	printed := view.NewRun(run, run.Summarize(record))
	for _, of := range []func(view.Run) *view.Table{view.Run.ResourceTable, view.Run.QueueTable, view.Run.UserTable, view.Run.LossTable, view.Run.ReasonTable} {
		if got, want := of(stored.Run).Text(), of(printed).Text(); got != want || got == "" {
			t.Errorf("the page has\n%sand the terminal\n%s", got, want)
		}
	}
	wantLines(t, append(stored.Notes(), stored.Subject()), append(printed.Notes(), printed.Subject())...)
}
