package traces

import (
	"fmt"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/sim"
)

const swfSample = `; Version: 2.2
; MaxNodes: 8
; MaxProcs: 16
; Queue: 1 batch
 9  0  5 100  4 -1 -1  2 300 1024  1  7 1 -1  1 -1 -1 -1
10  0 -1 2.5 11 -1 -1 -1  -1   -1  0 -1 1 -1  2 -1 -1 -1
11 20 30  -1 -1 -1 -1  4 300   -1  5  7 1 -1 -1 -1 -1 -1
12 30  0  50  1 -1 -1  1 300   -1  1  7 1 -1 -1 -1 -1 -1
12 30  0  20  1 -1 -1  1 300   -1  2  7 1 -1 -1 -1 -1 -1
`

// jobLines gives a line for each job, with what the readers of batch traces fill in.
func jobLines(in *Inputs) (lines []string) {
	for _, job := range in.Jobs {
		line := fmt.Sprintf("%s %s/%s at %.0f", job.Name, job.Queue, job.User, job.Submit.Seconds())
		for _, role := range job.Roles {
			line += fmt.Sprintf(", %d×%v for %v", role.Replicas, role.Template.Requests, role.Duration.Seconds())
		}
		if job.Estimate > 0 {
			line += fmt.Sprintf(", estimate %v", job.Estimate.Seconds())
		}
		if job.HasRecordedWait {
			line += fmt.Sprintf(", waited %v", job.RecordedWait.Seconds())
		}
		if job.CutOff {
			line += ", cut off"
		}
		lines = append(lines, strings.NewReplacer("{", "", "}", "", sim.GPU, "gpu").Replace(line))
	}
	return lines
}

func gapLines(in *Inputs) (lines []string) {
	for _, file := range in.Files {
		for _, gap := range file.Gaps {
			lines = append(lines, fmt.Sprintf("%s: %s, %d from line %s", gap.Kind, gap.What, gap.Jobs, gap.First[strings.LastIndex(gap.First, ":")+1:]))
		}
	}
	return lines
}

func TestSWFOnItsOwnPool(t *testing.T) {
	in := texts{trace: swfSample}.mustLoad(t)
	wantEqual(t, "pool", in.Nodes[0].Capacity, append(amounts(16, 0, 0), pods(100_000_000)))
	wantEqual(t, "jobs", jobLines(in), []string{
		"09 batch/7 at 0, 1×[cpu 2000] for 100, estimate 300, waited 5",
		"10 queue-2/ at 0, 1×[cpu 11000] for 2.5",
		"12 default/7 at 30, 1×[cpu 1000] for 50, estimate 300, waited 0",
	})
	wantEqual(t, "skipped", in.Files[0].Skipped, []Skip{{"cancelled before starting", 1}, {"parts of a job that has a record of its own", 1}})
}

func TestSWFOnAFleet(t *testing.T) {
	for fleet, want := range map[string]string{
		"a,16,1Gi":                  "1×[cpu 11000] for 2.5",
		"a,4,1Gi\nb,4,1Gi\nc,4,1Gi": "2×[cpu 4000] for 2.5, 1×[cpu 3000] for 2.5",
		"a,8,1Gi\nb,3,1Gi":          "11×[cpu 1000] for 2.5", // no larger pods would fit
	} {
		in := texts{fleet: "name,cpu,memory\n" + fleet, trace: swfSample}.mustLoad(t)
		wantText(t, jobLines(in)[0], "1×[cpu 2000 memory 2097152]")
		wantEqual(t, fleet, jobLines(in)[1], "10 queue-2/ at 0, "+want)
		wantEqual(t, "distinct nodes, which the log does not count", in.Jobs[1].DistinctNodes, false)
	}
}

func TestLinesAsPeopleSaveThem(t *testing.T) {
	files := []texts{{fleet: scontrolSample, trace: swfSample}, {fleet: machineEvents, trace: firstTaskEvents + laterTaskEvents}}
	for i, forms := range [][]*strings.Replacer{
		{strings.NewReplacer("\n", "\r"), strings.NewReplacer("\n", "\r\n\r\n", " ", "\t")},
		{strings.NewReplacer("\n", "\r"), strings.NewReplacer(",", ";", ".", ",", "\n", ";\n;;\n"), strings.NewReplacer(",", "\t")},
	} {
		want := files[i].mustLoad(t)
		for _, form := range forms {
			in := texts{fleet: form.Replace(files[i].fleet), trace: form.Replace(files[i].trace)}.mustLoad(t)
			wantEqual(t, "nodes", in.Nodes, want.Nodes)
			wantEqual(t, "jobs", in.Jobs, want.Jobs)
		}
	}
}

func TestBadSWF(t *testing.T) {
	for record, want := range map[string]string{
		"13 40 0 50 1": "has 18 fields, and this one has 5",
		"13 40 0 NaN 1 -1 -1 1 300 -1 1 7 1 -1 -1 -1 -1 -1":  `field 4 has "NaN"`,
		"13 40 0 -50 1 -1 -1 1 300 -1 1 7 1 -1 -1 -1 -1 -1":  "field 4 has -50: must not be negative",
		"13 40 0 50 1 -1 -1 1e30 30 -1 1 7 1 -1 -1 -1 -1 -1": "out of range",
		"12 40 0 50 1 -1 -1 1 300 -1 1 7 1 -1 -1 -1 -1 -1":   `already a job named "12"`,
		strings.Repeat("1 ", 1<<20):                          "a line may have at most",
	} {
		texts{trace: swfSample + record}.wantError(t, "trace:10: ", want)
	}
}

func TestSWFJobsInParts(t *testing.T) {
	in := texts{trace: `; Preemption: Yes
1  0  0 100 4 -1 -1 4 500 -1 2 1 1 1 -1 -1 -1 -1
2  5  0  20 4 -1 -1 4 500 -1 2 1 1 1 -1 -1 -1 -1
1 -1 50 200 4 -1 -1 4 500 -1 3 1 1 1 -1 -1 -1 -1
2  5  0  50 4 -1 -1 4 500 -1 1 1 1 1 -1 -1 -1 -1
3  6  1  70 4 -1 -1 4 500 -1 2 1 1 1 -1 -1  2 -1
4 -1  1  70 4 -1 -1 4 500 -1 4 1 1 1 -1 -1 -1 -1
5  7  1  -1 4 -1 -1 4 500 -1 1 1 1 1 -1 -1 -1 -1
`}.mustLoad(t)
	wantEqual(t, "jobs", jobLines(in), []string{
		"1 default/1 at 0, 1×[cpu 4000] for 300, estimate 500, waited 0",
		"2 default/1 at 5, 1×[cpu 4000] for 50, estimate 500, waited 0",
		"3 default/1 at 6, 1×[cpu 4000] for 70, estimate 500, waited 1, cut off",
	})
	wantEqual(t, "used", in.Files[0].Used, 4)
	wantEqual(t, "gaps", gapLines(in), []string{
		"left out: jobs with no run time, 1 from line 8",
		"left out: jobs with no submit time, 1 from line 7",
	})
}

func TestSWFWithExtraFields(t *testing.T) {
	in := texts{trace: "1 60 0 100 4 -1 -1 4 500 -1 1 1 1 1 1 -1 -1 -1 {3,3,4,4} linux\n"}.mustLoad(t)
	wantEqual(t, "jobs", jobLines(in), []string{"1 queue-1/1 at 60, 1×[cpu 4000] for 100, estimate 500, waited 0"})
	wantText(t, in.Warnings[0], "trace:1: the record has 20 fields")
}

func TestALongSWFLogIsNotDated(t *testing.T) {
	in := texts{trace: swfSample + "13 110000000 0 100 4 -1 -1 4 500 -1 1 1 1 1 1 -1 -1 -1\n"}.mustLoad(t)
	wantEqual(t, "dated", in.Dated, false)
}

func TestKTHHasNoGap(t *testing.T) {
	for _, path := range sharedData(t, "data/swf/KTH-*") {
		wantEqual(t, path, gapLines(mustLoad(t, Sources{Trace: []string{path}})), nil)
	}
}
