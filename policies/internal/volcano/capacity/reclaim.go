package capacity

import (
	"slices"

	"github.com/scoria-sim/scoria/policies/internal/volcano/quota"
	"github.com/scoria-sim/scoria/sim"
)

// preemptive lets a queue reclaim while the pod keeps it, or a near ancestor,
// within what it deserves of any one resource.
func (p *plugin) preemptive(pod *sim.Pod) bool {
	queue, requests := pod.Job.Queue, pod.Shape.Requests
	own := p.of(queue)
	if p.misplaced != nil || queue.Spec.Closed || quota.Judge(p.s.World(), requests, p.allocateRoom(own), queue).Vote == sim.Refuse {
		return false
	}
	deserves := func(a *account) bool {
		for r, amount := range requests {
			if amount > 0 && sim.Resource(r) != sim.Pods && a.allocated[r]+amount <= a.deserved[r] {
				return true
			}
		}
		return false
	}
	return deserves(own) || slices.ContainsFunc(own.nearest(p.levels), deserves)
}

// reclaimable offers pods, in the order of eviction, for as long as their queues
// have more than they deserve and keep their guarantees.
func (p *plugin) reclaimable(pod *sim.Pod, candidates, victims []*sim.Pod) []*sim.Pod {
	if p.misplaced != nil {
		return victims
	}
	p.ordered = append(p.ordered[:0], candidates...)
	slices.SortStableFunc(p.ordered, func(a, b *sim.Pod) int { return p.s.CompareVictims(a, b, pod.Job.Queue) })
	start, evictor := len(victims), p.of(pod.Job.Queue)
	for _, candidate := range p.ordered {
		if competes(pod, candidate) && p.spares(candidate, pod) {
			victims = append(victims, candidate)
			p.deduct(candidate, evictor, 1)
		}
	}
	for _, victim := range victims[start:] {
		p.deduct(victim, evictor, -1)
	}
	return victims
}

// judges yields the ancestors of a victim's queue that must agree to give it up:
// the near ones that are not also the evictor's at the same height.
func (p *plugin) judges(own, evictor *account) func(func(*account) bool) {
	return func(yield func(*account) bool) {
		ancestors := own.nearest(p.levels)
		for i, a := range ancestors {
			at := len(evictor.ancestors) - (len(ancestors) - i)
			if (at < 0 || evictor.ancestors[at] != a) && !yield(a) {
				return
			}
		}
	}
}

// deduct takes an offered pod out of the accounts that judge the next ones.
func (p *plugin) deduct(victim *sim.Pod, evictor *account, times int64) {
	own := p.of(victim.Job.Queue)
	own.offered.Add(victim.Shape.Requests, times)
	for a := range p.judges(own, evictor) {
		a.offered.Add(victim.Shape.Requests, times)
	}
}

func (p *plugin) spares(victim, pod *sim.Pod) bool {
	own, evictor, requests := p.of(victim.Job.Queue), p.of(pod.Job.Queue), victim.Shape.Requests
	for r, guarantee := range own.guarantee {
		if own.allocated[r]-own.offered[r]-requests[r] < guarantee {
			return false
		}
	}
	if !own.deservesAny(requests) {
		// Among near relatives, a queue with no claim cannot take from another with none.
		related := slices.ContainsFunc(own.nearest(p.levels), func(a *account) bool { return slices.Contains(evictor.nearest(p.levels), a) })
		if related && !evictor.deservesAny(pod.Shape.Requests) {
			return false
		}
	} else if !own.exceeds(requests) {
		return false
	}
	for a := range p.judges(own, evictor) {
		if a.deservesAny(requests) && !a.exceeds(requests) {
			return false
		}
	}
	return true
}

// competes reports whether two pods ask for a common resource, pods aside.
func competes(a, b *sim.Pod) bool {
	for r, amount := range a.Shape.Requests {
		if amount > 0 && b.Shape.Requests[r] > 0 && sim.Resource(r) != sim.Pods {
			return true
		}
	}
	return false
}

func (a *account) deservesAny(requests sim.Vector) bool {
	for r, amount := range requests {
		if amount > 0 && a.deserved[r] > 0 {
			return true
		}
	}
	return false
}

// exceeds reports whether the queue has more than it deserves of a resource that
// the requests ask for and that its deserved amounts speak of.
func (a *account) exceeds(requests sim.Vector) bool {
	for r, amount := range requests {
		if amount > 0 && sim.Resource(r) != sim.Pods && (a.deserved[r] > 0 || a.named[r]) && a.allocated[r]-a.offered[r] > a.deserved[r] {
			return true
		}
	}
	return false
}
