package sim_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/scoria-sim/scoria/sim"
)

func TestEvictionLoopsEndTheRun(t *testing.T) {
	cases := must(filepath.Glob("testdata/reference/loops/*"))(t)
	if len(cases) == 0 {
		t.Fatal("found no recorded loops")
	}
	for _, folder := range cases {
		world, scheduler := loadCase(t, folder)
		record := must(sim.Run(t.Context(), world, scheduler, sim.Options{Grace: 30 * sim.Second}))(t)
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
		checkInvariants(t, record, false)
	}
}

// A bystander on a node of its own keeps the run going for thousands of evictions.
func TestRepeatedEvictionsAreNoLoopWhileAJobCanFinish(t *testing.T) {
	world, scheduler := loadCase(t, "testdata/reference/loops/reclaim-130")
	token := sim.Amounts{{Resource: "example.com/token", Value: 1000}}
	nodes := append(slices.Clone(world.Nodes), sim.NodeSpec{Name: "aside", Capacity: append(token, sim.Amount{Resource: "pods", Value: 1})})
	jobs := append(slices.Clone(world.Jobs), sim.JobSpec{Name: "bystander", MinAvailable: 1, Roles: []sim.RoleSpec{
		{Name: "main", Replicas: 1, MinAvailable: 1, Duration: sim.Day, Template: &sim.Template{Requests: token}, Unpreemptable: true},
	}})
	world = must(sim.NewWorld(nodes, jobs, world.Queues))(t)
	record := must(sim.Run(t.Context(), world, scheduler, sim.Options{Grace: 30 * sim.Second}))(t)

	bystander := slices.IndexFunc(world.Jobs, func(job sim.JobSpec) bool { return job.Name == "bystander" })
	if end := record.Jobs[bystander].End; end != sim.Day {
		t.Errorf("the bystander ended at %v, not after its day", end)
	}
	if len(record.Stays) < 1000 || len(record.Loops) == 0 || record.Loops[0].Start < sim.Day {
		t.Errorf("%d stays and the loops %+v: want evictions all day, and a loop only after it", len(record.Stays), record.Loops)
	}
}
