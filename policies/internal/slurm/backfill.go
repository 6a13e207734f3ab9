package slurm

import (
	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/policies/internal/slurm/accounting"
	"github.com/scoria-sim/scoria/sim"
)

// backfill is sched/backfill. Each pass plans afresh: it starts a job if that delays no job before
// it, and otherwise reserves nodes for it.
type backfill struct {
	Backfill
	plan
	endings
	passedAt sim.Time
	// rationed is set if bf_max_job_user or its like is.
	rationed bool
	// tested, started and reservations count the jobs of this pass, and tried those of each user and association.
	tested, started, reservations int
	tried                         map[trialKey]int
	free, suited                  nodeSet
	last                          prospect
}

type trialKey struct {
	user        string
	association *accounting.Association
	partition   *partition
}

func (c *controller) newBackfill() backfill {
	b := c.Backfill
	return backfill{
		Backfill: b, passedAt: -b.Interval - 1, rationed: b.MaxUser+b.MaxAssoc+b.MaxUserPartition+b.MaxPartition > 0,
		tried: map[trialKey]int{}, free: c.newSet(), suited: c.newSet(), last: prospect{among: c.newSet()}, endings: endings{soonest: sim.Never},
	}
}

func (b *backfill) round(t sim.Time) sim.Time { return t - t%b.Resolution }

// An outcome is what backfill did for a job.
type outcome uint8

const (
	passedOver outcome = iota
	reserved
	backfilled
	planFull
)

func (c *controller) backfillPass() (startedAny bool) {
	b, now := &c.backfill, c.s.Now()
	if !b.On || len(c.queue) == 0 || now > b.passedAt && now < b.passedAt+b.Interval {
		return false
	}
	if b.passedAt < now {
		b.started = 0
	}
	b.passedAt, b.tested, b.reservations, c.backfilling = now, 0, 0, true
	b.reset(sim.Span{Start: b.round(now), End: b.round(now + b.Window)}, c.up)
	clear(b.tried)
	for _, p := range c.partitions {
		p.tried, p.reserved = 0, 0
	}
	var refused, last *array
	end, promising, asOf := 0, -1, 0
	for i := 0; i < len(c.queue) && b.tested < b.MaxTest && (b.MaxStart == 0 || b.started < b.MaxStart); i++ {
		if i > promising || asOf < b.reservations {
			if promising, asOf = c.lookAhead(i, max(i, promising)), b.reservations; promising == len(c.queue) {
				break
			}
		}
		j := c.queue[i]
		if j.BrokenJobRule() != nil || j.array != nil && j.array == refused || j.array.throttled() {
			continue
		}
		if j.array != nil && j.array != last {
			last, j.array.planned = j.array, 0
		}
		refused = j.array
		if b.rationed && !b.admits(j) {
			continue
		}
		switch c.place(j) {
		case backfilled:
			refused, end, b.started = nil, i+1, b.started+1
		case reserved:
			if a := j.array; a != nil {
				if a.planned++; a.planned < b.MaxArray && (a.throttle == 0 || a.planned < a.throttle) {
					refused = nil
				}
			}
		case planFull:
			b.tested = b.MaxTest
		case passedOver:
		}
	}
	c.backfilling = false
	c.sweep(end)
	return end > 0
}

// lookAhead returns the index of the next job for whose sake the pass must go on, or the length
// of the queue if there is none. The pass is at one index, and none before another is such a job.
//
// Shortcut SlurmLookahead. A plan is thrown away after its pass, so it matters only to a later job
// that has room now, on nodes that are not yet reserved. Once there is none, nothing more is planned.
func (c *controller) lookAhead(at, from int) int {
	if !c.shortcuts.On(shortcut.SlurmLookahead) || c.endsAreDistant() {
		return from
	}
	end := min(len(c.queue), at+c.Backfill.MaxTest)
	for i := from; i < end; i++ {
		j := c.queue[i]
		if (c.unsized(j) || c.fitsUnreserved(j) && !j.SurelyOverLimit()) && !j.array.throttled() && j.BrokenJobRule() == nil {
			return i
		}
	}
	c.shortcuts.Hit(shortcut.SlurmLookahead)
	return end
}

func (c *controller) fitsUnreserved(j *job) bool {
	b, now := &c.backfill, c.s.Now()
	if !c.fitsNow(j, c.up) {
		return false
	}
	b.narrow(b.free, c.up, c.suiting(j), now, now+j.Limit, false)
	return c.fitsNow(j, b.free)
}

// endsAreDistant reports whether no running job's limit ends within the window.
//
// Shortcut SlurmDistantEnds. A job that lacks room can then get no reservation, as is usual where
// jobs have no time limits.
func (c *controller) endsAreDistant() bool {
	return c.backfill.soonest > c.s.Now()+c.Backfill.Window && c.backfill.reservations == 0 && c.shortcuts.On(shortcut.SlurmDistantEnds)
}

// admits counts a job against bf_max_job_user and its like, unless it is over one.
func (b *backfill) admits(j *job) bool {
	a := j.Policy.Association
	keys := [...]trialKey{{user: a.User}, {association: a}, {user: a.User, partition: j.partition}}
	for i, most := range [...]int{b.MaxUser, b.MaxAssoc, b.MaxUserPartition} {
		if most > 0 && b.tried[keys[i]] >= most {
			return false
		}
	}
	if b.MaxPartition > 0 && j.partition.tried >= b.MaxPartition {
		return false
	}
	for _, key := range keys {
		b.tried[key]++
	}
	j.partition.tried++
	return true
}

// place tries a job now, and then at each time at which the plan frees more nodes.
func (c *controller) place(j *job) outcome {
	b, now := &c.backfill, c.s.Now()
	if c.endsAreDistant() && !j.partial && !j.heterogeneous && !c.fitsNow(j, c.up) && !c.unsized(j) {
		c.shortcuts.Hit(shortcut.SlurmDistantEnds)
		if j.partition.up >= j.Width {
			b.tested++
		}
		return passedOver
	}
	c.s.StopIfCanceled()
	reserves := c.mayReserve(j) && (b.MaxReservations == 0 || j.partition.reserved < b.MaxReservations)
	nodes, tested := c.within(j, c.up), b.tested
	b.last.valid = false
	for from, wanted := now, nodes; ; {
		later, start := b.narrow(b.free, nodes, wanted, from, from+j.Limit, from > now && c.shortcuts.On(shortcut.SlurmForecasts)), sim.Never
		if b.free.shared(nodes) >= j.Width {
			// Any nodes make the job count as tested. After that, only those that suit it matter.
			if c.shortcuts.On(shortcut.SlurmForecasts) {
				wanted = c.suiting(j)
			}
			b.tested = tested + 1
			if from == now && c.try(j, b.free) == started {
				return backfilled
			}
			if reserves {
				start = max(from, c.forecast(j, b.free, later))
			}
		}
		span := sim.Span{Start: b.round(start), End: b.round(min(start, now+b.Window) + j.Limit)}
		switch {
		case start == now || !reserves: // in the first case, a limit kept it from starting
			return passedOver
		case later != 0 && start > later:
			from = later
		case start > now+b.Window:
			return passedOver
		case b.collides(c.chosen, span):
			from = start
		default:
			return c.reserveFor(j, span)
		}
	}
}

func (c *controller) reserveFor(j *job, span sim.Span) outcome {
	b := &c.backfill
	switch {
	case j.BrokenRule(j.Counted, nil) != nil || j.Policy.NoReserve:
		return passedOver
	case b.made >= b.MaxSlots:
		return planFull
	}
	j.partition.reserved++
	span.End = max(span.End, span.Start+b.Resolution)
	b.reserve(c.chosen, span)
	b.reservations++
	return reserved
}
