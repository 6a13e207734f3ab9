package autoscale

import (
	"cmp"
	"slices"

	"github.com/scoria-sim/scoria/sim/cluster"
)

// expendableBelow is the default of expendable-pods-priority-cutoff. Such pods bring no node, and keep none.
const expendableBelow = -10

func expendable(pod *cluster.Pod) bool { return pod.Role.Spec.Priority < expendableBelow }

// waitingJobs has the jobs that may have pending pods. It stands before the cluster's own watcher,
// since not every scheduler keeps its jobs in the wait queue.
type waitingJobs struct {
	cluster.JobWatcher
	jobs   []waitingJob
	listed []bool
	pods   []*cluster.Pod // scratch space
}

// A waitingJob has its index beside it, since a finished job's memory may go to another.
type waitingJob struct {
	*cluster.Job
	index    int
	priority int32
}

func (w *waitingJobs) watch(c *cluster.State) {
	w.JobWatcher, w.listed = c.JobWatcher, make([]bool, len(c.World.Jobs))
	c.JobWatcher = w
}

func (w *waitingJobs) BeforeJobChange(job *cluster.Job) {
	if !w.listed[job.Index] {
		w.listed[job.Index], w.jobs = true, append(w.jobs, waitingJob{job, job.Index, job.Spec.Priority})
	}
	w.JobWatcher.BeforeJobChange(job)
}

// unschedulable returns the pods that the scheduler has left pending, the highest priority first.
// It leaves out those that are not admitted, and those for which room is being made.
func (a *Scaler) unschedulable() []*cluster.Pod {
	w := &a.waiting
	w.jobs = slices.DeleteFunc(w.jobs, func(job waitingJob) bool {
		w.listed[job.index] = job.Index == job.index && job.Count(cluster.PodPending) > 0 && job.Phase() != cluster.JobPending
		return !w.listed[job.index]
	})
	slices.SortFunc(w.jobs, func(a, b waitingJob) int { return cmp.Or(cmp.Compare(b.priority, a.priority), a.index-b.index) })
	w.pods = w.pods[:0]
	for _, job := range w.jobs {
		if a.rules.Held != nil && a.rules.Held(job.Job) {
			continue
		}
		for i := range job.Pods {
			if pod := &job.Pods[i]; pod.Status() == cluster.PodPending && pod.Nominated() == nil && !expendable(pod) {
				w.pods = append(w.pods, pod)
			}
		}
	}
	return w.pods
}
