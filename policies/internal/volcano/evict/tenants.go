package evict

import (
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

func (r *victimRule) allowsNone() bool { return r.queue == nil && r.donors == "" }

func (r *victimRule) allows(victim cluster.Standing) bool {
	own := r.queue != nil && int(victim.Queue) == r.queue.Index
	if r.donors != "" {
		return !own && r.donors[victim.Queue] != 0
	}
	return own && int64(victim.Priority) < r.below
}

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

// A tenancy is a node without what the cycle has done tentatively. It has its preemptable pods side
// by side, since all the candidates read them whenever the node changes.
type tenancy struct {
	current bool
	queues  uint64 // the queueBit of each tenant
	free    sim.Vector
	tenants []tenant
}

type tenant struct {
	cluster.Standing
	pod      *sim.Pod
	requests sim.Vector
}

func (t *tenancy) read(node *sim.Node) {
	t.current, t.queues, t.free, t.tenants = true, 0, append(t.free[:0], node.Free()...), t.tenants[:0]
	for _, pod := range node.UnsortedPods() {
		switch pod.Status() {
		case sim.PodAllocated, sim.PodPipelined:
			t.free.Add(pod.Shape.Requests, 1)
			continue
		case sim.PodReleasing:
			continue
		case sim.PodEvicted:
			t.free.Add(pod.Shape.Requests, -1)
		}
		if standing := pod.Standing(); standing.Preemptable {
			t.queues, t.tenants = t.queues|queueBit(int(standing.Queue)), append(t.tenants, tenant{standing, pod, pod.Shape.Requests})
		}
	}
}

// yields reports whether the rule allows any victim.
func (t *tenancy) yields(rule *victimRule) bool {
	return slices.ContainsFunc(t.tenants, func(victim tenant) bool { return rule.allows(victim.Standing) })
}

// makesRoom reports whether the requests fit in free and in what the rule's victims hold. With
// evicting set, it leaves out those that are evicted already.
func (t *tenancy) makesRoom(requests, free sim.Vector, rule *victimRule, evicting bool) bool {
	for r, amount := range requests {
		lack := amount - free[r]
		for i := 0; lack > 0 && amount > 0; i++ {
			if i == len(t.tenants) {
				return false
			}
			if victim := &t.tenants[i]; rule.allows(victim.Standing) && (!evicting || victim.pod.Status() != sim.PodEvicted) {
				lack -= victim.requests[r]
			}
		}
	}
	return true
}
