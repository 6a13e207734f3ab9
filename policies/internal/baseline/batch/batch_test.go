package batch_test

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/scoria-sim/scoria/policies/builtin"
	pt "github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/sim"
)

// A job has its times in seconds. Without pods it has one.
type job struct {
	submit, runs, estimate sim.Time
	cpus, gpus             int64
	pods, minimum          int32
	zone                   string
}

func scenario(configuration string, nodes []sim.NodeSpec, jobs ...job) pt.Scenario {
	specs := pt.Jobs(pt.Times(len(jobs), nil)...)
	for i, j := range jobs {
		spec, role := &specs[i], &specs[i].Roles[0]
		spec.Submit, spec.Estimate, role.Duration = j.submit*sim.Second, j.estimate*sim.Second, j.runs*sim.Second
		role.Template, role.Replicas = &sim.Template{Requests: pt.Size(j.cpus, 1, j.gpus)}, max(j.pods, 1)
		if role.MinAvailable = role.Replicas; j.minimum > 0 {
			role.MinAvailable = j.minimum
		}
		spec.MinAvailable = role.MinAvailable
		if j.zone != "" {
			role.Template.Constraints = inZone(j.zone)
		}
	}
	return pt.Scenario{Registry: builtin.Registry(), Config: configuration, Nodes: nodes, Jobs: specs}
}

func inZone(zone string) *sim.Constraints {
	return &sim.Constraints{NodeSelector: labels.SelectorFromSet(labels.Set{"zone": zone})}
}

// starts returns each job's start in seconds, as in "0 10 never".
func starts(record *sim.Record) string {
	var all []string
	for _, j := range record.Jobs {
		if j.Start == sim.Never {
			all = append(all, "never")
		} else {
			all = append(all, fmt.Sprint(j.Start.Seconds()))
		}
	}
	return strings.Join(all, " ")
}

func pool() []sim.NodeSpec { return pt.Fleet(pt.Size(10, 100, 0)) }

// pair is two nodes of 4 CPUs and 2 GPUs in zones of their own, of which the second stays for a span.
func pair(join, leave sim.Time, outages ...sim.Span) []sim.NodeSpec {
	nodes := pt.Fleet(pt.Times(2, pt.Size(4, 100, 2))...)
	nodes[0].Labels, nodes[1].Labels = labels.Set{"zone": "a"}, labels.Set{"zone": "b"}
	nodes[1].Join, nodes[1].Leave, nodes[1].Outages = join*sim.Second, leave*sim.Second, outages
	return nodes
}

// classic has j3 fit at once, beside j1's reservation but across j2's.
func classic() []job {
	return []job{{runs: 10, cpus: 6}, {submit: 1, runs: 10, cpus: 8}, {submit: 2, runs: 9, cpus: 9}, {submit: 3, runs: 25, cpus: 2}, {submit: 4, runs: 5, cpus: 2}}
}

func TestSchedulesWorkedOutOnPaper(t *testing.T) {
	for _, test := range []struct {
		why   string
		nodes []sim.NodeSpec
		jobs  []job
		want  map[string]string
	}{
		{"the textbook's example", pool(), classic(), map[string]string{
			"fcfs": "0 10 20 29 29", "sjf": "0 19 10 19 4", "easy": "0 10 28 3 4", "conservative": "0 10 20 29 4",
		}},
		{
			"j2 would end in time, but its estimate does not say so", pool(),
			[]job{{runs: 10, cpus: 6}, {submit: 1, runs: 10, cpus: 10}, {submit: 2, runs: 1, estimate: 9, cpus: 4}},
			map[string]string{"easy": "0 10 20", "conservative": "0 10 20"},
		},
		{
			"reservations move up when j0 ends early", pool(),
			[]job{{runs: 10, estimate: 100, cpus: 10}, {submit: 1, runs: 10, cpus: 10}, {submit: 2, runs: 10, cpus: 10}},
			map[string]string{"easy": "0 10 20", "conservative": "0 10 20"},
		},
		{
			"j1 keeps its place while j0 outruns its estimate", pool(),
			[]job{{runs: 50, estimate: 10, cpus: 6}, {submit: 1, runs: 10, cpus: 10}, {submit: 20, runs: 5, cpus: 4}},
			map[string]string{"easy": "0 50 60", "conservative": "0 50 60"},
		},
		{
			"a job that is too large stops nobody", pool(), []job{{runs: 10, cpus: 11}, {submit: 1, runs: 0, cpus: 10}, {submit: 1, runs: 5, cpus: 10}},
			map[string]string{"fcfs": "never 1 1", "easy": "never 1 1", "conservative": "never 1 1"},
		},
		{
			"the gang has every GPU reserved, which leaves CPUs", pair(0, 0),
			[]job{{runs: 10, cpus: 1, gpus: 1}, {submit: 1, runs: 10, cpus: 1, gpus: 2, pods: 2}, {submit: 2, runs: 99, cpus: 1, gpus: 1}, {submit: 3, runs: 99, cpus: 3}},
			map[string]string{"fcfs": "0 10 20 20", "easy": "0 10 20 3", "conservative": "0 10 20 3"},
		},
		{
			"j1 has only node a reserved, so j2 takes node b and j3 waits", pair(0, 0),
			[]job{{runs: 10, cpus: 2}, {submit: 1, runs: 10, cpus: 4, zone: "a"}, {submit: 2, runs: 99, cpus: 2}, {submit: 3, runs: 99, cpus: 2, zone: "a"}},
			map[string]string{"easy": "0 10 2 20", "conservative": "0 10 2 20"},
		},
		{
			"the gang waits for the node that is to join", pair(30, 0),
			[]job{{runs: 10, cpus: 4, pods: 2}, {submit: 1, runs: 40, cpus: 1}, {submit: 2, runs: 20, cpus: 1}},
			map[string]string{"fcfs": "30 40 40", "easy": "30 40 2", "conservative": "30 40 2"},
		},
		{
			"j1 would outlast node b", pair(0, 15), []job{{runs: 30, cpus: 4}, {submit: 1, runs: 20, cpus: 4}, {submit: 2, runs: 10, cpus: 4}},
			map[string]string{"fcfs": "0 1 50", "easy": "0 30 2", "conservative": "0 30 2"},
		},
		{
			"j1 is lost with its node, and is first in line again", pair(0, 0, sim.Span{Start: 5 * sim.Second, End: 8 * sim.Second}),
			[]job{{runs: 99, cpus: 4}, {submit: 1, runs: 10, cpus: 4}, {submit: 2, runs: 10, cpus: 4}},
			map[string]string{"fcfs": "0 1 18", "easy": "0 1 18", "conservative": "0 1 18"},
		},
		{
			"a job starts with its minimum, and its other pods follow", pool(),
			[]job{{runs: 10, cpus: 4, pods: 3, minimum: 2}, {submit: 1, runs: 5, cpus: 2}},
			map[string]string{"fcfs": "0 10", "easy": "0 1"},
		},
	} {
		for recipe, want := range test.want {
			if got := starts(scenario(pt.Recipe(t, recipe), test.nodes, test.jobs...).Run(t)); got != want {
				t.Errorf("%s: %s starts the jobs at %s, want %s", test.why, recipe, got, want)
			}
		}
	}
}

func TestJobOrderDecidesWhoHasTheReservation(t *testing.T) {
	// j2 takes the reservation from j1, whose own would have let j3 start.
	s := scenario("actions: easy\ntiers: [{plugins: [{name: priority}]}]", pool(),
		job{runs: 10, cpus: 6}, job{submit: 1, runs: 10, cpus: 6}, job{submit: 2, runs: 10, cpus: 10}, job{submit: 3, runs: 50, cpus: 4})
	s.Jobs[2].Priority = 1
	if got, want := starts(s.Run(t)), "0 20 10 20"; got != want {
		t.Errorf("the jobs start at %s, want %s", got, want)
	}
}

func TestJobThatNoNodeTakesDoesNotStopTheLine(t *testing.T) {
	for _, action := range []string{"fcfs", "easy", "conservative"} {
		configuration := "actions: " + action + "\ntiers: [{plugins: [{name: expr, arguments: {filter: 'job.name != \"j1\"'}}]}]"
		s := scenario(configuration, pool(), job{runs: 10, cpus: 6}, job{submit: 1, runs: 10, cpus: 10}, job{submit: 2, runs: 50, cpus: 4})
		if got, want := starts(s.Run(t)), "0 never 10"; got != want {
			t.Errorf("%s starts the jobs at %s, want %s", action, got, want)
		}
	}
}

func TestHeldJobIsToldWhy(t *testing.T) {
	for recipe, want := range map[string]string{
		"fcfs":         "passed over: job j1 is ahead of it (fcfs)",
		"conservative": "passed over: it would delay job j2 (conservative)",
	} {
		s, got := scenario(pt.Recipe(t, recipe), pool(), classic()...), ""
		s.Options.Observer.Settled = func(session *sim.Session) bool {
			for j := range session.Jobs() {
				if blocker, _ := session.Diagnose(j); j.Index == 3 && session.Now() == j.Spec.Submit {
					got = blocker.String()
				}
			}
			return true
		}
		if s.Run(t); got != want {
			t.Errorf("j3 waits because %q, want %q", got, want)
		}
	}
}
