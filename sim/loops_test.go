package sim_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/scoria-sim/scoria/internal/must"
	"github.com/scoria-sim/scoria/sim"
)

func TestEvictionLoopsEndTheRun(t *testing.T) {
	cases := must.Get(filepath.Glob("testdata/reference/loops/*"))(t)
	if len(cases) == 0 {
		t.Fatal("found no recorded loops")
	}
	for _, folder := range cases {
		world, scheduler := loadCase(t, folder)
		record := must.Get(sim.Run(t.Context(), world, scheduler, sim.Options{Grace: 30 * sim.Second}))(t)
		if len(record.Loops) == 0 {
			t.Fatalf("%s: no loop was reported", folder)
		}
		for _, loop := range record.Loops {
			if len(loop.Jobs) < 2 || len(loop.Plugins) == 0 || !slices.Contains(loop.Outcomes, sim.Reclaimed) {
				t.Errorf("%s: %+v should name two jobs, a plugin and reclaim", folder, loop)
			}
			for _, job := range loop.Jobs {
				if blocker := record.Jobs[job].Blocker; blocker == nil || blocker.Cause != sim.Looping {
					t.Errorf("%s: job %s has the blocker %v", folder, world.Jobs[job].Name, blocker)
				}
			}
		}
		if err := checkInvariants(record, false); err != nil {
			t.Errorf("%s: %v", folder, err)
		}
	}
}

// A bystander on a node of its own keeps the run going for thousands of evictions, even
// while that node is down.
func TestRepeatedEvictionsAreNoLoopWhileAJobCanFinish(t *testing.T) {
	world, scheduler := loadCase(t, "testdata/reference/loops/reclaim-130")
	token := sim.Amounts{{Resource: "example.com/token", Value: 1000}}
	nodes := append(slices.Clone(world.Nodes), sim.NodeSpec{
		Name: "aside", Outages: []sim.Span{{Start: 12 * sim.Hour, End: sim.Day}},
		// Any queue's share of so many tokens is enough.
		Capacity: sim.Amounts{{Resource: "example.com/token", Value: 1_000_000}, {Resource: "pods", Value: 1}},
	})
	jobs := append(slices.Clone(world.Jobs), sim.JobSpec{Name: "bystander", MinAvailable: 1, Roles: []sim.RoleSpec{
		{Name: "main", Replicas: 1, MinAvailable: 1, Duration: sim.Day, Template: &sim.Template{Requests: token}, Unpreemptable: true},
	}})
	world = must.Get(sim.NewWorld(nodes, jobs, world.Queues))(t)
	record := must.Get(sim.Run(t.Context(), world, scheduler, sim.Options{Grace: 30 * sim.Second}))(t)

	bystander := slices.IndexFunc(world.Jobs, func(job sim.JobSpec) bool { return job.Name == "bystander" })
	if end := record.Jobs[bystander].End; end != 2*sim.Day {
		t.Errorf("the bystander ended at %v, not a day after the outage", end)
	}
	if len(record.Stays) < 1000 || len(record.Loops) == 0 || record.Loops[0].Start < 2*sim.Day {
		t.Errorf("%d stays and the loops %+v: want evictions all along, and a loop only afterwards", len(record.Stays), record.Loops)
	}
}

func TestALoopWaitsOnlyForWhatMightEndIt(t *testing.T) {
	world, scheduler := loadCase(t, "testdata/reference/loops/reclaim-130")
	var endless []sim.Span
	for at := 10 * sim.Minute; at < 2*sim.Day; at += 10 * sim.Minute {
		endless = append(endless, sim.Span{Start: at, End: at + sim.Minute})
	}
	for name, c := range map[string]struct {
		spare  sim.NodeSpec
		waited sim.Time
	}{
		"outages that go on": {spare: sim.NodeSpec{Outages: endless}},
		"an earlier outage":  {sim.NodeSpec{Outages: []sim.Span{{Start: 1, End: 6 * sim.Hour}}}, 6 * sim.Hour},
		"a node that joins":  {sim.NodeSpec{Join: 7 * sim.Hour}, 7 * sim.Hour},
		"a node that leaves": {sim.NodeSpec{Leave: 8*sim.Hour + 5*sim.Minute, Outages: endless}, 8 * sim.Hour},
	} {
		c.spare.Name = "holds nothing"
		changed := must.Get(sim.NewWorld(append(slices.Clone(world.Nodes), c.spare), world.Jobs, world.Queues))(t)
		record := must.Get(sim.Run(t.Context(), changed, scheduler, sim.Options{Grace: 30 * sim.Second}))(t)
		end := record.Stays[record.Ends[len(record.Ends)-1]].End
		if len(record.Loops) == 0 || end < c.waited+30*sim.Minute || end > c.waited+4*sim.Hour {
			t.Errorf("with %s, the run ended at %v s with %d loops", name, end.Seconds(), len(record.Loops))
		}
	}
}
