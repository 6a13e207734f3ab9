package cluster

import (
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
)

// Shortcut JobPool. A finished job's memory goes to the next that arrives with as many pods. It is
// then still in the CPU's cache, and a run's memory follows the jobs in the cluster, not the trace.
// A job is reused only after the instant in which it finished, whose cycles take it off every list.
type jobPool struct {
	on       bool
	finished []*Job
	byPods   [mostPooledPods + 1][]*Job
}

const mostPooledPods = 32

// Recycle lets a completed job's memory be reused, unless its deadline is still to come.
func (c *State) Recycle(job *Job) {
	if c.pool.on && len(job.Pods) <= mostPooledPods && (!job.hasDeadline || job.overdue) {
		c.pool.finished = append(c.pool.finished, job)
	}
}

func (p *jobPool) collect() {
	for _, job := range p.finished {
		p.byPods[len(job.Pods)] = append(p.byPods[len(job.Pods)], job)
	}
	p.finished = p.finished[:0]
}

// blankJob returns a job of zeros, with its vectors, and room for its roles and pods.
func (c *State) blankJob(roles, pods int) *Job {
	if pods > mostPooledPods || len(c.pool.byPods[pods]) == 0 {
		width := len(c.Capacity)
		job := &Job{}
		amounts := slices.Grow(job.amounts[:0], 2*width)[:2*width]
		job.minResources, job.allocated = amounts[:width:width], amounts[width:]
		job.Roles, job.Pods = slices.Grow(job.firstRole[:0], roles)[:roles], slices.Grow(job.firstPod[:0], pods)[:pods]
		return job
	}
	c.Shortcuts.Hit(shortcut.JobPool)
	last := len(c.pool.byPods[pods]) - 1
	job := c.pool.byPods[pods][last]
	c.pool.byPods[pods] = c.pool.byPods[pods][:last]
	// A finished job has nothing allocated, and counts in no total.
	job.Roles, job.jobState = slices.Grow(job.Roles[:0], roles)[:roles], jobState{}
	clear(job.minResources)
	return job
}
