package proportion

import (
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/policies/internal/volcano/quota"
	"github.com/scoria-sim/scoria/sim"
)

// outdated is no revision of the session, so what is stamped with it is worked out again.
const outdated = -1

// A division is what each queue deserves of the fleet. It is worked out in
// float64 and in Volcano's order, since exact arithmetic decides some cases
// differently, and only when asked for after the demand has changed.
//
// Shortcut AmpleResources. If the first round offers every queue well over what it can take of a
// resource, each gets what it asks, and the amount has no bearing on the other resources. So in a
// fleet that is short of GPUs alone, the rounds divide only GPUs, and a job that asks for none
// changes nothing but its own queue's amounts.
type division struct {
	s *sim.Session
	// revision is the one that the amounts are of, and now the session's.
	revision, now int64
	// divided is the last that needed the rounds, with the queues that were active.
	divided int64
	active  []*sim.Queue
	// ample has an entry for each resource, and scarce lists the others.
	ample  []bool
	scarce []int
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
	// fraction is its part of the active queues' weights.
	fraction float64
}

// A claim is what bounds a queue's deserved amount of one resource.
type claim struct{ least, most, demand float64 }

// A contender is a queue that takes part in a round.
type contender struct {
	at     int // where its claims and amounts begin
	weight int64
	// gained and lacks are what the ample resources add to the round's verdict on it.
	gained, lacks bool
}

func newDivision(s *sim.Session) *division {
	w, width := s.World(), len(s.Capacity())
	d := &division{
		s: s, revision: outdated, weighed: outdated, width: width, guaranteed: w.Vector(nil),
		claims: make([]claim, width*len(s.Queues())), amounts: make([]float64, width*len(s.Queues())),
		remaining: make([]float64, width), increased: make([]float64, width), ample: make([]bool, width),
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
	was := d.now
	d.now = d.s.Revision()
	if d.fleet != nil && (d.now == was || slices.Equal(d.fleet, d.s.Capacity())) {
		return
	}
	d.fleet, d.active = slices.Clone(d.s.Capacity()), d.active[:0]
	for i := range d.queues {
		own := &d.queues[i]
		quota.RealCapability(own.limit, d.fleet, d.guaranteed, own.guarantee, own.capability)
		own.claimed = outdated
	}
}

// version changes whenever what the queue deserves may have.
func (d *division) version(queue *sim.Queue) int64 {
	if d.revision != d.now {
		d.revise()
	}
	return max(d.divided, queue.Revision())
}

func (d *division) deserved(queue *sim.Queue) []float64 {
	if d.revision != d.now {
		d.revise()
	}
	return d.amounts[queue.Index*d.width:][:d.width]
}

// assured returns the least that a queue deserves of a resource, without dividing:
// what the first round gives it, which is often enough to settle a question.
func (d *division) assured(queue *sim.Queue, r int) float64 {
	offer := float64(d.fleet[r]) * (float64(queue.Spec.Weight) / float64(d.totalWeight()))
	if most := float64(min(d.queues[queue.Index].limit[r], queue.Demand()[r])); most < offer {
		return most
	}
	return offer
}

func (d *division) totalWeight() int64 {
	if d.weighed != d.now {
		d.weighed, d.weights = d.now, 0
		for _, active := range d.s.ActiveQueues() {
			d.weights += int64(active.Spec.Weight)
		}
	}
	return d.weights
}

// revise takes in the demands that have changed.
func (d *division) revise() {
	d.revision = d.now
	active := d.s.ActiveQueues()
	again := len(active) == 0 || !slices.Equal(d.active, active)
	for _, queue := range active {
		if d.queues[queue.Index].claimed != queue.Revision() && !d.claim(queue) {
			again = true
		}
	}
	if again {
		d.divide(active)
	} else {
		d.s.Shortcuts().Hit(shortcut.AmpleResources)
	}
}

// claim renews a queue's claims, and reports whether the last rounds would go the same with those.
func (d *division) claim(queue *sim.Queue) (same bool) {
	own, demands := &d.queues[queue.Index], queue.Demand()
	claims, amounts := d.claims[queue.Index*d.width:][:len(demands)], d.amounts[queue.Index*d.width:][:len(demands)]
	own.claimed, same = queue.Revision(), true
	for r, demand := range demands {
		least, was := own.guarantee[r], claims[r]
		c := claim{float64(least), float64(max(min(own.limit[r], demand), least)), float64(demand)}
		claims[r] = c
		if d.ample[r] && c.wellUnder(float64(d.fleet[r])*own.fraction) && (c.most > 0) == (was.most > 0) && c.capped() == was.capped() {
			amounts[r] = c.most
		} else if c != was {
			same = false
		}
	}
	return same
}

// wellUnder leaves so much of an offer that, however the sums round, some of the resource remains.
func (c *claim) wellUnder(offer float64) bool { return c.most <= float64(0.999*offer)-1 }

func (c *claim) capped() bool { return !within(c.demand, c.most) }

func (d *division) divide(active []*sim.Queue) {
	d.divided, d.active = d.now, append(d.active[:0], active...)
	clear(d.amounts)
	weights := d.totalWeight()
	unfinished := d.unfinished[:0]
	for _, queue := range active {
		d.queues[queue.Index].fraction = float64(queue.Spec.Weight) / float64(weights)
		unfinished = append(unfinished, contender{at: queue.Index * d.width, weight: int64(queue.Spec.Weight)})
	}
	d.unfinished, d.scarce = unfinished, d.scarce[:0]
	left := false
	for r, capacity := range d.fleet {
		d.remaining[r] = float64(capacity)
		d.ample[r] = d.s.Shortcuts().On(shortcut.AmpleResources) && d.isAmple(r)
		if !d.ample[r] {
			d.scarce = append(d.scarce, r)
			continue
		}
		left = left || sim.Resource(r) != sim.Pods
		for i := range unfinished {
			queue := &unfinished[i]
			c := &d.claims[queue.at+r]
			d.amounts[queue.at+r], queue.gained, queue.lacks = c.most, queue.gained || c.most > 0, queue.lacks || c.capped()
		}
	}
	for weights > 0 {
		weights = d.round(weights, left)
	}
}

func (d *division) isAmple(r int) bool {
	for _, queue := range d.active {
		if !d.claims[queue.Index*d.width+r].wellUnder(d.remaining[r] * d.queues[queue.Index].fraction) {
			return false
		}
	}
	return true
}

// round offers what remains to the unfinished queues, given their total weight, and whether an ample
// resource is left. It returns the weight of the next round, or 0 if there is no reason for one.
func (d *division) round(weights int64, left bool) (next int64) {
	remaining, increased, scarce := d.remaining, d.increased[:len(d.remaining)], d.scarce
	unfinished, changed := d.unfinished[:0], false
	weight, fraction := int64(0), 0.0
	for _, queue := range d.unfinished {
		if queue.weight != weight {
			weight, fraction = queue.weight, float64(queue.weight)/float64(weights)
		}
		gained, lacks := queue.gained, queue.lacks
		changed, queue.gained = changed || gained, false
		for _, r := range scarce {
			c, was := &d.claims[queue.at+r], d.amounts[queue.at+r]
			now := was + float64(remaining[r]*fraction)
			if now > c.most {
				now = c.most
			} else if now < c.least {
				now = c.least
			}
			// Nothing that remains is negative and the bounds hold still, so Volcano's
			// decreases are always 0.
			increased[r] += now - was
			d.amounts[queue.at+r], gained, lacks = now, gained || now != was, lacks || !within(c.demand, now)
		}
		if gained && lacks {
			unfinished, next = append(unfinished, queue), next+queue.weight
		}
	}
	d.unfinished = unfinished

	for _, r := range scarce {
		was := remaining[r]
		remaining[r], increased[r] = max(was-increased[r], 0), 0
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
