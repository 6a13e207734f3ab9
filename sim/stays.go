package sim

import (
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/world"
)

// What follows begins and ends the pods' stays on nodes, in the cluster and in the record.

func (s *Session) stayOf(pod *Pod) *Stay { return &s.record.Stays[cluster.ProgressOf(pod).Stay] }

// lastStay is stayOf for a pod that may never have had one, and then returns nil.
func (s *Session) lastStay(pod *Pod) *Stay {
	if len(s.record.Stays) > 0 {
		if stay := s.stayOf(pod); int(stay.Job) == pod.Job.Index && int(stay.Role) == pod.Role.Index && int(stay.Pod) == pod.Index {
			return stay
		}
	}
	return nil
}

// Bind starts a pod that is allocated, for good. [Statement.Commit] calls it.
func (s *Session) Bind(pod *Pod) {
	if pod.Status() != PodAllocated {
		return
	}
	s.cluster.Bind(pod)
	if len(s.suspensions.pods) > 0 && s.comesBack(pod) {
		return
	}
	if s.pacing != nil {
		s.pacing.markNode(pod.Node())
	}
	progress := cluster.ProgressOf(pod)
	progress.Stay, progress.Began = int32(len(s.record.Stays)), Never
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
	if pod.Job.Count(PodLate) > 0 {
		if pod.Role.Spec.Ordered {
			s.release(pod.Job, pod.Role, pod.Index+1)
		}
		s.startDependentRoles(pod.Job)
	}
	s.cycle.progress = true
	if bound := s.options.Observer.Bound; bound != nil {
		bound(pod, stay)
	}
}

func (s *Session) beginWork(pod *Pod) {
	progress, job := cluster.ProgressOf(pod), &s.record.Jobs[pod.Job.Index]
	progress.Began, progress.Works, job.Start = s.Now(), true, min(job.Start, s.Now())
	if s.pacing != nil {
		s.beginPace(pod)
		return
	}
	progress.Due = s.after(pod.Duration() - progress.Saved)
	s.events.push(progress.Due, podFinishes, pod)
}

// finishAt moves a working pod's finish.
func (s *Session) finishAt(pod *Pod, due Time) {
	if progress := cluster.ProgressOf(pod); progress.Due != due {
		progress.Due = due
		s.events.push(due, podFinishes, pod)
	}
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
		s.stopWork(pod, false)
	}
}

// stopWork keeps all that a working pod has done in its stay, or what its checkpoints saved, and returns that work.
func (s *Session) stopWork(pod *Pod, keepsAll bool) Time {
	progress := cluster.ProgressOf(pod)
	kept := s.Now() - progress.Began
	if !keepsAll {
		kept = checkpointed(kept, s.options.Checkpoint)
	}
	work := kept
	if s.pacing != nil {
		kept, work = s.stopPace(pod, keepsAll)
	}
	if work > 0 {
		s.loops.headway()
	}
	progress.Saved, progress.Works = progress.Saved+work, false
	s.stayOf(pod).Lost = -kept // to which its end adds all the time since the work began
	return work
}

func checkpointed(worked, every Time) Time {
	if every == 0 {
		return 0
	}
	return worked / every * every
}

func (s *Session) endStay(pod *Pod) {
	stay, progress := s.stayOf(pod), cluster.ProgressOf(pod)
	stay.End = s.Now()
	began := min(progress.Began, stay.End)
	if began > stay.Start {
		s.record.Holds = append(s.record.Holds, world.Hold{Stay: progress.Stay, Until: began})
	}
	if progress.Works || stay.Outcome == Stopped {
		stay.Lost, progress.Works = 0, false
	} else {
		stay.Lost += stay.End - began
	}
	if s.pacing != nil {
		s.pacing.markNode(s.Nodes()[stay.Node])
	}
	s.record.Ends = append(s.record.Ends, progress.Stay)
}

func (s *Session) finish(pod *Pod) {
	if s.pacing != nil {
		if pod.Job.Spec.SharesWork {
			s.finishShared(pod.Job)
			return
		}
		s.stopWork(pod, true)
	}
	s.endStay(pod)
	s.cluster.Move(pod, PodSucceeded)
	s.loops.headway()
	if role := pod.Role; role.Count(PodLate) > 0 && role.Spec.Parallelism > 0 {
		s.release(pod.Job, role, int(role.Spec.Parallelism)+role.Count(PodSucceeded)-1)
	}
	if job := pod.Job; job.Finished() {
		s.complete(job)
		s.cluster.Recycle(job)
	}
}

func (s *Session) complete(job *Job) {
	s.record.Jobs[job.Index].End = s.Now()
	s.cluster.Complete(job)
	s.events.finished++
	if s.pacing != nil {
		s.pacing.jobs[job.Index] = nil
	}
	if s.held.lacks != nil {
		s.releaseDependents(job)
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
