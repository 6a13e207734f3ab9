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
	c.untotalled = c.untotalled[:0]
}

// A claim is how a job's minimum counts.
type claim struct{ inqueue, promised bool }

func (k claim) shares(allocated, pending, minimum int64) (demand, promised, elastic, inqueue int64) {
	if k.promised {
		promised = max(minimum-allocated, 0)
	}
	inqueue = promised
	if k.inqueue {
		inqueue = minimum
	}
	return allocated + pending, promised, max(allocated-minimum, 0), inqueue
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
	demand, promised, elastic, inqueue := k.shares(int64(job.Placed()), int64(job.Count(PodPending)), int64(job.minimum))
	correct := func(total int, pods int64) {
		if change := pods - int64(job.totalledPods[total]); change != 0 {
			job.totalledPods[total] = int32(pods)
			job.Queue.totals[total].Add(job.Roles[0].Shape.Requests, change)
		}
	}
	demandChanged = demand != int64(job.totalledPods[demandTotal])
	correct(demandTotal, demand)
	correct(promisedTotal, promised)
	correct(elasticTotal, elastic)
	correct(inqueueTotal, inqueue)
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
		demand, promised, elastic, inqueue := k.shares(allocated, pending, job.minResources[r])
		for total, amount := range [totalCount]int64{demand, promised, elastic, inqueue} {
			if amount != was[total] {
				job.Queue.totals[total][r] += amount - was[total]
				was[total], demandChanged = amount, demandChanged || total == demandTotal
			}
		}
	}
	return demandChanged
}
