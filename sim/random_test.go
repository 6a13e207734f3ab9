package sim_test

import (
	"fmt"
	"math/rand/v2"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/scoria-sim/scoria/sim"
)

// A dice makes random scenarios that are small, crowded and full of ties.
type dice struct {
	*rand.Rand
	evictions, hierarchy, churn bool
	// gangs are rigid and may be preempted, so that many wait with nominated pods.
	gangs bool
	// odd scenarios have what few users write: see [dice.oddActions] and [dice.oddPlugin].
	odd bool
}

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func (d dice) seconds(below int) sim.Time { return sim.Time(d.IntN(below)) * sim.Second }

func amounts(cpu, gib, gpu int64) sim.Amounts {
	return sim.Amounts{{Resource: "cpu", Value: cpu * 1000}, {Resource: "memory", Value: gib << 30}, {Resource: sim.GPU, Value: gpu * 1000}}
}

func (d dice) nodes(count int) (nodes []sim.NodeSpec) {
	taints := d.oneIn(2)
	for i := range count {
		node := sim.NodeSpec{
			Name:     fmt.Sprint("n", i),
			Capacity: append(pick(d, amounts(8, 32, 0), amounts(16, 32, 0), amounts(16, 64, 4)), sim.Amount{Resource: "pods", Value: pick[int64](d, 3, 110, 110)}),
			Labels:   map[string]string{"zone": pick(d, "a", "b")},
		}
		if d.gangs {
			node.Capacity[len(node.Capacity)-1].Value = pick[int64](d, 2, 3, 110) // pods, as a limit that bites
		}
		if taints && d.oneIn(4) {
			node.Taints = []corev1.Taint{{Key: "spot", Effect: pick(d, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoSchedule)}}
		}
		if start := d.seconds(600); d.churn && d.oneIn(3) {
			node.Join, node.Leave = pick(d, 0, start/2), pick(d, 0, start+900*sim.Second)
			node.Outages = []sim.Span{{Start: start, End: start + sim.Second + d.seconds(200)}}
		}
		nodes = append(nodes, node)
	}
	return nodes
}

var leafQueues = []string{"a", "b", "c", "d"}

func (d dice) queues(nodes int64) (queues []sim.QueueSpec) {
	for i, name := range append([]string{"east", "west"}, leafQueues...) {
		queue := sim.QueueSpec{Name: name, Weight: d.Int32N(4), Priority: pick[int32](d, 0, 0, 0, 1), Unreclaimable: d.oneIn(8)}
		queue.Deserved = pick(d, nil, amounts(3*nodes, 8*nodes, 1), amounts(2*nodes, 0, 0))
		queue.Capability = pick(d, nil, nil, amounts(8*nodes, 0, 2*nodes))
		queue.Guarantee = pick(d, nil, nil, nil, amounts(nodes, 0, 0))
		queue.Closed = d.odd && d.oneIn(20)
		if i >= 2 && d.hierarchy {
			queue.Parent = pick(d, "east", "west", "root")
			queue.Hierarchy, queue.HierarchyWeights = "root/"+queue.Parent+"/"+name, fmt.Sprint("1/2/", queue.Weight)
		}
		queues = append(queues, queue)
	}
	return queues
}

func (d dice) template() *sim.Template {
	if d.oneIn(10) {
		return &sim.Template{}
	}
	template := &sim.Template{
		Requests: amounts(pick[int64](d, 0, 1, 2, 4, 4, 8, 12), pick[int64](d, 1, 4, 8, 24), pick[int64](d, 0, 0, 0, 1, 2, 4)),
		Constraints: pick(d, nil, nil,
			&sim.Constraints{NodeSelector: labels.SelectorFromSet(labels.Set{"zone": "a"})},
			&sim.Constraints{Tolerations: []corev1.Toleration{{Key: "spot", Operator: corev1.TolerationOpExists}}}),
	}
	if d.odd && d.oneIn(4) {
		template.Constraints = d.sociable()
	}
	return template
}

// sociable returns constraints that depend on the other pods.
func (d dice) sociable() *sim.Constraints {
	web := map[string]string{"app": "web"}
	selector := &metav1.LabelSelector{MatchLabels: web}
	terms := []corev1.PodAffinityTerm{{LabelSelector: selector, TopologyKey: "zone"}}
	when := pick(d, corev1.DoNotSchedule, corev1.ScheduleAnyway)
	return pick(d,
		&sim.Constraints{HostPorts: []corev1.ContainerPort{{HostPort: 80}}},
		&sim.Constraints{Labels: web, Affinity: &corev1.Affinity{PodAffinity: &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}}},
		&sim.Constraints{Affinity: &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}}},
		&sim.Constraints{Labels: web, Spread: []corev1.TopologySpreadConstraint{{MaxSkew: 1, TopologyKey: "zone", WhenUnsatisfiable: when, LabelSelector: selector}}})
}

func (d dice) jobs(count int, widest int32) (jobs []sim.JobSpec) {
	var common []*sim.Template
	for range 6 {
		common = append(common, d.template())
	}
	for i := range count {
		job := sim.JobSpec{Name: fmt.Sprint("j", i), Queue: pick(d, leafQueues...), Submit: 10 * d.seconds(40), Priority: pick[int32](d, 0, 0, 1, 2)}
		for r := range pick(d, 1, 1, 1, 2) {
			role := sim.RoleSpec{
				Name: fmt.Sprint("r", r), Replicas: 1 + d.Int32N(pick(d, 1, widest)), Duration: 10 * d.seconds(30),
				Template: pick(d, pick(d, common...), pick(d, common...), d.template()),
				Priority: job.Priority + pick[int32](d, 0, 0, 0, 1), Unpreemptable: d.oneIn(10), NeverPreempts: d.oneIn(15), Critical: d.oneIn(20),
			}
			role.MinAvailable = pick(d, role.Replicas, role.Replicas, d.Int32N(role.Replicas+1))
			job.MinAvailable += role.MinAvailable
			job.Roles = append(job.Roles, role)
		}
		if d.oneIn(10) {
			job.MinAvailable = d.Int32N(job.MinAvailable + 1)
		}
		if d.gangs {
			role := job.Roles[0]
			role.Replicas = 1 + d.Int32N(widest)
			role.MinAvailable, job.MinAvailable = role.Replicas, role.Replicas
			job.Roles = []sim.RoleSpec{role}
		}
		jobs = append(jobs, job)
	}
	return jobs
}

// config returns a configuration, and whether gang decides readiness in it.
func (d dice) config() (text string, gang bool) {
	actions := pick(d, "enqueue, allocate, backfill", "enqueue, allocate, backfill", "allocate, backfill", "backfill, allocate, enqueue")
	if d.evictions {
		actions = pick(d, "enqueue, allocate, preempt, reclaim, backfill", "enqueue, allocate, preempt, reclaim, backfill",
			"allocate, backfill, preempt", "enqueue, allocate, backfill, reclaim", "reclaim, enqueue, allocate, backfill, preempt")
	}
	off := func(name string) string { return pick(d, "", ", "+name+": false") }
	drf, queues := "{name: drf"+off("enablePreemptable")+"}", pick(d, "{name: proportion}", "{name: proportion}", "{name: capacity}")
	if d.hierarchy {
		queues = fmt.Sprintf("{name: capacity, enableHierarchy: true, arguments: {ancestorReclaimLevel: %d}}", d.IntN(2))
		if d.oneIn(3) {
			drf = "{name: drf, enableHierarchy: true}"
		}
	}
	first := d.some("{name: priority}", "{name: gang"+off("enablePreemptable")+off("enableReclaimable")+pick(d, "", "", "", ", enableJobPipelined: false")+"}", "{name: conformance}")
	if d.gangs {
		first = "{name: priority}, {name: gang, enablePreemptable: false" + off("enableReclaimable") + "}"
	} else if d.oneIn(5) {
		first = pick(d, "{name: sla, arguments: {sla-waiting-time: 2m}}]\n- plugins: ["+first, first+", {name: sla, arguments: {sla-waiting-time: 1m}}")
	}
	second := d.some("{name: overcommit, arguments: {overcommit-factor: "+pick(d, "1", "1.2", "3")+"}}", drf, queues,
		fmt.Sprintf("{name: nodeorder, arguments: {leastrequested.weight: %d, mostrequested.weight: %d}}", d.IntN(3), d.IntN(3)),
		"{name: binpack, arguments: {binpack.resources: nvidia.com/gpu}}")
	if d.odd {
		actions, second = d.oddActions(), second+d.oddPlugin()
	}
	// A second allocate binds only its own placements, though the first's count towards the gang.
	gang = strings.Contains(first, "gang") && strings.Count(actions, "allocate") < 2
	return fmt.Sprintf("actions: %s\ntiers:\n- plugins: [%s]\n- plugins: [{name: predicates}, %s]\n", actions, first, second), gang
}

// oddActions returns a batch action, or Volcano's in any order and with repeats.
func (d dice) oddActions() string {
	if d.oneIn(5) {
		return pick(d, "", "enqueue, ") + pick(d, "fcfs", "greedy", "easy", "conservative")
	}
	actions := []string{"allocate", pick(d, "preempt", "reclaim")}
	for range d.IntN(4) {
		actions = append(actions, pick(d, "enqueue", "enqueue", "allocate", "backfill", "preempt", "reclaim"))
	}
	d.Shuffle(len(actions), func(i, j int) { actions[i], actions[j] = actions[j], actions[i] })
	return strings.Join(actions, ", ")
}

// oddPlugin returns nothing or, after a comma, a plugin that turns some shortcuts off.
func (d dice) oddPlugin() string {
	if d.oneIn(2) {
		return ""
	}
	return ", {name: " + pick(d, "sjf", "user-drf", "best-fit", "resource-strategy-fit",
		"bestnode, arguments: {strategy: round-robin}", "bestnode, arguments: {strategy: random}",
		"expr, arguments: {filter: node.pods < 3}", "expr, arguments: {filter: job.age > 30 || node.index > 0}",
		"expr, arguments: {score: node.free.cpu * 3.3}", "expr, arguments: {jobOrder: -job.age * job.pods}") + "}"
}

// some returns most of the plugins, now and then in another order.
func (d dice) some(plugins ...string) string {
	if d.oneIn(3) {
		d.Shuffle(len(plugins), func(i, j int) { plugins[i], plugins[j] = plugins[j], plugins[i] })
	}
	kept := plugins[:1]
	for _, plugin := range plugins[1:] {
		if !d.oneIn(8) {
			kept = append(kept, plugin)
		}
	}
	return strings.Join(kept, ", ")
}
