package traces

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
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
				if role.Late(i) {
					line += fmt.Sprint(" from ", role.PodDelay(i)/sim.Minute)
				}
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
	wantEqual(t, "a gang", outline(in.Jobs), []string{"g at 0 waited 3 needs 2: w-2 5 from 2 w-10 6"})
	wantEqual(t, "minimum resources", *in.Jobs[0].MinResources, amounts(2, 0, 0))

	in = texts{trace: members + dumpedGroup("", "minMember: 1, queue: q")}.mustLoad(t)
	wantEqual(t, "no gang", outline(in.Jobs), []string{"g at 0 waited 3 needs 1: w-2 5 from 2 w-10 6"})
	wantEqual(t, "queue", in.Jobs[0].Queue, "q")

	in = texts{trace: members + dumpedGroup("", "minMember: 3")}.mustLoad(t)
	wantEqual(t, "a short gang", outline(in.Jobs), []string{"g at 0 waited 3 needs 2: w-2 5 from 2 w-10 6"})
	wantEqual(t, "its gaps", gapsOf(in), []string{"1 left out: pods of a gang that the dump lacks"})
	wantEqual(t, "no group", gapsOf(texts{trace: members}.mustLoad(t)), []string{"2 unmodelled: a PodGroup that no file has"})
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
	wantEqual(t, "with its pods", outline(in.Jobs), []string{"j at 0 waited 3 needs 2: j-w-0 17 j-w-1 7"})
	wantEqual(t, "account", []int{in.Files[0].Used, len(in.Files[0].Skipped)}, []int{3, 0})
}

func dumpedJob(name, spec, status string) string {
	return fmt.Sprintf("---\n{apiVersion: batch.volcano.sh/v1alpha1, kind: Job, metadata: {name: %s, uid: u, creationTimestamp: %s}, spec: {%s}, status: {%s}}\n",
		name, stamp(0), spec, status)
}

// phases returns a Volcano Job's status, given its conditions as "Pending 1, Running 5". The last is its state.
func phases(conditions string) string {
	var list []string
	state := ""
	for condition := range strings.SplitSeq(conditions, ", ") {
		phase, minute, _ := strings.Cut(condition, " ")
		at, _ := strconv.Atoi(minute)
		list = append(list, fmt.Sprintf("{status: %s, lastTransitionTime: %s}", phase, stamp(at)))
		state = fmt.Sprintf("{phase: %s, lastTransitionTime: %s}", phase, stamp(at))
	}
	return fmt.Sprintf("state: %s, conditions: [%s]", state, strings.Join(list, ", "))
}

func TestAVolcanoJobsStart(t *testing.T) {
	const (
		single = "tasks: [{name: w, replicas: 1, " + oneCPUTask + "}]"
		pair   = "tasks: [{name: w, replicas: 2, " + oneCPUTask + "}]"
		ended  = "Pending 1, Running 49, Completing 50, Completed 50"
	)
	member := dumpedPod("j-w-1", "annotations: {volcano.sh/job-name: j, volcano.sh/task-spec: w}", 1, 5, 49)
	for name, c := range map[string]struct{ trace, want, gap string }{
		"Running was rewritten":                    {dumpedJob("j", pair, phases(ended)), "waited 1 needs 2: j-w-0 49 j-w-1 49", ""},
		"a pod knows better":                       {dumpedJob("j", pair, phases(ended)) + member, "waited 5 needs 2: j-w-0 45 j-w-1 44", ""},
		"one pod rewrites nothing":                 {dumpedJob("j", single, phases("Pending 1, Running 20, Completed 50")), "waited 20 needs 1: j-w-0 30", ""},
		"an older version keeps all":               {dumpedJob("j", pair, phases("Pending 0, Pending 1, Running 9, Running 49, Completed 50")), "waited 9 needs 2: j-w-0 41 j-w-1 41", ""},
		"no pod has ended":                         {dumpedJob("j", pair, phases("Pending 1, Running 20")), "waited 20 needs 2: j-w-0 0 j-w-1 0 cut off", ""},
		"one pod has ended":                        {dumpedJob("j", pair, "succeeded: 1, "+phases("Pending 1, Running 20")), "waited 1 needs 2: j-w-0 19 j-w-1 19 cut off", ""},
		"it is ending":                             {dumpedJob("j", single, phases("Running 20, Terminating 50")), "waited 20 needs 1: j-w-0 30", ""},
		"no gang dates its start":                  {dumpedJob("j", "minAvailable: 1, "+pair, phases(ended)), "waited 1 needs 1: j-w-0 49 j-w-1 49", "1 assumed: a start that only the job's pods would show"},
		"it completed, no one knows when it began": {dumpedJob("j", single, phases("Completed 50")), "waited 0 needs 1: j-w-0 7", "1 assumed: --default-duration"},
		"it waits again":                           {dumpedJob("j", single, phases("Running 20, Pending 50")), "waited 0 needs 1: j-w-0 7", "1 assumed: --default-duration"},
		"it was restarted": {
			dumpedJob("j", single, "retryCount: 1, "+phases("Restarting 29, Pending 30, Running 31, Completed 50")),
			"waited 0 needs 1: j-w-0 19", "1 left out: the earlier attempts of a job that was restarted",
		},
	} {
		in := texts{trace: c.trace, defaultDuration: 7 * sim.Minute}.mustLoad(t)
		wantEqual(t, name, outline(in.Jobs), []string{"j at 0 " + c.want})
		wantEqual(t, name, strings.Join(gapsOf(in), "; "), c.gap)
	}
}

func TestAPodsEnd(t *testing.T) {
	ended := func(minute, code int) string {
		return fmt.Sprintf("{state: {terminated: {finishedAt: %s, exitCode: %d}}}", stamp(minute), code)
	}
	const lost = "{state: {terminated: {reason: ContainerStatusUnknown, exitCode: 137}}}"
	evicted := "phase: Failed, conditions: [{type: DisruptionTarget, lastTransitionTime: " + stamp(40) + "}], "
	for name, c := range map[string]struct{ meta, status, want string }{
		"evicted":                  {"", evicted + "containerStatuses: [" + lost + "]", "p 39"},
		"after an init container":  {"", evicted + "initContainerStatuses: [" + ended(2, 0) + "], containerStatuses: [" + lost + "]", "p 39"},
		"after another container":  {"", evicted + "containerStatuses: [" + ended(9, 0) + ", " + lost + "]", "p 39"},
		"its init container fails": {"", "phase: Failed, initContainerStatuses: [" + ended(3, 1) + "], containerStatuses: [{}]", "p 2"},
		"a sidecar outlives it":    {"", "phase: Succeeded, initContainerStatuses: [" + ended(10, 0) + "], containerStatuses: [" + ended(9, 0) + "]", "p 9"},
		"being deleted":            {"deletionTimestamp: " + stamp(30), "phase: Running", "p 29"},
		"no record of its end":     {"", "phase: Failed, reason: Evicted, initContainerStatuses: [" + ended(2, 0) + "]", "p 7"},
	} {
		in := texts{defaultDuration: 7 * sim.Minute, trace: fmt.Sprintf(
			"{kind: Pod, metadata: {name: p, uid: u, creationTimestamp: %s, %s}, spec: {%s}, status: {startTime: %s, %s}}", stamp(0), c.meta, oneCPU, stamp(1), c.status),
		}.mustLoad(t)
		wantEqual(t, name, outline(in.Jobs), []string{"p at 0 waited 1 needs 1: " + c.want})
	}
	rejected := strings.Replace(dumpedPod("p", "", 0, 1, -1), "phase: Running", "phase: Failed, reason: OutOfcpu", 1)
	texts{trace: rejected}.wantError(t, "skipped 1: ended without running")
}

func TestSuccessivePodsOfAGroupDoNotRunAtOnce(t *testing.T) {
	member := func(name string, created, end int) string { return dumpedPod(name, inGroup, created, created, end) }
	failed := func(pod string) string { return strings.Replace(pod, "Succeeded", "Failed", 1) }
	for name, c := range map[string]struct {
		pods string
		want []string
	}{
		"pods that succeeded count towards the gang": {
			member("a", 0, 10) + member("b", 0, 10) + member("c", 10, 20) + member("d", 10, 20) + member("e", 20, 30) + member("f", 20, 30),
			[]string{"g at 0 waited 0 needs 2: a 10 b 10 c 10 from 10 d 10 from 10 e 10 from 20 f 10 from 20"},
		},
		"one is replaced": {
			failed(member("a", 0, 10)) + member("b", 0, 30) + member("c", 11, 30),
			[]string{"g at 0 waited 0 needs 2: a 10 b 30 c 19 from 11"},
		},
		"all are replaced": {
			failed(member("a", 0, 10)) + failed(member("b", 0, 10)) + member("c", 11, 30) + member("d", 11, 30),
			[]string{"g at 0 waited 0 needs 2: a 10 b 10", "g~2 at 11 waited 0 needs 2: c 19 d 19"},
		},
	} {
		in := texts{trace: dumpedGroup("", "minMember: 2") + c.pods}.mustLoad(t)
		wantEqual(t, name, outline(in.Jobs), c.want)
		wantEqual(t, name, gapsOf(in), nil)
	}
}

func TestOneOddObjectDoesNotFailADump(t *testing.T) {
	good := dumpedPod("good", "", 0, 1, 2)
	for name, c := range map[string]struct{ odd, skip, gap string }{
		"a field of another type": {dumpedJob("j", "tasks: [{replicas: two}]", ""), "kind Job, but unreadable", "an object that cannot be read"},
		"an impossible minimum":   {dumpedJob("j", "minAvailable: 9, "+oneTask(oneCPU), ""), "kind Job, but unreadable", "an object that cannot be read"},
		"a clock gone wrong":      {strings.Replace(dumpedPod("p", "", 0, 1, 2), "2025", "9999", 1), "kind Pod, but unreadable", "an object that cannot be read"},
		"a pod that waits":        {dumpedPod("p", "", 0, -1, -1), "no run time in the dump, and no --default-duration", "no run time in the dump"},
		"a job that waits":        {dumpedJob("j", oneTask(oneCPU), phases("Pending 1")), "no run time in the dump, and no --default-duration", "no run time in the dump"},
	} {
		in := texts{trace: c.odd + good}.mustLoad(t)
		wantEqual(t, name, outline(in.Jobs), []string{"good at 0 waited 1 needs 1: good 1"})
		wantEqual(t, name, in.Files[0].Skipped, []Skip{{c.skip, 1}})
		wantEqual(t, name, gapsOf(in), []string{"1 left out: " + c.gap})
	}

	in := texts{
		fleet:  "{kind: Node, metadata: {name: odd, uid: u}, status: {allocatable: {cpu: -1}}}\n---\n" + nodeManifest,
		queues: "{kind: Queue, metadata: {name: q, uid: u, annotations: {volcano.sh/hierarchy: root/q}}, spec: {weight: 99999, parent: gone}}",
		trace:  dumpedJob("good", oneTask(oneCPU), phases("Running 1, Completed 3")) + good,
	}.mustLoad(t)
	wantText(t, strings.Join(in.Warnings, "\n"), `fleet:1: Node "odd" is skipped`, "its hierarchy is ignored", `no file has its parent "gone"`)
	wantEqual(t, "queues", in.Queues, []sim.QueueSpec{{Name: "q", Weight: 99999}})
	wantEqual(t, "namesakes", outline(in.Jobs), []string{"good at 0 waited 1 needs 1: good-main-0 2", "good~pod at 0 waited 1 needs 1: good 1"})
}

func TestADeletedPriorityClass(t *testing.T) {
	job := dumpedJob("j", "priorityClassName: gone, "+oneTask(oneCPU), phases("Running 1, Completed 3"))
	pod := strings.Replace(dumpedPod("j-main-0", "annotations: {volcano.sh/job-name: j}", 0, 1, 3), "nodeName: n", "priorityClassName: gone, priority: 90", 1)
	const classes = "---\n{kind: PriorityClass, metadata: {name: low, uid: u}, value: 5, globalDefault: true}\n" +
		"---\n{kind: PriorityClass, metadata: {name: high, uid: u}, value: 8, globalDefault: true}\n"
	for name, c := range map[string]struct {
		trace string
		// want is the job's priority, its pod's, and the number of warnings.
		want [3]int
	}{
		"no class":                      {job, [3]int{0, 0, 1}},
		"a default class":               {job + classes, [3]int{5, 5, 1}},
		"a pod keeps its priority":      {job + pod + classes, [3]int{5, 90, 1}},
		"the classes were not included": {job + pod, [3]int{90, 90, 0}},
	} {
		in := texts{trace: c.trace}.mustLoad(t)
		wantEqual(t, name, [3]int{int(in.Jobs[0].Priority), int(in.Jobs[0].Roles[0].Priority), len(in.Warnings)}, c.want)
	}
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
