package traces

import (
	"fmt"
	"strings"
	"testing"
)

const sacctSample = `JobID|JobName|User|Account|Partition|State|Submit|Eligible|Start|End|Elapsed|Timelimit|AllocTRES|ReqTRES
7|"quoted|ann|lab|gpu|COMPLETED|1970-01-01T00:01:40|1970-01-01T00:01:40|1970-01-01T00:02:00|1970-01-01T01:02:00|01:00:00|1-00:00:00|cpu=8,gres/gpu:a100=3,gres/gpu=3,mem=1.50G,node=2|gres/gpu:a100=3
7.batch|batch||lab||COMPLETED|1970-01-01T00:02:00||1970-01-01T00:02:00|1970-01-01T01:02:00|01:00:00||cpu=4|
8_9|a|b|bob|lab|cpu|RUNNING|1970-01-01T00:03:20|1970-01-01T00:05:00|1970-01-01T00:05:10|Unknown|02:00|UNLIMITED|cpu=1K,node=1|
8_10|two
lines|bob|lab|cpu|FAILED|1970-01-01T00:03:20|1970-01-01T00:05:00|1970-01-01T00:05:10|1970-01-01T00:05:10|00:00:00|10:00|cpu=1,node=1|
9|x|bob|lab|cpu|PENDING|1970-01-01T00:06:00|Unknown|Unknown|Unknown|00:00:00|10:00||cpu=1
10|x|bob|lab|cpu|CANCELLED by 5|1970-01-01T00:06:00|Unknown|None|1970-01-01T00:07:00|00:00:00|10:00||cpu=1
11|x|bob|lab|cpu|CANCELLED by 5|1970-01-01T00:06:00|Unknown|1970-01-01T00:07:00|1970-01-01T00:07:00|00:00:00|10:00||cpu=1
12|cut sh
`

const scontrolSample = `NodeName=g1 Arch=x86_64
   CPUAlloc=0 CPUEfctv=30 CPUTot=32
   Gres=gpu:a100:4(S:0,1),shard:8
   RealMemory=5120 AllocMem=0
   MemSpecLimit=1024
   State=IDLE+DRAIN
   Partitions=gpu,cpu
   CfgTRES=cpu=32,mem=5G,billing=32
   Reason=new CPUTot=1 fitted

NodeName=c1 CPUTot=8 Gres=(null) RealMemory=1024 State=MIXED Partitions=cpu CfgTRES=cpu=8,mem=1G,gres/gpu=2
NodeName=c2 CPUTot=8 RealMemory=1024 State=FUTURE
`

func TestSacct(t *testing.T) {
	in := texts{trace: sacctSample}.mustLoad(t)
	wantEqual(t, "jobs", jobLines(in), []string{
		"7 gpu/ann at 100, 1×[cpu 4000 memory 805306368 gpu 2000] for 3600, 1×[cpu 4000 memory 805306368 gpu 1000] for 3600, estimate 86400, waited 20",
		"8_09 cpu/bob at 300, 1×[cpu 1024000] for 120, waited 10, cut off",
		"8_10 cpu/bob at 300, 1×[cpu 1000] for 0, estimate 600, waited 10",
	})
	wantEqual(t, "skipped", in.Files[0].Skipped, []Skip{
		{"job steps", 1}, {"still waiting when the record ends", 1}, {"ended without starting", 2}, {"rows with too few cells", 1},
	})
	wantEqual(t, "gaps", gapLines(in), []string{"left out: rows with too few cells, 1 from line 10"})
	wantEqual(t, "distinct", []bool{in.Jobs[0].DistinctNodes, in.Jobs[1].DistinctNodes}, []bool{true, false})
}

func TestSacctWithOtherColumns(t *testing.T) {
	for text, want := range map[string]string{
		"NCPUS|End|Start|Submit|JobID\n2|70|20|10|1\n":                                         "1×[cpu 2000] for 50, waited 10",
		"JobID|Submit|Start|End|NCPUS|\n1|10|20|Unknown|2|\n2|15|15|500|1|\n":                  "1×[cpu 2000] for 480, waited 10, cut off",
		"JobIDRaw,Submit,ElapsedRaw,TimelimitRaw,ReqCPUS\n1,10,50,2,2\n":                       "1×[cpu 2000] for 50, estimate 120",
		"JobID|Submit|ElapsedRaw|NCPUS|NNodes|ReqMem\n1|10|50|4|2|1Kc\n":                       "2×[cpu 2000 memory 2048] for 50",
		"JobID|Submit|ElapsedRaw|NCPUS|NNodes|ReqMem|ReqGRES\n1|10|50|4|2|1Kn|gpu:4\n":         "2×[cpu 2000 memory 1024 gpu 2000] for 50",
		"JobID|Submit|ElapsedRaw|NCPUS|NNodes|ReqMem\n1|10|50|4|2|1K\n":                        "2×[cpu 2000 memory 512] for 50",
		"JobID|Submit|ElapsedRaw|NCPUS|NNodes|ReqMem\n1|10|50|4|1|2147483649Mn\n":              "1×[cpu 4000 memory 4194304] for 50",
		"JobID|Submit|ElapsedRaw|AllocTRES\n1|10|50|cpu=1,gres/gpu:a=1,gres/gpu:b=1,node=1\n":  "1×[cpu 1000 gpu 2000] for 50",
		"JobID|Submit|ElapsedRaw|AllocTRES|JobName\n1|10|50|cpu=1,gres/gpumem=8,node=1|\xff\n": "1×[cpu 1000] for 50",
	} {
		wantEqual(t, text, jobLines(texts{trace: text}.mustLoad(t))[0], "1 default/ at 10, "+want)
	}
}

func TestSacctRepeatsAndRequeues(t *testing.T) {
	const header = "JobID|State|Submit|Start|ElapsedRaw|NCPUS\n"
	in := mustLoad(t, Sources{Trace: append(
		save(t, "may", header+"1|RUNNING|10|20|30|1\n"),
		save(t, "june", header+"1|REQUEUED|10|20|60|1\n1|COMPLETED|80|90|5|1\n")...)})
	wantEqual(t, "jobs", jobLines(in), []string{"1 default/ at 10, 1×[cpu 1000] for 60, waited 10", "1~2 default/ at 80, 1×[cpu 1000] for 5, waited 10"})
	wantEqual(t, "skipped", in.Files[1].Skipped, []Skip{{"repeats of a job", 1}})
}

func TestSacctNeverGuessesAtAColumn(t *testing.T) {
	in := texts{trace: "JobID|ElapsedRaw|NCPUS|Submit|JobName|User|Comment\n1|5|1|1741944600|a|b|c|d\n2|5|1|1741944600|a|ann|\n"}.mustLoad(t)
	wantEqual(t, "skipped", in.Files[0].Skipped, []Skip{{"rows in which a | or a line break leaves the columns in doubt", 1}})
}

func TestScontrol(t *testing.T) {
	in := texts{fleet: scontrolSample, trace: sacctSample}.mustLoad(t)
	wantEqual(t, "g1", capacityLine(in.Nodes[0]), "[cpu 30000 gres/shard 8000 memory 4294967296 gpu 4000]")
	wantEqual(t, "c1", in.Nodes[1].Capacity, append(amounts(8, 1, 2), pods(100_000_000)))
	wantEqual(t, "model", in.Nodes[0].Labels["nvidia.com/gpu.product"], "a100")
	wantEqual(t, "skipped", in.Files[0].Skipped, []Skip{{"nodes defined for the future", 1}})
	wantText(t, in.Warnings[0], "fleet:1: the node g1 is IDLE+DRAIN, but is kept")
	wantEqual(t, "selector", in.Jobs[0].Roles[0].Template.Constraints.NodeSelector.String(), "slurm/gpu.a100=true,slurm/partition.gpu=true")

	_, written, lost := rewritten(t, in)
	wantEqual(t, "lost", lost, []string{"jobs.csv cannot hold what Slurm's scheduler reads of a job, such as its account and QOS (4 of 4 rows)"})
	wantEqual(t, "converted", jobLines(written.mustLoad(t)), jobLines(in))
}

func TestBadSlurmFiles(t *testing.T) {
	const command = "sacct -P --allusers"
	texts{trace: "JobID|State|Start\n1|FAILED|2\n"}.wantError(t, "trace:1:", "lacks Submit, and Elapsed or both Start and End, and AllocTRES or NCPUS", command)
	texts{trace: "JobID    JobName\n-------- -------\n1        x\n"}.wantError(t, "unless it is given -P", command)
	texts{trace: "JobID|Submit|Elapsed|AllocTRES\n1|10|01:00|mem=lots\n"}.wantError(t, `trace:2: column "AllocTRES"`)
	texts{trace: "JobID|Submit|Elapsed|NCPUS\n1|10|an hour|1\n"}.wantError(t, `trace:2: column "Elapsed" has "an hour"`)
	texts{trace: "JobID|Submit|Elapsed|NCPUS|NCPUS\n1|10|01:00|1|2\n"}.wantError(t, `trace:2: the header has the column "NCPUS" twice`)
	for _, date := range []string{"2026/07/01-23:00:00", "Ystday 23:00", "23:00:00", "1 Jul 23:00"} {
		texts{trace: "JobID|Submit|Elapsed|NCPUS\n" + strings.Repeat("1|"+date+"|01:00|1\n", 500)}.wantError(t, "trace:2:", date, "export SLURM_TIME_FORMAT=standard")
	}
	texts{trace: `{"jobs": [{"time": {"submission": 17`}.wantError(t, "trace:1: the JSON is cut off")
	texts{trace: "{\"jobs\": [\n{\"time\": {\"submission\": \"soon\"}}]}"}.wantError(t, "trace:2: time: did not expect a JSON string")
	texts{fleet: "NodeName=g1 CPUTot=1 RealMemory=-1\n"}.wantError(t, `fleet:1: node "g1": RealMemory is "-1"`)
	texts{fleet: "NodeName=a Arch=x86_64\n"}.wantError(t, "expected CPUTot and RealMemory")
	texts{fleet: sacctSample}.wantError(t, "looks like the output of sacct -P or --json, which --trace reads")
}

func TestOneOddSlurmRecordIsCounted(t *testing.T) {
	in := texts{
		fleet: strings.Replace(scontrolSample, "=5120", "=-1", 1),
		trace: "JobID|Submit|Elapsed|AllocTRES\n1|10|01:00|cpu=1\n2|10|01:00|mem=1G\n3|10|INVALID|cpu=1\n4|Unknown|01:00|cpu=1\n5.0|10|x|\n6.0|cut\n",
	}.mustLoad(t)
	wantEqual(t, "nodes and jobs", []int{len(in.Nodes), len(in.Jobs)}, []int{1, 1})
	wantText(t, strings.Join(in.Warnings, "\n"), `fleet:1: skipped: node "g1": RealMemory is "-1"`, "trace:3: skipped: the job ran, but has no CPUs")
	wantEqual(t, "gaps", gapLines(in), []string{
		"left out: records that cannot be read, 1 from line 3",
		"left out: jobs with no run time, 1 from line 4",
		"left out: jobs with no submit time, 1 from line 5",
	})
}

func TestSacctInOtherLayouts(t *testing.T) {
	const plain = "JobID|Submit|Start|End|NCPUS\n1|2026-07-01T08:00:00|2026-07-01T08:00:00|2026-07-01T09:00:00|8\n"
	for _, text := range []string{
		strings.ReplaceAll(plain, "|", "|#"),
		strings.ReplaceAll(plain, "|", "^"),
		strings.NewReplacer("|", "@@", "\n", "@@\r\n").Replace(plain),
		"JobID|Submit|Start|End|NCPUS|End\n1|2026-07-01T08:00:00|2026-07-01T08:00:00|2026-07-01T09:00:00|8|2026-07-01T09:00:00\n",
		"JobID|Submit|Start|End|NCPUS\n1|1782892800|1782892800|1782896400|8\n",
		`{"jobs": [{"job_id": 1, "time": {"submission": 1782892800, "start": 1782892800, "end": 1782896400, "elapsed": 3600},
			"tres": {"allocated": [{"type": "cpu", "count": 8}]}}]}`,
	} {
		in := texts{trace: text}.mustLoad(t)
		wantEqual(t, text, jobLines(in), []string{"1 default/ at 1782892800, 1×[cpu 8000] for 3600, waited 0"})
		wantEqual(t, "format and dates", fmt.Sprint(in.Files[0].Format, " ", in.Dated), "sacct true")
	}
}

// The first job is as Slurm 21.08 writes it, with the time that it became eligible as its start.
const sacctJSON = `{"meta": {"plugin": {"type": "openapi\/dbv0.0.37"}}, "errors": [], "jobs": [
{"job_id": 1, "user": "ann", "account": "lab", "partition": "gpu", "state": {"current": "COMPLETED"}, "reservation": {"id": 0, "name": 0},
 "array": {"job_id": 0, "task_id": null}, "het": {"job_id": 0, "job_offset": null},
 "time": {"submission": 10, "eligible": 20, "start": 20, "end": 100, "elapsed": 50, "suspended": 0, "limit": 2},
 "steps": [{"time": {"start": 50}}],
 "tres": {"allocated": [{"type": "cpu", "name": null, "count": 4}, {"type": "mem", "count": 2}, {"type": "node", "count": 2}, {"type": "gres", "name": "gpu", "count": 2}]}},
{"job_id": 9, "account": "lab", "state": {"current": ["RUNNING"]}, "array": {"job_id": 2, "task_id": {"set": true, "infinite": false, "number": 0}},
 "time": {"submission": 30, "eligible": 30, "start": 40, "end": 0, "elapsed": 60, "limit": {"set": false, "infinite": true, "number": 0}},
 "tres": {"allocated": [{"type": "cpu", "name": "", "count": 1}]}},
{"job_id": 10, "state": {"current": ["CANCELLED"]}, "time": {"submission": 30, "start": 4294967294, "end": 35, "elapsed": 0}, "tres": {"allocated": []}},
{"job_id": 11, "state": {"current": ["PENDING"]}, "time": {"submission": 30, "start": 0, "end": 0, "elapsed": 0}},
{"job_id": 12, "time": []}
]}`

func TestSacctJSON(t *testing.T) {
	in := mustLoad(t, Sources{Trace: save(t, "trace", sacctJSON), Map: []string{"queue=Account"}})
	wantEqual(t, "jobs", jobLines(in), []string{
		"1 lab/ann at 20, 2×[cpu 2000 memory 1048576 gpu 1000] for 50, estimate 120, waited 30",
		"2_0 lab/ at 30, 1×[cpu 1000] for 60, waited 10, cut off",
	})
	wantEqual(t, "skipped", in.Files[0].Skipped, []Skip{{"ended without starting", 1}, {"still waiting when the record ends", 1}, {"records that cannot be read", 1}})
	wantEqual(t, "gaps", gapLines(in), []string{"left out: records that cannot be read, 1 from line 12"})

	manySteps := strings.Repeat(`{"name": "`+strings.Repeat("x", 1000)+`"},`, 4000)
	in = texts{trace: strings.Replace(sacctJSON, `"steps": [`, `"steps": [`+manySteps, 1)}.mustLoad(t)
	wantEqual(t, "jobs beside 4 MB of steps", len(in.Jobs), 2)
}

func FuzzSacctRecords(f *testing.F) {
	fuzzFormat(f, sacctJSON, "JobID|#Submit|#ElapsedRaw|#NCPUS|#NNodes|#ReqGRES\n1|#10|#5|#2|#2|#PER_NODE:gpu:a100:1,shard\n",
		recordsHeader+"5+0|RESIZING|10|20|30|10|cpu=4,mem=3.91G,node=2\n5+0|RUNNING|30|30|50|20|cpu=2,node=1\n5+1|RUNNING|10|20|50|30|cpu=1,gres/shard=1\n")
}
