package traces

import (
	"fmt"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/sim"
)

func gapsOf(in *Inputs) (lines []string) {
	for _, file := range in.Files {
		for _, gap := range file.Gaps {
			lines = append(lines, fmt.Sprintf("%d %s: %s", gap.Jobs, gap.Kind, gap.What))
		}
	}
	return lines
}

// plainPod returns a pod that runs for a minute, given more annotations and the fields of its spec.
func plainPod(name, annotations, spec string) string {
	return fmt.Sprintf("---\n{kind: Pod, metadata: {name: %s, annotations: {scoria/duration: 60, %s}}, spec: {%s}}\n", name, annotations, spec)
}

func TestWhatIsNotModelledIsAGap(t *testing.T) {
	twoTasks := func(second string) string {
		return "tasks: [{name: a, replicas: 1, " + oneCPUTask + "}, {name: b, replicas: 1, " + second + "}]"
	}
	const (
		completes = "policies: [{event: TaskCompleted, action: CompleteJob}], "
		shorter   = "template: {metadata: {annotations: {scoria/duration: 5}}, spec: {" + oneCPU + "}}"
	)
	for _, c := range []struct{ trace, want string }{
		{vcjob("j", twoTasks("partitionPolicy: {totalPartitions: 1, partitionSize: 1}, "+oneCPUTask)), "a partition policy"},
		{vcjob("j", twoTasks("topologyPolicy: restricted, "+oneCPUTask)), "a NUMA policy"},
		{vcjob("j", "networkTopology: {mode: hard}, "+oneTask(oneCPU)), "network topology"},
		{vcjob("j", "policies: [{events: [PodEvicted], action: AbortJob}], "+oneTask(oneCPU)), "a policy that restarts or ends a job"},
		{vcjob("j", completes+twoTasks(shorter)), "a policy that restarts or ends a job"},
		{vcjob("j", "minSuccess: 1, "+twoTasks(shorter)), "minSuccess"},
		{plainPod("p", "", "containers: [{resources: {limits: {volcano.sh/vgpu-number: 1, volcano.sh/vgpu-memory: 50}}}]"), "device sharing"},
		{plainPod("p", "", "containers: [{resources: {limits: {nvidia.com/gpu: 1, nvidia.com/gpumem: 50}}}]"), "device sharing"},
		{plainPod("p", "", "resourceClaims: [{name: gpu}], "+oneCPU), "resource claims"},
		{plainPod("p", "", "schedulingGates: [{name: g}], "+oneCPU), "scheduling gates"},
		{plainPod("p", "", "volumes: [{name: v, persistentVolumeClaim: {claimName: c}}], "+oneCPU), "where volume claims let a pod go"},
		{plainPod("p", "", "terminationGracePeriodSeconds: 600, "+oneCPU), "a pod's own grace period"},
		{plainPod("p", "", "nodeName: n, "+oneCPU), "a fixed nodeName"},
		{dumpedPod("p", "labels: {kueue.x-k8s.io/queue-name: q}", 0, 1, 2), "admission by Kueue"},
		{dumpedPod("p", "labels: {scheduling.x-k8s.io/pod-group: g}", 0, 1, 2), "another scheduler's gang"},
		{dumpedGroup("annotations: {volcano.sh/task-topology-affinity: a}", "minMember: 1") + dumpedPod("p", inGroup, 0, 1, 2), "task topology"},
		{dumpedGroup("", "minMember: 1, subGroupPolicy: [{name: s}]") + dumpedPod("p", inGroup, 0, 1, 2), "a subgroup policy"},
		// None of these can change where or when a pod runs.
		{vcjob("j", completes+"minSuccess: 1, "+twoTasks(oneCPUTask)), ""},
		{vcjob("j", "policies: [{event: PodFailed, action: RestartJob}], maxRetry: 3, "+twoTasks("topologyPolicy: none, dependsOn: {}, "+oneCPUTask)), ""},
		{plainPod("p", "volcano.sh/numa-topology-policy: none", "terminationGracePeriodSeconds: 30, volumes: [{name: v, emptyDir: {}}], "+oneCPU), ""},
		{dumpedPod("p", "", 0, 1, 2), ""},
	} {
		in := texts{trace: c.trace}.mustLoad(t)
		wantEqual(t, c.trace, strings.TrimPrefix(strings.Join(gapsOf(in), "; "), "1 unmodelled: "), c.want)
		wantEqual(t, "warnings", in.Warnings, nil)
	}
}

func TestGapsCountJobsAndNotPods(t *testing.T) {
	const member = inGroup + ", labels: {kueue.x-k8s.io/managed: true}"
	in := texts{defaultDuration: sim.Hour, trace: dumpedGroup("", "minMember: 2") +
		dumpedPod("a", member, 0, -1, -1) + dumpedPod("b", member, 0, -1, -1) + dumpedPod("c", "", 0, -1, -1) + dumpedPod("d", "", 0, 1, -1),
	}.mustLoad(t)
	wantEqual(t, "gaps", gapsOf(in), []string{"2 assumed: --default-duration", "1 unmodelled: admission by Kueue"})
	wantText(t, in.Files[0].Gaps[0].First, "trace:4")
	for _, job := range in.Jobs {
		wantEqual(t, job.Name+" is cut off", job.CutOff, job.Name == "d")
	}
}

func TestWorkOfOtherKindsIsLeftOutUnlessItsPodsAreRead(t *testing.T) {
	other := func(kind, name, meta, spec string) string {
		return fmt.Sprintf("---\n{apiVersion: x/v1, kind: %s, metadata: {name: %s, %s}, spec: {%s}}\n", kind, name, meta, spec)
	}
	ownedBy := func(kind, name string) string {
		return fmt.Sprintf("ownerReferences: [{kind: %s, name: %s}]", kind, name)
	}
	in := texts{trace: other("PyTorchJob", "lost", "", "pytorchReplicaSpecs: {Worker: {"+oneCPUTask+"}}") +
		other("SparkApplication", "spark", "", "driver: {cores: 1}") +
		other("CronJob", "nightly", "", oneCPUTask) +
		other("Job", "nightly-1", ownedBy("CronJob", "nightly"), oneCPUTask) +
		other("Job", "nightly-2", "labels: {kueue.x-k8s.io/queue-name: q}, "+ownedBy("CronJob", "nightly"), oneCPUTask) +
		dumpedPod("nightly-2-x", ownedBy("Job", "nightly-2"), 0, 1, 2) +
		other("Deployment", "web", "", oneCPUTask) + dumpedPod("web-5d-x", ownedBy("ReplicaSet", "web-5d"), 0, 1, -1) +
		other("ReplicaSet", "web-old", "", "replicas: 0, "+oneCPUTask) +
		other("JobTemplate", "template", "", oneCPUTask) + other("Service", "web", "", "") +
		other("RayCluster", "ray", "", oneCPUTask) + dumpedGroup(ownedBy("RayCluster", "ray"), "minMember: 4"),
	}.mustLoad(t)
	wantEqual(t, "gaps", gapsOf(in), []string{
		"1 left out: a kind that is not read (PyTorchJob)",
		"1 left out: a kind that is not read (SparkApplication)",
		"1 left out: a kind that is not read (Job)",
		"1 left out: a PodGroup whose pods were deleted or not yet made",
		"1 unmodelled: admission by Kueue",
	})
}
