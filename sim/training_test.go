package sim_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/scenariotest"
)

const (
	// racks has nodes of one GPU: a and b in one rack, and c, which is fast, in another.
	racks = `name,cpu,nvidia.com/gpu,labels a,8,1,"nvidia.com/gpu.product=K80,rack=1" b,8,1,"nvidia.com/gpu.product=K80,rack=1"
		c,8,1,"nvidia.com/gpu.product=V100,rack=2"`
	greedy = "actions: greedy\ntiers: [{plugins: [{name: predicates}]}]"
)

func TestTheMostSpecificSpeedWins(t *testing.T) {
	for rows, want := range map[string]string{
		",,,,2":                             "j a 0-60",
		",,,,2 ,k80,,,4":                    "j a 0-30",
		",k80,,,4 bert,,,,3":                "j a 0-40",
		"bert,,,,3 ,k80,1,,5":               "j a 0-24",
		"bert,K80,2,,5 gpt,,,,9":            "j a 0-120",
		"bert,,,rack,0.8 bert,,,wider,0.5":  "j a 0-120",
		"bert,k80,,,0 bert,v100,,,6 ,,,,10": "j c 0-20",
		"bert,,,,0":                         "",
	} {
		scenariotest.Tables(t, greedy, racks, "job,submit,duration,profile,nvidia.com/gpu j,0,120,bert,1", "profile,gpu_model,gpus,spread,speed "+rows).WantStays(t, want)
	}
}

func TestSpreadAndTheSlowestPod(t *testing.T) {
	const speeds = "gpu_model,spread,speed V100,,4 ,rack,0.8 K80,wider,0.5"
	for row, want := range map[string]string{
		"2,true":  "j a 0-150, j b 0-150",
		"3,true":  "j a 0-240, j b 0-240, j c 0-240",
		"3,false": "j a 0-161.25, j b 0-161.25, j c 0-30", // 15 s of work until c is done, and 105 s within the rack
	} {
		scenariotest.Tables(t, greedy, racks, "job,submit,duration,nvidia.com/gpu,replicas,together j,0,120,1,"+row, speeds).WantStays(t, want)
	}
}

func TestAJobThatCannotBeSpreadWaitsForARack(t *testing.T) {
	for _, recipe := range []string{"default", "fcfs", "srtf", "kube"} {
		s := scenariotest.Tables(t, policytest.Recipe(t, recipe), racks,
			"job,submit,duration,nvidia.com/gpu,replicas,node_selector i,0,50,1,1,kubernetes.io/hostname=a j,1,60,1,2,", "spread,speed rack,1 wider,0")
		s.WantStays(t, "i a 0-50, j a 50-110, j b 50-110")
	}
}

func TestAPluginSlowsNeighbours(t *testing.T) {
	s := scenariotest.Tables(t, "actions: greedy\ntiers: [{plugins: [{name: crowd}]}]", "name,cpu n,2", "job,submit,duration,cpu a,0,100,1 b,20,40,1", "")
	s.Registry.Plugins = append(s.Registry.Plugins, policies.Plugin{Name: "crowd", New: policies.Fixed(interfere)})
	s.WantStays(t, "a n 0-110, b n 20-70") // both go at 0.8 for 50 s

	s.Registry.Plugins = append(s.Registry.Plugins, policies.Plugin{Name: "crowd", New: policies.Fixed(func(*sim.Session) sim.Hooks {
		return sim.Hooks{Speed: func(*sim.Pod, float64) float64 { return 0 }}
	})})
	if _, err := s.Try(t); err == nil || !strings.Contains(err.Error(), "plugin crowd gave a speed of 0") {
		t.Errorf("got %v, want the plugin blamed", err)
	}
}

// scripted runs greedy, and then a step on the first job at 40 s.
func scripted(s policytest.Scenario, step func(*sim.Session, *sim.Job)) policytest.Scenario {
	s.Config, s.Options.Restore = "actions: greedy, script", 5*sim.Second
	s.Registry.Actions = append(s.Registry.Actions, policies.Action{Name: "script", New: policies.Fixed(func(s *sim.Session) func() {
		done := false
		return func() {
			s.WakeAt(40 * sim.Second)
			for job := range s.Jobs() {
				if s.Now() == 40*sim.Second && !done {
					step(s, job)
					done = true
				}
			}
		}
	})})
	return s
}

func TestAnActionSuspendsResumesAndMoves(t *testing.T) {
	one := scenariotest.Tables(t, "", racks, "job,submit,duration,nvidia.com/gpu j,0,100,1", "gpu_model,speed V100,2")
	scripted(one, (*sim.Session).Suspend).WantStays(t, "j a 0-40 suspended, j a 40-105")
	scripted(one, func(s *sim.Session, job *sim.Job) { s.Suspend(job); s.Resume(job) }).WantStays(t, "j a 0-100")
	moved := scripted(one, func(s *sim.Session, job *sim.Job) {
		if got := fmt.Sprint(s.JobRemaining(job).Seconds(), s.Service(job), s.SpeedOn(job, s.Nodes()[2])); got != "60 40 2" {
			t.Errorf("the work left, the service and the speed on c are %s", got)
		}
		s.Move(job, s.Nodes()[2])
	})
	moved.WantStays(t, "j a 0-40 suspended, j c 40-75")
	if stays := moved.Run(t).Stays; stays[0].Lost != 0 || stays[1].Lost != 5*sim.Second {
		t.Errorf("got %+v, want only the restore lost", stays)
	}

	team := scenariotest.Tables(t, "", racks, "job,submit,duration,nvidia.com/gpu,replicas,together j,0,100,1,2,true", "")
	move := func(first, second int) policytest.Scenario {
		return scripted(team, func(s *sim.Session, job *sim.Job) { s.Move(job, s.Nodes()[first], s.Nodes()[second]) })
	}
	move(0, 2).WantStays(t, "j a 0-105, j b 0-40 suspended, j c 40-105")
	move(2, 2).WantStays(t, "j a 0-100, j b 0-100")
	scripted(team, func(s *sim.Session, job *sim.Job) { s.SuspendPod(&job.Pods[0]) }).
		WantStays(t, "j a 0-40 suspended, j b 0-40 suspended, j a 40-105, j b 40-105")
}

func TestCheckpointsKeepWorkAtItsSpeed(t *testing.T) {
	s := scenariotest.Tables(t, greedy, "name,cpu,outages n,1,25..30", "job,submit,duration,cpu j,0,100,1", "profile,speed ,2")
	s.Options = sim.Options{Checkpoint: 10 * sim.Second, Restore: 3 * sim.Second}
	s.WantStays(t, "j n 0-25 node-lost, j n 30-63") // 40 s of work were saved at 20 s
}

func TestSharedWork(t *testing.T) {
	const header = "job,submit,duration,cpu,replicas,min_available,shared_work "
	for _, recipe := range []string{"default", "fcfs", "kube"} {
		// Of 400 s of work, one pod does 100 s, and then two do the rest. The others are never needed.
		s := scenariotest.Tables(t, policytest.Recipe(t, recipe), "name,cpu n,2", header+"i,0,100,1,1,1, j,0,100,1,4,1,true", "")
		s.WantStays(t, "i n 0-100, j n 0-250, j n 100-250")
		if spare := s.Run(t).Withdrawals; len(spare) != 2 {
			t.Errorf("under %s, %v were withdrawn, want two pods", recipe, spare)
		}
	}
	// The speed goes by the GPUs that it has at the time: 20 s at 1, and 180 s of work at 2 × 0.75.
	scenariotest.Tables(t, greedy, "name,nvidia.com/gpu n,2", strings.Replace(header, "cpu", "nvidia.com/gpu", 1)+"i,0,20,1,1,1, j,0,100,1,2,1,true",
		"profile,gpus,speed ,2,0.75").WantStays(t, "i n 0-20, j n 0-140, j n 20-140")
}

func TestDependencies(t *testing.T) {
	s := scenariotest.Tables(t, greedy, "name,cpu n,8", `job,submit,duration,cpu,after,think_time
		a,0,10,1,, b,0,30,1,, c,0,5,1,"a,b", d,0,5,1,c,7 e,100,5,1,a,7 huge,0,1,9,, f,0,1,1,huge,`, "")
	s.WantStays(t, "a n 0-10, b n 0-30, c n 30-35, d n 42-47, e n 100-105")
	record := s.Run(t)
	if record.Released(2) != 30*sim.Second || record.Released(4) != sim.Never || record.Jobs[4].Blocker.Cause != sim.Dependency {
		t.Errorf("the releases are %v, and the fates %q", record.Releases, fates(record))
	}
}

func TestARoleArrivesWhenThoseBeforeItRun(t *testing.T) {
	const jobs = "job,submit,duration,cpu,role,min_available,after_roles i,0,20,4,,, j,1,50,4,worker,1, j,1,10,1,launcher,0,worker"
	scenariotest.Tables(t, gangOnly, "name,cpu n,5", jobs, "").WantStays(t, "i n 0-20, j n 20-70, j n 20-30")

	// As in Volcano, a gang that counts such pods in its minimum never starts.
	record := scenariotest.Tables(t, gangOnly, "name,cpu n,5", strings.Replace(jobs, "launcher,0", "launcher,1", 1), "").Run(t)
	requireSame(t, "fates", fates(record), []string{"i from 0 to 20", "j gang minimum: it needs 2 pods, but has only 1 at a time"})
}
