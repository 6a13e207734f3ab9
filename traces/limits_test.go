package traces

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/internal/must"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

func numbered(count int, format string) string {
	var all strings.Builder
	for i := range count {
		fmt.Fprintf(&all, format, i)
	}
	return all.String()
}

func TestLimitsNameTheLine(t *testing.T) {
	const jobs = "job,submit,duration,replicas,role,memory\n"
	for want, files := range map[string]texts{
		"trace:1: a table may have at most 1000 columns":         {trace: "job,submit,duration" + numbered(limit.Columns, ",c%d") + "\n"},
		"a name may have at most 1024 bytes":                     {trace: jobs + strings.Repeat("x", limit.NameBytes+1) + ",0,1,1,r,\n"},
		"trace:1002: a job may have at most 1000 roles":          {trace: jobs + numbered(limit.Roles+1, "a,0,1,1,r%d,\n")},
		"trace:102: a trace may have at most 100000000 pods":     {trace: jobs + numbered(101, "j%d,0,1,1000000,r,\n")},
		"trace:3: the pods' requests add up to more than":        {trace: jobs + numbered(2, "j%d,0,1,300,r,7Pi\n")},
		"fleet:587: the nodes' resources add up to more than":    {fleet: "name,cpu,memory\n" + numbered(600, "n%d,1,7Pi\n")},
		"fleet:2: the inputs may name at most 128 resources":     {fleet: "name,cpu" + numbered(limit.Resources, ",a.b/r%d") + "\nn,1" + strings.Repeat(",1", limit.Resources)},
		"queues:3: invalid YAML: this line has a tab":            {queues: "kind: Queue\nmetadata:\n\tname: a\n"},
		"queues:2: invalid YAML: this line has a no-break space": {queues: "kind: Queue\nmetadata:\u00a0\n  name: a\n"},
		"queues:1: invalid YAML: this line has a no-break":       {queues: "kind:\u00a0Queue\nmetadata:\n  name: a\n"},
	} {
		t.Run(want, func(t *testing.T) { files.wantError(t, want) })
	}
}

// The sets start full, since files that long would take seconds to read.
func TestLimitsOnNodesAndQueues(t *testing.T) {
	set := build.NewSet()
	set.Nodes, set.Queues = make([]sim.NodeSpec, limit.Nodes), make([]sim.QueueSpec, limit.Queues)
	wantText(t, fmt.Sprint(set.AddNode(sim.NodeSpec{Name: "n"})), "at most 500000 nodes")
	wantText(t, fmt.Sprint(set.AddQueue(input.Place{}, sim.QueueSpec{Name: "q"})), "at most 100000 queues")
}

// refuseWithin checks that a refusal allocates no more than so many MiB, garbage included.
func refuseWithin(t *testing.T, mebibytes uint64, sources Sources, want string) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	wantFailure(t, sources, want)
	runtime.ReadMemStats(&after)
	if used := (after.TotalAlloc - before.TotalAlloc) >> 20; used > mebibytes {
		t.Errorf("refusing with %q allocates %d MiB, want at most %d", want, used, mebibytes)
	}
}

func TestTooManyNodesTakeLittleMemory(t *testing.T) {
	for header, row := range map[string]string{
		"name,cpu,memory,labels,taints\n":     "n%d,8,32Gi,zone=a,team=b:NoSchedule\n",
		"sn,cpu_milli,memory_mib,gpu,model\n": "n%d,8000,32000,1,T4\n",
	} {
		fleet := save(t, "fleet", header+numbered(limit.Nodes+1, row))
		refuseWithin(t, 256, Sources{Fleet: fleet}, "fleet:500002: a fleet may have at most 500000 nodes")
	}
}

func TestOversizedGzippedArrowTakesLittleMemory(t *testing.T) {
	const want = "trace: this format may have at most 268435456 bytes when gzipped"
	zeros := strings.Repeat("\x00", 1<<20)
	start, pieces := zipped("ARROW1"), strings.Repeat(zipped(zeros), limit.BlockBytes>>20)
	// A file joined from several states only the size of the last.
	refuseWithin(t, 300, Sources{Trace: save(t, "trace", start+pieces)}, want)

	var whole bytes.Buffer
	w, _ := gzip.NewWriterLevel(&whole, gzip.BestSpeed)
	_, _ = io.WriteString(w, "ARROW1")
	for range limit.BlockBytes >> 20 {
		_, _ = w.Write(make([]byte, 1<<20))
	}
	_ = w.Close()
	refuseWithin(t, 8, Sources{Trace: save(t, "trace", whole.String())}, want)
	wantFailure(t, Sources{Trace: save(t, "trace", whole.String()[:4096]+"\x7f\x7f\x7f\x7f")}, "the gzip data is")
}

func TestNodesThatShareACellHaveTheirOwnLabels(t *testing.T) {
	nodes := texts{fleet: "name,cpu,labels\na,1,zone=x\nb,1,zone=x\n"}.mustLoad(t).Nodes
	for _, node := range nodes {
		wantEqual(t, "labels", node.Labels, map[string]string{"zone": "x", "kubernetes.io/hostname": node.Name})
	}
}

func TestTooManyAreRefusedBeforeAnyIsRead(t *testing.T) {
	const queue = "---\nkind: Queue\nmetadata: {name: q%d}\n"
	half := func(name string) string {
		return save(t, name, numbered(limit.Queues/2+1, strings.Replace(queue, "q%d", name+"%d", 1)))[0]
	}
	refuseWithin(t, 16, Sources{Queues: []string{half("a"), half("b")}}, "b:149999: there may be at most 100000 queues")
	for _, node := range []string{"NodeName=n%d CPUTot=1\n", "NodeName=n%d\n", "0,%d,0,,0.5,0.5\n", `{"kind":"Node","metadata":{"name":"n%d"}}` + "\n"} {
		refuseWithin(t, 128, Sources{Fleet: save(t, "fleet", numbered(limit.Nodes+1, node))}, "fleet:500001: a fleet may have at most 500000 nodes")
	}
	refuseWithin(t, 128, Sources{Fleet: save(t, "fleet", "name,cpu\r"+numbered(limit.Nodes+1, "n%d,8\r"))}, "fleet:500002: a fleet may have at most 500000 nodes")
	counted := Sources{Fleet: save(t, "fleet", "host,cores,n\na,8,400000\nb,8,100001\n"), FleetMap: []string{"name=host,cpu=cores,count=n"}}
	refuseWithin(t, 16, counted, "fleet:3: a fleet may have at most 500000 nodes")
	entries := numbered(limit.Nodes+1, `{"kind":"Node","object":{"metadata":{"name":"n%d"}}}`+"\n")
	journal := save(t, "recording.jsonl", `{"format":1,"source":"watch"}`+"\n"+entries)
	refuseWithin(t, 64, Sources{Fleet: journal}, "recording.jsonl: a fleet may have at most 500000 nodes")
	// Those that are dumped again count once.
	once := save(t, "queues", numbered(limit.Queues, queue))
	l := must.Get(newLoader(t.Context(), Sources{Queues: append(once, once...)}))(t)
	if err := l.checkCount(t.Context(), queues); err != nil {
		t.Error(err)
	}
}
