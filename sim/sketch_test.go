package sim_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
)

// A sketch is a scenario in few words: CPUs in cores, memory in GiB, GPUs in thousandths
// and times in seconds. Zero is always the plain value, which is what shrinking aims at.
type sketch struct {
	// kube, if not empty, has the fields of a KubeSchedulerConfiguration, and slurm the text of a slurm.conf,
	// in place of actions and tiers.
	kube, slurm, actions string
	tiers                [][]string
	nodes                []node
	queues               []queue
	jobs                 []job
	grace, checkpoint    sim.Time
	seed                 uint64
	speeds               []speed
	restore              sim.Time
	// interference slows pods that share a node.
	interference bool
	// share is ShareGPUs, drop is DropWaiting, and alike has like roles share a template.
	share, drop, alike bool
}

type node struct {
	cpu, mem, gpu, pods, zone, reserved int64
	model                               int64
	join, leave, down, downFor          sim.Time
	taint                               string
}

type queue struct {
	name, parent                    string
	weight, priority                int32
	deserved, capability, guarantee size
	unreclaimable, closed           bool
}

// A size leaves out the resources that are 0.
type size struct{ cpu, mem, gpu int64 }

type job struct {
	queue                     string
	submit, maxWait, estimate sim.Time
	// spare is how many pods it has above its minimum.
	priority, spare           int32
	distinct, together, plain bool
	roles                     []role
	profile                   int64
	shares                    bool
	// after indexes earlier jobs.
	after []int32
	pause sim.Time
}

type role struct {
	n, spare, priority int32
	// Each pod runs for stagger longer than the one before.
	duration, stagger sim.Time
	// Each pod arrives after delay, and lag after the one before.
	delay, lag  sim.Time
	parallelism int32
	// A dependent role depends on the first.
	ordered, dependent bool
	cpu, mem, gpu      int64
	// where is a key of constraints.
	where                                            string
	unpreemptable, neverPreempts, critical, roleless bool
}

var constraints = func() map[string]*sim.Constraints {
	web := map[string]string{"app": "web"}
	selector := &metav1.LabelSelector{MatchLabels: web}
	terms := []corev1.PodAffinityTerm{{LabelSelector: selector, TopologyKey: "zone"}}
	spread := func(when corev1.UnsatisfiableConstraintAction) []corev1.TopologySpreadConstraint {
		return []corev1.TopologySpreadConstraint{{MaxSkew: 1, TopologyKey: "zone", WhenUnsatisfiable: when, LabelSelector: selector}}
	}
	zone1 := corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: "zone", Operator: corev1.NodeSelectorOpIn, Values: []string{"1"}}}}
	notZone0, _ := labels.Parse("zone, zone notin (0)")
	return map[string]*sim.Constraints{
		"needs zone1": {Affinity: &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{zone1}},
		}}},
		"prefers zone1": {Affinity: &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
			PreferredDuringSchedulingIgnoredDuringExecution: []corev1.PreferredSchedulingTerm{{Weight: 5, Preference: zone1}},
		}}},
		"soft hosts": {Labels: web, Spread: []corev1.TopologySpreadConstraint{
			{MaxSkew: 1, TopologyKey: corev1.LabelHostname, WhenUnsatisfiable: corev1.ScheduleAnyway, LabelSelector: selector},
		}},
		"not zone0":     {NodeSelector: notZone0},
		"zone0":         {NodeSelector: labels.SelectorFromSet(labels.Set{"zone": "0"})},
		"spot":          {Tolerations: []corev1.Toleration{{Key: "spot", Operator: corev1.TolerationOpExists}}},
		"port":          {HostPorts: []corev1.ContainerPort{{HostPort: 80}}},
		"near":          {Labels: web, Affinity: &corev1.Affinity{PodAffinity: &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}}},
		"far":           {Affinity: &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}}},
		"owned":         {Labels: web, Owner: selector, Budgets: []*sim.Budget{{MaxUnavailable: new(intstr.FromInt32(1))}}},
		"other profile": {Scheduler: "other"},
		"spread":        {Labels: web, Spread: spread(corev1.DoNotSchedule)},
		"soft spread":   {Labels: web, Spread: spread(corev1.ScheduleAnyway)},
	}
}()

func amounts(cpu, gib int64) sim.Amounts { return thousandths(cpu, gib, 0) }

func thousandths(cpu, gib, gpu int64) sim.Amounts {
	return sim.Amounts{{Resource: "cpu", Value: cpu * 1000}, {Resource: "memory", Value: gib << 30}, {Resource: sim.GPU, Value: gpu}}
}

func (s size) amounts() sim.Amounts {
	if s == (size{}) {
		return nil
	}
	return slices.DeleteFunc(thousandths(s.cpu, s.mem, s.gpu), func(a sim.Amount) bool { return a.Value == 0 })
}

func (n node) spec(index int) sim.NodeSpec {
	spec := sim.NodeSpec{
		Name: fmt.Sprint("n", index), Join: n.join * sim.Second, Leave: n.leave * sim.Second, Labels: map[string]string{"zone": fmt.Sprint(n.zone)},
		Capacity: append(thousandths(n.cpu, n.mem, n.gpu), sim.Amount{Resource: "pods", Value: cmp.Or(n.pods, 110)}),
	}
	spec.Labels[corev1.LabelHostname] = spec.Name
	if n.model > 0 {
		spec.Labels[world.ModelLabel] = numbered("m", n.model)
	}
	if n.downFor > 0 {
		spec.Outages = []sim.Span{{Start: n.down * sim.Second, End: (n.down + n.downFor) * sim.Second}}
	}
	if n.reserved > 0 {
		spec.Reserved = append(amounts(n.reserved, 0), sim.Amount{Resource: "pods", Value: 1})
	}
	if n.taint != "" {
		spec.Taints = []corev1.Taint{{Key: "spot", Effect: corev1.TaintEffect(n.taint)}}
	}
	return spec
}

func (q queue) spec(int) sim.QueueSpec {
	spec := sim.QueueSpec{
		Name: q.name, Parent: q.parent, Weight: q.weight, Priority: q.priority, Unreclaimable: q.unreclaimable, Closed: q.closed,
		Deserved: q.deserved.amounts(), Capability: q.capability.amounts(), Guarantee: q.guarantee.amounts(),
	}
	if q.parent != "" {
		spec.Hierarchy, spec.HierarchyWeights = "root/"+q.parent+"/"+q.name, fmt.Sprint("1/2/", q.weight)
	}
	return spec
}

func (j job) spec(index int, template func(role) *sim.Template) sim.JobSpec {
	spec := sim.JobSpec{
		Name: fmt.Sprint("j", index), Queue: j.queue, Priority: j.priority, MinAvailable: -j.spare, DistinctNodes: j.distinct,
		Together: j.together, PlainPods: j.plain, SharesWork: j.shares,
		Submit: j.submit * sim.Second, MaxWait: j.maxWait * sim.Second, Estimate: j.estimate * sim.Second,
	}
	if j.profile > 0 || j.after != nil {
		after := specs(j.after, func(other int32, _ int) string { return fmt.Sprint("j", other) })
		spec.Traits = &sim.Traits{Profile: numbered("p", j.profile), After: after, Pause: j.pause * sim.Second}
	}
	for i, r := range j.roles {
		made := sim.RoleSpec{
			Name: fmt.Sprint("r", i), Replicas: r.n, MinAvailable: r.n - r.spare, Priority: j.priority + r.priority,
			Duration: r.duration * sim.Second, Template: template(r), Delay: r.delay * sim.Second, Parallelism: r.parallelism, Ordered: r.ordered,
			Unpreemptable: r.unpreemptable, NeverPreempts: r.neverPreempts, Critical: r.critical, Roleless: r.roleless,
		}
		if r.dependent {
			made.DependsOn = &sim.DependsOn{Roles: []string{"r0"}}
		}
		for pod := int32(0); r.stagger+r.lag > 0 && pod < r.n; pod++ {
			duration, delay := (r.duration+sim.Time(pod)*r.stagger)*sim.Second, (r.delay+sim.Time(pod)*r.lag)*sim.Second
			made.Pods = append(made.Pods, sim.PodSpec{Name: fmt.Sprint(spec.Name, made.Name, "p", pod), Duration: duration, Delay: delay})
		}
		spec.Roles, spec.MinAvailable = append(spec.Roles, made), spec.MinAvailable+r.n
	}
	return spec
}

func specs[T, Spec any](list []T, spec func(T, int) Spec) (made []Spec) {
	for i, item := range list {
		made = append(made, spec(item, i))
	}
	return made
}

func (k sketch) world() (*sim.World, error) {
	templates := map[role]*sim.Template{}
	template := func(r role) *sim.Template {
		key := role{cpu: r.cpu, mem: r.mem, gpu: r.gpu, where: r.where}
		if templates[key] == nil || !k.alike {
			templates[key] = &sim.Template{Requests: thousandths(r.cpu, r.mem, r.gpu), Constraints: constraints[r.where]}
		}
		return templates[key]
	}
	jobs := specs(k.jobs, func(j job, index int) sim.JobSpec { return j.spec(index, template) })
	if k.interference && len(k.speeds) == 0 {
		k.speeds = []speed{{tenths: 10}} // so that the world counts as paced
	}
	return sim.NewWorld(specs(k.nodes, node.spec), jobs, specs(k.queues, queue.spec), specs(k.speeds, speed.spec)...)
}

func (k sketch) scheduler() (sim.Scheduler, error) {
	text := "actions: " + k.actions + "\ntiers:\n"
	for _, tier := range k.tiers {
		if len(tier) > 0 {
			text += "- plugins: [{name: " + strings.Join(tier, "}, {name: ") + "}]\n"
		}
	}
	if k.kube != "" {
		text = "{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, " + k.kube + "}"
	}
	registry := builtin.Registry()
	registry.Actions = append(registry.Actions, shuffle)
	scheduler, err := builtin.Formats.Parse("test", []byte(cmp.Or(k.slurm, text)), registry).Scheduler()
	if k.interference {
		scheduler.Tiers = append(scheduler.Tiers, []sim.Plugin{{Name: "interference", Trusted: true, Open: interfere}})
	}
	return scheduler, err
}

func (k sketch) options() sim.Options {
	options := sim.Options{Grace: k.grace * sim.Second, Checkpoint: k.checkpoint * sim.Second, ShareGPUs: k.share, DropWaiting: k.drop}
	options.Restore = k.restore * sim.Second
	if k.seed > 0 {
		options.Seed = &k.seed
	}
	return options
}

// startsWholeGangs reports whether no job may start with less than its minimum. A second
// placing action binds only its own placements, though the first's count towards the gang.
func (k sketch) startsWholeGangs() bool {
	return k.slurm != "" || strings.Contains(fmt.Sprint(k.tiers), "gang") && strings.Count(k.actions, "allocate") < 2
}
