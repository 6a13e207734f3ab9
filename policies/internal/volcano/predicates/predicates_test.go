package predicates_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/scoria-sim/scoria/policies/builtin"
	pt "github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/sim"
)

const (
	web    = "labels: {app: web}"
	byZone = "topologyKey: zone, labelSelector: {matchLabels: {app: web}}"
	byHost = "topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}"
	port80 = "hostPorts: [{hostPort: 80}]"
)

func required(kind, terms string) string {
	return fmt.Sprintf("affinity: {%s: {requiredDuringSchedulingIgnoredDuringExecution: %s}}", kind, terms)
}

func onNodes(terms string) string {
	return required("nodeAffinity", "{nodeSelectorTerms: ["+terms+"]}")
}
func on(node string) string {
	return onNodes("{matchFields: [{key: metadata.name, operator: In, values: [" + node + "]}]}")
}
func near(term string) string  { return required("podAffinity", "[{"+term+"}]") }
func apart(term string) string { return required("podAntiAffinity", "[{"+term+"}]") }
func spread(more string) string {
	return web + ", spread: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, " + byZone + more + "}]"
}
func times(n int, pod string) []string { return slices.Repeat([]string{pod}, n) }

// With no scores, a pod takes the first node that passes.
func scenario(t *testing.T, zones string, pods ...string) pt.Scenario {
	t.Helper()
	return pt.Scenario{Registry: builtin.Registry(), Config: pt.With("name: priority"), Nodes: pt.Zoned(zones), Jobs: pt.Constrained(t, pods...)}
}

// early returns the nodes of the pods that start before any has finished.
func early(t *testing.T, s pt.Scenario) (nodes string) {
	t.Helper()
	for _, stay := range s.Run(t).Stays {
		if stay.Start < sim.Hour {
			nodes += s.Nodes[stay.Node].Name
		}
	}
	return nodes
}

func TestFilters(t *testing.T) {
	inP := onNodes("{matchExpressions: [{key: zone, operator: In, values: [p]}]}")
	for name, c := range map[string]struct {
		zones string
		pods  []string
		want  string
	}{
		"a node by name":          {"ppq", []string{on("c")}, "c"},
		"either node term":        {"p-q", []string{onNodes("{matchExpressions: [{key: zone, operator: In, values: [q]}]}, {matchExpressions: [{key: zone, operator: DoesNotExist}]}")}, "b"},
		"no node terms":           {"p", []string{onNodes("")}, ""},
		"a port":                  {"pp", times(3, port80), "ab"},
		"another protocol":        {"pp", []string{port80, "hostPorts: [{hostPort: 80, protocol: UDP}]", "hostPorts: [{hostPort: 80, protocol: TCP}]"}, "aab"},
		"addresses":               {"ppp", []string{"hostPorts: [{hostPort: 80, hostIP: 10.0.0.1}]", "hostPorts: [{hostPort: 80, hostIP: 10.0.0.2}]", port80, "hostPorts: [{hostPort: 80, hostIP: 10.0.0.1}]"}, "aabc"},
		"affinity":                {"pqq", []string{web + ", " + on("c"), near(byZone)}, "cb"},
		"affinity to nobody":      {"p", []string{near(byZone)}, ""},
		"the first of its kind":   {"-p", times(2, web+", "+near(byZone)), "bb"},
		"one pod for all terms":   {"p", []string{web, "labels: {tier: db}", near(byZone + "}, {topologyKey: zone, labelSelector: {matchLabels: {tier: db}}")}, "aa"},
		"anti-affinity":           {"ppq-", times(4, web+", "+apart(byZone)), "acdd"},
		"another's anti-affinity": {"ppq", []string{apart(byZone), web, ""}, "aca"},
		"another namespace":       {"pq", []string{web + ", namespace: team", apart(byZone), apart(byZone + ", namespaces: [team]"), apart(byZone + ", namespaceSelector: {}")}, "aabb"},
		"no selector, or all":     {"pq", []string{"", apart("topologyKey: zone"), apart("topologyKey: zone, labelSelector: {}")}, "aab"},
		"spread":                  {"-ppq", times(4, spread("")), "bdbd"},
		"minDomains":              {"pq", times(3, spread(", minDomains: 3")), "ab"},
		"spread on its own nodes": {"pq", times(2, spread("")+", "+inP), "aa"},
		"nodeAffinityPolicy":      {"pq", times(2, spread(", nodeAffinityPolicy: Ignore")+", "+inP), "a"},
	} {
		if got := early(t, scenario(t, c.zones, c.pods...)); got != c.want {
			t.Errorf("%s: placed on %q, want %q", name, got, c.want)
		}
	}
}

func TestSpreadCountsTaintedNodesButNotAbsentOnes(t *testing.T) {
	for more, want := range map[string]string{"": "a", ", nodeTaintsPolicy: Honor": "aa"} {
		s := scenario(t, "pqr", times(2, spread(more))...)
		s.Nodes[1].Taints = []corev1.Taint{{Key: "spot", Effect: corev1.TaintEffectNoSchedule}}
		s.Nodes[2].Join = 2 * sim.Hour
		if got := early(t, s); got != want {
			t.Errorf("with %q: placed on %q, want %q", more, got, want)
		}
	}
}

func TestArgumentsTurnFiltersOff(t *testing.T) {
	for key, pod := range map[string]string{
		"NodeAffinity": on("b"), "NodePorts": port80, "PodAffinity": web + ", " + apart(byZone), "PodTopologySpread": spread(""),
	} {
		s := scenario(t, "pq", pod, pod)
		before := early(t, s)
		s.Config = strings.Replace(s.Config, "name: predicates", "{name: predicates, arguments: {predicate."+key+"Enable: false}}", 1)
		if after := early(t, s); before == "aa" || after != "aa" {
			t.Errorf("%s: placed on %q, and on %q when off", key, before, after)
		}
	}
}

func TestAntiAffinityBindsOthersOnlyFromTheNextCycle(t *testing.T) {
	s := scenario(t, "pq", apart(byHost), web, web)
	s.Jobs[1].Submit = 0
	if got := early(t, s); got != "aab" {
		t.Errorf("placed on %q, want aab", got)
	}
}

func TestAGangDoesNotReturnToANodeThatWasRejected(t *testing.T) {
	s := scenario(t, "pq", spread(""))
	job := &s.Jobs[0]
	job.MinAvailable, job.Roles[0].MinAvailable, job.Roles[0].Replicas = 4, 4, 4
	// The second pod is kept off a, which leaves only b for the third and none for the fourth.
	if got := s.Run(t).Jobs[0].Blocker; got == nil || !strings.Contains(got.Detail, "predicateErrorCacheEnable") {
		t.Errorf("the gang is blocked by %+v", got)
	}
	s.Config += "configurations: [{name: allocate, arguments: {predicateErrorCacheEnable: false}}]\n"
	if got := early(t, s); got != "abab" {
		t.Errorf("without the cache, placed on %q", got)
	}
}

func preempting(t *testing.T, victim, preemptor string) pt.Scenario {
	t.Helper()
	s := scenario(t, "p-", victim, "", preemptor)
	s.Config = strings.Replace(s.Config, "allocate,", "allocate, preempt,", 1)
	s.Options.Grace = 30 * sim.Second
	for i := range s.Jobs {
		s.Jobs[i].Roles[0].Template.Requests = pt.Size(8, 1, 0)
	}
	s.Jobs[0].MinAvailable, s.Jobs[0].Roles[0].MinAvailable, s.Jobs[1].Roles[0].Unpreemptable = 0, 0, true
	s.Jobs[2].Priority, s.Jobs[2].Roles[0].Priority = 1, 1
	return s
}

func TestWhichRejectionsEvictionsResolve(t *testing.T) {
	for name, c := range map[string]struct {
		victim, preemptor string
		evicts            bool
	}{
		"a port":            {port80, port80, true},
		"anti-affinity":     {web, apart(byZone), true},
		"the victim's":      {apart(byZone), web, true},
		"skew":              {web, spread(", minDomains: 2"), true},
		"affinity":          {"", near(byZone), false},
		"no topology label": {"", strings.Replace(spread(""), "zone", "rack", 1), false},
	} {
		record := preempting(t, c.victim, c.preemptor).Run(t)
		if evicted := record.Stays[0].Outcome == sim.Preempted; evicted != c.evicts {
			t.Errorf("%s: evicted is %v", name, evicted)
		} else if start := record.Jobs[2].Start; evicted && start != 32*sim.Second {
			t.Errorf("%s: the preemptor starts at %v s", name, start.Seconds())
		}
	}
}
