package proportion

import (
	"slices"

	"github.com/scoria-sim/scoria/policies/internal/volcano/quota"
	"github.com/scoria-sim/scoria/sim"
)

// outdated is no revision of the session, so what is stamped with it is worked out again.
const outdated = -1

// A division is what each queue deserves of the fleet. It is worked out in
// float64 and in Volcano's order, since exact arithmetic decides some cases
// differently, and only when asked for after the demand has changed.
type division struct {
	s *sim.Session
	// revision is the one that was divided, and now the session's.
	revision, now int64
	// weights is the active queues' total as of the revision weighed.
	weights, weighed  int64
	width             int
	fleet, guaranteed sim.Vector
	queues            []portion
	// claims and amounts have an entry for each queue and resource.
	claims  []claim
	amounts []float64

	unfinished           []contender
	remaining, increased []float64
}

type portion struct {
	capability, guarantee sim.Vector
	// limit is Volcano's real capability: the most that the queue can have once the
	// other queues have their guarantees.
	limit sim.Vector
	// claimed is the revision of the queue from which its claims were made.
	claimed int64
}

// A claim is what bounds a queue's deserved amount of one resource.
type claim struct{ least, most, demand float64 }

// A contender is a queue that takes part in a round.
type contender struct {
	at     int // where its claims and amounts begin
	weight int64
}

func newDivision(s *sim.Session) *division {
	w, width := s.World(), len(s.Capacity())
	d := &division{
		s: s, revision: outdated, weighed: outdated, width: width, guaranteed: w.Vector(nil),
		claims: make([]claim, width*len(s.Queues())), amounts: make([]float64, width*len(s.Queues())),
		remaining: make([]float64, width), increased: make([]float64, width),
	}
	for _, queue := range s.Queues() {
		guarantee := w.Vector(queue.Spec.Guarantee)
		d.guaranteed.Add(guarantee, 1)
		d.queues = append(d.queues, portion{capability: quota.Capability(w, queue.Spec), guarantee: guarantee, limit: w.Vector(nil)})
	}
	return d
}

// beginCycle corrects the queues' limits if the fleet has changed.
func (d *division) beginCycle() {
	if d.s.Exhaustive() {
		d.revision, d.fleet = outdated, nil
	}
	d.now = d.s.Revision()
	if slices.Equal(d.fleet, d.s.Capacity()) {
		return
	}
	d.fleet = slices.Clone(d.s.Capacity())
	for i := range d.queues {
		own := &d.queues[i]
		quota.RealCapability(own.limit, d.fleet, d.guaranteed, own.guarantee, own.capability)
		own.claimed = outdated
	}
}

func (d *division) deserved(queue *sim.Queue) []float64 {
	if d.revision != d.now {
		d.divide()
	}
	return d.amounts[queue.Index*d.width:][:d.width]
}

// assured returns the least that a queue deserves of a resource, without dividing:
// what the first round gives it, which is often enough to settle a question.
func (d *division) assured(queue *sim.Queue, r int) float64 {
	if d.weighed != d.now {
		d.weighed, d.weights = d.now, 0
		for _, active := range d.s.ActiveQueues() {
			d.weights += int64(active.Spec.Weight)
		}
	}
	offer := float64(d.fleet[r]) * (float64(queue.Spec.Weight) / float64(d.weights))
	if most := float64(min(d.queues[queue.Index].limit[r], queue.Demand()[r])); most < offer {
		return most
	}
	return offer
}

func (d *division) divide() {
	d.revision = d.now
	for r, capacity := range d.s.Capacity() {
		d.remaining[r] = float64(capacity)
	}
	clear(d.amounts)
	d.unfinished = d.unfinished[:0]
	var weights int64
	for _, queue := range d.s.ActiveQueues() {
		c := contender{queue.Index * d.width, int64(queue.Spec.Weight)}
		if own := &d.queues[queue.Index]; own.claimed != queue.Revision() {
			own.claimed = queue.Revision()
			for r, demand := range queue.Demand() {
				least := own.guarantee[r]
				d.claims[c.at+r] = claim{float64(least), float64(max(min(own.limit[r], demand), least)), float64(demand)}
			}
		}
		d.unfinished, weights = append(d.unfinished, c), weights+c.weight
	}
	for weights > 0 {
		weights = d.round(weights)
	}
}

// round offers what remains to the unfinished queues, given their total weight. It
// returns that of the next round, or 0 if there is no reason for one.
func (d *division) round(weights int64) (next int64) {
	remaining, increased := d.remaining, d.increased[:len(d.remaining)]
	clear(increased)
	unfinished := d.unfinished[:0]
	weight, fraction := int64(0), 0.0
	for _, queue := range d.unfinished {
		if queue.weight != weight {
			weight, fraction = queue.weight, float64(queue.weight)/float64(weights)
		}
		claims, amounts := d.claims[queue.at:][:len(remaining)], d.amounts[queue.at:][:len(remaining)]
		gained, lacks := false, false
		for r, was := range amounts {
			c := &claims[r]
			if was == c.most {
				lacks = lacks || !within(c.demand, was)
				continue
			}
			now := was + float64(remaining[r]*fraction)
			if now > c.most {
				now = c.most
			} else if now < c.least {
				now = c.least
			}
			// Nothing that remains is negative and the bounds hold still, so Volcano's
			// decreases are always 0.
			increased[r] += now - was
			amounts[r], gained, lacks = now, gained || now != was, lacks || !within(c.demand, now)
		}
		if gained && lacks {
			unfinished, next = append(unfinished, queue), next+queue.weight
		}
	}
	d.unfinished = unfinished

	left, changed := false, false
	for r, was := range remaining {
		remaining[r] = max(was-increased[r], 0)
		changed = changed || remaining[r] != was
		left = left || remaining[r] >= quota.Slack && sim.Resource(r) != sim.Pods
	}
	if !left || !changed {
		return 0
	}
	return next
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
