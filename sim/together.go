package sim

import "github.com/scoria-sim/scoria/sim/cluster"

// teams follows the jobs whose pods work together. A pod of such a job holds its room until the
// job's minimum runs. When a working pod is evicted or lost, the others stop at once, and leave
// their nodes when it has left its own.
type teams struct {
	// gathering has the jobs of which this cycle has bound a pod.
	gathering []*Job
	// broken has the pod whose loss stopped a job, until the job has left its nodes.
	broken     map[*Job]*Pod
	restarting []*Job
}

func (t *teams) join(pod *Pod) {
	if last := len(t.gathering) - 1; last < 0 || t.gathering[last] != pod.Job {
		t.gathering = append(t.gathering, pod.Job)
	}
}

// beginTeams is called when a cycle has ended, and settles who works, and how fast.
func (s *Session) beginTeams() {
	if len(s.suspensions.pods) > 0 {
		s.settleSuspensions()
	}
	t := &s.teams
	for _, job := range t.gathering {
		works := job.Occupying() >= int(job.Spec.MinAvailable) && t.broken[job] == nil
		for i := 0; works && i < len(job.Pods); i++ {
			if pod := &job.Pods[i]; pod.Status() == PodRunning && cluster.ProgressOf(pod).Began == Never {
				s.beginWork(pod)
			}
		}
	}
	t.gathering = t.gathering[:0]
	if s.pacing != nil {
		s.repace()
	}
}

// interruptTeam stops the job of a pod that was working.
func (s *Session) interruptTeam(lost *Pod, eviction *Eviction) {
	if !cluster.ProgressOf(lost).Works {
		return
	}
	if s.teams.broken == nil {
		s.teams.broken = map[*Job]*Pod{}
	}
	s.teams.broken[lost.Job] = lost
	for i := range lost.Job.Pods {
		pod := &lost.Job.Pods[i]
		if !cluster.ProgressOf(pod).Works {
			continue
		}
		s.stopWork(pod, false)
		if eviction != nil && pod != lost { // it is as much in a loop as the victim
			s.loops.evicted(&Eviction{Victim: pod, For: eviction.For, Outcome: eviction.Outcome, Plugins: eviction.Plugins}, s.Now())
		}
	}
}

// restartTeams takes the rest of the jobs off their nodes whose lost pod went in this instant.
func (s *Session) restartTeams() {
	t := &s.teams
	for _, job := range t.restarting {
		delete(t.broken, job)
		for i := range job.Pods {
			if pod := &job.Pods[i]; pod.Status() == PodRunning {
				s.stayOf(pod).Outcome = Restarted
				s.replace(pod)
			}
		}
	}
	t.restarting = t.restarting[:0]
}

// noteDeadlock is called when no event is left. A job that could not run even alone keeps that reason.
func (s *Session) noteDeadlock() {
	var halfPlaced []*Job
	for job := range s.Jobs() {
		if job.Together() && job.Placed() > 0 && job.Occupying() < int(job.Spec.MinAvailable) {
			halfPlaced = append(halfPlaced, job)
		}
	}
	for _, job := range halfPlaced {
		if _, never := s.diagnoser.NeverRuns(job); len(halfPlaced) > 1 && !never && job.Waiting() > 0 {
			s.record.Jobs[job.Index].Blocker = &Blocker{Cause: Deadlocked, Detail: "half-placed jobs hold each other's room"}
		}
	}
}
