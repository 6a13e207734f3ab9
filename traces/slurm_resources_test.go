package traces

import (
	"fmt"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/sim"
)

// capacityLine leaves out the pods, which come last.
func capacityLine(node sim.NodeSpec) string {
	return strings.NewReplacer("{", "", "}", "", sim.GPU, "gpu").Replace(fmt.Sprint(node.Capacity[:len(node.Capacity)-1]))
}

func TestSacctGRESColumns(t *testing.T) {
	for cells, want := range map[string]string{
		"|PER_NODE:gpu:4":               "gpu 4000",
		"|PER_JOB:gpu:4":                "gpu 2000",
		"|PER_JOB:gpu:6 PER_TASK:gpu:1": "gpu 3000",
		"|PER_NODE:gpu:v100:1,fpga":     "gres/fpga 1000 gpu 1000",
		"|gpu:16":                       "gpu 8000",
		"gpu:8|PER_TASK:gpu:1":          "gpu 4000",
		"7696487:2|NONE":                "gpu 1000",
	} {
		in := texts{trace: "JobID|Submit|ElapsedRaw|NCPUS|NNodes|AllocGRES|ReqGRES\n1|10|50|8|2|" + cells}.mustLoad(t)
		wantEqual(t, cells, jobLines(in), []string{"1 default/ at 10, 2×[cpu 4000 " + want + "] for 50"})
		wantEqual(t, cells, gapLines(in), nil)
	}
}

func TestScontrolCapacity(t *testing.T) {
	for fields, want := range map[string]string{
		"CoreSpecCount=3 CPUSpecList=0-3,30,31 ThreadsPerCore=2":          "cpu 26000",
		"CoreSpecCount=2 ThreadsPerCore=2":                                "cpu 28000",
		"CPUSpecList=0-3 ThreadsPerCore=2 Sockets=2 CoresPerSocket=16":    "cpu 30000",
		"CPUSpecList=0-3 CPUEfctv=28":                                     "cpu 28000",
		"Gres=mps:200(S:0,1),lustre:no_consume:4G,nic:a:1,nic:b:2(S:0-1)": "cpu 32000 gres/mps 200000 gres/nic 3000",
	} {
		in := texts{fleet: "NodeName=a CPUTot=32 RealMemory=1 " + fields}.mustLoad(t)
		wantEqual(t, fields, capacityLine(in.Nodes[0]), "["+want+" memory 1048576]")
	}
}

func TestGPUTypesAreCountedWhereANodeMixesThem(t *testing.T) {
	node := func(name, gres string) string {
		return "NodeName=" + name + " CPUTot=1 RealMemory=1 Gres=" + gres + "\n"
	}
	in := mustLoad(t, Sources{
		Fleet: append(save(t, "first", node("a", "gpu:a100:4")+node("b", "gpu:t4:1(S:0),gpu:t4:1(S:1)")), save(t, "second", node("c", "gpu:a100:2,gpu:1g.10gb:14"))...),
		Trace: save(t, "trace", "JobID|Submit|ElapsedRaw|AllocTRES|ReqTRES\n"+
			"1|10|5|cpu=1,gres/gpu:a100=2,gres/gpu=2|gres/gpu:a100=2\n2|10|5|cpu=1,gres/gpu:a100=2,gres/gpu=2|gres/gpu=2\n3|10|5|cpu=1,gres/gpu:t4=1|gres/gpu:t4=1\n"),
	})
	wantEqual(t, "nodes", []string{capacityLine(in.Nodes[0]), capacityLine(in.Nodes[1]), capacityLine(in.Nodes[2])}, []string{
		"[cpu 1000 gres/gpu.a100 4000 memory 1048576 gpu 4000]",
		"[cpu 1000 memory 1048576 gpu 2000]",
		"[cpu 1000 gres/gpu.1g.10gb 14000 gres/gpu.a100 2000 memory 1048576 gpu 16000]",
	})
	wantEqual(t, "jobs", jobLines(in), []string{
		"1 default/ at 10, 1×[cpu 1000 gres/gpu.a100 2000 gpu 2000] for 5",
		"2 default/ at 10, 1×[cpu 1000 gpu 2000] for 5",
		"3 default/ at 10, 1×[cpu 1000 gpu 1000] for 5",
	})
	wantRoundTrip(t, in)
}

func TestSacctRoundedMemory(t *testing.T) {
	for _, c := range []struct {
		node      int64
		job       string
		megabytes int64
	}{
		{191000, "mem=186.52G,node=1", 190992}, // rounded down
		{192010, "mem=187.51G,node=1", 192006}, // rounded up, to 192,010.24
		{63996, "mem=62.50G,node=1", 63996},
		{63999, "mem=125.00G,node=2", 63997},
		{64000, "mem=62.50G,node=1", 64000},
		{16000, "mem=3.91G,node=1", 3999}, // four of them fit
	} {
		in := texts{fleet: fmt.Sprint("NodeName=a CPUTot=2 RealMemory=", c.node), trace: "JobID|Submit|ElapsedRaw|AllocTRES\n1|10|5|cpu=2," + c.job}.mustLoad(t)
		bytes, _ := in.Jobs[0].Roles[0].Template.Requests.Of("memory")
		wantEqual(t, c.job, bytes>>20, c.megabytes)
	}
}

func TestSacctGaps(t *testing.T) {
	const (
		node      = "NodeName=a CPUTot=8 RealMemory=1 Gres=gpu:4"
		unknown   = "unrecorded: nvidia.com/gpu, 1 from line 2"
		oneJob    = "JobID|Submit|ElapsedRaw|AllocTRES|Reservation|Constraints|ReqGRES\n1|10|5|cpu=1"
		withShard = node + ",shard:8 CfgTRES=gres/gpu=4,gres/shard=8"
	)
	for _, c := range []struct{ fleet, trace, want string }{
		{node + " CfgTRES=cpu=8", oneJob + "|||", unknown},
		{"name,cpu,memory,nvidia.com/gpu\na,8,1Gi,4", oneJob + "|||", unknown},
		{node + " CfgTRES=cpu=8,gres/gpu=4", "JobID|Submit|ElapsedRaw|NCPUS\n1|10|5|1", unknown},
		{node + " CfgTRES=cpu=8,gres/gpu=4", oneJob + "|||", ""},
		{node + " CfgTRES=cpu=8", oneJob + "|||gpu:1", ""},
		{node, oneJob + "|||PER_TASK:gpu:1", "unmodelled: a count of devices for each task or socket, 1 from line 2"},
		{withShard, oneJob + ",gres/shard=1|||", ""},
		{withShard, oneJob + ",gres/shard=1|||\n2|10|5|cpu=1,gres/gpu=1|||", "unmodelled: keeping shared GPUs from jobs that need whole ones, 1 from line 2"},
		{withShard, oneJob + ",gres/fpga=1|||", "unmodelled: a generic resource that no node counts (gres/fpga), 1 from line 2"},
		{withShard, oneJob + ",license/matlab=1|||", "unmodelled: licenses, 1 from line 2"},
		{withShard, oneJob + "|course||", "unmodelled: a reservation, 1 from line 2"},
		{withShard, oneJob + "||skylake|", "unmodelled: a constraint on nodes' features, 1 from line 2"},
	} {
		in := texts{fleet: c.fleet, trace: c.trace}.mustLoad(t)
		wantEqual(t, c.fleet+"\n"+c.trace, strings.Join(gapLines(in), "\n"), c.want)
	}
}

func TestAWideJobIsCutToTheNodesThatItSelects(t *testing.T) {
	in := texts{
		fleet: "NodeName=a CPUTot=64 RealMemory=1 Partitions=big\nNodeName=b CPUTot=8 RealMemory=1 Partitions=small\nNodeName=c CPUTot=8 RealMemory=1 Partitions=small\n",
		trace: "JobID|Submit|ElapsedRaw|NCPUS|Partition\n1|10|5|16|small\n2|10|5|16|big\n",
	}.mustLoad(t)
	wantEqual(t, "jobs", jobLines(in), []string{"1 small/ at 10, 2×[cpu 8000] for 5", "2 big/ at 10, 1×[cpu 16000] for 5"})
}
