// Package proportion is Volcano's proportion plugin.
package proportion

import (
	"cmp"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/internal/quota"
	"github.com/scoria-sim/scoria/sim"
)

// Plugin declares the plugin.
func Plugin() policies.Plugin {
	return policies.Plugin{
		Name:    "proportion",
		Summary: "divides the fleet among the queues by their weights",
		New:     policies.Fixed(open),
	}
}

type plugin struct {
	s *sim.Session
	*division
	admitted *quota.Admissions
	shares   []knownShare
	scratch  sim.Vector
}

// A knownShare holds for one revision, or until the queue's allocation changes.
type knownShare struct {
	share    float64
	revision int64
}

func open(s *sim.Session) sim.Hooks {
	p := &plugin{s: s, division: newDivision(s), admitted: quota.NewAdmissions(s), scratch: s.World().Vector(nil)}
	p.shares = make([]knownShare, len(s.Queues()))
	forget := func(pod *sim.Pod) { p.shares[pod.Job.Queue.Index].revision = -1 }
	return sim.Hooks{
		Placed:      forget,
		Removed:     forget,
		BeginCycle:  p.fitToFleet,
		QueueOrder:  p.order,
		Admit:       p.admit,
		Overused:    p.overused,
		Allocatable: p.allocatable,
		Preemptive:  func(pod *sim.Pod) bool { return p.allocatable(pod).Vote == sim.Permit },
		Reclaimable: p.reclaimable,
		Promises: sim.Promises{
			Local:           true,
			Steady:          true,
			LocalQueueOrder: true,
			ReclaimsFrom:    func(q *sim.Queue) bool { return !allWithin(q.Allocated(), p.deserved(q)) },
			AdmitRoom:       func(q *sim.Queue, room sim.Vector) { quota.Lower(room, p.admitRoom(q)) },
			AllocateRoom:    func(q *sim.Queue, room sim.Vector) { quota.Lower(room, p.allocateRoom(q)) },
		},
	}
}

func (p *plugin) order(a, b *sim.Queue) int {
	if a.Spec.Priority != b.Spec.Priority {
		return cmp.Compare(b.Spec.Priority, a.Spec.Priority)
	}
	return cmp.Compare(p.share(a), p.share(b))
}

// share is the highest fraction that the queue has of anything that it deserves.
func (p *plugin) share(queue *sim.Queue) float64 {
	known := &p.shares[queue.Index]
	if known.revision == p.s.Revision() {
		return known.share
	}
	highest, allocated := 0.0, queue.Allocated()
	for r, deserved := range p.deserved(queue) {
		if deserved >= quota.Slack {
			if share := float64(allocated[r]) / deserved; share > highest {
				highest = share
			}
		}
	}
	*known = knownShare{highest, p.s.Revision()}
	return highest
}

func (p *plugin) overused(queue *sim.Queue) bool {
	allocated := queue.Allocated()
	for r := 0; r < len(allocated) && p.mayForgo(); r++ {
		if !within(p.assured(queue, r), float64(allocated[r])) {
			return false
		}
	}
	for r, deserved := range p.deserved(queue) {
		if !within(deserved, float64(allocated[r])) {
			return false
		}
	}
	return true
}

func (p *plugin) admitRoom(queue *sim.Queue) sim.Vector {
	allocated, promised, elastic, admitted := queue.Allocated(), queue.Promised(), queue.Elastic(), p.admitted.Of(queue)
	for r, limit := range p.queues[queue.Index].limit {
		p.scratch[r] = limit - allocated[r] - promised[r] - admitted[r] + elastic[r]
	}
	return p.scratch
}

// admit counts a job as soon as it permits it, even if a later plugin refuses.
func (p *plugin) admit(job *sim.Job) sim.Verdict {
	if job.Queue.Spec.Closed {
		return quota.Closed(job.Queue)
	}
	verdict := quota.Judge(p.s.World(), job.MinResources(), p.admitRoom(job.Queue), job.Queue)
	if verdict.Vote == sim.Permit {
		p.admitted.Add(job.Queue, job)
	}
	return verdict
}

func (p *plugin) allocateRoom(queue *sim.Queue) sim.Vector {
	allocated := queue.Allocated()
	for r, deserved := range p.deserved(queue) {
		p.scratch[r] = int64(deserved) - allocated[r]
	}
	return p.scratch
}

func (p *plugin) allocatable(pod *sim.Pod) sim.Verdict {
	queue := pod.Job.Queue
	if queue.Spec.Closed {
		return quota.Closed(queue)
	}
	if p.mayForgo() && p.assures(queue, pod.Shape.Requests) {
		return sim.Verdict{Vote: sim.Permit}
	}
	return quota.Judge(p.s.World(), pod.Shape.Requests, p.allocateRoom(queue), queue)
}

// mayForgo reports whether it is worth trying to answer without dividing the fleet.
func (p *plugin) mayForgo() bool { return p.revision != p.s.Revision() && !p.s.Exhaustive() }

func (p *plugin) assures(queue *sim.Queue, requests sim.Vector) bool {
	for r, amount := range requests {
		if amount > 0 && sim.Resource(r) != sim.Pods && queue.Allocated()[r]+amount > int64(p.assured(queue, r)) {
			return false
		}
	}
	return true
}

// reclaimable offers each queue's pods for as long as it has more than it deserves.
func (p *plugin) reclaimable(_ *sim.Pod, candidates, victims []*sim.Pod) []*sim.Pod {
	start := len(victims)
	for _, candidate := range candidates {
		queue := candidate.Job.Queue
		copy(p.scratch, queue.Allocated())
		for _, victim := range victims[start:] {
			if victim.Job.Queue == queue {
				p.scratch.Add(victim.Shape.Requests, -1)
			}
		}
		if !allWithin(p.scratch, p.deserved(queue)) {
			victims = append(victims, candidate)
		}
	}
	return victims
}
