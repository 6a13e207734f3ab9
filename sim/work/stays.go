package work

import (
	"github.com/scoria-sim/scoria/sim/agenda"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/world"
)

// What follows begins and ends the pods' stays on nodes, in the cluster and in the record.

// StayOf returns the latest stay of a pod that has had one.
func (t *Tracker) StayOf(pod *cluster.Pod) *world.Stay {
	return &t.record.Stays[cluster.ProgressOf(pod).Stay]
}

// LastStay is StayOf for a pod that may never have had one, and then returns nil.
func (t *Tracker) LastStay(pod *cluster.Pod) *world.Stay {
	if len(t.record.Stays) > 0 {
		if stay := t.StayOf(pod); int(stay.Job) == pod.Job.Index && int(stay.Role) == pod.Role.Index && int(stay.Pod) == pod.Index {
			return stay
		}
	}
	return nil
}

// Bind starts a pod that is allocated, for good.
func (t *Tracker) Bind(pod *cluster.Pod) {
	if pod.Status() != cluster.PodAllocated {
		return
	}
	t.c.Bind(pod)
	if len(t.suspensions.pods) > 0 && t.comesBack(pod) {
		return
	}
	if t.pacing != nil {
		t.pacing.markNode(pod.Node())
	}
	progress := cluster.ProgressOf(pod)
	progress.Stay, progress.Began = int32(len(t.record.Stays)), world.Never
	stay := world.Stay{
		Start: t.c.Now, End: world.Never,
		Job: int32(pod.Job.Index), Role: int32(pod.Role.Index), Pod: int32(pod.Index), Node: int32(pod.Node().Index),
	}
	t.record.Stays = append(t.record.Stays, stay)
	if pod.Job.Together() {
		t.teams.join(pod)
	} else {
		t.beginWork(pod)
	}
	if pod.Job.Count(cluster.PodLate) > 0 {
		if pod.Role.Spec.Ordered {
			t.release(pod.Job, pod.Role, pod.Index+1)
		}
		t.StartDependentRoles(pod.Job)
	}
	t.Progress = true
	if bound := t.options.Bound; bound != nil {
		bound(pod, stay)
	}
}

func (t *Tracker) beginWork(pod *cluster.Pod) {
	progress, job := cluster.ProgressOf(pod), &t.record.Jobs[pod.Job.Index]
	progress.Began, progress.Works, job.Start = t.c.Now, true, min(job.Start, t.c.Now)
	if t.pacing != nil {
		t.beginPace(pod)
		return
	}
	progress.Due = t.After(pod.Duration() - progress.Saved)
	t.agenda.Add(progress.Due, agenda.PodFinishes, pod)
}

// finishAt moves a working pod's finish.
func (t *Tracker) finishAt(pod *cluster.Pod, due world.Time) {
	if progress := cluster.ProgressOf(pod); progress.Due != due {
		progress.Due = due
		t.agenda.Add(due, agenda.PodFinishes, pod)
	}
}

// After returns the time that is so long from now, or ends the run if there is none.
func (t *Tracker) After(wait world.Time) world.Time {
	if t.c.Now+wait > 2*world.MaxInstant {
		panic(ErrClockOverflow)
	}
	return t.c.Now + wait
}

// BeginGrace carries out an eviction.
func (t *Tracker) BeginGrace(eviction *cluster.Eviction) {
	pod := eviction.Victim
	t.c.CommitEviction(pod)
	t.Loops.evicted(eviction, t.c.Now)
	t.agenda.Add(t.After(t.options.Grace), agenda.PodDisappears, pod)
	t.Progress = true
	t.interrupt(pod, eviction.Outcome, eviction)
}

// interrupt stops a pod's work for good, and that of the pods that work with it. The eviction may be nil.
func (t *Tracker) interrupt(pod *cluster.Pod, outcome world.Outcome, eviction *cluster.Eviction) {
	t.StayOf(pod).Outcome = outcome
	if pod.Job.Together() {
		t.interruptTeam(pod, eviction)
	} else {
		t.stopWork(pod, false)
	}
}

// stopWork keeps all that a working pod has done in its stay, or what its checkpoints saved, and returns that work.
func (t *Tracker) stopWork(pod *cluster.Pod, keepsAll bool) world.Time {
	progress := cluster.ProgressOf(pod)
	kept := t.c.Now - progress.Began
	if !keepsAll {
		kept = checkpointed(kept, t.options.Checkpoint)
	}
	work := kept
	if t.pacing != nil {
		kept, work = t.stopPace(pod, keepsAll)
	}
	if work > 0 {
		t.Loops.Headway()
	}
	progress.Saved, progress.Works = progress.Saved+work, false
	t.StayOf(pod).Lost = -kept // to which its end adds all the time since the work began
	return work
}

func checkpointed(worked, every world.Time) world.Time {
	if every == 0 {
		return 0
	}
	return worked / every * every
}

func (t *Tracker) endStay(pod *cluster.Pod) {
	stay, progress := t.StayOf(pod), cluster.ProgressOf(pod)
	stay.End = t.c.Now
	began := min(progress.Began, stay.End)
	if began > stay.Start {
		t.record.Holds = append(t.record.Holds, world.Hold{Stay: progress.Stay, Until: began})
	}
	if progress.Works || stay.Outcome == world.Stopped {
		stay.Lost, progress.Works = 0, false
	} else {
		stay.Lost += stay.End - began
	}
	if t.pacing != nil {
		t.pacing.markNode(t.c.Nodes[stay.Node])
	}
	t.record.Ends = append(t.record.Ends, progress.Stay)
}

// Finish ends a pod that has done its own work.
func (t *Tracker) Finish(pod *cluster.Pod) {
	if t.pacing != nil {
		t.stopWork(pod, true)
	}
	t.endStay(pod)
	t.c.Move(pod, cluster.PodSucceeded)
	t.Loops.Headway()
	if role := pod.Role; role.Count(cluster.PodLate) > 0 && role.Spec.Parallelism > 0 {
		t.release(pod.Job, role, int(role.Spec.Parallelism)+role.Count(cluster.PodSucceeded)-1)
	}
	if t.pacing != nil && pod.Job.Finished() {
		t.pacing.jobs[pod.Job.Index] = nil
	}
}

// Disappear takes an evicted or lost pod off its node and replaces it.
func (t *Tracker) Disappear(pod *cluster.Pod) { t.remove(pod, world.NodeLost, nil) }

// remove is Disappear, with the outcome and the eviction, if any, of a pod that still runs.
func (t *Tracker) remove(pod *cluster.Pod, outcome world.Outcome, eviction *cluster.Eviction) {
	if pod.Status() == cluster.PodRunning {
		t.interrupt(pod, outcome, eviction)
	}
	t.replace(pod)
	if pod.Job.Together() && t.teams.broken[pod.Job] == pod {
		t.teams.restarting = append(t.teams.restarting, pod.Job)
	}
}

func (t *Tracker) replace(pod *cluster.Pod) {
	t.endStay(pod)
	t.c.Move(pod, cluster.PodAbsent)
	if HasPods(pod.Job) {
		t.c.Create(pod)
	}
}

// StopStays ends the stays that are left of a run that was cut short.
func (t *Tracker) StopStays() {
	for _, node := range t.c.Nodes {
		for _, pod := range node.Pods() {
			if pod.Status() == cluster.PodRunning {
				t.StayOf(pod).Outcome = world.Stopped
			}
			t.endStay(pod)
		}
	}
}
