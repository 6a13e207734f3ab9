// Package quota has the arithmetic that the plugins which limit queues share.
package quota

import (
	"github.com/scoria-sim/scoria/sim"
)

// Unlimited is more than any amount, and can be added to without overflow.
const Unlimited = 1 << 62

// Slack is how close two amounts are when Volcano takes them as equal.
const Slack = 0.1

// Floor returns the highest whole amount that is within a limit.
func Floor(limit float64) int64 {
	if limit >= Unlimited {
		return Unlimited
	}
	whole := int64(limit) // math.Floor would be a call in every cycle
	if float64(whole) > limit {
		whole--
	}
	return whole
}

// Lower lowers each amount of room to its limit.
func Lower(room, limit sim.Vector) {
	limit = limit[:len(room)]
	for r := range room {
		room[r] = min(room[r], limit[r])
	}
}

// Capability returns a queue's capability, in which a missing resource, or a CPU
// or memory of 0, is unlimited.
func Capability(w *sim.World, queue *sim.QueueSpec) sim.Vector {
	capability := w.Vector(nil)
	for r, name := range w.Resources {
		amount, listed := queue.Capability.Of(name)
		if !listed || amount <= 0 && sim.Resource(r) <= sim.Memory {
			amount = Unlimited
		}
		capability[r] = amount
	}
	return capability
}

// RealCapability sets limit to what is left of the whole after all guarantees, plus
// a queue's own, and at most its capability.
func RealCapability(limit, whole, guaranteed, own, capability sim.Vector) {
	for r := range limit {
		limit[r] = min(max(whole[r]-guaranteed[r], 0)+own[r], capability[r])
	}
}

// Judge permits asked if it fits in room, pods aside, and otherwise refuses in
// the name of the queue.
func Judge(w *sim.World, asked, room sim.Vector, queue *sim.Queue) sim.Verdict {
	room[sim.Pods] = Unlimited
	if r, short := asked.Exceeds(room); short {
		return sim.Verdict{Vote: sim.Refuse, Reason: w.Resources[r], Queue: queue}
	}
	return sim.Verdict{Vote: sim.Permit}
}

// Closed is the verdict on anything that is asked of a closed queue.
func Closed(queue *sim.Queue) sim.Verdict {
	return sim.Verdict{Vote: sim.Refuse, Reason: "the queue is closed", Queue: queue}
}

// Admissions is what a plugin has permitted each queue in the current cycle.
type Admissions struct {
	s       *sim.Session
	amounts []sim.Vector
	cycles  []int64
}

// NewAdmissions starts with none.
func NewAdmissions(s *sim.Session) *Admissions {
	a := &Admissions{s: s, cycles: make([]int64, len(s.Queues()))}
	for range s.Queues() {
		a.amounts = append(a.amounts, s.World().Vector(nil))
	}
	return a
}

// Of returns the queue's total.
func (a *Admissions) Of(queue *sim.Queue) sim.Vector {
	if a.cycles[queue.Index] != a.s.Cycle() {
		a.cycles[queue.Index] = a.s.Cycle()
		clear(a.amounts[queue.Index])
	}
	return a.amounts[queue.Index]
}

// Add counts a job against a queue.
func (a *Admissions) Add(queue *sim.Queue, job *sim.Job) {
	total := a.Of(queue)
	for r, amount := range job.MinResources() {
		a.s.Save(&total[r])
		total[r] += amount
	}
}
