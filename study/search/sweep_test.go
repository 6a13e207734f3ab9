package search

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/verdict"
)

func sweepOf(t *testing.T, r Runner, samples int, vary ...string) experiment.Design {
	t.Helper()
	keys, err := experiment.ParseKeys(vary, r.Base(scenario.Options{}), samples > 0)
	must(t, err)
	return experiment.Design{Kind: experiment.Sweep, Seeds: 3, Samples: samples, Keys: keys, Goals: []experiment.Goal{{Metric: metric.WaitMean}}}
}

func TestSweepFindsTheKeyThatMatters(t *testing.T) {
	r := newRunner(t, gpuNodes, gpuRounds(2, 2000, always), "default")
	for _, samples := range []int{0, 12} {
		s := conduct(t, r, sweepOf(t, r, samples, "queue.small.weight=1..6", "mostrequested.weight=0,9"))
		if first, second := s.Importance[0], s.Importance[1]; first.Key != "mostrequested.weight" || first.Share != 1 || first.Spread != 180 || second.Share > 0.2 {
			t.Errorf("with %d samples, got %+v", samples, s.Importance)
		}
		wantText(t, s.Finding, "Use queue.small.weight=", "mostrequested.weight=9: against", "mostrequested.weight matters most")
	}
}

func TestSweepRecommendsNothingIfNoKeyMatters(t *testing.T) {
	r := newRunner(t, gpuNodes, gpuRounds(2, 2000, always), "default")
	wantText(t, conduct(t, r, sweepOf(t, r, 0, "imagelocality.weight=5,9")).Finding, "Make no change: the mean wait is 3m under every setting.")
}

func TestFrontLeavesOutWhatIsBeatenOrRunsFewerJobs(t *testing.T) {
	r := newRunner(t, gpuNodes+"cpu,64,256Gi,0\n", gpuRounds(2, 2000, always), "gpu-pack")
	d := sweepOf(t, r, 0, "nodes.8gpu=0..3")
	d.Goals = append(d.Goals, experiment.Goal{Metric: "nodes.8gpu"})
	var order, front []string
	for _, p := range conduct(t, r, d).Points {
		if order = append(order, p.Values[0]); p.Front {
			front = append(front, p.Values[0])
		}
	}
	if !slices.Equal(order, []string{"2", "3", "1", "0"}) || !slices.Equal(front, []string{"2", "1"}) {
		t.Errorf("got the order %v and the front %v", order, front)
	}
}

func TestHypercubeTakesEachBandOnce(t *testing.T) {
	keys := []experiment.Key{{Low: 1, High: 3}, {Values: strings.Fields("a b c d e f g h")}}
	for k, key := range keys {
		var bands []int
		for _, v := range hypercube(keys, 8) {
			bands = append(bands, verdict.BandsOf(key, 8)(v.Values[k]))
		}
		if slices.Sort(bands); !slices.Equal(bands, []int{0, 1, 2, 3, 4, 5, 6, 7}) {
			t.Errorf("key %d has the bands %v", k, bands)
		}
	}
}

func TestKeys(t *testing.T) {
	base := newRunner(t, gpuNodes, gpuRounds(1, 0, always), "default").Base(scenario.Options{})
	for written, want := range map[string]string{
		"binpack.binpack.weight=0..3":  "[0 1 2 3]",
		"binpack.weight=5, 1.0,5,7..8": "[5 1 7 8]",
		"load=0.1..0.4:0.1":            "[0.1 0.2 0.3 0.4]",
		"binpack.weight=0.5":           "must be",
		"binpack.weight=0..2:0.5":      "must be",
		"binpack.weigth=1":             "did you mean binpack.weight",
		"binpack.weight":               "want values",
		"binpack.weight=3..1":          "want values",
		"binpack.weight=0..1e12":       "at most 100,000 values",
		"load=0.5..2":                  "with a step",
		"load=0,1":                     "load cannot be 0",
		"queue.ads.weight=1":           "the names are default, large, root and small",
		"nodes.T4=1":                   "it has 4 of 8gpu",
	} {
		keys, err := experiment.ParseKeys([]string{written}, base, false)
		if err != nil {
			wantText(t, err.Error(), want)
		} else {
			wantText(t, fmt.Sprint(keys[0].Values), want)
		}
	}
	_, err := experiment.ParseKeys([]string{"binpack.weight=1", "binpack.binpack.weight=2"}, base, false)
	wantText(t, fmt.Sprint(err), "already varied")
}

func TestPlainShardedAndResumedSweepsAgree(t *testing.T) {
	r := newRunner(t, gpuNodes, luckyJobs(), "default")
	// No run can be made on no nodes, and those that fail must agree too.
	d := sweepOf(t, r, 0, "nodes.all=0,3,4", "mostrequested.weight=0,5", "load=1,1.5")
	plain := conduct(t, r, d)
	want := dump(t, plain)
	wantText(t, plain.Failures(), "12 of 36 runs failed", "leaves no node")
	if got := dump(t, read(t, save(t, plain))); got != want {
		t.Errorf("read back:\n%s\nwant\n%s", got, want)
	}

	var shards []string
	for _, index := range []int{5, 2, 4, 1, 3} {
		d.Shard, r.Workers = experiment.Shard{Index: index, Count: 5}, index
		shards = append(shards, save(t, conduct(t, r, d)))
	}
	merged, err := Merge(t.Context(), shards)
	must(t, err)
	if got := dump(t, merged); got != want {
		t.Errorf("merged:\n%s\nwant\n%s", got, want)
	}

	d.Shard, r.Workers, r.Journal = experiment.Shard{}, 1, t.TempDir()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	r.Progress = func(done, _ int) {
		if done == 20 {
			interrupt()
		}
	}
	if _, err := r.Conduct(ctx, d); err == nil {
		t.Fatal("the sweep was not interrupted")
	}
	journals, err := filepath.Glob(filepath.Join(r.Journal, "*"))
	must(t, err)
	journal, err := os.ReadFile(journals[0])
	must(t, err)
	must(t, os.WriteFile(journals[0], journal[:len(journal)-9], 0o666)) // as a kill in mid-line leaves it
	var progress []int
	r.Workers, r.Progress = 3, func(done, _ int) { progress = append(progress, done) }
	if got := dump(t, conduct(t, r, d)); got != want || progress[0] != 19 || len(progress) != 1+36-19 {
		t.Errorf("resumed through %v:\n%s\nwant\n%s", progress, got, want)
	}
	progress, d.Options.Warmup = nil, 1
	if conduct(t, r, d); progress[0] != 0 {
		t.Errorf("another study took %d runs from the journal", progress[0])
	}
}
