package evict

import (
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

func (r *victimRule) allows(queue, priority int64) bool {
	own := r.queue != nil && int(queue) == r.queue.Index
	if r.donors != "" {
		return !own && r.donors[queue] != 0
	}
	return own && priority < r.below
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

// A tenancy is what evictions could free on a node, while the node has the fingerprint.
type tenancy struct {
	fingerprint uint64
	queues      uint64 // the queueBit of each tenant
	// amounts has what is free, and then for each standing its queue, its priority and what the
	// preemptable pods hold. It is empty for a node that is not in the fleet.
	amounts sim.Vector
	// change is the number of the node's last change in the index.
	change int64
}

func (t *tenancy) read(node *sim.Node) {
	t.fingerprint, t.queues, t.amounts = node.Fingerprint(), 0, t.amounts[:0]
	if !node.Present() {
		return
	}
	t.amounts = append(t.amounts, node.Free()...)
	for _, pod := range node.UnsortedPods() {
		if status := pod.Status(); (status == sim.PodRunning || status == sim.PodBound) && pod.Standing().Preemptable {
			t.add(pod.Standing(), pod.Shape.Requests)
		}
	}
}

func (t *tenancy) add(standing cluster.Standing, requests sim.Vector) {
	queue, priority, width := int64(standing.Queue), int64(standing.Priority), len(requests)
	for rest := t.amounts[width:]; len(rest) > 0; rest = rest[2+width:] {
		if rest[0] == queue && rest[1] == priority {
			rest[2:2+width].Add(requests, 1)
			return
		}
	}
	t.queues, t.amounts = t.queues|queueBit(int(queue)), append(append(t.amounts, queue, priority), requests...)
}

// roomUnder sets room to what is free once all the rule's victims have gone. It reports whether
// there are any or, under the rule that allows none, whether the node is in the fleet.
func (t *tenancy) roomUnder(rule *victimRule, room sim.Vector) (counts bool) {
	if len(t.amounts) == 0 {
		return false
	}
	for r := range room {
		room[r] = t.amounts[r]
	}
	if rule.allowsNone() {
		return true
	}
	for rest := t.amounts[len(room):]; len(rest) > 0; rest = rest[2+len(room):] {
		if rule.allows(rest[0], rest[1]) {
			room.Add(rest[2:], 1)
			counts = true
		}
	}
	return counts
}
