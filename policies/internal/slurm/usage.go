package slurm

import (
	"math"
	"slices"
	"time"

	"github.com/scoria-sim/scoria/sim"
)

// passPeriods does what is due every PriorityCalcPeriod, up to a time: usage decays, the running
// jobs are charged, and the waiting ones get new priorities. While none waits, nothing wakes the
// controller, so it may have many periods to catch up on.
func (c *controller) passPeriods(until sim.Time) {
	p := &c.Priority
	for ; c.nextPeriod <= until; c.nextPeriod += p.Period {
		now := c.nextPeriod
		if p.FairShare == 0 && len(c.metered) == 0 {
			now = until - (until-now)%p.Period // nothing reads the usage
			c.nextPeriod = now
		} else if now > c.s.World().Jobs[0].Submit {
			c.s.StopIfCanceled()
			c.decay(now)
		}
		c.backfill.soonest = sim.Never
		for _, j := range c.running {
			c.charge(j, now, true)
			c.backfill.soonest = min(c.backfill.soonest, j.release.end)
		}
		if p.Multifactor {
			c.reprioritize(now)
		}
	}
}

// reprioritize gives the waiting jobs their priorities at a time, and sorts them. A long queue's jobs
// do not fit in the processor's cache, so it sorts copies of their ranks.
func (c *controller) reprioritize(now sim.Time) {
	c.ranked = c.ranked[:0]
	for _, j := range c.queue {
		j.priority = c.priorityAt(j, now)
		c.ranked = append(c.ranked, rankedJob{j.rank, j})
	}
	slices.SortFunc(c.ranked, func(a, b rankedJob) int { return a.compare(&b.rank) })
	for i := range c.ranked {
		c.queue[i] = c.ranked[i].job
	}
}

type rankedJob struct {
	rank
	job *job
}

// left returns what is left of usage after a time. The whole seconds keep it the same on any machine.
func (f *factors) left(after sim.Time) float64 {
	if after != f.lastSpan {
		f.lastSpan, f.lastLeft = after, math.Pow(f.decay, float64(after/sim.Second))
	}
	return f.lastLeft
}

func (c *controller) decay(now sim.Time) {
	t, left := c.accounts, c.factors.left(c.Priority.Period)
	reset := resetPeriod(c.Priority.Reset, now) != resetPeriod(c.Priority.Reset, now-c.Priority.Period)
	if reset {
		left = 0
	}
	for i := range t.usage {
		t.usage[i], t.unbooked[i] = (t.usage[i]+t.unbooked[i])*left, 0
	}
	t.ranked = false
	for _, m := range c.metered {
		for i := range m.used {
			if reset || !m.lasting {
				m.used[i] *= left
			}
		}
	}
}

// resetPeriod numbers the periods at whose start usage is cleared. They go by UTC, and weeks start on Sunday.
func resetPeriod(kind string, t sim.Time) int {
	const thursday = 4 // the day on which time began
	months := 1
	switch kind {
	case "daily":
		return int(t / sim.Day)
	case "weekly":
		return int(t/sim.Day+thursday) / 7
	case "monthly":
	case "quarterly":
		months = 3
	case "yearly":
		months = 12
	default:
		return 0
	}
	year, month, _ := time.UnixMicro(int64(t)).UTC().Date()
	return (12*year + int(month) - 1) / months
}

// charge books a job's usage up to a time, decayed as if it had all come at the start. What is
// charged between periods counts from the next, and so decays once more.
func (c *controller) charge(j *job, until sim.Time, periodic bool) {
	span := until - j.charged
	if span <= 0 {
		return
	}
	seconds, left, usage := span.Seconds()*j.policy.usageFactor, c.factors.left(span), c.accounts.unbooked
	if periodic {
		usage = c.accounts.usage
	}
	for a, cost := j.policy.association, float64(seconds*left*j.cost); a != nil; a = a.parent {
		usage[a.index] += cost
	}
	for _, t := range j.policy.tallies {
		t.meter(j, seconds, left, min(until, j.release.end)-min(j.charged, j.release.end))
	}
	j.charged = until
}
