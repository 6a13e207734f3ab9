package proportion

import (
	"github.com/scoria-sim/scoria/policies/internal/quota"
	"github.com/scoria-sim/scoria/sim"
)

// A division is what each queue deserves of the fleet. It is worked out in
// float64 and in Volcano's order, since exact arithmetic decides some cases
// differently, and only when asked for after the demand has changed.
type division struct {
	s          *sim.Session
	revision   int64
	queues     []portion
	guaranteed sim.Vector

	unfinished                      []*sim.Queue
	remaining, increased, decreased []float64
}

type portion struct {
	capability, guarantee sim.Vector
	deserved              []float64
}

func newDivision(s *sim.Session) *division {
	w := s.World()
	floats := func() []float64 { return make([]float64, len(w.Resources)) }
	d := &division{s: s, revision: -1, guaranteed: w.Vector(nil), remaining: floats(), increased: floats(), decreased: floats()}
	for _, queue := range s.Queues() {
		guarantee := w.Vector(queue.Spec.Guarantee)
		d.guaranteed.Add(guarantee, 1)
		d.queues = append(d.queues, portion{quota.Capability(w, queue.Spec), guarantee, floats()})
	}
	return d
}

// realCapability is the most of a resource that the queue can have once the
// other queues have their guarantees.
func (d *division) realCapability(queue *sim.Queue, r int) int64 {
	own := &d.queues[queue.Index]
	return min(max(d.s.Capacity()[r]-d.guaranteed[r], 0)+own.guarantee[r], own.capability[r])
}

func (d *division) deserved(queue *sim.Queue) []float64 {
	if d.revision != d.s.Revision() {
		d.revision = d.s.Revision()
		d.divide()
	}
	return d.queues[queue.Index].deserved
}

func (d *division) divide() {
	for r, capacity := range d.s.Capacity() {
		d.remaining[r] = float64(capacity)
	}
	d.unfinished = append(d.unfinished[:0], d.s.ActiveQueues()...)
	for _, queue := range d.unfinished {
		clear(d.queues[queue.Index].deserved)
	}
	for len(d.unfinished) > 0 && d.round() {
	}
}

// round offers what remains to the unfinished queues, and reports whether there
// is reason for another.
func (d *division) round() bool {
	var weights int64
	for _, queue := range d.unfinished {
		weights += int64(queue.Spec.Weight)
	}
	clear(d.increased)
	clear(d.decreased)
	unfinished := d.unfinished[:0]
	for _, queue := range d.unfinished {
		if d.offer(queue, float64(queue.Spec.Weight)/float64(weights)) {
			unfinished = append(unfinished, queue)
		}
	}
	d.unfinished = unfinished

	left, changed := false, false
	for r, was := range d.remaining {
		d.remaining[r] = max((was+d.decreased[r])-d.increased[r], 0)
		changed = changed || d.remaining[r] != was
		left = left || d.remaining[r] >= quota.Slack && sim.Resource(r) != sim.Pods
	}
	return left && changed
}

// offer gives a queue its fraction of what remains, and reports whether it
// took some and wants more.
func (d *division) offer(queue *sim.Queue, fraction float64) bool {
	own, demand := &d.queues[queue.Index], queue.Demand()
	changed, wants := false, false
	for r, was := range own.deserved {
		now := was + float64(d.remaining[r]*fraction)
		if most := float64(min(d.realCapability(queue, r), demand[r])); now > most {
			now = most
		}
		if least := float64(own.guarantee[r]); now < least {
			now = least
		}
		if now > was {
			d.increased[r] += now - was
		} else {
			d.decreased[r] += was - now
		}
		own.deserved[r] = now
		changed = changed || now != was
		wants = wants || !within(float64(demand[r]), now)
	}
	return changed && wants
}

// within reports whether an amount is at most the limit, give or take the slack.
func within(amount, limit float64) bool { return amount-limit < quota.Slack }

func allWithin(amounts sim.Vector, limits []float64) bool {
	for r, amount := range amounts {
		if !within(float64(amount), limits[r]) {
			return false
		}
	}
	return true
}
