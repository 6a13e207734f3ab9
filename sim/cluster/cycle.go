package cluster

import (
	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim/world"
)

// BeginInstant sets the clock.
func (c *State) BeginInstant(now world.Time) {
	c.Now, c.flaps = now, nil
	c.pool.collect()
}

// BeginCycle brings the queues' totals up to date.
func (c *State) BeginCycle() {
	c.Cycle++
	c.triedFingerprint, c.startsMatter = 0, false
	if c.Shortcuts.On(shortcut.QueueTotals) {
		c.Shortcuts.Hit(shortcut.QueueTotals)
	} else {
		for job := range c.Jobs() {
			c.announceJob(job)
		}
	}
	for i := 0; i < len(c.untotalled) && len(c.feeds[QueueTotals]) > 0; i++ {
		queue := c.untotalled[i].Queue
		c.publish(QueueTotals, &queue.watched, queue.Index)
	}
	if len(c.untotalled) > 0 {
		c.correctTotals()
	}
}

// EndCycle settles the jobs' phases, creates the pods that admitted jobs lack, and then settles
// what the cycle did to pods. It reports whether a job's phase changed. With gangs, a running
// job under its minimum is Unknown.
func (c *State) EndCycle(gangs bool) (phaseChanged bool) {
	if len(c.earmarks) > 0 {
		c.dropEarmarks()
	}
	reviewed := c.unreviewed
	c.unreviewed = c.unreviewed[:0] // a job that gets pods is listed again, behind the loop
	for _, job := range reviewed {
		job.unreviewed = false
		if job.Finished() {
			continue
		}
		if c.AdmitsAll || job.foreign {
			c.setPhase(job, max(job.nextPhase(false), JobInqueue))
			continue // no action heeds it
		}
		c.setPhase(job, job.nextPhase(gangs))
		if job.phase != job.openingPhase {
			c.countFlap(job)
			phaseChanged = phaseChanged || !c.isFlapping(job)
		}
		for i := 0; job.phase != JobPending && job.Count(PodAbsent) > 0; i++ {
			if job.Pods[i].status == PodAbsent {
				c.Create(&job.Pods[i])
			}
		}
	}
	for _, pod := range c.moved {
		c.settle(pod)
	}
	c.moved, c.evicted, c.evictions, c.log, c.Deciding = c.moved[:0], c.evicted[:0], c.evictions[:0], c.log[:0], nil
	return phaseChanged
}

func (c *State) settle(pod *Pod) {
	if pod.status == PodBound {
		c.Move(pod, PodRunning)
		return
	}
	job := pod.Job
	held, ready := pod.Held(), job.ReadyCount() >= int(job.minimum)
	c.revert(pod)
	if held && ready != (job.ReadyCount() >= int(job.minimum)) {
		c.announceLasting() // the hold counted in its job's phase, so the next cycle must make it again
	}
	switch {
	case pod.status == PodEvicted:
		c.Move(pod, PodReleasing)
	case pod.proposed != nil:
		c.setNomination(pod, pod.proposed, nil)
	}
}

func (c *State) setPhase(job *Job, phase Phase) {
	if phase == job.phase {
		return
	}
	c.announcePhase(job, phase)
	if job.phase == JobPending {
		c.PendingJobs--
	} else if phase == JobPending {
		c.PendingJobs++
	}
	job.phase = phase
}

// nextPhase returns the phase that the job has at the end of a cycle.
func (j *Job) nextPhase(gangs bool) Phase {
	running := j.Count(PodRunning)
	switch {
	case gangs && running > 0 && j.ReadyCount() < int(j.minimum):
		return JobUnknown
	case running+j.Count(PodSucceeded) < int(j.minimum):
		if j.phase == JobInqueue {
			return JobInqueue
		}
		return JobPending
	case running == 0:
		return JobCompleted
	default:
		return JobRunning
	}
}

// flapped reports whether the cycle took the job from Pending to Unknown, or back.
func (j *Job) flapped() bool {
	return min(j.phase, j.openingPhase) == JobPending && max(j.phase, j.openingPhase) == JobUnknown
}

func (c *State) countFlap(job *Job) {
	if job.flapped() {
		if c.flaps == nil {
			c.flaps = map[*Job]int{}
		}
		c.flaps[job]++
	}
}

// isFlapping reports whether the job only goes back and forth, which would keep the instant from
// ending. Pods that it holds without binding can make an Unknown job Pending, which then holds none.
func (c *State) isFlapping(job *Job) bool { return job.flapped() && c.flaps[job] > 2 }
