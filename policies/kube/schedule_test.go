package kube_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/builtin"
	pt "github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/sim"
)

// scenario takes the fields of one profile.
func scenario(profile string, nodes []sim.NodeSpec, jobs []sim.JobSpec) pt.Scenario {
	return pt.Scenario{Registry: builtin.Registry(), Config: header + "profiles: [{" + profile + "}]", Nodes: nodes, Jobs: jobs, Options: sim.Options{Grace: 30 * sim.Second}}
}

func cpus(n int64) sim.Amounts { return pt.Size(n, 1, 0) }

func TestBudgetsSteerPreemption(t *testing.T) {
	// The pods on b started later, so they would go first.
	for minAvailable, want := range map[string]string{"0": "abb", "1": "aba", "100%": "aba"} {
		jobs := pt.Jobs(pt.Times(3, cpus(8))...)
		jobs[1].Roles[0].Template = &sim.Template{Requests: cpus(8), Constraints: &sim.Constraints{Budgets: []*sim.Budget{{MinAvailable: new(intstr.Parse(minAvailable))}}}}
		jobs[2].Roles[0].Priority = 1
		if got := scenario("", pt.Zoned("ab"), jobs).Placements(t); got[:3] != want {
			t.Errorf("with minAvailable %s, the pods go to %s, want %s first", minAvailable, got, want)
		}
	}
}

func TestABudgetYieldsIfItMust(t *testing.T) {
	jobs := pt.Jobs(cpus(4), cpus(4), cpus(4), cpus(8))
	jobs[1].Roles[0].Template = &sim.Template{Requests: cpus(4), Constraints: &sim.Constraints{Budgets: []*sim.Budget{{MaxUnavailable: new(intstr.FromInt32(0))}}}}
	jobs[2].Roles[0].Priority, jobs[3].Roles[0].Priority, jobs[3].Submit = 1, 2, sim.Minute
	stays := scenario("", pt.Zoned("a"), jobs).Run(t).Stays
	if stays[0].End != 32*sim.Second || stays[1].End != 90*sim.Second {
		t.Errorf("want the older pod evicted first, and the protected one only for the pod that needs the whole node: %+v", stays)
	}
}

func TestSamples(t *testing.T) {
	// Packing would put every pod on one node, but each sample is the next hundred nodes, or the next 150.
	for percentage, want := range map[int][]int32{10: {0, 1, 2, 0}, 50: {0, 1, 0, 1}, 100: {0, 0, 0, 0}} {
		nodes := pt.Fleet(pt.Times(300, cpus(8))...)
		s := scenario(fmt.Sprintf("percentageOfNodesToScore: %d, pluginConfig: [{name: NodeResourcesFit, args: {scoringStrategy: {type: MostAllocated}}}],"+
			"plugins: {score: {disabled: [{name: NodeResourcesBalancedAllocation}]}}", percentage), nodes, pt.Jobs(pt.Times(4, pt.Size(1, 0, 0))...))
		s.Options.Seed = new(uint64(1))
		stays := s.Run(t).Stays
		for i, stay := range stays {
			size := int32(max(100, 3*percentage))
			if stay.Node != stays[want[i]].Node || percentage < 100 && stay.Node/size != want[i] {
				t.Errorf("at %d%%, pod %d is on node %d: %v", percentage, i, stay.Node, stays)
			}
		}
	}
}

func TestOwnPluginsInAProfile(t *testing.T) {
	jobs := pt.Jobs(pt.Times(3, cpus(1))...)
	for profile, want := range map[string]string{
		"": "abc",
		"plugins: {multiPoint: {enabled: [{name: bestnode}]}}":                                                                                     "aaa",
		"plugins: {filter: {enabled: [{name: expr}]}}, pluginConfig: [{name: expr, args: {filter: node.index > 0}}]":                               "bcb",
		"plugins: {score: {enabled: [{name: expr/late, weight: 100}]}}, pluginConfig: [{name: expr/late, args: {score: node.index, weight: 0.5}}]": "ccc",
		"schedulerName: other, plugins: {multiPoint: {enabled: [{name: bestnode}]}}}, {schedulerName: default-scheduler":                           "abc",
	} {
		if got := scenario(profile, pt.Zoned("abc"), jobs).Placements(t); got != want {
			t.Errorf("%s: got %s, want %s", profile, got, want)
		}
	}
}

func TestAPluginOrdersTheQueue(t *testing.T) {
	jobs := pt.Jobs(cpus(8), cpus(7), cpus(8))
	s := scenario("plugins: {queueSort: {enabled: [{name: expr}]}}, pluginConfig: [{name: expr, args: {jobOrder: -job.submit}}]", pt.Zoned("a"), jobs)
	s.Jobs[0].Roles[0].Duration = sim.Minute
	if second := s.Run(t).Stays[1]; second.Job != 2 {
		t.Errorf("job %d went second, want the latest", second.Job)
	}
}

func TestWrappingAKubernetesPlugin(t *testing.T) {
	s := scenario("", pt.Zoned("abc"), pt.Jobs(pt.Times(3, cpus(1))...))
	fit, _ := s.Registry.Plugin("NodeResourcesFit")
	s.Registry.Plugins = append(s.Registry.Plugins, policies.Wrap(fit, policies.Wrapper{Target: "NodeResourcesFit", Weight: new(10.0), Open: func(*sim.Session) policies.Around {
		return policies.Around{AfterScore: func(_ *sim.Pod, _ *sim.Node, score float64) float64 { return 100 - score }}
	}}))
	if got := s.Placements(t); got != "aaa" {
		t.Errorf("got %s, want the score turned round", got)
	}
}

func TestArgumentsOfAffinityAndSpread(t *testing.T) {
	const host = "topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}"
	seeker := "labels: {app: web}, affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{" + host + "}]}}"
	owned := "labels: {app: web}, owner: {matchLabels: {app: web}}"
	const packs = "{name: NodeResourcesFit, args: {scoringStrategy: {type: MostAllocated}}}"
	for _, test := range []struct {
		args string
		pods []string
		want string
	}{
		{"", []string{seeker, "labels: {app: web}"}, "aa"},
		{"{name: InterPodAffinity, args: {hardPodAffinityWeight: 0}}", []string{seeker, "labels: {app: web}"}, "ab"},
		{"{name: InterPodAffinity, args: {ignorePreferredTermsOfExistingPods: true}}", []string{seeker, "labels: {app: web}"}, "ab"},
		{packs, []string{owned, owned, owned}, "abc"},
		{packs + ", {name: PodTopologySpread, args: {defaultingType: List}}", []string{owned, owned, owned}, "aaa"},
		{packs + ", {name: PodTopologySpread, args: {defaultingType: List, defaultConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]}}", []string{owned, owned, owned}, "aca"},
		{"{name: NodeAffinity, args: {addedAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: zone, operator: In, values: [z]}]}}]}}}", []string{"", ""}, "cc"},
	} {
		if got := scenario("pluginConfig: ["+test.args+"]", pt.Zoned("xxz"), pt.Constrained(t, test.pods...)).Placements(t); got != test.want {
			t.Errorf("%s: got %s, want %s", test.args, got, test.want)
		}
	}
}

func TestTheMessageOfAnUnschedulablePod(t *testing.T) {
	nodes := pt.Fleet(pt.Size(8, 8, 0), pt.Size(8, 8, 0), pt.Size(2, 2, 0), pt.Size(8, 8, 0))
	nodes[3].Cordoned = true
	jobs := pt.Jobs(cpus(8), cpus(6), cpus(1), pt.Size(4, 4, 0))
	jobs[0].Roles[0].Priority, jobs[1].Roles[0].Priority, jobs[3].Roles[0].Priority = 5, 5, 1
	jobs[2].Roles[0].Template = &sim.Template{Requests: pt.Size(2, 4, 0)}
	var said []string
	s := scenario("", nodes, jobs)
	s.Options.Observer.Settled = func(s *sim.Session) bool {
		for job := range s.Jobs() {
			if job.Count(sim.PodPending) > 0 {
				said = append(said, s.Reasons().Unschedulable(&job.Pods[0]))
			}
		}
		return true
	}
	s.Run(t)
	want := strings.Join([]string{
		"0/4 nodes are available: 1 node(s) were unschedulable, 2 Insufficient memory, 3 Insufficient cpu. no new claims to deallocate, preemption:",
		"0/4 nodes are available: 1 Insufficient cpu, 1 No preemption victims found for incoming pod, 2 Preemption is not helpful for scheduling.",
	}, " ")
	if said = slices.Compact(said); len(said) != 1 || said[0] != want {
		t.Errorf("got %q\nwant %q", said, want)
	}
}
