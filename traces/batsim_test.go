package traces

import (
	"strings"
	"testing"
)

const batsimSample = `{"nb_res": 4, "jobs": [
{"id": 1, "subtime": 10, "walltime": 200, "res": 2, "profile": "d"},
{"id": "b", "subtime": 11, "walltime": 30, "res": 1, "profile": "d"},
{"id": "c", "subtime": 12, "walltime": -1, "res": 1, "profile": "twice"},
{"id": "d", "subtime": 13, "res": 1, "profile": "mixed"}
], "profiles": {
"d": {"type": "delay", "delay": 100},
"short": {"type": "DelayProfile", "delay": 0.25},
"twice": {"type": "composed", "repeat": 2, "seq": ["d", "short"]},
"mixed": {"type": "SequentialCompositionProfile", "seq": ["d", "flops"]},
"flops": {"type": "parallel_homogeneous", "cpu": 1e7, "com": 0}
}}`

func TestBatsim(t *testing.T) {
	in := texts{trace: batsimSample}.mustLoad(t)
	wantEqual(t, "jobs", jobLines(in), []string{
		"1 default/ at 10, 2×[cpu 1000] for 100, estimate 200",
		"b default/ at 11, 1×[cpu 1000] for 30, estimate 30",
		"c default/ at 12, 1×[cpu 1000] for 200.5",
	})
	wantEqual(t, "nodes", len(in.Nodes), 4)
	wantEqual(t, "gaps", gapLines(in), []string{"left out: jobs whose profile is not made of delays, 1 from line 5"})

	in = texts{fleet: "name,cpu,memory\na,8,1Gi\nb,8,1Gi", trace: batsimSample}.mustLoad(t)
	wantText(t, jobLines(in)[0], "2×[cpu 8000] for 100")
	wantEqual(t, "distinct nodes", in.Jobs[0].DistinctNodes, true)
}

func TestBadBatsim(t *testing.T) {
	for _, c := range [][3]string{
		{`"res": 2`, `"res": "two"`, "trace:2: did not expect a JSON string for res"},
		{`"res": 2`, `"res": 0`, `trace:2: job "1" needs a subtime, and a res`},
		{`"subtime": 11`, `"subtime": -11`, `trace:3: a time of job "b": must not be negative`},
		{`"id": "b"`, `"id": 1`, `trace:3: there is already a job named "1"`},
		{`"short"]`, `"twice"]`, `trace:4: job "c": its sequence of profiles contains itself`},
		{`"short"]`, `"lost"]`, `there is no profile "lost"`},
		{`"type"`, `"kind"`, "has no type"},
		{`"nb_res": 4`, `"nb_res": 1e9`, "trace:1: nb_res must be a whole number"},
		{"\n}}", "", "the JSON is cut off"},
		{"\n}}", "}} {}", "there is more after the workload"},
		{`"id": "c",`, `"id": "c",,`, "trace:4: invalid JSON"},
	} {
		texts{trace: strings.Replace(batsimSample, c[0], c[1], 1)}.wantError(t, c[2])
	}
}

func FuzzBatsim(f *testing.F) { fuzzFormat(f, batsimSample) }
