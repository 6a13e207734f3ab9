// Package proportion is Volcano's proportion plugin.
package proportion

import (
	"cmp"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/internal/volcano/quota"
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
	admitted  *quota.Admissions
	standings []*standing // by queue
	scratch   sim.Vector
}

// A standing is how a queue's allocation compares with what it deserves. It holds for
// one version of that, or until the allocation changes.
type standing struct {
	queue   *sim.Queue
	version int64
	// checked is the last revision at which it was found to hold.
	checked int64
	// share is the highest fraction that the queue has of anything that it deserves.
	share             float64
	overused, exceeds bool
	room              sim.Vector
}

func open(s *sim.Session) sim.Hooks {
	p := &plugin{s: s, division: newDivision(s), admitted: quota.NewAdmissions(s), scratch: s.World().Vector(nil)}
	for _, queue := range s.Queues() {
		p.standings = append(p.standings, &standing{queue: queue, version: outdated, checked: outdated, room: s.World().Vector(nil)})
	}
	forget := func(pod *sim.Pod) { p.standings[pod.Job.Queue.Index].forget() }
	return sim.Hooks{
		Placed:      forget,
		Removed:     forget,
		BeginCycle:  p.beginCycle,
		QueueOrder:  p.order,
		Admit:       p.admit,
		Overused:    p.overused,
		Allocatable: p.allocatable,
		Preemptive:  p.allows,
		Reclaimable: p.reclaimable,
		Promises: sim.Promises{
			Local:           true,
			Steady:          true,
			LocalQueueOrder: true,
			ByQueueTotals:   true,
			ReclaimsFrom:    func(q *sim.Queue) bool { return p.standingOf(q).exceeds },
			AdmitRoom:       func(q *sim.Queue, room sim.Vector) { quota.Lower(room, p.admitRoom(q)) },
			AllocateRoom:    func(q *sim.Queue, room sim.Vector) { quota.Lower(room, p.standingOf(q).room) },
		},
	}
}

func (p *plugin) order(a, b *sim.Queue) int {
	if a.Spec.Priority != b.Spec.Priority {
		return cmp.Compare(b.Spec.Priority, a.Spec.Priority)
	}
	return cmp.Compare(p.standingOf(a).share, p.standingOf(b).share)
}

func (p *plugin) standingOf(queue *sim.Queue) *standing {
	st := p.standings[queue.Index]
	if st.checked != p.now {
		p.check(st)
	}
	return st
}

func (st *standing) forget() { st.version, st.checked = outdated, outdated }

func (p *plugin) check(st *standing) {
	if version := p.version(st.queue); version != st.version {
		p.measure(st)
		st.version = version
	}
	st.checked = p.now
	if p.s.Exhaustive() {
		st.forget()
	}
}

func (p *plugin) measure(st *standing) {
	queue := st.queue
	amounts := p.deserved(queue)
	allocated, room := queue.Allocated()[:len(amounts)], st.room[:len(amounts)]
	share, overused, exceeds := 0.0, true, false
	for r, deserved := range amounts {
		has := float64(allocated[r])
		if deserved >= quota.Slack && has/deserved > share {
			share = has / deserved
		}
		overused, exceeds = overused && within(deserved, has), exceeds || !within(has, deserved)
		room[r] = int64(deserved) - allocated[r]
	}
	room[sim.Pods] = quota.Unlimited
	st.share, st.overused, st.exceeds = share, overused, exceeds
}

func (p *plugin) overused(queue *sim.Queue) bool {
	allocated := queue.Allocated()
	for r := 0; r < len(allocated) && p.mayForgo(); r++ {
		if !within(p.assured(queue, r), float64(allocated[r])) {
			return false
		}
	}
	return p.standingOf(queue).overused
}

func (p *plugin) admitRoom(queue *sim.Queue) sim.Vector {
	limits := p.queues[queue.Index].limit
	n := len(limits)
	room, allocated, promised, elastic, admitted := p.scratch[:n], queue.Allocated()[:n], queue.Promised()[:n], queue.Elastic()[:n], p.admitted.Of(queue)[:n]
	for r, limit := range limits {
		room[r] = limit - allocated[r] - promised[r] - admitted[r] + elastic[r]
	}
	return room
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

func (p *plugin) allows(pod *sim.Pod) bool {
	queue, requests := pod.Job.Queue, pod.Shape.Requests
	return !queue.Spec.Closed && (p.mayForgo() && p.assures(queue, requests) || requests.Fits(p.standingOf(queue).room))
}

func (p *plugin) allocatable(pod *sim.Pod) sim.Verdict {
	switch queue := pod.Job.Queue; {
	case p.allows(pod):
		return sim.Verdict{Vote: sim.Permit}
	case queue.Spec.Closed:
		return quota.Closed(queue)
	default:
		return quota.Judge(p.s.World(), pod.Shape.Requests, p.standingOf(queue).room, queue)
	}
}

// mayForgo reports whether it is worth trying to answer without dividing the fleet.
func (p *plugin) mayForgo() bool { return p.revision != p.now && !p.s.Exhaustive() }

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
