package policytest

import (
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/scoria-sim/scoria/sim"
)

// Constraints reads the fields of a [sim.Constraints] from YAML in flow style,
// without the outer braces.
func Constraints(t testing.TB, fields string) *sim.Constraints {
	t.Helper()
	var c sim.Constraints
	if err := yaml.UnmarshalStrict([]byte("{"+fields+"}"), &c); err != nil {
		t.Fatal(err)
	}
	return &c
}

// Constrained is [Jobs] for pods of one CPU with each of the given [Constraints].
func Constrained(t testing.TB, constraints ...string) []sim.JobSpec {
	t.Helper()
	jobs := Jobs(Times(len(constraints), Size(1, 1, 0))...)
	for i, fields := range constraints {
		jobs[i].Roles[0].Template.Constraints = Constraints(t, fields)
	}
	return jobs
}

// Zoned returns a [Fleet] with a node of 8 CPUs for each letter, which is its
// label "zone". A dash leaves the label out. Each node has its hostname label.
func Zoned(zones string) []sim.NodeSpec {
	nodes := Fleet(Times(len(zones), Size(8, 64, 0))...)
	for i, zone := range zones {
		nodes[i].Labels = map[string]string{"kubernetes.io/hostname": nodes[i].Name}
		if zone != '-' {
			nodes[i].Labels["zone"] = string(zone)
		}
	}
	return nodes
}

// Scores returns a term's weighted scores in a decision, or nil if it gave none.
func Scores(d *sim.Decision, term string) []float64 {
	for _, scores := range d.Terms {
		if scores.Term.Name == term {
			return scores.Weighted
		}
	}
	return nil
}
