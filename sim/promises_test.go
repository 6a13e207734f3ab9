package sim_test

import (
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/sim"
)

func TestAnActionMustDeclareWhatItDoes(t *testing.T) {
	world := must(sim.NewWorld(likeNodes(1, 8), []sim.JobSpec{cpuJob("a", "", 1, 1, 1)}, nil))(t)
	for missing, act := range map[string]func(*sim.Session, *sim.Pod){
		"Evicts":   func(s *sim.Session, pod *sim.Pod) { s.Begin().Pipeline(pod, s.Nodes()[0], false) },
		"Preempts": func(s *sim.Session, pod *sim.Pod) { s.MayPreempt(pod) },
	} {
		action := sim.Action{Name: "rash", Open: func(s *sim.Session) func() {
			return func() {
				for job := range s.Jobs() {
					s.Admit(job)
					for _, pod := range s.PendingPods(job, nil) {
						act(s, pod)
					}
				}
			}
		}}
		_, err := sim.Run(t.Context(), world, sim.Scheduler{Actions: []sim.Action{action}}, sim.Options{})
		if err == nil || !strings.Contains(err.Error(), "does not declare "+missing) {
			t.Errorf("without %s, the error is %v", missing, err)
		}
		action.Evicts, action.Preempts = true, true
		must(sim.Run(t.Context(), world, sim.Scheduler{Actions: []sim.Action{action}}, sim.Options{}))(t)
	}
}

func TestJobsAreReusedOnlyIfTheSchedulerForgetsThem(t *testing.T) {
	var jobs []sim.JobSpec
	for i, name := range []string{"a", "b", "c", "d"} {
		jobs = append(jobs, cpuJob(name, "", 1, 1, 1))
		jobs[i].Submit = sim.Time(i) * sim.Hour
	}
	world := must(sim.NewWorld(likeNodes(1, 8), jobs, nil))(t)
	for _, forgets := range []bool{false, true} {
		seen := map[*sim.Job]bool{}
		keeper := sim.Plugin{Name: "keeper", Open: func(*sim.Session) sim.Hooks {
			return sim.Hooks{Placed: func(pod *sim.Pod) { seen[pod.Job] = true }}
		}}
		custom := scheduler(t, gangOnly)
		custom.Tiers, custom.Forgets = append(custom.Tiers, []sim.Plugin{keeper}), forgets
		if must(sim.Run(t.Context(), world, custom, sim.Options{}))(t); (len(seen) < len(jobs)) != forgets {
			t.Errorf("with Forgets %v, %d jobs had %d addresses", forgets, len(jobs), len(seen))
		}
	}
}
