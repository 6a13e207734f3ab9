package evict

import (
	"math"
	"slices"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/cluster"
)

// A victimRule bounds which pods could be offered as victims. The zero value allows none.
type victimRule struct {
	// queue, if set, allows its pods of jobs whose priority is under below.
	queue *sim.Queue
	below int64
	// donors, if not empty, has a byte for each queue: whether its pods are allowed. It
	// leaves queue out instead.
	donors string
}

var noVictim = &victimRule{}

func (r *victimRule) allowsNone() bool { return r.queue == nil && r.donors == "" }

// queues returns the [queueBit] of each queue that may have victims.
func (r *victimRule) queues() (bits uint64) {
	if r.donors == "" && r.queue != nil {
		return queueBit(r.queue.Index)
	}
	for i := range len(r.donors) {
		if r.donors[i] != 0 && (r.queue == nil || i != r.queue.Index) {
			bits |= queueBit(i)
		}
	}
	return bits
}

func queueBit(queue int) uint64 { return 1 << (queue & 63) }

// rules gives each job its rule, from what an action's plugins promise.
type rules struct {
	cluster *cluster.State
	donors  donors
	// offersNone is set if no tier can offer victims, and onlyLower if all keep PreemptsLower.
	offersNone, onlyLower bool
	lowestPriority        int32
}

func newRules(c *cluster.State, tiers [][]sim.Promises) rules {
	r := rules{cluster: c, donors: donors{tiers: tiers}, offersNone: len(tiers) == 0, onlyLower: true, lowestPriority: math.MaxInt32}
	for _, tier := range tiers {
		r.onlyLower = r.onlyLower && slices.ContainsFunc(tier, func(p sim.Promises) bool { return p.PreemptsLower })
	}
	for i := range c.World.Jobs {
		r.lowestPriority = min(r.lowestPriority, c.World.Jobs[i].Priority)
	}
	return r
}

func (r *rules) ruleFor(job *sim.Job, scope scope) victimRule {
	switch {
	case scope == otherQueues:
		rule := victimRule{donors: r.donors.mask(r.cluster)}
		if rule.donors[job.Queue.Index] != 0 {
			rule.queue = job.Queue
		}
		return rule
	case r.offersNone,
		scope == ownQueue && r.onlyLower && job.Spec.Priority == r.lowestPriority,
		scope == ownJob && (job.Count(sim.PodRunning) == 0 || r.sparesOwn(job)):
		return victimRule{}
	case scope == ownQueue && r.onlyLower:
		return victimRule{queue: job.Queue, below: int64(job.Spec.Priority)}
	default:
		return victimRule{queue: job.Queue, below: math.MaxInt32 + 1}
	}
}

// sparesOwn is true of a job none of whose pods is ever evicted for another of them.
func (r *rules) sparesOwn(job *sim.Job) bool {
	return r.offersNone || r.onlyLower && len(job.Roles) == 1
}
