package slurm

import (
	"slices"

	"github.com/scoria-sim/scoria/policies/internal/slurm/accounting"
	"github.com/scoria-sim/scoria/sim"
)

func reason(cause sim.Cause, name string) sim.Blocker {
	return sim.Blocker{Cause: cause, Plugin: Name, Detail: name}
}

func overLimitOf(r *accounting.Rule) sim.Blocker {
	blocker := r.Blocker
	blocker.Plugin = Name
	return blocker
}

// refusalOf returns why a job can never start, or nothing. Such a job holds no other back.
func (c *controller) refusalOf(j *job) sim.Blocker {
	p, exempt := j.partition, func(flag string) bool { return slices.Contains(j.Policy.Flags, flag) }
	switch {
	case p.MaxTime > 0 && j.Limit > p.MaxTime && !exempt("partitiontimelimit"):
		return reason(sim.QueueLimit, "PartitionTimeLimit")
	case !j.heterogeneous && !j.partial && (j.Width < p.MinNodes && !exempt("partitionminnodes") || p.MaxNodes > 0 && j.Width > p.MaxNodes && !exempt("partitionmaxnodes")):
		return reason(sim.QueueLimit, "PartitionNodeLimit")
	case slices.ContainsFunc(j.parts, func(p part) bool { return p.class.count == 0 }):
		return reason(sim.TooLarge, "BadConstraints")
	case !j.couldRunOn(c.all) || len(j.parts) > 1 && !c.choose(j, c.all, whenEmpty, nil):
		return reason(sim.GangMinimum, "PartitionNodeLimit")
	case j.heterogeneous && !c.Backfill.On:
		return reason(sim.PassedOver, "only sched/backfill starts heterogeneous jobs")
	}
	if r := c.ledger.LastingRule(&j.Job, j.exclusive); r != nil {
		return overLimitOf(r)
	}
	return sim.Blocker{}
}

// whyWaiting gives the reason that squeue would.
func (c *controller) whyWaiting(of *sim.Job) sim.Blocker {
	j := c.waiting[of.Index]
	switch {
	case j == nil:
		return reason(sim.PassedOver, "None")
	case j.gone:
		return j.refusal
	case j.array.throttled():
		return reason(sim.QueueLimit, "JobArrayTaskLimit")
	}
	if r := j.FirstBrokenRule(); r != nil {
		return overLimitOf(r)
	}
	switch {
	case !j.couldRunOn(c.up):
		return reason(sim.NoRoom, "ReqNodeNotAvail")
	case j.partition.blocker == j || j.partition.blocker == nil && !c.fitsNow(j, c.up):
		return reason(sim.NoRoom, "Resources")
	case !c.fitsNow(j, c.up):
		return reason(sim.NoRoom, "Priority")
	}
	return reason(sim.PassedOver, "Priority")
}

// suits reports whether a waiting job could have a pod on a node, beside the pods that are there
// or are supposed to be. Slurm moves no running job, so no node suits that.
func (c *controller) suits(pod *sim.Pod, on *sim.Node) bool {
	j := c.waiting[pod.Job.Index]
	if j == nil || j.gone || on.Spec.OutOfService() || c.nodes[on.Index].exclusive {
		return false
	}
	siblings := 0
	for _, other := range on.UnsortedPods() {
		if other.Job == pod.Job {
			siblings++
		} else if waiting := c.waiting[other.Job.Index]; j.exclusive || waiting != nil && waiting.exclusive {
			return false
		}
	}
	return slices.ContainsFunc(j.parts, func(p part) bool {
		return p.pods[0].Role == pod.Role && p.class.suited.has(on.Index) && siblings < len(p.pods)/p.nodes
	})
}

// priorityOf returns the factors as they were last calculated.
func (c *controller) priorityOf(of *sim.Job) []sim.Factor {
	if j := c.waiting[of.Index]; j != nil {
		return c.termsAt(j, max(c.nextPeriod-c.Accounting.Period, of.Spec.Submit))
	}
	return nil
}

func (c *controller) whyStarted(_, waiting *sim.Job) string {
	j, other := c.starting, c.waiting[waiting.Index]
	switch {
	case other != nil && inOrder(j, other) > 0 && c.backfilling:
		return "later in order, but backfilled"
	case other == nil || inOrder(j, other) > 0:
		return "later in order, but could start"
	case j.partition.Tier > other.partition.Tier:
		return "in a partition of a higher tier"
	case j.priority > other.priority:
		return "higher priority"
	}
	return "submitted earlier"
}
