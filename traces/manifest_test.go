package traces

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// vcjob returns a Volcano Job that runs for a minute, given the fields of its spec.
func vcjob(name, spec string) string {
	return fmt.Sprintf("---\napiVersion: batch.volcano.sh/v1alpha1\nkind: Job\nmetadata: {name: %s, annotations: {scoria/duration: 60}}\nspec: {%s}\n", name, spec)
}

// oneTask returns the spec of a job of one pod, given the fields of the pod's spec.
func oneTask(podSpec string) string {
	return "tasks: [{name: main, replicas: 1, template: {spec: {" + podSpec + "}}}]"
}

const (
	oneCPU       = "containers: [{resources: {requests: {cpu: 1}}}]"
	oneCPUTask   = "template: {spec: {" + oneCPU + "}}"
	nodeManifest = `kind: Node
metadata: {name: n, labels: {zone: 1}}
spec: {unschedulable: true, taints: [{key: spot, effect: NoSchedule, timeAdded: "2025-03-01T00:00:00Z"}]}
status:
  allocatable: {cpu: 3900m, memory: 16Gi, hugepages-2Mi: 0, attachable-volumes-aws-ebs: 25}
  conditions: [{type: Ready, status: Unknown}]
  images: [{names: ["torch:latest"], sizeBytes: 5}]
`
)

func TestNodeManifest(t *testing.T) {
	in := texts{fleet: nodeManifest}.mustLoad(t)
	wantEqual(t, "nodes", in.Nodes, []sim.NodeSpec{{
		Name: "n", Capacity: append(amounts(3.9, 16, 0), pods(110)), Cordoned: true,
		Labels: map[string]string{"zone": "1", "kubernetes.io/hostname": "n"},
		Taints: []corev1.Taint{{Key: "spot", Effect: "NoSchedule"}, {Key: "node.kubernetes.io/unreachable", Effect: "NoSchedule"}},
		Images: []corev1.ContainerImage{{Names: []string{"torch:latest"}, SizeBytes: 5}},
	}})
	wantText(t, strings.Join(in.Warnings, "\n"), "cordoned", "not ready")
}

func TestWaysToHoldObjects(t *testing.T) {
	const a = `{"kind": "Node", "metadata": {"name": "a"}, "status": {"allocatable": {"cpu": "1"}}}`
	b, service := strings.Replace(a, `"a"`, `"b"`, 1), `{"kind": "Service", "metadata": {"name": "s"}}`
	bare := strings.NewReplacer(`"kind": "Node", `, "")
	want := texts{fleet: "name,cpu\na,1\nb,1\n"}.mustLoad(t).Nodes
	for name, text := range map[string]string{
		"JSON stream":   a + "\n" + service + b,
		"JSON array":    "[" + a + "," + b + "," + service + "]",
		"JSON List":     `{"items": [` + a + "," + service + "," + b + `], "kind": "List"}`,
		"JSON NodeList": `{"kind": "NodeList", "items": [` + bare.Replace(a+","+b) + "," + service + `]}`,
		"YAML stream":   "%YAML 1.1\n# nodes\n---\n" + a + "\n---\n---\n" + service + "\n--- " + b + "\n...\n",
		"YAML List":     "items:\r\n- " + a + "\r\n- " + b + "\r\n- " + service + "\r\nkind: List\r\n",
		"YAML merge":    "items:\n- &a " + a + "\n- {metadata: {name: b}, <<: *a}\n- " + service,
	} {
		t.Run(name, func(t *testing.T) {
			in := texts{fleet: text}.mustLoad(t)
			wantEqual(t, "nodes", in.Nodes, want)
			wantEqual(t, "skipped", in.Files[0].Skipped, []Skip{{"kind Service", 1}})
		})
	}
}

func TestListsMayBeLongerThanAnObject(t *testing.T) {
	const count = 40
	padding := strings.Repeat("x", limit.ObjectBytes/(count-5))
	var yaml, json strings.Builder
	for i := range count + 1 {
		name := i % count // the last is a duplicate
		fmt.Fprintf(&yaml, "  - metadata: {name: n%d, annotations: {a: %s}}\n    status: {allocatable: {cpu: 1}}\n", name, padding)
		fmt.Fprintf(&json, "{\"metadata\": {\"name\": \"n%d\", \"annotations\": {\"a\": %q}},\n\"status\": {\"allocatable\": {\"cpu\": 1}}},\n", name, padding)
	}
	want := fmt.Sprintf(`fleet:%d: Node "n0": there is already a node`, 3+2*count)
	texts{fleet: "kind: NodeList\nitems:\n" + yaml.String()}.wantError(t, want)
	texts{fleet: "{\"kind\": \"NodeList\",\n\"items\": [\n" + json.String()}.wantError(t, want)
}

func TestQueues(t *testing.T) {
	in := texts{queues: `kind: Queue
metadata:
  name: prod
  annotations: {volcano.sh/hierarchy: eng/prod, volcano.sh/hierarchy-weights: 2/8}
spec:
  parent: eng
  weight: 3
  priority: 2
  reclaimable: no
  capability: {cpu: 8, nvidia.com/gpu: 0}
  deserved: {cpu: 4}
  guarantee: {resource: {cpu: 1}}
  weigth: 9
status: {state: Closing}
---
kind: Queue
metadata: {name: eng}
spec: {deserved: {cpu: 4}, guarantee: {resource: {cpu: 1}}}
`}.mustLoad(t)
	wantEqual(t, "queue", in.Queues[0], sim.QueueSpec{
		Name: "prod", Parent: "eng", Weight: 3, Priority: 2, Unreclaimable: true, Closed: true,
		Capability: append(amounts(8, 0, 0), sim.Amount{Resource: sim.GPU}), Deserved: amounts(4, 0, 0), Guarantee: amounts(1, 0, 0),
		Hierarchy: "root/eng/prod", HierarchyWeights: "1/2/8",
	})
	wantText(t, strings.Join(in.Warnings, "\n"), `queues:13: Queue "prod": unknown field "spec.weigth" is ignored`)
}

func TestPodSize(t *testing.T) {
	const sidecar = "{restartPolicy: Always, resources: {requests: {cpu: 1, memory: 1Gi}}}"
	for spec, want := range map[string]sim.Template{
		oneCPU: {Requests: amounts(1, 0, 0)},
		"containers: [{resources: {requests: {cpu: 1}, limits: {cpu: 2, memory: 1Gi, nvidia.com/gpu: 1}}}]": {
			Requests: amounts(1, 1, 1), Declared: new(amounts(1, 0, 0)),
		},
		"containers: [{resources: {requests: {cpu: 1, memory: 1Gi}}}, {}]": {
			Requests: amounts(1, 1, 0), Assumed: sim.Amounts{{Resource: "cpu", Value: 1100}, {Resource: "memory", Value: gi + 200<<20}},
		},
		// The init container runs beside the sidecar, and needs more CPU than the main one.
		"overhead: {cpu: 250m}, initContainers: [" + sidecar + ", {resources: {requests: {cpu: 4, memory: 1Gi}}}], " +
			"containers: [{resources: {requests: {cpu: 2, memory: 2Gi}}}]": {Requests: amounts(5.25, 3, 0)},
	} {
		want.Constraints = &sim.Constraints{Scheduler: "volcano"}
		wantEqual(t, spec, *texts{trace: vcjob("j", oneTask(spec))}.mustLoad(t).Jobs[0].Roles[0].Template, want)
	}
}

func TestJobMinimums(t *testing.T) {
	const tasks = "tasks: [{name: a, replicas: 3, minAvailable: 1, " + oneCPUTask + "}, " +
		"{replicas: 2, template: {spec: {containers: [{resources: {requests: {cpu: 10}}}]}}}]"
	for _, c := range []struct {
		stated, want int32
		resources    *sim.Amounts
	}{
		{0, 3, nil},
		{2, 2, new(append(amounts(2, 0, 0), pods(2)))},  // the first two pods, whatever the tasks' minimums
		{4, 4, new(append(amounts(22, 0, 0), pods(4)))}, // the tasks' minimums, and one more of the first
	} {
		job := texts{trace: vcjob("j", fmt.Sprintf("minAvailable: %d, %s", c.stated, tasks))}.mustLoad(t).Jobs[0]
		wantEqual(t, "minimum", job.MinAvailable, c.want)
		wantEqual(t, "minimum resources", job.MinResources, c.resources)
		wantEqual(t, "pod", job.PodName(1, 1), "j-default1-1")
	}
}

func TestPrioritiesAndAnnotations(t *testing.T) {
	job := texts{trace: `apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata:
  name: j
  namespace: lab
  annotations: {scoria/submit: 1m, scoria/duration: 1h, volcano.sh/preemptable: "false", sla-waiting-time: 5m}
spec:
  priorityClassName: high
  tasks:
  - {name: a, replicas: 1, ` + oneCPUTask + `}
  - name: b
    replicas: 1
    template:
      metadata: {annotations: {scoria/duration: 10}}
      spec: {priorityClassName: system-node-critical, ` + oneCPU + `}
---
{kind: PriorityClass, metadata: {name: high}, value: 7, preemptionPolicy: Never}
`}.mustLoad(t).Jobs[0]
	template := &sim.Template{Requests: amounts(1, 0, 0), Constraints: &sim.Constraints{Scheduler: "volcano"}}
	wantEqual(t, "job", job, sim.JobSpec{
		Name: "lab/j", Queue: "default", Submit: sim.Minute, Priority: 7, MinAvailable: 2, MaxWait: 5 * sim.Minute,
		Roles: []sim.RoleSpec{
			{Name: "a", Replicas: 1, MinAvailable: 1, Duration: sim.Hour, Template: template, Priority: 7, Unpreemptable: true, NeverPreempts: true},
			{Name: "b", Replicas: 1, MinAvailable: 1, Duration: 10 * sim.Second, Template: template, Priority: 2_000_001_000, Unpreemptable: true, Critical: true},
		},
	})
}

func TestOnlyWhatMattersSetsPodsApart(t *testing.T) {
	const apart = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
		"[{topologyKey: zone, labelSelector: {}, matchLabelKeys: [volcano.sh/job-name]}]}}, " +
		"hostNetwork: true, containers: [{image: torch, ports: [{containerPort: 80}]}]"
	jobs := texts{
		fleet: nodeManifest,
		trace: vcjob("a", oneTask(apart)) + vcjob("b", oneTask("containers: [{image: x}]")) + vcjob("c", oneTask("containers: [{image: z}]")),
	}.mustLoad(t).Jobs
	a := jobs[0].Roles[0].Template.Constraints
	wantEqual(t, "labels", a.Labels, map[string]string{"volcano.sh/job-name": "a"})
	wantEqual(t, "selector", a.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution[0].LabelSelector.MatchExpressions[0].Values, []string{"a"})
	wantEqual(t, "images", a.Images, []string{"torch"})
	wantEqual(t, "ports", a.HostPorts, []corev1.ContainerPort{{HostPort: 80, Protocol: "TCP"}})
	if jobs[1].Roles[0].Template != jobs[2].Roles[0].Template {
		t.Error("pods that nothing tells apart have different templates")
	}
}

func TestBadManifests(t *testing.T) {
	queue := func(name, spec string) string {
		return fmt.Sprintf("---\n{kind: Queue, metadata: {name: %s}, spec: {%s}}\n", name, spec)
	}
	job := func(spec string) texts { return texts{trace: vcjob("j", spec)} }
	requests := func(list string) texts { return job(oneTask("containers: [{resources: {requests: {" + list + "}}}]")) }
	laughs := "kind: Node\na0: &a0 [xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx]\n"
	for i := range 40 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, c := range []struct {
		texts
		want string
	}{
		{job("minAvailable: 2, " + oneTask(oneCPU)), `trace:5: Job "j": a cluster would refuse it: it has a minAvailable of 2, but its tasks have 1`},
		{job("tasks: []"), "it has no tasks"},
		{job("tasks: [{name: a, replicas: 1, minAvailable: 2}]"), `task "a" has a minAvailable of 2`},
		{job("tasks: [{name: a}, {name: a}]"), `two tasks are named "a"`},
		{job("tasks: [{name: a, replicas: two}]"), "replicas: expected a whole number"},
		{job("priorityClassName: high, " + oneTask(oneCPU)), `no file defines the PriorityClass "high"`},
		{job(oneTask("tolerations: [{key: a, operator: Exists, value: b}], " + oneCPU)), `the toleration of "a"`},
		{requests("gpu: 1"), `"gpu" is not cpu, memory or a resource with a domain`},
		{requests("nvidia.com/gpu: 1"), "needs a limit that is equal"},
		{requests("hugepages-2Mi: 2Mi"), "needs a limit that is equal"},
		{requests("cpu: -1"), "must not be negative"},
		{requests("cpu: .nan"), "trace:5: expected a finite number"},
		{requests("memory: 16GB"), `"16GB" of "memory" is not a Kubernetes quantity`},
		{requests("cpu: '1e-999999999'"), `"1e-999999999" of "cpu" is out of range`},
		{texts{trace: strings.Replace(vcjob("j", oneTask(oneCPU)), "duration", "durration", 1)}, `unknown annotation "scoria/durration"`},
		{texts{trace: "{kind: Pod, metadata: {name: p}, spec: {" + oneCPU + "}}"}, "--default-duration"},
		{texts{trace: vcjob("j", "queue: a, "+oneTask(oneCPU)), queues: queue("a", "") + queue("b", "parent: a")}, `its queue "a" has children`},
		{texts{trace: nodeManifest}, "found no jobs; skipped 1: kind Node, which --fleet reads"},
		{texts{queues: queue("a", "parent: b") + queue("b", "parent: a")}, `queues:4: queue "b" has the parent "a", which makes a cycle`},
		{texts{queues: queue("team", "") + queue("b", "parent: taem")}, `not defined; did you mean "team"?`},
		{texts{queues: queue("a", "") + queue("a", "")}, "already a queue of this name"},
		{texts{queues: queue("a", "weight: -1")}, "from 1 to 65535"},
		{texts{queues: queue("a", "deserved: {cpu: 2}, capability: {cpu: 1}")}, "deserves more cpu than its capability"},
		{texts{queues: queue("a", "") + queue("b", "parent: a, deserved: {cpu: 1}")}, `the children of "a" deserve more cpu`},
		{texts{fleet: nodeManifest + nodeManifest}, `fleet:8: the key "kind" is given twice`},
		{texts{fleet: nodeManifest + "---\nkind: Node\nmetadata: name: m"}, "fleet:10: invalid YAML"},
		{texts{fleet: "{\"items\": [\n{\"kind\":\nNode}]}"}, "fleet:3: invalid JSON"},
		{texts{fleet: "{\"items\": [\n{\"kind\":"}, "fleet:2: the JSON is cut off"},
		{texts{fleet: laughs}, "an object may have at most"},
		{texts{fleet: "items:\n- &a {kind: Big, a: " + strings.Repeat("x", 1<<17) + "}\n" + strings.Repeat("- *a\n", 99)}, "aliases expand to more than"},
		{texts{fleet: "items:\n- kind: Node\nitems:\n- kind: Node\n"}, `fleet:3: the key "items" is given twice`},
		{texts{fleet: "kind: Node\na: &a [*a]"}, "nested at most 100 deep"},
		{texts{fleet: "kind: Node\na: " + strings.Repeat("x", limit.ObjectBytes)}, "fleet:2: an object may have at most"},
	} {
		t.Run("", func(t *testing.T) { c.wantError(t, c.want) })
	}
}

func TestQueuesKeepTheirNodeGroups(t *testing.T) {
	in := texts{queues: `kind: Queue
metadata: {name: a}
spec:
  affinity:
    nodeGroupAffinity:
      requiredDuringSchedulingIgnoredDuringExecution: [blue]
      preferredDuringSchedulingIgnoredDuringExecution: [red, 2024]
    nodeGroupAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution: [old]
      preferredDuringSchedulingIgnoredDuringExecution: [slow]
---
{kind: Queue, metadata: {name: b}, spec: {affinity: {}}}
---
{kind: Queue, metadata: {name: c}}
`}.mustLoad(t)
	wantEqual(t, "node groups", []*sim.NodeGroups{in.Queues[0].NodeGroups, in.Queues[1].NodeGroups, in.Queues[2].NodeGroups}, []*sim.NodeGroups{
		{Required: []string{"blue"}, Preferred: []string{"red", "2024"}, Forbidden: []string{"old"}, Avoided: []string{"slow"}}, {}, nil,
	})
	wantRoundTrip(t, in)
}

func TestANodesCapacity(t *testing.T) {
	node := func(annotations, more string) *Inputs {
		return texts{fleet: "{kind: Node, metadata: {name: n, annotations: {" + annotations + "}}, status: {allocatable: {cpu: 4, memory: 1Gi, " + more + "}}}"}.mustLoad(t)
	}
	wantEqual(t, "a listed 0", node("", "nvidia.com/gpu: 0, pods: 0").Nodes[0].Capacity, append(amounts(4, 1, 0), sim.Amount{Resource: sim.GPU}, pods(0)))
	in := node("volcano.sh/oversubscription-cpu: 2500, volcano.sh/oversubscription-memory: 1073741824", "")
	wantEqual(t, "oversubscribed", in.Nodes[0].Capacity, append(amounts(6.5, 2, 0), pods(110)))
	in = node("volcano.sh/oversubscription-memory: 1Gi", "")
	wantEqual(t, "with a unit", in.Nodes[0].Capacity, append(amounts(4, 1, 0), pods(110)))
	wantText(t, in.Warnings[0], `"1Gi" is not a plain number`)
}

func TestRolesOfAPodGroup(t *testing.T) {
	const member, worker = "scheduling.k8s.io/group-name: g", "scheduling.k8s.io/group-name: g, volcano.sh/task-spec: worker"
	group := func(minimums string) string {
		return "---\n{kind: PodGroup, metadata: {name: g}, spec: {minMember: 2, minTaskMember: {" + minimums + "}}}\n"
	}
	roleless, mixed := plainPod("a", member, oneCPU)+plainPod("b", member, oneCPU), plainPod("a", member, oneCPU)+plainPod("b", worker, oneCPU)
	for _, c := range []struct{ trace, want string }{
		{group("") + roleless, "main 2/2 true;"},
		{group("worker: 1") + mixed, "main 0/1 true;worker 1/1 false;"},
		{group("chief: 1, worker: 1") + roleless, "main 0/2 true;chief 1/0 false;worker 1/0 false;"},
		{group("main: 1") + roleless, "main 0/2 true;main#2 1/0 false;"},
		{group("worker: 2") + mixed, "main 0/1 true;worker 1/1 false;worker#2 1/0 false;"},
		// It ran, so its chief has been deleted since.
		{dumpedGroup("", "minMember: 1, minTaskMember: {chief: 1}") + dumpedPod("a", inGroup, 0, 1, 2), "main 0/1 true;"},
	} {
		in, err := texts{trace: c.trace}.load(t)
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, role := range in.Jobs[0].Roles {
			got += fmt.Sprintf("%s %d/%d %t;", role.Name, role.MinAvailable, role.Replicas, role.Roleless)
		}
		wantEqual(t, c.trace, got, c.want)
	}
}

func TestKeysThatVolcanoIgnores(t *testing.T) {
	in := texts{trace: "{kind: PodGroup, metadata: {name: pair}, spec: {minMember: 2, queue: research}}\n" +
		plainPod("a", "scheduling.volcano.sh/group-name: pair", oneCPU) + plainPod("b", "scheduling.volcano.sh/group-name: pair", oneCPU) +
		plainPod("c", "volcano.sh/queue-name: research", oneCPU) +
		plainPod("d", "scheduling.volcano.sh/queue-name: research, scheduling.volcano.sh/group-min-member: 2", oneCPU) +
		strings.Replace(plainPod("e", "", oneCPU), "name: e", "name: e, labels: {scheduling.volcano.sh/queue-name: research}", 1) +
		// The job controller's note is all that is left of this pod's Volcano Job.
		plainPod("f", "volcano.sh/queue-name: research, volcano.sh/job-name: j, scheduling.k8s.io/group-name: j-u", oneCPU),
	}.mustLoad(t)
	var got []string
	for _, job := range in.Jobs {
		got = append(got, job.Name+" "+job.Queue)
	}
	wantEqual(t, "jobs", got, []string{"a default", "b default", "c default", "d research", "e default", "f research"})
	wantText(t, strings.Join(in.Warnings, "\n"),
		"ignores the annotation scheduling.volcano.sh/group-name; it reads scheduling.k8s.io/group-name (and 1 more like it)",
		"ignores the annotation volcano.sh/queue-name; it reads scheduling.volcano.sh/queue-name", "on the pod's owner", "from a label")
}

func TestKubernetesOwnResourcesMayBeOvercommitted(t *testing.T) {
	in := texts{trace: plainPod("p", "", "containers: [{resources: {requests: {kubernetes.io/batch-cpu: 500m}, limits: {kubernetes.io/batch-cpu: 2}}}]")}.mustLoad(t)
	wantEqual(t, "requests", in.Jobs[0].Roles[0].Template.Requests, sim.Amounts{{Resource: "kubernetes.io/batch-cpu", Value: 500}})
}

func TestListsFromClientLibraries(t *testing.T) {
	const pod = `{"metadata": {"name": "p", "uid": "u", "creationTimestamp": "2025-03-01T00:00:00Z", "labels": {"my_app": "a"}},
"spec": {"nodeSelector": {"my_pool": "a"}, "hostPID": true, "containers": [{"ports": [{"hostPort": 80, "hostIP": "10.0.0.1"}], "resources": {"requests": {"cpu": "2"}}}],
"topologySpreadConstraints": [{"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "DoNotSchedule", "labelSelector": {"matchLabels": {"my_app": "a"}}}]},
"status": {"phase": "Succeeded", "startTime": "2025-03-01T00:01:00Z", "containerStatuses": [{"state": {"terminated": {"finishedAt": "2025-03-01T00:09:00Z"}}}]}}`
	const python = `{"api_version": null, "kind": null,
"metadata": {"name": "p", "uid": "u", "creation_timestamp": "2025-03-01 00:00:00+00:00", "deletion_timestamp": null, "labels": {"my_app": "a"}},
"spec": {"node_selector": {"my_pool": "a"}, "host_pid": true, "containers": [{"ports": [{"host_port": 80, "host_ip": "10.0.0.1"}], "resources": {"limits": null, "requests": {"cpu": "2"}}}],
"topology_spread_constraints": [{"max_skew": 1, "topology_key": "zone", "when_unsatisfiable": "DoNotSchedule", "label_selector": {"match_labels": {"my_app": "a"}}}]},
"status": {"phase": "Succeeded", "start_time": "2025-03-01 00:01:00+00:00", "container_statuses": [{"state": {"running": null, "terminated": {"finished_at": "2025-03-01 00:09:00+00:00"}}}]}}`
	want := texts{trace: `{"kind": "Pod", ` + pod[1:]}.mustLoad(t).Jobs
	wantEqual(t, "job", outline(want), []string{"p at 0 waited 1 needs 1: p 8"})
	wantEqual(t, "requests", want[0].Roles[0].Template.Requests, amounts(2, 0, 0))
	for name, text := range map[string]string{
		"an array":          "[" + pod + "]",
		"one alone":         pod,
		"a list of no kind": `{"metadata": {}, "items": [` + pod + "]}",
		"YAML":              "- " + strings.ReplaceAll(pod, "\n", " "),
		"Python's array":    "[" + python + "]",
		"Python's list":     `{"api_version": "v1", "items": [` + python + `], "kind": "PodList"}`,
	} {
		in := texts{trace: text}.mustLoad(t)
		wantEqual(t, name, in.Jobs, want)
		wantEqual(t, name, in.Warnings, nil)
	}
	nodes := texts{fleet: `[{"metadata": {"name": "n"}, "spec": {}, "status": {"allocatable": {"cpu": "1"}}}]`}.mustLoad(t).Nodes
	wantEqual(t, "a node", nodes[0].Capacity, append(amounts(1, 0, 0), pods(110)))
}
