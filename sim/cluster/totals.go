package cluster

import "github.com/scoria-sim/scoria/sim/world"

// Shortcut QueueTotals. Plugins that limit queues need sums over all jobs as of the start of a
// cycle. Each job remembers what it last added to them, and only the jobs that changed are
// corrected. If a gang of four finishes a pod, its queue's demand falls by that pod's requests,
// and no other job is visited.

// The totals in which a job counts. The last is the whole fleet's.
const (
	demandTotal = iota
	promisedTotal
	elasticTotal
	inqueueTotal
	totalCount
)

func (c *State) correctTotals() {
	for _, job := range c.untotalled {
		job.untotalled = false
		job.totalled = job.totalled || job.phase != JobPending || job.Count(PodPending) > 0
		if job.totalled && !job.foreign {
			c.correctTotalsFor(job)
		}
	}
	clear(c.untotalled)
	c.untotalled = c.untotalled[:0]
}

// A claim is how a job's minimum counts.
type claim struct{ inqueue, promised bool }

func (k claim) shares(allocated, pending, minimum int64) (shares [totalCount]int64) {
	shares[demandTotal], shares[elasticTotal] = allocated+pending, max(allocated-minimum, 0)
	if k.promised {
		shares[promisedTotal] = max(minimum-allocated, 0)
	}
	shares[inqueueTotal] = shares[promisedTotal]
	if k.inqueue {
		shares[inqueueTotal] = minimum
	}
	return shares
}

func (c *State) correctTotalsFor(job *Job) {
	inqueue := job.phase == JobInqueue
	k := claim{inqueue, inqueue || job.phase == JobRunning && job.Placed() >= int(job.minimum)}
	var demandChanged bool
	if job.uniform {
		demandChanged = k.correctByPods(job)
	} else {
		demandChanged = k.correctByAmounts(job)
	}
	if demandChanged {
		c.Revision++
		job.Queue.revision = c.Revision
	}
}

func (k claim) correctByPods(job *Job) (demandChanged bool) {
	requests := job.Roles[0].Shape.Requests
	for total, pods := range k.shares(int64(job.Placed()), int64(job.Count(PodPending)), int64(job.minimum)) {
		if change := pods - int64(job.totalledPods[total]); change != 0 {
			job.totalledPods[total], demandChanged = int32(pods), demandChanged || total == demandTotal
			job.Queue.totals[total].Add(requests, change)
		}
	}
	return demandChanged
}

func (k claim) correctByAmounts(job *Job) (demandChanged bool) {
	if job.totalledAmounts == nil {
		job.totalledAmounts = make(world.Vector, totalCount*len(job.allocated))
	}
	for r, allocated := range job.allocated {
		var pending int64
		for i := range job.Roles {
			pending += job.Roles[i].Shape.Requests[r] * int64(job.Roles[i].counts[PodPending])
		}
		was := job.totalledAmounts[r*totalCount:]
		for total, amount := range k.shares(allocated, pending, job.minResources[r]) {
			if amount != was[total] {
				job.Queue.totals[total][r] += amount - was[total]
				was[total], demandChanged = amount, demandChanged || total == demandTotal
			}
		}
	}
	return demandChanged
}
