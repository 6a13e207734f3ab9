package traces

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/sim"
)

// The dumps below begin at this midnight, and count in minutes.
const midnight = 1740787200 * sim.Second

func stamp(minute int) string { return fmt.Sprintf(`"2025-03-01T00:%02d:00Z"`, minute) }

// dumpedPod has not started if start is negative, and is running if end is.
func dumpedPod(name, meta string, created, start, end int) string {
	status := "phase: Pending"
	if start >= 0 {
		status = "phase: Running, startTime: " + stamp(start)
	}
	if end >= 0 {
		status = fmt.Sprintf("phase: Succeeded, startTime: %s, containerStatuses: [{state: {terminated: {finishedAt: %s}}}]", stamp(start), stamp(end))
	}
	return fmt.Sprintf("---\n{kind: Pod, metadata: {name: %s, uid: u, creationTimestamp: %s, %s}, spec: {nodeName: n, %s}, status: {%s}}\n",
		name, stamp(created), meta, oneCPU, status)
}

func dumpedGroup(meta, spec string) string {
	return fmt.Sprintf("---\n{kind: PodGroup, metadata: {name: g, uid: u, creationTimestamp: %s, %s}, spec: {%s}}\n", stamp(0), meta, spec)
}

const inGroup = "annotations: {scheduling.k8s.io/group-name: g}"

// outline gives each job as "name submit wait minimum: pod duration…", in minutes.
func outline(jobs []sim.JobSpec) (lines []string) {
	for _, job := range jobs {
		line := fmt.Sprintf("%s at %d waited %d needs %d:", job.Name, (job.Submit-midnight)/sim.Minute, job.RecordedWait/sim.Minute, job.MinAvailable)
		for r, role := range job.Roles {
			for i := range int(role.Replicas) {
				line += fmt.Sprintf(" %s %d", job.PodName(r, i), role.PodDuration(i)/sim.Minute)
			}
		}
		if job.CutOff {
			line += " cut off"
		}
		lines = append(lines, line)
	}
	return lines
}

func TestPlainPodsInADump(t *testing.T) {
	const daemon = "ownerReferences: [{kind: DaemonSet}]"
	in := texts{
		fleet: "name,cpu\nn,8\n", defaultDuration: sim.Hour,
		trace: dumpedPod("done", "", 0, 2, 30) + dumpedPod("running", "", 5, 10, -1) + dumpedPod("waiting", "", 6, -1, -1) +
			dumpedPod("proxy", daemon, 0, 0, -1) + dumpedPod("logs", daemon, 0, 0, -1) + vcjob("mine", oneTask(oneCPU)),
	}.mustLoad(t)
	wantEqual(t, "jobs", outline(in.Jobs), []string{
		"done at 0 waited 2 needs 1: done 28",
		"mine at 0 waited 0 needs 1: mine-main-0 1",
		"running at 5 waited 5 needs 1: running 20 cut off",
		"waiting at 6 waited 0 needs 1: waiting 60",
	})
	wantEqual(t, "reserved", in.Nodes[0].Reserved, append(amounts(2, 0, 0), pods(2)))
	wantEqual(t, "used", in.Files[1].Used, 6)
}

func TestPodGroups(t *testing.T) {
	members := dumpedPod("w-10", inGroup, 0, 3, 9) + dumpedPod("w-2", inGroup, 2, 3, 8)
	in := texts{trace: members + dumpedGroup("", "minMember: 2, queue: q, minResources: {cpu: 2, count/pods: 2, limits.cpu: 4}")}.mustLoad(t)
	wantEqual(t, "a gang", outline(in.Jobs), []string{"g at 0 waited 3 needs 2: w-2 5 w-10 6"})
	wantEqual(t, "minimum resources", *in.Jobs[0].MinResources, amounts(2, 0, 0))

	in = texts{trace: members + dumpedGroup("", "minMember: 1, queue: q")}.mustLoad(t)
	wantEqual(t, "no gang", outline(in.Jobs), []string{"w-10 at 0 waited 3 needs 1: w-10 6", "w-2 at 2 waited 1 needs 1: w-2 5"})
	wantEqual(t, "queue", in.Jobs[1].Queue, "q")

	in = texts{trace: members + dumpedGroup("", "minMember: 3")}.mustLoad(t)
	wantText(t, in.Warnings[0], "only 2 of the 3 pods")
	wantText(t, texts{trace: members}.mustLoad(t).Warnings[0], `no file has its PodGroup "g"`)
}

func TestVolcanoJobIsNotCountedTwice(t *testing.T) {
	job := fmt.Sprintf(`apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata: {name: j, uid: u, creationTimestamp: %s}
spec: {tasks: [{name: w, replicas: 2, %s}]}
status:
  state: {phase: Completed, lastTransitionTime: %s}
  conditions: [{status: Running, lastTransitionTime: %s}]
`, stamp(0), oneCPUTask, stamp(20), stamp(4))
	wantEqual(t, "alone", outline(texts{trace: job}.mustLoad(t).Jobs), []string{"j at 0 waited 4 needs 2: j-w-0 16 j-w-1 16"})

	in := texts{trace: job +
		dumpedGroup("ownerReferences: [{apiVersion: batch.volcano.sh/v1alpha1, kind: Job, name: j, controller: true}]", "minMember: 2") +
		dumpedPod("j-w-1", "annotations: {scheduling.k8s.io/group-name: g, volcano.sh/job-name: j, volcano.sh/task-spec: w}", 1, 3, 10),
	}.mustLoad(t)
	wantEqual(t, "with its pods", outline(in.Jobs), []string{"j at 0 waited 3 needs 2: j-w-0 16 j-w-1 7"})
	wantEqual(t, "account", []int{in.Files[0].Used, in.Files[0].Skipped[0].Count}, []int{2, 1})
}

func sharedData(t *testing.T, pattern string) []string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join("..", "..", "shared", pattern))
	if len(paths) == 0 {
		t.Skipf("../shared/%s is not beside the checkout", pattern)
	}
	return paths
}

func TestRealFiles(t *testing.T) {
	for name, want := range map[string]string{
		"kubernetes/kurl-nodes.json":                 "3 nodes",
		"kubernetes/mixed-nodes.json":                "7 nodes",
		"kubernetes/node-aks.yaml":                   "1 nodes",
		"kubernetes/node-and-service.yaml":           "1 nodes",
		"kubernetes/kurl-pods-kube-system.json":      "2 jobs",
		"kubernetes/pod-native-sidecar.yaml":         "1 jobs",
		"kubernetes/queue-and-raycluster.yaml":       "1 queues",
		"kubernetes/queues-hierarchical.yaml":        "4 queues",
		"kubernetes/vcjob-basic.yaml":                "1 jobs",
		"kubernetes/vcjob-mpi.yaml":                  "1 jobs",
		"kubernetes/vcjob-tf.yaml":                   "1 jobs",
		"kubernetes/vcjob-invalid-minavailable.yaml": "a minAvailable of 5",
		"openb/openb_node_list_all_node.csv":         "1523 nodes",
		"openb/openb_pod_list_gpuspec33.csv":         "7255 jobs",
	} {
		t.Run(name, func(t *testing.T) {
			text, err := os.ReadFile(sharedData(t, "data/"+name)[0])
			if err != nil {
				t.Fatal(err)
			}
			files := texts{trace: string(text), defaultDuration: sim.Hour}
			if strings.HasSuffix(want, "nodes") {
				files = texts{fleet: string(text)}
			} else if strings.HasSuffix(want, "queues") {
				files = texts{queues: string(text)}
			}
			in, err := files.load(t)
			got := fmt.Sprint(err)
			if err == nil {
				got = fmt.Sprintf(" %d nodes, %d jobs, %d queues", len(in.Nodes), len(in.Jobs), len(in.Queues))
			}
			wantText(t, got, " "+want)
		})
	}
}

func TestReferenceQueuesAreAdmitted(t *testing.T) {
	for _, path := range sharedData(t, "reference/*/*/queues.yaml") {
		if _, err := Load(t.Context(), Sources{Queues: []string{path}}); err != nil {
			t.Error(err)
		}
	}
}
