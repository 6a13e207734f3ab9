package sim_test

import (
	"testing"

	"github.com/scoria-sim/scoria/internal/must"
	"github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/sim"
)

func TestActionsAndPluginsSayWhyTheyHoldAJobBack(t *testing.T) {
	holds := func(name string) func(*sim.Job) string {
		return func(job *sim.Job) string {
			if job.Spec.Name != name || job.Count(sim.PodAllocated) > 0 {
				return ""
			}
			return "not its turn"
		}
	}
	admitOnly := sim.Action{Name: "idle", Open: func(s *sim.Session) func() {
		s.Assist("idle", sim.Hooks{HoldsBack: holds("j0")})
		return func() {
			for job := range s.Jobs() {
				s.Admit(job)
			}
		}
	}}
	plugin := sim.Plugin{Name: "patient", Open: func(*sim.Session) sim.Hooks { return sim.Hooks{HoldsBack: holds("j1")} }}
	size := policytest.Size(1, 1, 0)
	world := must.Get(sim.NewWorld(policytest.Fleet(size), policytest.Jobs(size, size, size), nil))(t)
	record := must.Get(sim.Run(t.Context(), world, sim.Scheduler{Actions: []sim.Action{admitOnly}, Tiers: [][]sim.Plugin{{plugin}}}, sim.Options{}))(t)
	for j, want := range []string{"passed over: not its turn (idle)", "passed over: not its turn (patient)", "passed over"} {
		if got := record.Jobs[j].Blocker.String(); got != want {
			t.Errorf("job %d waits for %q, want %q", j, got, want)
		}
	}
}
