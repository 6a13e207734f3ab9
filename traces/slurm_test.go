package traces

import (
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
		{"job steps", 1}, {"still waiting when the record ends", 1}, {"ended without starting", 2}, {"incomplete rows", 1},
	})
	wantText(t, in.Warnings[0], "trace:10: the row has too few cells")
}

func TestSacctWithOtherColumns(t *testing.T) {
	for text, want := range map[string]string{
		"NCPUS|End|Start|Submit|JobID\n2|70|20|10|1\n":                                         "1×[cpu 2000] for 50, waited 10",
		"JobID|Submit|Start|End|NCPUS|\n1|10|20|Unknown|2|\n2|15|15|500|1|\n":                  "1×[cpu 2000] for 480, waited 10, cut off",
		"JobIDRaw,Submit,ElapsedRaw,TimelimitRaw,ReqCPUS\n1,10,50,2,2\n":                       "1×[cpu 2000] for 50, estimate 120",
		"JobID|Submit|ElapsedRaw|NCPUS|NNodes|ReqMem\n1|10|50|4|2|1Kc\n":                       "2×[cpu 2000 memory 2048] for 50",
		"JobID|Submit|ElapsedRaw|NCPUS|NNodes|ReqMem|ReqGRES\n1|10|50|4|2|1Kn|gpu:2\n":         "2×[cpu 2000 memory 1024 gpu 2000] for 50",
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
	wantEqual(t, "skipped", in.Files[0].Skipped, []Skip{{"rows whose cells cannot be told apart", 1}})
}

func TestScontrol(t *testing.T) {
	in := texts{fleet: scontrolSample, trace: sacctSample}.mustLoad(t)
	wantEqual(t, "g1", in.Nodes[0].Capacity, append(amounts(30, 4, 4), pods(100_000_000)))
	wantEqual(t, "c1", in.Nodes[1].Capacity, append(amounts(8, 1, 2), pods(100_000_000)))
	wantEqual(t, "model", in.Nodes[0].Labels["nvidia.com/gpu.product"], "a100")
	wantEqual(t, "skipped", in.Files[0].Skipped, []Skip{{"nodes defined for the future", 1}})
	wantText(t, in.Warnings[0], "fleet:1: the node g1 is IDLE+DRAIN, but is kept")
	wantEqual(t, "selector", in.Jobs[0].Roles[0].Template.Constraints.NodeSelector.String(), "slurm/gpu.a100=true,slurm/partition.gpu=true")

	_, written, lost := rewritten(t, in)
	wantEqual(t, "lost", lost, nil)
	wantEqual(t, "converted", jobLines(written.mustLoad(t)), jobLines(in))
}

func TestBadSlurmFiles(t *testing.T) {
	const command = "sacct -P --allusers"
	texts{trace: "JobID|State|Start\n1|FAILED|2\n"}.wantError(t, "trace:1:", "lacks Submit, and Elapsed or both Start and End, and AllocTRES or NCPUS", command)
	texts{trace: "JobID    JobName\n-------- -------\n1        x\n"}.wantError(t, "unless it is given -P", command)
	texts{trace: strings.Replace(sacctSample, "mem=1.50G", "mem=lots", 1)}.wantError(t, `trace:2: column "AllocTRES"`)
	texts{trace: strings.Replace(sacctSample, "|01:00:00|1-", "|an hour|1-", 1)}.wantError(t, `trace:2: column "Elapsed" has "an hour"`)
	texts{fleet: strings.Replace(scontrolSample, "=5120", "=-1", 1)}.wantError(t, `fleet:1: node "g1": RealMemory is "-1"`)
	texts{fleet: "NodeName=a Arch=x86_64\n"}.wantError(t, "expected CPUTot and RealMemory")
	texts{fleet: sacctSample}.wantError(t, "looks like the output of sacct -P, which --trace reads")
}
