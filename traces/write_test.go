package traces

import (
	"cmp"
	"strings"
	"testing"
)

// rewritten writes inputs and loads them again.
func rewritten(t *testing.T, in *Inputs) (again *Inputs, written texts, lost []string) {
	t.Helper()
	var fleet, trace, queues strings.Builder
	lostOfNodes, err1 := WriteNodes(&fleet, in.Nodes)
	lostOfJobs, err2 := WriteJobs(&trace, in.Jobs)
	if err := cmp.Or(err1, err2, WriteQueues(&queues, in.Queues)); err != nil {
		t.Fatal(err)
	}
	written = texts{queues: queues.String()}
	if len(in.Nodes) > 0 {
		written.fleet = fleet.String()
	}
	if len(in.Jobs) > 0 {
		written.trace = trace.String()
	}
	return written.mustLoad(t), written, append(lostOfNodes, lostOfJobs...)
}

func wantRoundTrip(t *testing.T, in *Inputs) texts {
	t.Helper()
	again, written, lost := rewritten(t, in)
	wantEqual(t, "lost", lost, nil)
	wantEqual(t, "nodes", again.Nodes, in.Nodes)
	wantEqual(t, "jobs", again.Jobs, in.Jobs)
	wantEqual(t, "queues", again.Queues, in.Queues)
	return written
}

func TestWrittenFilesReadBack(t *testing.T) {
	wantRoundTrip(t, texts{fleet: nodesCSV, trace: jobsCSV, queues: `kind: Queue
metadata: {name: "007", annotations: {volcano.sh/hierarchy: root/a, volcano.sh/hierarchy-weights: 1/2}}
spec: {weight: 2, priority: 1, parent: root, reclaimable: false, capability: {cpu: 1500m, memory: 3G, nvidia.com/gpu: 0},
  deserved: {cpu: 1}, guarantee: {resource: {cpu: 1}}}
status: {state: Closed}
`}.mustLoad(t))
}

func TestWrittenNamesStayText(t *testing.T) {
	in := texts{trace: "job,submit,duration\n=1+1,1741944600.000001,1\n''@x,1741944601,1\n"}.mustLoad(t)
	wantEqual(t, "jobs.csv", wantRoundTrip(t, in).trace, "job,submit,duration,cpu,memory\n'=1+1,1741944600.000001,1,,\n''@x,1741944601,1,,\n")
}

func TestWritersReportWhatIsLost(t *testing.T) {
	in := texts{
		fleet: nodeManifest,
		trace: dumpedPod("proxy", "ownerReferences: [{kind: Node}]", 0, 0, -1) + dumpedPod("p", "", 0, 1, -1) +
			vcjob("j", oneTask("containers: [{ports: [{hostPort: 80}], resources: {limits: {cpu: 1}}}]")),
	}.mustLoad(t)
	again, _, lost := rewritten(t, in)
	wantText(t, strings.Join(lost, "\n"),
		"nodes.csv cannot hold images (1 of 1 nodes)", "cordoned", "static pods reserve",
		"jobs.csv cannot hold host ports (1 of 2 rows)", "only a limit implies", "own names")
	wantEqual(t, "capacity", again.Nodes[0].Capacity, append(amounts(2.9, 16, 0), pods(109)))
}
