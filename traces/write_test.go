package traces

import (
	"cmp"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/sim"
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

func TestJobsKeepTheirNodesAndMinimums(t *testing.T) {
	const written = `job,submit,duration,role,replicas,min_available,job_min_available,cpu,memory,distinct_nodes,roleless
batch,0,60,main,4,,,1,,true,false
group,1,60,pods,3,0,2,1,,false,true
group,1,60,ps,1,,2,1,,false,false
`
	in := texts{trace: written}.mustLoad(t)
	batch, group := in.Jobs[0], in.Jobs[1]
	wantEqual(t, "distinct nodes", []bool{batch.DistinctNodes, group.DistinctNodes}, []bool{true, false})
	wantEqual(t, "roleless", []bool{group.Roles[0].Roleless, group.Roles[1].Roleless}, []bool{true, false})
	wantEqual(t, "minimums", []int32{batch.MinAvailable, group.MinAvailable}, []int32{4, 2})
	wantEqual(t, "jobs.csv", wantRoundTrip(t, in).trace, written)

	const header = "job,submit,duration,role,replicas,min_available,job_min_available,cpu,memory\n"
	const lacking = header + "a,0,60,pods,2,0,1,1,\na,0,60,ps,0,1,1,1,\n"
	in, err := texts{trace: lacking}.load(t)
	if err != nil {
		t.Fatal(err)
	}
	var again strings.Builder
	lost, _ := WriteJobs(&again, in.Jobs)
	wantEqual(t, "a role with a minimum and no pods", append(lost, again.String()), []string{lacking})

	texts{trace: header + "a,0,60,ps,0,1,0,1,\n"}.wantError(t, `trace:2: job "a" needs at least 1 replicas, and has 0`)
	texts{trace: header + "a,0,60,x,2,,1,1,\na,0,60,y,2,,2,1,\n"}.wantError(t, "trace:3: job_min_available is 2, but 1")
}

func TestAConvertedTraceKeepsItsGaps(t *testing.T) {
	in := texts{trace: "job,submit,duration\na,0,\nb,0,\n", defaultDuration: sim.Hour}.mustLoad(t)
	unrecorded := Gap{Kind: Unrecorded, What: sim.GPU, Remedy: `Record them, "all" of them.`, Jobs: 7}
	var written strings.Builder
	_, err := WriteJobs(&written, in.Jobs)
	if err := cmp.Or(err, WriteGaps(&written, append(in.Files, File{Gaps: []Gap{unrecorded}}))); err != nil {
		t.Fatal(err)
	}
	again := texts{trace: written.String()}.mustLoad(t)
	wantEqual(t, "jobs", again.Jobs, in.Jobs)
	assumed, path := in.Files[0].Gaps[0], again.Files[0].Path
	assumed.First, unrecorded.First = path+":4", path+":5"
	wantEqual(t, "gaps", again.Files[0].Gaps, []Gap{assumed, unrecorded})
	texts{trace: written.String() + "# gap: assumed,many\n"}.wantError(t, "trace:6: the gap's number of jobs")
}
