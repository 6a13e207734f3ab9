package nodeorder_test

import (
	"slices"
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
)

func affinity(kind, need, terms string) string {
	return "affinity: {" + kind + ": {" + need + "DuringSchedulingIgnoredDuringExecution: [" + terms + "]}}"
}

// scenario has no scores but the preferences, so pods that have none go to the first node.
func scenario(t *testing.T, zones string, pods ...string) pt.Scenario {
	t.Helper()
	return pt.Scenario{
		Registry: builtin.Registry(), Nodes: pt.Zoned(zones), Jobs: pt.Constrained(t, pods...),
		Config: pt.With("{name: nodeorder, arguments: {leastrequested.weight: 0, balancedresource.weight: 0}}"),
	}
}

func lastScores(t *testing.T, s pt.Scenario, term string) []float64 {
	t.Helper()
	return pt.Scores(s.Decision(t, s.Jobs[len(s.Jobs)-1].Name), term)
}

func TestPreferences(t *testing.T) {
	zone := func(weight, name string) string {
		return "{weight: " + weight + ", preference: {matchExpressions: [{key: zone, operator: In, values: [" + name + "]}]}}"
	}
	anyway := func(rule string) string { return "spread: [{whenUnsatisfiable: ScheduleAnyway, " + rule + "}]" }
	for name, c := range map[string]struct {
		term string
		pods []string
		want []float64
	}{
		"nodes":            {"nodeaffinity", []string{affinity("nodeAffinity", "preferred", zone("10", "p")+", "+zone("30", "q"))}, []float64{66, 66, 200, 0}},
		"pods":             {"podaffinity", []string{web, affinity("podAffinity", "preferred", "{weight: 1, podAffinityTerm: {"+byZone+"}}, {weight: 2, podAffinityTerm: {"+byHost+"}}")}, []float64{200, 66, 0, 0}},
		"another's wish":   {"podaffinity", []string{affinity("podAntiAffinity", "preferred", "{weight: 5, podAffinityTerm: {"+byZone+"}}"), web}, []float64{0, 0, 200, 200}},
		"another's demand": {"podaffinity", []string{web + ", " + affinity("podAffinity", "required", "{"+byZone+"}"), web}, nil},
		// Two pods in one of two zones are round(2 ln 4) + 1 = 4 against 1.
		"zones": {"podtopologyspread", []string{web, web, anyway("maxSkew: 2, " + byZone)}, []float64{50, 50, 200, 0}},
		// On one of four nodes they are round(2 ln 6) + 2 = 6 against 2.
		"hosts":          {"podtopologyspread", []string{web, web, anyway("maxSkew: 3, " + byHost)}, []float64{66, 200, 200, 200}},
		"empty selector": {"podtopologyspread", []string{web, anyway("maxSkew: 1, topologyKey: zone, labelSelector: {}")}, []float64{200, 200, 200, 0}},
	} {
		if got := lastScores(t, scenario(t, "ppq-", c.pods...), c.term); !slices.Equal(got, c.want) {
			t.Errorf("%s: %s scores %v, want %v", name, c.term, got, c.want)
		}
	}
}

func TestImagesAreWorthTheirSizeByTheirShareOfTheFleet(t *testing.T) {
	s := scenario(t, "pppp", "images: [registry:5000/torch, other]")
	for i := range 2 {
		s.Nodes[i].Images = []corev1.ContainerImage{{Names: []string{"registry:5000/torch:latest"}, SizeBytes: 1200 << 20}}
	}
	// 100 × (1200 × 2/4 − 23) ÷ (2000 − 23), and then with 1/3.
	if got := lastScores(t, s, "imagelocality"); !slices.Equal(got, []float64{29, 29, 0, 0}) {
		t.Errorf("scores %v", got)
	}
	s.Nodes[0].Join = sim.Hour
	if got := lastScores(t, s, "imagelocality"); !slices.Equal(got, []float64{19, 0, 0}) {
		t.Errorf("before a node has joined, scores %v", got)
	}
}

func TestPodsThatNoRuleConcernsKeepTheFastPath(t *testing.T) {
	s := scenario(t, "pq", affinity("podAntiAffinity", "preferred", "{weight: 5, podAffinityTerm: {"+byZone+"}}"), "labels: {app: db}, images: [unknown]")
	for _, scores := range s.Decision(t, "j1").Terms {
		if scores.Term.Name != "tainttoleration" {
			t.Errorf("%s applies", scores.Term.Name)
		}
	}
}

func TestHugeNodesAreScoredInWholeNumbers(t *testing.T) {
	// The pod leaves a just under 99% free, which floats would round up to b's 99%.
	const capacity = 100 << 50
	s := scenario(t, "pp", "")
	s.Config = pt.With("{name: nodeorder, arguments: {balancedresource.weight: 0}}")
	s.Nodes[0].Capacity[1].Value, s.Nodes[1].Capacity[1].Value = capacity-1, capacity
	s.Jobs[0].Roles[0].Template.Requests[1].Value = capacity / 100
	if got := lastScores(t, s, "leastrequested"); !slices.Equal(got, []float64{92, 93}) {
		t.Errorf("scores %v", got)
	}
	if got := s.Placements(t); got != "b" {
		t.Errorf("placed on %s", got)
	}
}
