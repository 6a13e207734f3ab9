package sim_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/scoria-sim/scoria/sim"
)

// A sketch is a scenario in few words: CPUs in cores, memory in GiB, GPUs in thousandths
// and times in seconds.
type sketch struct {
	actions     string
	tiers       [][]string
	nodes       []node
	queues      []sim.QueueSpec
	jobs        []job
	grace       sim.Time
	share, drop bool
}

type node struct {
	cpu, mem, gpu, pods, zone, reserved int64
	join, down, downFor                 sim.Time
}

type job struct {
	queue                     string
	submit, maxWait, estimate sim.Time
	// spare is how many pods it has above its minimum.
	priority, spare int32
	roles           []role
}

type role struct {
	n, spare, priority int32
	// Each pod runs for stagger longer than the one before.
	duration, stagger                     sim.Time
	cpu, mem, gpu                         int64
	inZone0, unpreemptable, neverPreempts bool
}

func thousandths(cpu, mem, gpu int64) sim.Amounts {
	return append(amounts(cpu, mem, 0)[:2], sim.Amount{Resource: sim.GPU, Value: gpu})
}

func (n node) spec(index int) sim.NodeSpec {
	spec := sim.NodeSpec{
		Name: fmt.Sprint("n", index), Join: n.join * sim.Second, Labels: map[string]string{"zone": fmt.Sprint(n.zone)},
		Capacity: append(thousandths(n.cpu, n.mem, n.gpu), sim.Amount{Resource: "pods", Value: cmp.Or(n.pods, 110)}),
	}
	if n.downFor > 0 {
		spec.Outages = []sim.Span{{Start: n.down * sim.Second, End: (n.down + n.downFor) * sim.Second}}
	}
	if n.reserved > 0 {
		spec.Reserved = append(amounts(n.reserved, 0, 0), sim.Amount{Resource: "pods", Value: 1})
	}
	return spec
}

var zone0 = &sim.Constraints{NodeSelector: labels.SelectorFromSet(labels.Set{"zone": "0"})}

func (j job) spec(index int) sim.JobSpec {
	spec := sim.JobSpec{
		Name: fmt.Sprint("j", index), Queue: j.queue, Priority: j.priority, MinAvailable: -j.spare,
		Submit: j.submit * sim.Second, MaxWait: j.maxWait * sim.Second, Estimate: j.estimate * sim.Second,
	}
	for i, r := range j.roles {
		made := sim.RoleSpec{
			Name: fmt.Sprint("r", i), Replicas: r.n, MinAvailable: r.n - r.spare, Priority: j.priority + r.priority,
			Duration: r.duration * sim.Second, Template: &sim.Template{Requests: thousandths(r.cpu, r.mem, r.gpu)},
			Unpreemptable: r.unpreemptable, NeverPreempts: r.neverPreempts,
		}
		if r.inZone0 {
			made.Template.Constraints = zone0
		}
		for pod := int32(0); r.stagger > 0 && pod < r.n; pod++ {
			duration := (r.duration + sim.Time(pod)*r.stagger) * sim.Second
			made.Pods = append(made.Pods, sim.PodSpec{Name: fmt.Sprint(spec.Name, made.Name, "p", pod), Duration: duration})
		}
		spec.Roles, spec.MinAvailable = append(spec.Roles, made), spec.MinAvailable+r.n
	}
	return spec
}

// check requires that the runs with and without shortcuts end, and agree.
func (k sketch) check(t *testing.T) {
	t.Helper()
	var nodes []sim.NodeSpec
	for i, n := range k.nodes {
		nodes = append(nodes, n.spec(i))
	}
	var jobs []sim.JobSpec
	for i, j := range k.jobs {
		jobs = append(jobs, j.spec(i))
	}
	text := "actions: " + k.actions + "\ntiers:\n"
	for _, tier := range k.tiers {
		text += "- plugins: [{name: " + strings.Join(tier, "}, {name: ") + "}]\n"
	}
	ending := scheduler(t, text)
	ending.Tiers = append(ending.Tiers, []sim.Plugin{{Name: "limit", Open: func(s *sim.Session) sim.Hooks {
		return sim.Hooks{BeginCycle: func() {
			if s.Cycle() > 1000 {
				panic("the run does not end")
			}
		}}
	}}})
	options := sim.Options{Grace: k.grace * sim.Second, ShareGPUs: k.share, DropWaiting: k.drop}
	checkRunsAgree(t, must(sim.NewWorld(nodes, jobs, k.queues))(t), ending, options, 1)
}
