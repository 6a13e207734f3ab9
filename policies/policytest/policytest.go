// Package policytest runs small scenarios for the tests of policies.
package policytest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/sim"
)

// Size returns an amount of CPUs, GiB of memory and GPUs.
func Size(cpus, gib, gpus int64) sim.Amounts {
	amounts := sim.Amounts{{Resource: "cpu", Value: cpus * 1000}, {Resource: "memory", Value: gib << 30}}
	if gpus > 0 {
		amounts = append(amounts, sim.Amount{Resource: sim.GPU, Value: gpus * 1000})
	}
	return amounts
}

// Fleet returns a node of each size, named a, b, c and so on.
func Fleet(sizes ...sim.Amounts) []sim.NodeSpec {
	nodes := make([]sim.NodeSpec, len(sizes))
	for i, size := range sizes {
		nodes[i] = sim.NodeSpec{Name: string(rune('a' + i)), Capacity: append(slices.Clone(size), sim.Amount{Resource: "pods", Value: 110})}
	}
	return nodes
}

// Jobs returns a job of one pod for each size. They are named j0, j1 and so on,
// arrive a second apart and run for an hour.
func Jobs(sizes ...sim.Amounts) []sim.JobSpec {
	jobs := make([]sim.JobSpec, len(sizes))
	for i, size := range sizes {
		jobs[i] = sim.JobSpec{
			Name: fmt.Sprint("j", i), Submit: sim.Time(i) * sim.Second, MinAvailable: 1,
			Roles: []sim.RoleSpec{{Name: "main", Replicas: 1, MinAvailable: 1, Duration: sim.Hour, Template: &sim.Template{Requests: size}}},
		}
	}
	return jobs
}

// Times returns a size n times over.
func Times(n int, size sim.Amounts) []sim.Amounts { return slices.Repeat([]sim.Amounts{size}, n) }

// With returns a configuration of gang and predicates, followed by the given
// entries, each in YAML's flow style.
func With(entries ...string) string {
	return "actions: enqueue, allocate, backfill\ntiers:\n- plugins:\n  - name: gang\n  - name: predicates\n  - " + strings.Join(entries, "\n  - ") + "\n"
}

// A Scenario is all that a run needs.
type Scenario struct {
	Registry policies.Registry
	Config   string
	Nodes    []sim.NodeSpec
	Jobs     []sim.JobSpec
	Speeds   []sim.Speed
	Options  sim.Options
}

// Try runs the scenario.
func (s Scenario) Try(t testing.TB) (*sim.Record, error) {
	t.Helper()
	scheduler, err := builtin.Formats.Parse("test", []byte(s.Config), s.Registry).Scheduler()
	if err != nil {
		t.Fatal(err)
	}
	world, err := sim.NewWorld(s.Nodes, s.Jobs, nil, s.Speeds...)
	if err != nil {
		t.Fatal(err)
	}
	return sim.Run(t.Context(), world, scheduler, s.Options)
}

// Run runs the scenario with and without the shortcuts, which must agree.
func (s Scenario) Run(t testing.TB) *sim.Record {
	t.Helper()
	var records []*sim.Record
	for _, s.Options.Exhaustive = range []bool{false, true} {
		record, err := s.Try(t)
		if err != nil {
			t.Fatal(err)
		}
		records = append(records, record)
	}
	if !slices.Equal(records[0].Stays, records[1].Stays) {
		t.Fatalf("the shortcuts change the placements under\n%s", s.Config)
	}
	return records[0]
}

// Placements returns the names of the nodes that pods were bound to, in order, as in "aabc".
func (s Scenario) Placements(t testing.TB) string {
	t.Helper()
	var names strings.Builder
	for _, stay := range s.Run(t).Stays {
		names.WriteString(s.Nodes[stay.Node].Name)
	}
	return names.String()
}

// Decision returns how the node was chosen for the first pod of the named job.
func (s Scenario) Decision(t testing.TB, job string) *sim.Decision {
	t.Helper()
	var decisions []*sim.Decision
	s.Options.Observer = sim.Observer{
		Wants:   func(pod *sim.Pod) bool { return pod.Job.Spec.Name == job },
		Decided: func(d *sim.Decision) { decisions = append(decisions, d) },
	}
	if _, err := s.Try(t); err != nil || len(decisions) == 0 {
		t.Fatalf("no decision for job %s: %v", job, err)
	}
	return decisions[0]
}

// Busy returns a seeded scenario in which gangs of a few shapes queue for unlike
// nodes, so that attempts fail and answers are cached.
func Busy(seed uint64, registry policies.Registry, configuration string) Scenario {
	random := rand.New(rand.NewPCG(seed, 0))
	var sizes []sim.Amounts
	for range 12 {
		sizes = append(sizes, Size(8<<random.IntN(3), 32<<random.IntN(2), 4*random.Int64N(3)))
	}
	nodes := Fleet(sizes...)
	for i := range nodes {
		nodes[i].Labels = map[string]string{"zone": fmt.Sprint(i % 3)}
		if i%4 == 0 {
			nodes[i].Taints = []corev1.Taint{{Key: "spot", Effect: corev1.TaintEffectPreferNoSchedule}}
		}
	}
	templates := []*sim.Template{{}}
	for range 5 {
		templates = append(templates, &sim.Template{Requests: Size(1+random.Int64N(8), 1+random.Int64N(24), random.Int64N(3))})
	}
	jobs := Jobs(Times(120, nil)...)
	for i := range jobs {
		job, role := &jobs[i], &jobs[i].Roles[0]
		role.Template, role.Duration = templates[random.IntN(len(templates))], sim.Time(5+random.IntN(60))*sim.Second
		role.Replicas = 1 + random.Int32N(4)
		role.MinAvailable, job.MinAvailable = role.Replicas, role.Replicas
		job.Queue = fmt.Sprint("q", random.IntN(2))
	}
	return Scenario{Registry: registry, Config: configuration, Nodes: nodes, Jobs: jobs}
}

// Recipe returns the text of a built-in configuration.
func Recipe(t testing.TB, name string) string {
	t.Helper()
	recipe, found := builtin.Formats.FindRecipe(name)
	if !found {
		t.Fatalf("there is no recipe %s", name)
	}
	return recipe.Text
}

// Share returns a size of one GiB with so many CPUs and thousandths of a GPU.
func Share(cpus, thousandths int64) sim.Amounts {
	return append(Size(cpus, 1, 0), sim.Amount{Resource: sim.GPU, Value: thousandths})
}
