package predicates_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/scoria-sim/scoria/policies/builtin"
	pt "github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/sim"
)

func preferred(kind, term string) string {
	return fmt.Sprintf("affinity: {%s: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 40, %s}]}}", kind, term)
}

func rules() []string {
	return []string{
		web, port80, "images: [torch]", spread(""), web + ", " + near(byZone), web + ", " + apart(byHost),
		web + ", spread: [{maxSkew: 2, whenUnsatisfiable: ScheduleAnyway, " + byZone + "}]",
		onNodes("{matchExpressions: [{key: zone, operator: NotIn, values: [z0]}]}"),
		preferred("nodeAffinity", "preference: {matchExpressions: [{key: zone, operator: In, values: [z1]}]}"),
		preferred("podAffinity", "podAffinityTerm: {"+byZone+"}"),
		preferred("podAntiAffinity", "podAffinityTerm: {"+byHost+"}"),
	}
}

// crowded returns gangs of up to two roles with the given rules, arriving faster
// than the fleet can run them.
func crowded(t testing.TB, seed uint64, nodes, jobs int, rules []string) pt.Scenario {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 1))
	s := pt.Scenario{
		Registry: builtin.Registry(), Options: sim.Options{Grace: 3 * sim.Second},
		Config: pt.With("name: priority", "name: nodeorder", "name: binpack"),
		Nodes:  pt.Fleet(pt.Times(nodes, pt.Size(8, 32, 0))...), Jobs: pt.Jobs(pt.Times(jobs, nil)...),
	}
	for i := range s.Nodes {
		node := &s.Nodes[i]
		node.Name = fmt.Sprint("n", i)
		node.Labels = map[string]string{"kubernetes.io/hostname": node.Name, "zone": fmt.Sprint("z", i%4)}
		if i%3 == 0 {
			node.Images = []corev1.ContainerImage{{Names: []string{"torch:latest"}, SizeBytes: 2 << 30}}
		}
		if i%5 == 0 {
			node.Capacity = append(node.Capacity, sim.Amount{Resource: sim.GPU, Value: 2000})
		}
	}
	var templates []*sim.Template
	for _, rule := range rules {
		templates = append(templates, &sim.Template{Requests: pt.Size(2+random.Int64N(6), 1+random.Int64N(16), random.Int64N(6)/5), Constraints: pt.Constraints(t, rule)})
	}
	for i := range s.Jobs {
		job := &s.Jobs[i]
		job.Submit, job.Priority, job.MinAvailable, job.Roles = sim.Time(i/2*2)*sim.Second, random.Int32N(3), 0, nil
		for r := range 1 + random.IntN(2) {
			role := sim.RoleSpec{
				Name: fmt.Sprint("r", r), Replicas: 1 + random.Int32N(4), Priority: job.Priority,
				Duration: sim.Time(1+random.IntN(nodes)) * sim.Second, Template: templates[random.IntN(len(templates))],
			}
			role.MinAvailable = 1 + random.Int32N(role.Replicas)
			job.Roles, job.MinAvailable = append(job.Roles, role), job.MinAvailable+role.MinAvailable
		}
	}
	return s
}

func TestShortcutsChangeNothingUnderConstraints(t *testing.T) {
	const strategy = `  - {name: resource-strategy-fit, arguments: {sra: {enable: true, weight: 2, resources: nvidia.com/gpu},
      proportional: {enable: true, resources: nvidia.com/gpu}}}`
	for seed := range uint64(24) {
		s := crowded(t, seed, 16, 50, append(rules(), "", ""))
		if seed >= 20 {
			s = crowded(t, seed, 170, 70, append(rules(), "", ""))
		}
		if seed%2 == 1 || seed > 20 {
			s.Options.Seed = &seed
		}
		if seed%3 == 0 {
			s.Nodes[3].Outages, s.Nodes[4].Join = []sim.Span{{Start: 9 * sim.Second, End: 30 * sim.Second}}, 20*sim.Second
		}
		if seed%4 < 2 {
			s.Config = strings.Replace(s.Config, "allocate,", "allocate, preempt,", 1)
		}
		if seed%5 == 0 {
			s.Config += strategy
		}
		if stays := len(s.Run(t).Stays); stays < len(s.Jobs) {
			t.Errorf("seed %d: only %d pods ran", seed, stays)
		}
	}
}

func BenchmarkConstrainedPods(b *testing.B) {
	for name, rules := range map[string][]string{"none": times(len(rules()), ""), "all": rules()} {
		b.Run(name, func(b *testing.B) {
			s, pods := crowded(b, 1, 1000, 2000, rules), 0
			for i := range s.Jobs {
				s.Jobs[i].Submit *= 8 // so that few wait
			}
			for b.Loop() {
				record, err := s.Try(b)
				if err != nil {
					b.Fatal(err)
				}
				pods += len(record.Stays)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(pods), "ns/pod")
		})
	}
}
