package nodegroup_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/policies/builtin"
	pt "github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/sim"
)

func grouped(nodes []sim.NodeSpec, groups ...string) []sim.NodeSpec {
	for i := range nodes {
		if group := groups[i%len(groups)]; group != "" {
			nodes[i].Labels = map[string]string{"volcano.sh/nodegroup-name": group}
		}
	}
	return nodes
}

func run(t *testing.T, s pt.Scenario, queues ...sim.QueueSpec) *sim.Record {
	t.Helper()
	scheduler, err := builtin.Formats.Parse("test", []byte(s.Config), builtin.Registry()).Scheduler()
	if err != nil {
		t.Fatal(err)
	}
	world, err := sim.NewWorld(s.Nodes, s.Jobs, queues)
	if err != nil {
		t.Fatal(err)
	}
	record, err := sim.Run(t.Context(), world, scheduler, s.Options)
	if err != nil {
		t.Fatal(err)
	}
	return record
}

func TestWhereAQueuesPodsMayGo(t *testing.T) {
	list := strings.Fields
	blue := &sim.NodeGroups{Required: list("blue")}
	for _, test := range []struct {
		entry       string
		own, parent *sim.NodeGroups
		// want has each node that passes, with its score. Node d is in no group.
		want string
	}{
		{"", blue, nil, "b=100"},
		{"", nil, nil, ""},
		{"arguments: {strict: false}", nil, nil, "d=0"},
		{"arguments: {strict: false}", blue, nil, "b=100"},
		{"", &sim.NodeGroups{Required: list("red blue"), Preferred: list("blue green")}, nil, "a=100 b=150 c=50"},
		{"", &sim.NodeGroups{Required: list("red blue"), Forbidden: list("red")}, nil, "b=100"},
		{"", &sim.NodeGroups{Forbidden: list("red")}, nil, ""},
		{"", &sim.NodeGroups{Required: list("red blue"), Forbidden: list("green"), Avoided: list("red green")}, nil, "a=-1 b=100 c=-1"},
		{"arguments: {enablePreferredOrder: true}", &sim.NodeGroups{Preferred: list("green red")}, nil, "a=25 c=50"},
		{"", nil, blue, ""},
		{"enableHierarchy: true", nil, blue, "b=100"},
		{"enableHierarchy: true", &sim.NodeGroups{Required: list("red")}, blue, "a=100"},
		{"enableHierarchy: true, arguments: {strict: false}", &sim.NodeGroups{}, blue, "d=0"},
	} {
		// Each node is there twice, since a pod that fits only one is not scored.
		s := pt.Scenario{
			Config: pt.With("{name: nodegroup, " + test.entry + "}"), Jobs: pt.Jobs(pt.Size(1, 1, 0)),
			Nodes: grouped(pt.Fleet(pt.Times(8, pt.Size(4, 4, 0))...), "red", "blue", "green", ""),
		}
		var got []string
		s.Options.Observer = sim.Observer{Wants: func(*sim.Pod) bool { return true }, Decided: func(d *sim.Decision) {
			for _, candidate := range d.Candidates[:len(d.Candidates)/2] {
				got = append(got, fmt.Sprint(candidate.Node.Spec.Name, "=", candidate.Total))
			}
		}}
		run(t, s, sim.QueueSpec{Name: "default", Parent: "team", NodeGroups: test.own}, sim.QueueSpec{Name: "team"}, sim.QueueSpec{Name: "root", NodeGroups: test.parent})
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s with %v under %v: got %q, want %q", test.entry, test.own, test.parent, got, test.want)
		}
	}
}

func TestLikePodsOfTwoQueuesKeepToTheirOwnGroups(t *testing.T) {
	queues := []sim.QueueSpec{
		{Name: "q0", NodeGroups: &sim.NodeGroups{Required: []string{"red"}, Avoided: []string{"green"}}},
		{Name: "q1", NodeGroups: &sim.NodeGroups{Required: []string{"blue"}, Preferred: []string{"green"}}},
	}
	for _, actions := range []string{"enqueue, allocate, backfill", "enqueue, allocate, preempt, reclaim, backfill", "easy"} {
		text := strings.Replace(pt.With("name: proportion", "name: nodegroup", "name: nodeorder"), "enqueue, allocate, backfill", actions, 1)
		s := pt.Busy(1, builtin.Registry(), text)
		grouped(s.Nodes, "red", "blue", "green")
		fast := run(t, s, queues...)
		s.Options.Exhaustive = true
		if len(fast.Stays) < len(s.Jobs) || !slices.Equal(fast.Stays, run(t, s, queues...).Stays) {
			t.Errorf("under %s, the shortcuts change the %d placements", actions, len(fast.Stays))
		}
		for _, stay := range fast.Stays {
			if barred := map[string]int{"q0": 1, "q1": 0}[s.Jobs[stay.Job].Queue]; int(stay.Node)%3 == barred {
				t.Fatalf("under %s, job %d ran on node %d", actions, stay.Job, stay.Node)
			}
		}
	}
}
