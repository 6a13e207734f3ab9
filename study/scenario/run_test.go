package scenario

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/whatif"
	"github.com/scoria-sim/scoria/traces"
)

// replay runs a trace on one node with one CPU.
func replay(t *testing.T, trace string, changes whatif.Changes, options Options) (*sim.Record, error) {
	t.Helper()
	return onOneCPU(t, trace, changes, options).Simulate(t.Context(), nil)
}

func onOneCPU(t *testing.T, trace string, changes whatif.Changes, options Options) Run {
	t.Helper()
	fleetPath, tracePath := filepath.Join(t.TempDir(), "fleet"), filepath.Join(t.TempDir(), "trace")
	must(t, os.WriteFile(fleetPath, []byte("name,cpu\nn,1\n"), 0o666))
	must(t, os.WriteFile(tracePath, []byte(trace), 0o666))
	workload, err := Load(t.Context(), Source{Sources: traces.Sources{Fleet: []string{fleetPath}, Trace: []string{tracePath}}, WhatIf: changes})
	must(t, err)
	c, err := builtin.Formats.Load("fcfs", builtin.Registry())
	must(t, err)
	return Run{Workload: workload, Config: c, Options: options}
}

func TestAWarmupCoversTheSameJobsAtEveryLoad(t *testing.T) {
	trace := "job,submit,duration,cpu\n"
	for hour := range 10 {
		trace += fmt.Sprintf("j%d,%dh,1m,1\n", hour, hour)
	}
	for _, load := range []float64{0.3, 1, 1.5, 7} {
		for from, measured := range map[sim.Time]int{0: 6, 2 * sim.Hour: 4} {
			run := onOneCPU(t, trace, whatif.Changes{Load: load, From: from}, Options{Warmup: 4 * sim.Hour})
			record, err := run.Simulate(t.Context(), nil)
			must(t, err)
			if s := run.Summarize(record); s.WarmupJobs != 4 || s.Jobs != measured {
				t.Errorf("at load %g from %v, the warm-up has %d jobs and leaves %d", load, from, s.WarmupJobs, s.Jobs)
			}
		}
		_, err := replay(t, trace, whatif.Changes{Load: load}, Options{Warmup: 9 * sim.Hour})
		must(t, err)
		_, err = replay(t, trace, whatif.Changes{Load: load}, Options{Warmup: 10 * sim.Hour})
		if want := "--warmup 10h leaves no job to measure, since the last one arrives 9h after"; !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("at load %g, got %v, want %q", load, err, want)
		}
	}
}

func TestAGapMakesUseUnknown(t *testing.T) {
	run := onOneCPU(t, "job,submit,duration,cpu\na,0,1,1\n", whatif.Changes{}, Options{})
	run.Workload.Files[0].Gaps = []traces.Gap{{Kind: traces.Unrecorded, What: "cpu"}, {Kind: traces.Unmodelled, What: "pods"}}
	record, err := run.Simulate(t.Context(), nil)
	must(t, err)
	if use := run.Summarize(record).Resources; !use[sim.CPU].Unrecorded || use[sim.Pods].Unrecorded {
		t.Errorf("got %+v", use)
	}
}

func TestAJobThatFailuresWouldNeverLetFinishIsRefusedUntried(t *testing.T) {
	const jobs = "job,submit,duration,replicas,cpu\nshort,0,3,1,1\n"
	failing := whatif.Changes{MTBF: sim.Second, Repair: sim.Second}
	for checkpoint, want := range map[sim.Time]string{0: `job "long" must run for 1h at a stretch`, 12 * sim.Second: `must run for 12s at a stretch`} {
		if _, err := replay(t, jobs+"long,0,1h,1,1\n", failing, Options{Checkpoint: checkpoint}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	record, err := replay(t, jobs+"long,0,1h,1,1\n", failing, Options{Checkpoint: 2 * sim.Second})
	if err != nil || record.Jobs[0].End == sim.Never {
		t.Errorf("with short checkpoints the job does not finish (%v)", err)
	}
	record, err = replay(t, jobs+"too-large,0,1h,1,2\ntoo-many,0,1h,2,1\n", failing, Options{})
	if err != nil || record.Jobs[0].End == sim.Never {
		t.Errorf("jobs that never start keep another from finishing (%v)", err)
	}
}

func TestAnOverflowOfTheClockNamesTheLongestJobsLine(t *testing.T) {
	const year = 365 * 86400
	for _, format := range []struct {
		header, row string
		line        int
	}{
		{"job,submit,duration,cpu\n", "j%d,0,%d,1\n", 9},
		{"", "%d 0 0 %d 1 -1 -1 1 -1 -1 1 1 1 -1 -1 -1 -1 -1\n", 8},
		{"name,cpu_milli,memory_mib,num_gpu,creation_time,scheduled_time,deletion_time\n", "j%d,1000,0,0,0,0,%d\n", 9},
		{"JobID|Submit|ElapsedRaw|AllocCPUS|State\n", "%d|2025-03-01T00:00:00|%d|1|COMPLETED\n", 9},
		{"", "--- {kind: Pod, metadata: {name: j%d, annotations: {scoria/duration: %d}}, spec: {containers: [{resources: {requests: {cpu: 1}}}]}}\n", 8},
	} {
		trace := format.header
		for job := 1; job <= 100; job++ {
			years := 900
			if job == 8 {
				years = 1000
			}
			trace += fmt.Sprintf(format.row, job, int64(years)*year)
		}
		_, err := replay(t, trace, whatif.Changes{}, Options{})
		for _, want := range []string{fmt.Sprintf("trace:%d: this is the longest", format.line), "longer than the clock can count"} {
			if !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
}

func TestMeasuringBesideTheEngineGivesTheSameFiles(t *testing.T) {
	workload, err := Load(t.Context(), Source{Demo: true, WhatIf: whatif.Changes{MTBF: 20 * sim.Day, Repair: sim.Hour}.Seeded(1)})
	must(t, err)
	c, err := builtin.Formats.Load("default", builtin.Registry())
	must(t, err)
	run, beside, after := Run{Workload: workload, Config: c}, filepath.Join(t.TempDir(), "beside"), filepath.Join(t.TempDir(), "after")
	draft, err := folder.Create(beside, false)
	must(t, err)
	defer draft.Close()
	record, summary, err := run.Measure(t.Context(), draft, nil)
	must(t, err)
	if len(record.Ends) < 10_000 || summary.NodeLost == 0 {
		t.Fatalf("%d stays, of which %d lost their node, are too few to test with", len(record.Ends), summary.NodeLost)
	}
	draft, err = folder.Create(after, false)
	must(t, err)
	defer draft.Close()
	_, err = run.Save(t.Context(), draft, record)
	must(t, err)
	// The manifest has each file's checksum.
	got, err := os.ReadFile(filepath.Join(beside, "manifest.json"))
	must(t, err)
	want, err := os.ReadFile(filepath.Join(after, "manifest.json"))
	must(t, err)
	if !bytes.Equal(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}
