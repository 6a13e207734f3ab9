package work

import (
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/world"
)

// suspensions has the pods that this cycle has suspended. They are pending, but their stays go on
// until the cycle ends, so that one which is back on its node by then has never left.
type suspensions struct {
	pods []*cluster.Pod
	// since has those that are still away.
	since map[*cluster.Pod]leaving
	// returns counts the pods that came back after a newcomer.
	returns int
}

// A leaving has the newcomers when a pod last left, and its place in the list from then.
type leaving struct{ newcomers, place int }

// newcomers rises whenever a pod is bound, other than to undo its suspension.
func (t *Tracker) newcomers() int { return len(t.record.Stays) + t.suspensions.returns }

// Suspend makes a job's running pods pending.
func (t *Tracker) Suspend(job *cluster.Job) {
	for i := range job.Pods {
		t.SuspendPod(&job.Pods[i])
	}
}

// SuspendPod is Suspend for one pod.
func (t *Tracker) SuspendPod(pod *cluster.Pod) {
	if pod.Status() != cluster.PodRunning {
		return
	}
	away := &t.suspensions
	if away.since == nil {
		away.since = map[*cluster.Pod]leaving{}
	}
	away.since[pod] = leaving{t.newcomers(), len(away.pods)}
	away.pods = append(away.pods, pod)
	t.c.Suspend(pod)
}

// JustLeft reports whether the pod was suspended in this cycle, and no other has been bound since.
func (t *Tracker) JustLeft(pod *cluster.Pod) bool {
	then, away := t.suspensions.since[pod]
	return away && then.newcomers == t.newcomers()
}

// comesBack is called for a pod that is being bound, and reports whether its stay just goes on.
func (t *Tracker) comesBack(pod *cluster.Pod) bool {
	then, away := t.suspensions.since[pod]
	if !away {
		return false
	}
	if int(t.StayOf(pod).Node) != pod.Node().Index {
		t.endSuspended(pod)
		return false
	}
	if then.newcomers != t.newcomers() {
		t.suspensions.returns++
	}
	delete(t.suspensions.since, pod)
	t.c.Move(pod, cluster.PodRunning)
	if t.pacing != nil { // its neighbours may have changed while it was away
		t.pacing.markNode(pod.Node())
	}
	return true
}

// settleSuspensions is called when a cycle has ended.
func (t *Tracker) settleSuspensions() {
	away := &t.suspensions
	for i := 0; i < len(away.pods); i++ {
		pod := away.pods[i]
		if then, still := away.since[pod]; !still || then.place != i {
			continue
		}
		t.endSuspended(pod)
		if job := pod.Job; job.Together() && job.Count(cluster.PodRunning) > 0 && job.Occupying() < int(job.Spec.MinAvailable) {
			t.Suspend(job)
		}
	}
	away.pods = away.pods[:0]
}

func (t *Tracker) endSuspended(pod *cluster.Pod) {
	delete(t.suspensions.since, pod)
	t.StayOf(pod).Outcome, t.Progress = world.Suspended, true
	if !cluster.ProgressOf(pod).Works || t.stopWork(pod, true) == 0 {
		t.Loops.evicted(&cluster.Eviction{Victim: pod, Outcome: world.Suspended}, t.c.Now) // it may never get past its restore
	}
	t.endStay(pod)
}
