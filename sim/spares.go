package sim

// spares keeps the memory of finished jobs for those that arrive. It is then still
// in the CPU's cache, and a run's memory follows the jobs in the cluster, not the trace.
type spares struct {
	on bool
	// finished jobs may still be in the session's lists.
	finished []*Job
	byPods   [mostSparePods + 1][]*Job
}

const mostSparePods = 32

func (k *spares) retire(job *Job) {
	if k.on && len(job.Pods) <= mostSparePods && !job.awaited {
		k.finished = append(k.finished, job)
	}
}

// collect is called between instants.
func (k *spares) collect() {
	listed := k.finished[:0]
	for _, job := range k.finished {
		if job.touched || job.unbooked || job.unfiled {
			listed = append(listed, job)
		} else {
			k.byPods[len(job.Pods)] = append(k.byPods[len(job.Pods)], job)
		}
	}
	k.finished = listed
}

// blank returns a job of zeros, with its vectors, roles and pods.
func (k *spares) blank(roles, pods, width int) *Job {
	if pods > mostSparePods || len(k.byPods[pods]) == 0 {
		job, amounts := &Job{}, make(Vector, 2*width)
		job.minResources, job.allocated = amounts[:width:width], amounts[width:]
		job.Roles, job.Pods = sized(job.firstRole[:], roles), sized(job.firstPod[:], pods)
		return job
	}
	last := len(k.byPods[pods]) - 1
	job := k.byPods[pods][last]
	k.byPods[pods] = k.byPods[pods][:last]
	// A finished job has nothing allocated or booked, and is in no list.
	clear(job.minResources)
	job.Roles, job.jobState = sized(job.Roles, roles), jobState{}
	clear(job.Roles)
	clear(job.Pods)
	if job.recall != nil {
		job.recall.valid = false
	}
	return job
}
