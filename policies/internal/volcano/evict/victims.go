package evict

import (
	"slices"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/hook"
)

// A scope is whose pods may be evicted for a pod. The first two preempt, and the last reclaims.
type scope uint8

const (
	ownQueue scope = iota
	ownJob
	otherQueues
)

// covers reports whether the victim is in the pod's scope.
func (scope scope) covers(pod, victim *sim.Pod) bool {
	switch standing := victim.Standing(); {
	case !standing.Preemptable:
		return false
	case scope == otherQueues:
		return standing.Queue != pod.Standing().Queue && !victim.Job.Queue.Spec.Unreclaimable
	case pod.Shape.BestEffort && !victim.Shape.BestEffort:
		return false
	default:
		return standing.Queue == pod.Standing().Queue && (victim.Job == pod.Job) == (scope == ownJob)
	}
}

// victimsOn returns the node's pods that the plugins let be evicted for the pod, and whether it
// has room once all of them are. Reclaim passes over a node that has no pod in its scope. The
// result is valid until the next call.
func (e *evictor) victimsOn(node *sim.Node, pod *sim.Pod, scope scope) (victims []*sim.Pod, enough bool) {
	e.s.StopIfCanceled()
	v := &e.victims
	v.candidates = v.candidates[:0]
	for _, other := range node.UnsortedPods() {
		switch status := other.Status(); {
		case status != sim.PodRunning && status != sim.PodBound || !scope.covers(pod, other):
		case status == sim.PodBound:
			e.watchStarts()
		default:
			e.recorder.readJob(other.Job)
			v.candidates = append(v.candidates, other)
		}
	}
	if len(v.candidates) == 0 {
		return nil, scope != otherQueues && pod.Shape.Requests.Fits(node.Free())
	}
	slices.SortFunc(v.candidates, cluster.ByName)
	v.agree(pod)
	v.room = append(v.room[:0], node.Free()...)
	for _, victim := range v.agreed {
		v.room.Add(victim.Shape.Requests, 1)
	}
	return v.agreed, pod.Shape.Requests.Fits(v.room)
}

// watchStarts is for an attempt that may go otherwise once a bound pod has begun to run.
func (e *evictor) watchStarts() {
	e.Cluster.WatchStarts()
	e.recorder.abandon()
}

// A victimChoice asks the plugins for victims.
type victimChoice struct {
	// tiers has the plugins that offer victims to this action.
	tiers                       [][]voter
	candidates, offered, agreed []*sim.Pod
	agreedBy                    []string
	room                        sim.Vector
}

type voter struct {
	offer    func(pod *sim.Pod, candidates, victims []*sim.Pod) []*sim.Pod
	promises sim.Promises
	// names has its own and those of the tier's later voters.
	names []string
}

func (v *victimChoice) init(plugins []hook.Plugin, outcome sim.Outcome) {
	lastTier := -1
	for _, p := range plugins {
		offer := p.Preemptable
		if outcome == sim.Reclaimed {
			offer = p.Reclaimable
		}
		if offer == nil {
			continue
		}
		if p.Tier != lastTier {
			v.tiers, lastTier = append(v.tiers, nil), p.Tier
		}
		tier := &v.tiers[len(v.tiers)-1]
		*tier = append(*tier, voter{offer: offer, promises: p.Promises})
		for i := range *tier {
			(*tier)[i].names = append((*tier)[i].names, p.Name)
		}
	}
}

// agree finds the candidates of the first tier whose plugins agree on any. One that offers none
// ends its tier's vote.
func (v *victimChoice) agree(pod *sim.Pod) {
	v.agreed = v.agreed[:0]
	for _, tier := range v.tiers {
		for i := range tier {
			v.offered = tier[i].offer(pod, v.candidates, v.offered[:0])
			if len(v.agreed) == 0 {
				// Once a tier's plugins have nothing in common, the next starts afresh.
				v.agreed, v.agreedBy = append(v.agreed, v.offered...), tier[i].names
			} else {
				v.agreed = slices.DeleteFunc(v.agreed, func(p *sim.Pod) bool { return !slices.Contains(v.offered, p) })
			}
			if len(v.offered) == 0 {
				break
			}
		}
		if len(v.agreed) > 0 {
			return
		}
	}
}

// promises returns, for each tier that can offer victims, the promises that all its victims keep.
func (v *victimChoice) promises(w *sim.World) (tiers [][]sim.Promises) {
	for _, tier := range v.tiers {
		if !w.Elastic && slices.ContainsFunc(tier, func(p voter) bool { return p.promises.Gang }) {
			continue // no job has a pod above its minimum
		}
		if len(tier) > 2 {
			tier = tier[len(tier)-1:] // the first two may disagree
		}
		var promises []sim.Promises
		for _, p := range tier {
			promises = append(promises, p.promises)
		}
		tiers = append(tiers, promises)
	}
	return tiers
}
