package evict

import (
	"math"
	"slices"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/cluster"
)

// A tenancy is what evictions could free on a node.
type tenancy struct {
	queues uint64 // the queueBit of each tenant
	// change is the number of the node's last change in the index.
	change int64
	// levels has each that the preemptable pods have. amounts has what is free, and then what the
	// pods of each level hold. It is empty for a node that is not in the fleet.
	levels  []level
	amounts sim.Vector
}

// A level is a queue's index and a priority as one number. Each queue has a range of them.
type level uint64

const priorityBits = 33

func levelOf(queue int, priority int64) level {
	return level(queue)<<priorityBits + level(priority-math.MinInt32)
}

func (t *tenancy) read(node *sim.Node) {
	t.queues, t.levels, t.amounts = 0, t.levels[:0], t.amounts[:0]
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
	own, width := levelOf(int(standing.Queue), int64(standing.Priority)), len(requests)
	if at := slices.Index(t.levels, own); at >= 0 {
		t.amounts[(at+1)*width:][:width].Add(requests, 1)
		return
	}
	t.queues, t.levels, t.amounts = t.queues|queueBit(int(standing.Queue)), append(t.levels, own), append(t.amounts, requests...)
}

// roomUnder sets room to what is free once all the rule's victims have gone. It reports whether
// there are any or, under the rule that allows none, whether the node is in the fleet.
func (t *tenancy) roomUnder(rule *victimRule, room sim.Vector) (counts bool) {
	if len(t.amounts) == 0 {
		return false
	}
	take := func(at int) {
		if !counts {
			t.free(room)
			counts = true
		}
		room.Add(t.amounts[(at+1)*len(room):], 1)
	}
	switch {
	case rule.donors != "":
		for at, l := range t.levels {
			if queue := int(l >> priorityBits); rule.donors[queue] != 0 && (rule.queue == nil || queue != rule.queue.Index) {
				take(at)
			}
		}
	case rule.queue != nil:
		first := levelOf(rule.queue.Index, math.MinInt32)
		allowed := levelOf(rule.queue.Index, rule.below) - first
		for at, l := range t.levels {
			if l-first < allowed {
				take(at)
			}
		}
	default:
		t.free(room)
		counts = true
	}
	return counts
}

func (t *tenancy) free(room sim.Vector) {
	for r, amount := range t.amounts[:len(room)] { // faster than copy, for so few
		room[r] = amount
	}
}
