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
	// scarce lists the resources that are not ample, and contenders the queues as they enter the first round.
	scarce     []int
	contenders []contender
	// ampleLeft is set if some resource other than pods is ample.
	ampleLeft bool
	// weights is the active queues' total as of the revision weighed.
	weights, weighed  int64
	width             int
	fleet, guaranteed sim.Vector
	queues            []portion
	// claims and amounts have an entry for each queue and resource.
	claims  []claim
	amounts []float64

	unfinished []contender
	remaining  []float64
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
type claim struct {
	least, most, demand float64
	// plenty is so far under the first offer that, however the sums round, some of the resource
	// remains if no queue takes more.
	plenty float64
	ample  bool
}

// A contender is a queue that takes part in a round.
type contender struct {
	at     int // where its claims and amounts begin
	weight int64
	// gained and lacks are the round's verdict on it. The ample resources are gained in the first
	// round, and lacked in all.
	gained, lacks, lacksAmple bool
}

func newDivision(s *sim.Session) *division {
	w, width := s.World(), len(s.Capacity())
	d := &division{
		s: s, revision: outdated, weighed: outdated, width: width, guaranteed: w.Vector(nil),
		claims: make([]claim, width*len(s.Queues())), amounts: make([]float64, width*len(s.Queues())),
		remaining: make([]float64, width),
	}
	for _, queue := range s.Queues() {
		guarantee := w.Vector(queue.Spec.Guarantee)
		d.guaranteed.Add(guarantee, 1)
		d.queues = append(d.queues, portion{capability: quota.Capability(w, queue.Spec), guarantee: guarantee, limit: w.Vector(nil)})
	}
	return d
}

// beginCycle corrects the queues' limits if the fleet has changed, and has the next division start afresh.
func (d *division) beginCycle() {
	if d.s.Exhaustive() {
		d.revision, d.fleet = outdated, nil
	}
	was := d.now
	d.now = d.s.Revision()
	if d.fleet != nil && (d.now == was || slices.Equal(d.fleet, d.s.Capacity())) {
		return
	}
	d.fleet, d.active = slices.Clone(d.s.Capacity()), nil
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
	survey, again := len(active) == 0 || !slices.Equal(d.active, active), false
	for _, queue := range active {
		if d.queues[queue.Index].claimed != queue.Revision() {
			scarceChanged, ampleChanged := d.claim(queue)
			survey, again = survey || ampleChanged, again || scarceChanged
		}
	}
	if survey || again && d.s.Shortcuts().On(shortcut.AmpleResources) && slices.ContainsFunc(d.scarce, d.isAmple) {
		d.survey(active)
	}
	if survey || again {
		d.divide()
	} else {
		d.s.Shortcuts().Hit(shortcut.AmpleResources)
	}
}

// claim renews a queue's claims. It reports whether one on a scarce resource has changed, and whether
// one on an ample resource has in a way that the rounds could tell.
func (d *division) claim(queue *sim.Queue) (scarceChanged, ampleChanged bool) {
	own, demands := &d.queues[queue.Index], queue.Demand()
	n := len(demands)
	claims, amounts, guarantee, limit := d.claims[queue.Index*n:][:n], d.amounts[queue.Index*n:][:n], own.guarantee[:n], own.limit[:n]
	own.claimed = queue.Revision()
	for r, demand := range demands {
		c, most := &claims[r], float64(max(min(limit[r], demand), guarantee[r]))
		if c.ample {
			ampleChanged = ampleChanged || most > c.plenty || (most > 0) != (c.most > 0) || (float64(demand) > most) != (c.demand > c.most)
			amounts[r] = most
		} else if c.demand != float64(demand) {
			scarceChanged = true
		}
		c.least, c.most, c.demand = float64(guarantee[r]), most, float64(demand)
	}
	return scarceChanged, ampleChanged
}

// survey finds the ample resources, and gives those out.
func (d *division) survey(active []*sim.Queue) {
	d.active, d.contenders, d.scarce, d.ampleLeft = append(d.active[:0], active...), d.contenders[:0], d.scarce[:0], false
	clear(d.amounts)
	for _, queue := range active {
		c := contender{at: queue.Index * d.width, weight: int64(queue.Spec.Weight)}
		d.contenders = append(d.contenders, c)
		for r, capacity := range d.fleet {
			d.claims[c.at+r].plenty = float64(0.999*float64(capacity)*float64(c.weight)/float64(d.totalWeight())) - 1
		}
	}
	for r := range d.width {
		ample := d.s.Shortcuts().On(shortcut.AmpleResources) && d.isAmple(r)
		if !ample {
			d.scarce = append(d.scarce, r)
		}
		d.ampleLeft = d.ampleLeft || ample && sim.Resource(r) != sim.Pods
		for i := range d.contenders {
			queue := &d.contenders[i]
			c := &d.claims[queue.at+r]
			if c.ample = ample; ample {
				d.amounts[queue.at+r], queue.gained, queue.lacksAmple = c.most, queue.gained || c.most > 0, queue.lacksAmple || c.demand > c.most
			}
		}
	}
}

func (d *division) isAmple(r int) bool {
	return !slices.ContainsFunc(d.contenders, func(queue contender) bool { return d.claims[queue.at+r].most > d.claims[queue.at+r].plenty })
}

func (d *division) divide() {
	d.divided, d.unfinished = d.now, append(d.unfinished[:0], d.contenders...)
	for _, r := range d.scarce {
		d.remaining[r] = float64(d.fleet[r])
		for _, queue := range d.contenders {
			d.amounts[queue.at+r] = 0
		}
	}
	for weights := d.totalWeight(); weights > 0; {
		weights = d.round(weights)
	}
}

// round offers what remains to the unfinished queues, given their total weight. It
// returns that of the next round, or 0 if there is no reason for one.
func (d *division) round(weights int64) (next int64) {
	changed, left := slices.ContainsFunc(d.unfinished, func(queue contender) bool { return queue.gained }), d.ampleLeft
	for _, r := range d.scarce {
		was := d.remaining[r]
		// Nothing that remains is negative and the bounds hold still, so Volcano's decreases are always 0.
		d.remaining[r] = max(was-d.offer(r, was, float64(weights)), 0)
		changed = changed || d.remaining[r] != was
		left = left || d.remaining[r] >= quota.Slack && sim.Resource(r) != sim.Pods
	}
	if !left || !changed {
		return 0
	}
	unfinished := d.unfinished[:0]
	for _, queue := range d.unfinished {
		if queue.gained && (queue.lacks || queue.lacksAmple) {
			queue.gained, queue.lacks = false, false
			unfinished, next = append(unfinished, queue), next+queue.weight
		}
	}
	d.unfinished = unfinished
	return next
}

// offer is a round's part for one resource. It returns how much the queues took.
func (d *division) offer(r int, remaining, weights float64) (increased float64) {
	claims, amounts := d.claims[r:], d.amounts[r:]
	for i := range d.unfinished {
		queue := &d.unfinished[i]
		c, was := &claims[queue.at], amounts[queue.at]
		now := was + float64(remaining*(float64(queue.weight)/weights))
		if now > c.most {
			now = c.most
		} else if now < c.least {
			now = c.least
		}
		increased, amounts[queue.at] = increased+(now-was), now
		if now != was {
			queue.gained = true
		}
		if !within(c.demand, now) {
			queue.lacks = true
		}
	}
	return increased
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
