package proportion

import (
	"slices"

	"github.com/scoria-sim/scoria/policies/internal/quota"
	"github.com/scoria-sim/scoria/sim"
)

// A division is what each queue deserves of the fleet. It is worked out in
// float64 and in Volcano's order, since exact arithmetic decides some cases
// differently, and only when asked for after the demand has changed.
type division struct {
	s                 *sim.Session
	revision          int64
	queues            []portion
	fleet, guaranteed sim.Vector

	unfinished           []*sim.Queue
	remaining, increased []float64
}

type portion struct {
	capability, guarantee sim.Vector
	// limit is Volcano's real capability: the most that the queue can have once the
	// other queues have their guarantees.
	limit    sim.Vector
	deserved []float64
	claims   []claim
}

// A claim is what bounds a queue's deserved amount of one resource.
type claim struct{ least, most, demand float64 }

func newDivision(s *sim.Session) *division {
	w := s.World()
	floats := func() []float64 { return make([]float64, len(w.Resources)) }
	d := &division{s: s, revision: -1, guaranteed: w.Vector(nil), remaining: floats(), increased: floats()}
	for _, queue := range s.Queues() {
		guarantee := w.Vector(queue.Spec.Guarantee)
		d.guaranteed.Add(guarantee, 1)
		d.queues = append(d.queues, portion{quota.Capability(w, queue.Spec), guarantee, w.Vector(nil), floats(), make([]claim, len(w.Resources))})
	}
	return d
}

// fitToFleet corrects the queues' limits if the fleet has changed.
func (d *division) fitToFleet() {
	if slices.Equal(d.fleet, d.s.Capacity()) {
		return
	}
	d.fleet = slices.Clone(d.s.Capacity())
	for i := range d.queues {
		own := &d.queues[i]
		quota.RealCapability(own.limit, d.fleet, d.guaranteed, own.guarantee, own.capability)
	}
}

func (d *division) deserved(queue *sim.Queue) []float64 {
	if d.revision != d.s.Revision() {
		d.divide()
	}
	return d.queues[queue.Index].deserved
}

func (d *division) divide() {
	d.revision = d.s.Revision()
	for r, capacity := range d.s.Capacity() {
		d.remaining[r] = float64(capacity)
	}
	d.unfinished = append(d.unfinished[:0], d.s.ActiveQueues()...)
	for _, queue := range d.unfinished {
		own := &d.queues[queue.Index]
		for r, demand := range queue.Demand() {
			least := own.guarantee[r]
			own.deserved[r], own.claims[r] = 0, claim{float64(least), float64(max(min(own.limit[r], demand), least)), float64(demand)}
		}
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
	unfinished := d.unfinished[:0]
	for _, queue := range d.unfinished {
		if d.offer(queue, float64(queue.Spec.Weight)/float64(weights)) {
			unfinished = append(unfinished, queue)
		}
	}
	d.unfinished = unfinished

	left, changed := false, false
	for r, was := range d.remaining {
		d.remaining[r] = max(was-d.increased[r], 0)
		changed = changed || d.remaining[r] != was
		left = left || d.remaining[r] >= quota.Slack && sim.Resource(r) != sim.Pods
	}
	return left && changed
}

// offer gives a queue its fraction of what remains, and reports whether it
// took some and wants more.
func (d *division) offer(queue *sim.Queue, fraction float64) bool {
	own := &d.queues[queue.Index]
	n := len(own.deserved)
	claims, remaining, increased := own.claims[:n], d.remaining[:n], d.increased[:n]
	changed, wants := false, false
	for r, was := range own.deserved {
		c, now := &claims[r], was+float64(remaining[r]*fraction)
		if now > c.most {
			now = c.most
		} else if now < c.least {
			now = c.least
		}
		// Nothing that remains is negative and the bounds hold still, so Volcano's
		// decreases are always 0.
		increased[r] += now - was
		own.deserved[r] = now
		changed = changed || now != was
		wants = wants || !within(c.demand, now)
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
