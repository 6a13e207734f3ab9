package sim_test

import (
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/internal/must"
	"github.com/scoria-sim/scoria/sim"
)

func TestAnActionMustDeclareWhatItDoes(t *testing.T) {
	world := must.Get(sim.NewWorld(likeNodes(1, 8), []sim.JobSpec{cpuJob("a", "", 1, 1, 1)}, nil))(t)
	action := sim.Action{Name: "rash", Open: func(s *sim.Session) func() {
		return func() {
			s.AdmitByDefault()
			for job := range s.Jobs() {
				for _, pod := range s.PendingPods(job, nil) {
					s.Begin().Pipeline(pod, s.Nodes()[0])
				}
			}
		}
	}}
	_, err := sim.Run(t.Context(), world, sim.Scheduler{Actions: []sim.Action{action}}, sim.Options{})
	if err == nil || !strings.Contains(err.Error(), "does not declare Evicts") {
		t.Errorf("without Evicts, the error is %v", err)
	}
	action.Evicts = true
	must.Get(sim.Run(t.Context(), world, sim.Scheduler{Actions: []sim.Action{action}}, sim.Options{}))(t)
}

func TestJobsAreReusedOnlyIfEveryPluginIsTrusted(t *testing.T) {
	var jobs []sim.JobSpec
	for i, name := range []string{"a", "b", "c", "d"} {
		jobs = append(jobs, cpuJob(name, "", 1, 1, 1))
		jobs[i].Submit = sim.Time(i) * sim.Hour
	}
	world := must.Get(sim.NewWorld(likeNodes(1, 8), jobs, nil))(t)
	for _, forgets := range []bool{false, true} {
		seen := map[*sim.Job]bool{}
		keeper := sim.Plugin{Name: "keeper", Open: func(*sim.Session) sim.Hooks {
			return sim.Hooks{Placed: func(pod *sim.Pod) { seen[pod.Job] = true }}
		}}
		custom := scheduler(t, gangOnly)
		keeper.Trusted = forgets
		custom.Tiers = append(custom.Tiers, []sim.Plugin{keeper})
		if must.Get(sim.Run(t.Context(), world, custom, sim.Options{}))(t); (len(seen) < len(jobs)) != forgets {
			t.Errorf("with Trusted %v, %d jobs had %d addresses", forgets, len(jobs), len(seen))
		}
	}
}
