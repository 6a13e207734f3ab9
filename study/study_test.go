package study_test

import (
	"testing"

	"github.com/scoria-sim/scoria/policies/builtin"
	pt "github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study"
)

func TestZeroOptionsGiveTheCommandsGrace(t *testing.T) {
	size := pt.Size(1, 1, 0)
	jobs := pt.Jobs(size, size)
	jobs[1].Priority = 1
	world, err := sim.NewWorld(pt.Fleet(size), jobs, nil)
	if err != nil {
		t.Fatal(err)
	}
	config, err := study.ParseConfig("preempt", []byte("actions: allocate, preempt\ntiers: [{plugins: [{name: priority}]}]"), builtin.Registry())
	if err != nil {
		t.Fatal(err)
	}
	for grace, want := range map[sim.Time]sim.Time{0: 31, study.NoGrace: 1, 5 * sim.Second: 6} {
		record, err := (&study.Workload{World: world}).Run(t.Context(), config, sim.Options{Grace: grace})
		if err != nil {
			t.Fatal(err)
		}
		if start := record.Jobs[1].Start; start != want*sim.Second {
			t.Errorf("with a Grace of %d, the urgent job starts at %v s, want %d", grace, start.Seconds(), want)
		}
	}
}
