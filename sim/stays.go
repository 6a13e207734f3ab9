package sim

import (
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/world"
)

// What follows begins and ends the pods' stays on nodes, in the cluster and in the record.

func (s *Session) stayOf(pod *Pod) *Stay { return &s.record.Stays[cluster.ProgressOf(pod).Stay] }

// Bind starts a pod that is allocated, for good. [Statement.Commit] calls it.
func (s *Session) Bind(pod *Pod) {
	if pod.Status() != PodAllocated {
		return
	}
	s.cluster.Bind(pod)
	progress := cluster.ProgressOf(pod)
	progress.Stay, progress.Kept, progress.Began = int32(len(s.record.Stays)), 0, Never
	stay := Stay{
		Start: s.Now(), End: Never,
		Job: int32(pod.Job.Index), Role: int32(pod.Role.Index), Pod: int32(pod.Index), Node: int32(pod.Node().Index),
	}
	s.record.Stays = append(s.record.Stays, stay)
	if pod.Job.Together() {
		s.teams.join(pod)
	} else {
		s.beginWork(pod)
	}
	if pod.Role.Count(PodLate) > 0 && pod.Role.Spec.Ordered {
		s.release(pod.Job, pod.Role, pod.Index+1)
	}
	s.cycle.progress = true
	if bound := s.options.Observer.Bound; bound != nil {
		bound(pod, stay)
	}
}

func (s *Session) beginWork(pod *Pod) {
	progress, job := cluster.ProgressOf(pod), &s.record.Jobs[pod.Job.Index]
	progress.Began, progress.Works, job.Start = s.Now(), true, min(job.Start, s.Now())
	s.events.push(s.after(pod.Duration()-progress.Saved), podFinishes, pod)
}

func (s *Session) after(wait Time) Time {
	if s.Now()+wait > 2*world.MaxInstant {
		panic(ErrClockOverflow)
	}
	return s.Now() + wait
}

func (s *Session) beginGrace(eviction *Eviction) {
	pod := eviction.Victim
	s.cluster.CommitEviction(pod)
	s.loops.evicted(eviction, s.Now())
	s.events.push(s.after(s.options.Grace), podDisappears, pod)
	s.cycle.progress = true
	s.interrupt(pod, eviction.Outcome, eviction)
}

// interrupt stops a pod's work for good, and that of the pods that work with it. The eviction may be nil.
func (s *Session) interrupt(pod *Pod, outcome Outcome, eviction *Eviction) {
	s.stayOf(pod).Outcome = outcome
	if pod.Job.Together() {
		s.interruptTeam(pod, eviction)
	} else {
		s.stopWork(pod)
	}
}

// stopWork keeps what a working pod's checkpoints saved.
func (s *Session) stopWork(pod *Pod) {
	progress := cluster.ProgressOf(pod)
	if every := s.options.Checkpoint; every > 0 {
		progress.Kept = (s.Now() - progress.Began) / every * every
		progress.Saved += progress.Kept
	}
	if progress.Kept > 0 {
		s.loops.headway()
	}
	progress.Works = false
}

func (s *Session) endStay(pod *Pod) {
	stay, progress := s.stayOf(pod), cluster.ProgressOf(pod)
	stay.End, progress.Works = s.Now(), false
	began := min(progress.Began, stay.End)
	if began > stay.Start {
		s.record.Holds = append(s.record.Holds, world.Hold{Stay: progress.Stay, Until: began})
	}
	if stay.Outcome != Completed && stay.Outcome != Stopped {
		stay.Lost = stay.End - began - progress.Kept
	}
	s.record.Ends = append(s.record.Ends, progress.Stay)
}

func (s *Session) finish(pod *Pod) {
	s.endStay(pod)
	s.cluster.Move(pod, PodSucceeded)
	s.loops.headway()
	if role := pod.Role; role.Count(PodLate) > 0 && role.Spec.Parallelism > 0 {
		s.release(pod.Job, role, int(role.Spec.Parallelism)+role.Count(PodSucceeded)-1)
	}
	if job := pod.Job; job.Finished() {
		s.record.Jobs[job.Index].End = s.Now()
		s.cluster.Complete(job)
		s.cluster.Recycle(job)
		s.events.finished++
	}
}

// disappear takes an evicted or lost pod off its node and replaces it.
func (s *Session) disappear(pod *Pod) {
	if pod.Status() == PodRunning {
		s.interrupt(pod, NodeLost, nil)
	}
	s.replace(pod)
	if pod.Job.Together() && s.teams.broken[pod.Job] == pod {
		s.teams.restarting = append(s.teams.restarting, pod.Job)
	}
}

func (s *Session) replace(pod *Pod) {
	s.endStay(pod)
	s.cluster.Move(pod, PodAbsent)
	if hasPods(pod.Job) {
		s.cluster.Create(pod)
	}
}

// stopStays ends the stays that are left of a run that was cut short.
func (s *Session) stopStays() {
	for _, node := range s.Nodes() {
		for _, pod := range node.Pods() {
			if pod.Status() == PodRunning {
				s.stayOf(pod).Outcome = Stopped
			}
			s.endStay(pod)
		}
	}
}
