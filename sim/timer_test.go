package sim_test

import (
	"slices"
	"testing"

	"github.com/scoria-sim/scoria/sim"
)

func TestTimersAndOwnReasons(t *testing.T) {
	role := []sim.RoleSpec{{Replicas: 1, Template: &sim.Template{}}}
	w, err := sim.NewWorld(nil, []sim.JobSpec{{Name: "a", Roles: role}, {Name: "b", Submit: 25, Roles: role}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for wake, want := range map[sim.Time][]sim.Time{0: {0, 10, 20, 25}, 42: {0, 10, 20, 25, 30, 40, 42}} {
		var instants []sim.Time
		blocker := sim.Blocker{Cause: sim.PassedOver, Detail: "asleep"}
		action := sim.Action{Open: func(s *sim.Session) func() {
			s.GiveReasons(sim.Reasons{Waits: func(*sim.Job) sim.Blocker { return blocker }})
			return func() {
				instants = append(instants, s.Now())
				s.TickAt(s.Now()/10*10 + 10)
				s.WakeAt(wake)
			}
		}}
		record, err := sim.Run(t.Context(), w, sim.Scheduler{Actions: []sim.Action{action}}, sim.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(slices.Compact(instants), want) || *record.Jobs[0].Blocker != blocker {
			t.Errorf("woken at %d: cycles at %v, want %v; blocker %v", wake, instants, want, record.Jobs[0].Blocker)
		}
	}
}
