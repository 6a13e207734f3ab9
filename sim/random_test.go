package sim_test

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/scoria-sim/scoria/sim"
)

// A kind is a family of random scenarios, which are small, crowded and full of ties.
type kind struct {
	name string
	// count is how many of it a plain test runs, and widest the most pods of a role.
	count, nodes, jobs          int
	widest                      int32
	evictions, hierarchy, churn bool
	// gangs are rigid and may be preempted, so that many wait with nominated pods.
	gangs bool
	// storms are single pods, mostly of one queue, so that many hold room for a grace period.
	storms bool
	// batch scenarios run fcfs, greedy, easy or conservative.
	batch bool
	// kube scenarios run kube-scheduler, and slurm ones Slurm.
	kube, slurm bool
	// pods come late, exist before admission, work together, have budgets or belong to another scheduler.
	pods bool
	// odd scenarios have what few users write: actions in any order, shared GPUs, closed
	// queues, pod affinity, and plugins that turn some shortcuts off.
	odd bool
	// training scenarios have speeds, restores, shared work and dependencies. Those that suspend
	// run the baselines for such jobs, or an action that suspends and moves them at will.
	training, suspends bool
}

var kinds = []kind{
	{name: "plain", count: 50, nodes: 5, jobs: 50, widest: 5},
	{name: "churn", count: 40, nodes: 5, jobs: 50, widest: 5, churn: true},
	{name: "evictions", count: 40, nodes: 5, jobs: 30, widest: 4, evictions: true},
	{name: "gangs", count: 60, nodes: 8, jobs: 40, widest: 6, evictions: true, gangs: true},
	{name: "storms", count: 40, nodes: 8, jobs: 120, widest: 1, evictions: true, churn: true, gangs: true, storms: true},
	{name: "hierarchy", count: 20, nodes: 5, jobs: 30, widest: 4, evictions: true, hierarchy: true},
	{name: "everything", count: 20, nodes: 5, jobs: 30, widest: 4, evictions: true, hierarchy: true, churn: true},
	{name: "batch", count: 40, nodes: 5, jobs: 30, widest: 4, churn: true, batch: true},
	{name: "odd", count: 80, nodes: 5, jobs: 25, widest: 4, evictions: true, churn: true, odd: true},
	{name: "odd gangs", count: 44, nodes: 5, jobs: 20, widest: 5, evictions: true, gangs: true, odd: true},
	{name: "kube", count: 40, nodes: 5, jobs: 60, widest: 6, churn: true, kube: true},
	{name: "kube preemption", count: 40, nodes: 5, jobs: 50, widest: 5, evictions: true, kube: true},
	{name: "odd kube", count: 60, nodes: 5, jobs: 30, widest: 4, evictions: true, churn: true, odd: true, kube: true},
	{name: "pods", count: 40, nodes: 5, jobs: 30, widest: 4, evictions: true, churn: true, pods: true},
	{name: "odd pods", count: 40, nodes: 5, jobs: 20, widest: 4, evictions: true, hierarchy: true, churn: true, odd: true, pods: true},
	{name: "gangs of pods", count: 30, nodes: 8, jobs: 30, widest: 6, evictions: true, gangs: true, pods: true},
	{name: "batch pods", count: 20, nodes: 5, jobs: 30, widest: 4, churn: true, batch: true, pods: true},
	{name: "kube pods", count: 30, nodes: 5, jobs: 30, widest: 4, evictions: true, churn: true, kube: true, pods: true},
	{name: "slurm", count: 40, nodes: 5, jobs: 50, widest: 4, churn: true, slurm: true},
	{name: "slurm pods", count: 20, nodes: 5, jobs: 30, widest: 4, churn: true, slurm: true, pods: true},
	{name: "training", count: 20, nodes: 5, jobs: 25, widest: 4, evictions: true, churn: true, pods: true, training: true},
	{name: "odd training", count: 20, nodes: 5, jobs: 20, widest: 4, evictions: true, odd: true, training: true},
	{name: "batch training", count: 15, nodes: 5, jobs: 25, widest: 4, churn: true, batch: true, pods: true, training: true},
	{name: "kube training", count: 15, nodes: 5, jobs: 25, widest: 4, evictions: true, churn: true, kube: true, pods: true, training: true},
	{name: "slurm training", count: 15, nodes: 5, jobs: 25, widest: 4, churn: true, slurm: true, training: true},
	{name: "suspensions", count: 30, nodes: 4, jobs: 20, widest: 4, churn: true, training: true, suspends: true},
	{name: "odd suspensions", count: 20, nodes: 4, jobs: 15, widest: 4, odd: true, pods: true, training: true, suspends: true},
	{name: "sampled kube", count: 2, nodes: 130, jobs: 25, widest: 60, evictions: true, churn: true, kube: true},
	{name: "sampled", count: 4, nodes: 130, jobs: 70, widest: 40, churn: true},
	{name: "odd sampled", count: 3, nodes: 130, jobs: 15, widest: 60, evictions: true, odd: true},
	{name: "sampled evictions", count: 2, nodes: 130, jobs: 25, widest: 60, evictions: true, churn: true},
}

// A dice draws one scenario of a kind.
type dice struct {
	*rand.Rand
	kind
}

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func (d dice) seconds(below int) sim.Time { return sim.Time(d.IntN(below)) }

func (k kind) sketch(seed uint64) sketch {
	d := dice{rand.New(rand.NewPCG(seed, uint64(len(k.name)*k.count))), k}
	s := sketch{
		actions: d.actions(), tiers: d.tiers(), nodes: d.fleet(), queues: d.queues(), alike: true,
		grace: pick[sim.Time](d, 30, 20), checkpoint: pick[sim.Time](d, 0, 0, 25), seed: seed % 2 * seed,
		share: d.odd && d.oneIn(8), drop: d.oneIn(12),
	}
	if d.kube {
		s.kube, s.actions, s.tiers = d.kubeConfiguration(), "", nil
	}
	if d.slurm {
		s.slurm, s.actions, s.tiers = d.slurmConfiguration(), "", nil
	}
	var common []role
	for range 6 {
		common = append(common, d.template(s.share))
	}
	for range d.jobs {
		s.jobs = append(s.jobs, d.job(func() role { return pick(d, pick(d, common...), pick(d, common...), d.template(s.share)) }))
	}
	if d.storms {
		d.storm(&s)
	}
	if d.training {
		d.train(&s)
	}
	return s
}

func (d dice) fleet() (nodes []node) {
	taints := d.oneIn(2)
	for range d.nodes {
		n := pick(d, node{cpu: 8, mem: 32}, node{cpu: 16, mem: 32}, node{cpu: 16, mem: 64, gpu: 4000})
		n.pods, n.zone = pick[int64](d, 3, 0, 0), d.Int64N(2)
		if d.gangs {
			n.pods = pick[int64](d, 2, 3, 0)
		}
		if taints && d.oneIn(4) {
			n.taint = pick(d, "PreferNoSchedule", "NoSchedule")
		}
		if d.odd && d.oneIn(8) {
			n.reserved = 1
		}
		if d.churn && d.oneIn(3) {
			n.down, n.downFor = d.seconds(600), 1+d.seconds(200)
			n.join, n.leave = pick(d, 0, n.down/2), pick(d, 0, n.down+900)
		}
		nodes = append(nodes, n)
	}
	return nodes
}

var leafQueues = []string{"a", "b", "c", "d"}

func (d dice) queues() (queues []queue) {
	n := int64(d.nodes)
	for i, name := range append([]string{"east", "west"}, leafQueues...) {
		q := queue{name: name, weight: d.Int32N(4), priority: pick[int32](d, 0, 0, 0, 1), unreclaimable: d.oneIn(8), closed: d.odd && d.oneIn(20)}
		q.deserved = pick(d, size{}, size{3 * n, 8 * n, 1000}, size{cpu: 2 * n})
		q.capability = pick(d, size{}, size{}, size{cpu: 8 * n, gpu: 2000 * n})
		q.guarantee = pick(d, size{}, size{}, size{}, size{cpu: n})
		if i >= 2 && d.hierarchy {
			q.parent = pick(d, "east", "west", "root")
		}
		queues = append(queues, q)
	}
	return queues
}

// template returns a role with only what its pods ask for.
func (d dice) template(sharesGPUs bool) role {
	if d.oneIn(10) {
		return role{}
	}
	r := role{cpu: pick[int64](d, 0, 1, 2, 4, 4, 8, 12), mem: pick[int64](d, 1, 4, 8, 24), gpu: 1000 * pick[int64](d, 0, 0, 0, 1, 2, 4)}
	if sharesGPUs {
		r.gpu = pick[int64](d, r.gpu, 300, 700)
	}
	r.where = pick(d, "", "", "zone0", "spot")
	if d.odd && d.oneIn(4) {
		r.where = pick(d, "port", "near", "far", "spread", "soft spread", "soft spread", "soft hosts", "needs zone1", "prefers zone1", "not zone0")
	}
	if (d.kube || d.pods) && d.oneIn(4) {
		r.where = pick(d, "owned", "other profile")
	}
	return r
}

func (d dice) job(template func() role) job {
	j := job{queue: pick(d, leafQueues...), submit: 10 * d.seconds(40), priority: pick[int32](d, 0, 0, 1, 2), distinct: d.oneIn(6)}
	j.estimate = pick(d, 0, 10*d.seconds(40))
	if d.pods {
		j.together, j.plain, j.queue = d.oneIn(2), d.oneIn(2), pick(d, j.queue, j.queue, j.queue, j.queue, sim.NoQueue)
	}
	roles, minimum := pick(d, 1, 1, 1, 2), int32(0)
	for range roles {
		r := template()
		r.n, r.duration, r.priority = 1+d.Int32N(pick(d, 1, d.widest)), 10*d.seconds(30), pick[int32](d, 0, 0, 0, 1)
		r.spare, r.stagger = pick(d, 0, 0, d.Int32N(r.n+1)), pick[sim.Time](d, 0, 0, 0, 20)
		r.unpreemptable, r.neverPreempts, r.critical, r.roleless = d.oneIn(10), d.oneIn(15), d.oneIn(20), d.oneIn(6)
		if d.pods {
			r.delay, r.lag, r.parallelism = pick[sim.Time](d, 0, 0, 0, 50), pick[sim.Time](d, 0, 0, 0, 30), pick[int32](d, 0, 0, 0, 0, 0, 2)
			r.ordered = r.parallelism == 0 && d.oneIn(8)
		}
		if d.gangs {
			r.n, r.spare = 1+d.Int32N(d.widest), 0
			j.roles = []role{r}
			return j
		}
		j.roles, j.spare, minimum = append(j.roles, r), j.spare+r.spare, minimum+r.n-r.spare
	}
	if d.oneIn(10) {
		j.spare += d.Int32N(minimum + 1)
	}
	return j
}

func (d dice) actions() string {
	switch {
	case d.batch || d.odd && d.oneIn(6):
		actions := pick(d, "", "enqueue, ") + pick(d, "fcfs", "greedy", "easy", "conservative")
		if d.evictions {
			actions += pick(d, "", ", preempt", ", reclaim")
		}
		return actions
	case d.odd:
		actions := []string{"allocate", pick(d, "preempt", "reclaim")}
		for range d.IntN(4) {
			actions = append(actions, pick(d, "enqueue", "enqueue", "allocate", "backfill", "preempt", "reclaim"))
		}
		d.Shuffle(len(actions), func(i, j int) { actions[i], actions[j] = actions[j], actions[i] })
		return strings.Join(actions, ", ")
	case d.evictions:
		return pick(d, "enqueue, allocate, preempt, reclaim, backfill", "enqueue, allocate, preempt, reclaim, backfill",
			"allocate, backfill, preempt", "enqueue, allocate, backfill, reclaim", "reclaim, enqueue, allocate, backfill, preempt")
	}
	return pick(d, "enqueue, allocate, backfill", "enqueue, allocate, backfill", "allocate, backfill", "backfill, allocate, enqueue")
}

func (d dice) tiers() [][]string {
	off := func(name string) string { return pick(d, "", ", "+name+": false") }
	drf, queues := "drf"+off("enablePreemptable"), pick(d, "proportion", "proportion", "capacity")
	if d.hierarchy {
		queues = fmt.Sprintf("capacity, enableHierarchy: true, arguments: {ancestorReclaimLevel: %d}", d.IntN(2))
		drf = pick(d, drf, drf, "drf, enableHierarchy: true")
	}
	first := d.some("priority", "gang"+off("enablePreemptable")+off("enableReclaimable")+pick(d, "", "", "", ", enableJobPipelined: false"), "conformance")
	second := append([]string{"predicates"}, d.some("overcommit, arguments: {overcommit-factor: "+pick(d, "1", "1.2", "3")+"}", drf, queues,
		fmt.Sprintf("nodeorder, arguments: {leastrequested.weight: %d, mostrequested.weight: %d}", d.IntN(3), d.IntN(3)),
		"binpack, arguments: {binpack.resources: nvidia.com/gpu}")...)
	if d.odd && d.oneIn(2) {
		second = append(second, pick(d, "sjf", "user-drf", "best-fit", "resource-strategy-fit",
			"bestnode, arguments: {strategy: round-robin}", "bestnode, arguments: {strategy: random}",
			"expr, arguments: {filter: node.pods < 3}", "expr, arguments: {filter: job.age > 30 || node.index > 0}",
			`expr, arguments: {filter: queue.name != "a" || node.labels.zone != "0"}`, "expr, arguments: {filter: node.pods < 2 + job.priority}",
			"expr, arguments: {score: node.index * (job.priority - 1) * 9}",
			"expr, arguments: {score: node.free.cpu * 3.3}", "expr, arguments: {jobOrder: -job.age * job.pods}"))
	}
	if d.pods && d.oneIn(3) {
		first = append(first, "pdb")
	}
	if d.gangs {
		return [][]string{{"priority", "gang, enablePreemptable: false" + off("enableReclaimable")}, second}
	}
	if d.oneIn(10) {
		return [][]string{{"sla, arguments: {sla-waiting-time: 2m}"}, first, second}
	}
	if d.oneIn(10) {
		first = append(first, "sla, arguments: {sla-waiting-time: 1m}")
	}
	return [][]string{first, second}
}

// some returns most of the plugins, now and then in another order.
func (d dice) some(plugins ...string) []string {
	if d.oneIn(3) {
		d.Shuffle(len(plugins), func(i, j int) { plugins[i], plugins[j] = plugins[j], plugins[i] })
	}
	kept := plugins[:1]
	for _, plugin := range plugins[1:] {
		if !d.oneIn(8) {
			kept = append(kept, plugin)
		}
	}
	return kept
}

func (d dice) kubeConfiguration() string {
	profile := func(name string) string {
		disabled, enabled := pick(d, "", "{name: NodeResourcesBalancedAllocation}"), ""
		if !d.evictions {
			disabled = "{name: DefaultPreemption}"
		}
		args := "{name: NodeResourcesFit, args: {scoringStrategy: {type: " + pick(d, "LeastAllocated", "MostAllocated",
			"MostAllocated, resources: [{name: cpu}, {name: nvidia.com/gpu, weight: 3}]",
			"RequestedToCapacityRatio, requestedToCapacityRatio: {shape: [{utilization: 20, score: 0}, {utilization: 90, score: 10}]}") + "}}}" +
			pick(d, "", ", {name: DefaultPreemption, args: {minCandidateNodesAbsolute: 2}}") +
			pick(d, "", ", {name: NodeResourcesBalancedAllocation, args: {resources: [{name: memory}, {name: cpu}, {name: nvidia.com/gpu}]}}")
		if d.odd && d.oneIn(2) {
			own := pick(d, "sjf", "user-drf", "bestnode, args: {strategy: random}", "expr, args: {filter: node.pods < 3}",
				"expr, args: {filter: job.age > 30 || node.index > 0}", "expr, args: {score: node.free.cpu * 3.3}",
				"PodTopologySpread, args: {defaultingType: List, defaultConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]}")
			enabled, args = "{name: "+strings.Split(own, ",")[0]+"}", args+", {name: "+own+"}"
		}
		return fmt.Sprintf("{schedulerName: %s, plugins: {multiPoint: {enabled: [%s], disabled: [%s]}}, pluginConfig: [%s]}", name, enabled, disabled, args)
	}
	profiles := profile("default-scheduler")
	if d.oneIn(3) {
		profiles += ", " + profile("other")
	}
	return "podMaxBackoffSeconds: " + pick(d, "1", "10", "60") + ", profiles: [" + profiles + "]"
}

func (d dice) slurmConfiguration() string {
	return strings.Join([]string{
		"SelectType=select/cons_tres", "SelectTypeParameters=" + pick(d, "CR_Core_Memory", "CR_CPU_Memory"),
		"SchedulerType=" + pick(d, "sched/backfill", "sched/backfill", "sched/builtin"),
		"SchedulerParameters=" + pick(d, "bf_window=1440", "bf_window=3,bf_resolution=30", "bf_max_job_test=4,default_queue_depth=2", "bf_max_job_user=2"),
		"PriorityType=" + pick(d, "priority/multifactor", "priority/multifactor", "priority/basic"), "PriorityCalcPeriod=" + pick(d, "1", "5"),
		"PriorityMaxAge=10", "PriorityDecayHalfLife=" + pick(d, "5", "7-0"),
		"PriorityWeightAge=" + pick(d, "0", "1000"), "PriorityWeightFairshare=" + pick(d, "0", "5000"), "PriorityWeightJobSize=" + pick(d, "0", "2000"),
	}, "\n")
}
