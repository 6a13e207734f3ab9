package slurm

import "slices"

// schedule is the main scheduler. It starts jobs in order, and gives a partition up at its first
// job that does not fit. Unless the pass is full, it stops after default_queue_depth jobs.
func (c *controller) schedule(full bool) (startedAny bool) {
	left := 0 // the partitions that have jobs and are not given up
	for _, p := range c.partitions {
		p.blocker, p.tried = nil, 0
		left += min(p.waiting, 1)
	}
	copy(c.open, c.up)
	var refused *array
	depth, end := 0, 0
	for i := 0; i < len(c.queue) && left > 0; i++ {
		j := c.queue[i]
		p := j.partition
		if !j.heterogeneous {
			// Once a task has not started, the rest of its array would not either.
			if j.array != nil && j.array == refused || j.array.throttled() {
				continue
			}
			if p.tried, refused = p.tried+1, j.array; c.PartitionDepth > 0 && p.tried > c.PartitionDepth {
				continue
			}
			if depth++; !full && depth > c.QueueDepth+1 {
				break
			}
		}
		if p.blocker != nil {
			continue
		}
		if blocks := c.turn(j); blocks {
			p.blocker, left = j, left-1
			c.open.subtract(p.nodes)
		} else if j.gone {
			refused, end = nil, i+1
			left -= 1 - min(p.waiting, 1)
		}
	}
	c.sweep(end)
	return end > 0
}

// turn tries to start a job, and reports whether it keeps the rest of its partition waiting.
func (c *controller) turn(j *job) (blocks bool) {
	switch {
	case j.heterogeneous: // only backfill starts these
		return true
	case j.BrokenJobRule() != nil:
		return false
	case c.open.shared(j.partition.nodes) < j.Width:
		return true
	}
	among := c.within(j, c.open)
	return c.try(j, among) == nodesBusy && c.mayReserve(j) && j.couldRunOn(among)
}

// couldRunOn reports whether enough of the nodes suit each part of the job.
func (j *job) couldRunOn(nodes nodeSet) bool {
	return !slices.ContainsFunc(j.parts, func(p part) bool { return p.class.suited.shared(nodes) < p.nodes })
}

// mayReserve reports whether a job is old and important enough to hold others back.
func (c *controller) mayReserve(j *job) bool {
	return c.s.Now()-j.eligible >= c.Backfill.MinAge && (!c.Priority.Multifactor || j.priority >= c.Backfill.MinPriority)
}
