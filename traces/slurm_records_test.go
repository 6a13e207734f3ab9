package traces

import (
	"fmt"
	"strings"
	"testing"
)

const recordsHeader = "JobID|State|Submit|Start|End|ElapsedRaw|AllocTRES\n"

func TestSacctJobsOfSeveralRecords(t *testing.T) {
	for name, c := range map[string]struct{ rows, want, gap string }{
		"heterogeneous, and requeued": {
			rows: "5+1|COMPLETED|90|95|99|4|cpu=1,node=1\n5+0|COMPLETED|90|96|99|3|cpu=4,node=2\n" +
				"5+0|REQUEUED|10|20|80|60|cpu=4,node=2\n5+1|REQUEUED|11|20|50|30|cpu=1,node=1\n",
			want: "5 default/ at 10, 2×[cpu 2000] for 60, 1×[cpu 1000] for 30, waited 10\n" +
				"5~2 default/ at 90, 2×[cpu 2000] for 3, 1×[cpu 1000] for 4, waited 6",
		},
		"shrunk twice": {
			rows: "5|COMPLETED|50|50|90|40|cpu=2,node=1\n5|RESIZING|10|20|30|10|cpu=14,node=4\n5|RESIZING|30|30|50|20|cpu=10,node=3\n",
			want: "5 default/ at 10, 1×[cpu 2000] for 70, 2×[cpu 4000] for 30, 1×[cpu 4000] for 10, waited 10",
		},
		"grown": {
			rows: "5|RESIZING|10|20|30|10|cpu=2,node=1\n5|COMPLETED|30|30|50|20|cpu=4,node=2\n",
			want: "5 default/ at 10, 2×[cpu 2000] for 30, waited 10", gap: "unmodelled: growing while it runs, 1 from line 2",
		},
		"resized as the record ends": {
			rows: "5|RESIZING|10|20|30|10|cpu=2,node=1\n",
			want: "5 default/ at 10, 1×[cpu 2000] for 10, waited 10, cut off",
		},
		"a federation's copy": {
			rows: "5|REVOKED|10|20|20|0|cpu=2,node=1\n5|COMPLETED|10|20|30|10|cpu=2,node=1\n",
			want: "5 default/ at 10, 1×[cpu 2000] for 10, waited 10",
		},
	} {
		in := texts{trace: recordsHeader + c.rows}.mustLoad(t)
		wantEqual(t, name, strings.Join(jobLines(in), "\n"), c.want)
		wantEqual(t, name, strings.Join(gapLines(in), "\n"), c.gap)
		wantEqual(t, name+": distinct nodes", in.Jobs[0].DistinctNodes, in.Jobs[0].MinAvailable > 1)
	}
}

func TestSacctTruncatedToWindows(t *testing.T) {
	for name, windows := range map[string][]string{
		"exported at each month's end": {"RUNNING|10|20|100|80", "RUNNING|10|100|200|100", "COMPLETED|10|200|250|50"},
		"given in reverse":             {"COMPLETED|10|100|250|150", "COMPLETED|10|20|100|80"},
		"a second apart":               {"COMPLETED|10|20|99|79", "COMPLETED|10|100|250|150"},
		"overlapping":                  {"RUNNING|10|20|150|130", "COMPLETED|10|100|250|150"},
		"beside a whole record":        {"COMPLETED|10|20|250|230", "COMPLETED|10|100|200|100"},
		"still waiting in the first":   {"COMPLETED|10|20|15|0", "COMPLETED|10|20|250|230"},
	} {
		var sources Sources
		for i, window := range windows {
			other := fmt.Sprintf("%d|COMPLETED|300|300|301|1|cpu=1\n", 10+i)
			sources.Trace = append(sources.Trace, save(t, "month", recordsHeader+"5|"+window+"|cpu=2,node=1\n"+other)...)
		}
		jobs := jobLines(mustLoad(t, sources))
		wantEqual(t, name, jobs[0], "5 default/ at 10, 1×[cpu 2000] for 230, waited 10")
		wantEqual(t, name, len(jobs), 1+len(windows))
	}
}

func TestSacctOfSeveralClusters(t *testing.T) {
	const rows = "JobID|Cluster|Submit|ElapsedRaw|NCPUS\n7|east|10|50|1\n"
	in := texts{trace: rows + "7|west|10|60|2\n"}.mustLoad(t)
	wantEqual(t, "jobs", jobLines(in), []string{"7@east default/ at 10, 1×[cpu 1000] for 50", "7@west default/ at 10, 1×[cpu 2000] for 60"})
	wantText(t, in.Warnings[0], "the clusters east, west", "sacct --clusters NAME")

	in = texts{trace: rows}.mustLoad(t)
	wantEqual(t, "one cluster", fmt.Sprint(in.Jobs[0].Name, in.Warnings), "7[]")
}

// scrontab runs a job again and again under one number.
func TestSacctJobThatRunsVeryOften(t *testing.T) {
	var rows strings.Builder
	for run := 1; run <= 3000; run++ {
		fmt.Fprintf(&rows, "5|REQUEUED|%d|%[1]d|%d|1|cpu=1\n", 300*run, 300*run+1)
	}
	wantEqual(t, "last", texts{trace: recordsHeader + rows.String()}.mustLoad(t).Jobs[2999].Name, "5~3000")
}
