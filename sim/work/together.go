package work

import (
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/world"
)

// teams follows the jobs whose pods work together. A pod of such a job holds its room until the
// job's minimum runs. When a working pod is evicted or lost, the others stop at once, and leave
// their nodes when it has left its own.
type teams struct {
	// gathering has the jobs of which this cycle has bound a pod.
	gathering []*cluster.Job
	// broken has the pod whose loss stopped a job, until the job has left its nodes.
	broken     map[*cluster.Job]*cluster.Pod
	restarting []*cluster.Job
}

func (t *teams) join(pod *cluster.Pod) {
	if last := len(t.gathering) - 1; last < 0 || t.gathering[last] != pod.Job {
		t.gathering = append(t.gathering, pod.Job)
	}
}

// EndCycle is called when a cycle has ended, and settles who works, and how fast.
func (t *Tracker) EndCycle() {
	if len(t.suspensions.pods) > 0 {
		t.settleSuspensions()
	}
	for _, job := range t.teams.gathering {
		works := job.Occupying() >= int(job.Spec.MinAvailable) && t.teams.broken[job] == nil
		for i := 0; works && i < len(job.Pods); i++ {
			if pod := &job.Pods[i]; pod.Status() == cluster.PodRunning && cluster.ProgressOf(pod).Began == world.Never {
				t.beginWork(pod)
			}
		}
	}
	t.teams.gathering = t.teams.gathering[:0]
	if t.pacing != nil {
		t.repace()
	}
}

// interruptTeam stops the job of a pod that was working.
func (t *Tracker) interruptTeam(lost *cluster.Pod, eviction *cluster.Eviction) {
	if !cluster.ProgressOf(lost).Works {
		return
	}
	if t.teams.broken == nil {
		t.teams.broken = map[*cluster.Job]*cluster.Pod{}
	}
	t.teams.broken[lost.Job] = lost
	for i := range lost.Job.Pods {
		pod := &lost.Job.Pods[i]
		if !cluster.ProgressOf(pod).Works {
			continue
		}
		t.stopWork(pod, false)
		if eviction != nil && pod != lost { // it is as much in a loop as the victim
			t.Loops.evicted(&cluster.Eviction{Victim: pod, For: eviction.For, Outcome: eviction.Outcome, Plugins: eviction.Plugins}, t.c.Now)
		}
	}
}

// RestartTeams takes the rest of the jobs off their nodes whose lost pod went in this instant.
func (t *Tracker) RestartTeams() {
	for _, job := range t.teams.restarting {
		delete(t.teams.broken, job)
		for i := range job.Pods {
			if pod := &job.Pods[i]; pod.Status() == cluster.PodRunning {
				t.StayOf(pod).Outcome = world.Restarted
				t.replace(pod)
			}
		}
	}
	t.teams.restarting = t.teams.restarting[:0]
}
