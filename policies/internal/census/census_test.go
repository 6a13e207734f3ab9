package census_test

import (
	"maps"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/policies/internal/census"
	pt "github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/sim"
)

func isWeb(c *sim.Constraints) bool { return c.Labels["app"] == "web" }

func plan(releasing bool) census.Plan[*census.Selection] {
	return census.Plan[*census.Selection]{
		Releasing: releasing, Uses: isWeb,
		Declare: func(x *census.Index, c *sim.Constraints, k *census.Kind[*census.Selection]) {
			k.Rules = x.Select("", corev1.PodAffinityTerm{LabelSelector: &metav1.LabelSelector{MatchLabels: c.Labels}})
			k.Join(&x.Marked, 1)
		},
	}
}

// walk counts the web pods on each node the slow way, and those that the cycle began with.
func walk(s *sim.Session, releasing bool, seen map[sim.Status]bool) (counts map[int]int64, listed map[int]bool) {
	counts, listed = map[int]int64{}, map[int]bool{}
	for _, node := range s.Nodes() {
		for _, pod := range node.Pods() {
			status := pod.Status()
			if !isWeb(pod.Shape.Constraints) || status == sim.PodReleasing && !releasing {
				continue
			}
			if seen[status] = true; status != sim.PodEvicted {
				counts[node.Index]++
			}
			listed[node.Index] = listed[node.Index] || status == sim.PodRunning || status == sim.PodEvicted || status == sim.PodReleasing
		}
	}
	return counts, listed
}

// auditor checks a census against a walk before each decision from a time on.
func auditor(t *testing.T, releasing bool, from sim.Time, seen map[sim.Status]bool) policies.Plugin {
	return policies.Plugin{Name: "audit", New: policies.Fixed(func(s *sim.Session) (hooks sim.Hooks) {
		c := census.New(s, &hooks, plan(releasing))
		audit := func(pod *sim.Pod) {
			if s.Now() < from || !isWeb(pod.Shape.Constraints) {
				return
			}
			counts, listed := walk(s, releasing, seen)
			if got := c.Of(pod.Shape).Rules.Nodes; !maps.Equal(got, counts) {
				t.Fatalf("at %v s: counted %v, want %v", s.Now().Seconds(), got, counts)
			}
			for node := range s.Nodes() {
				if c.Listed(node) != listed[node] {
					t.Fatalf("at %v s: node %d is listed: %v", s.Now().Seconds(), node, c.Listed(node))
				}
			}
		}
		hooks.Filters = []sim.Filter{{Name: "audit", Prepare: audit, Check: func(*sim.Pod, *sim.Node) string { return "" }}}
		return hooks
	})}
}

func TestCountsFollowPodsThroughEvictionsAndOutages(t *testing.T) {
	seen := map[sim.Status]bool{}
	for seed := range uint64(8) {
		registry := builtin.Registry()
		registry.Plugins = append(registry.Plugins, auditor(t, seed%4 > 0, sim.Time(seed*5)*sim.Second, seen))
		s := pt.Busy(seed, registry, strings.Replace(pt.With("name: priority", "name: audit"), "allocate,", "allocate, preempt,", 1))
		s.Nodes, s.Jobs, s.Options.Grace = s.Nodes[:5], s.Jobs[:45], 4*sim.Second
		s.Nodes[0].Outages = []sim.Span{{Start: 30 * sim.Second, End: 40 * sim.Second}}
		for i := range s.Jobs {
			job, role := &s.Jobs[i], &s.Jobs[i].Roles[0]
			job.Priority, role.Priority, job.MinAvailable, role.MinAvailable = int32(i%3), int32(i%3), 1, 1
			if i%4 > 0 {
				role.Template = &sim.Template{Requests: role.Template.Requests, Constraints: pt.Constraints(t, "labels: {app: web}")}
			}
		}
		if _, err := s.Try(t); err != nil {
			t.Fatal(err)
		}
	}
	for _, status := range []sim.Status{sim.PodPipelined, sim.PodBound, sim.PodRunning, sim.PodEvicted, sim.PodReleasing} {
		if !seen[status] {
			t.Errorf("no pod was seen with status %d", status)
		}
	}
}
