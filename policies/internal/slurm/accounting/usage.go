package accounting

import (
	"math"
	"time"

	"github.com/scoria-sim/scoria/sim"
)

// left returns what is left of usage after a time. The whole seconds keep it the same on any machine.
func (l *Ledger) left(after sim.Time) float64 {
	if after != l.lastSpan {
		l.lastSpan, l.lastLeft = after, math.Pow(l.decay, float64(after/sim.Second))
	}
	return l.lastLeft
}

// Decay wears usage down by the period that ends now.
func (l *Ledger) Decay(now sim.Time) {
	t, left := &l.accounts, l.left(l.Period)
	reset := resetPeriod(l.Reset, now) != resetPeriod(l.Reset, now-l.Period)
	if reset {
		left = 0
	}
	for i := range t.usage {
		t.usage[i], t.unbooked[i] = (t.usage[i]+t.unbooked[i])*left, 0
	}
	t.ranked = false
	for _, m := range l.metered {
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

// Charge books a job's usage up to a time, decayed as if it had all come at the start. What is
// charged between periods counts from the next, and so decays once more.
func (l *Ledger) Charge(j *Job, until sim.Time, periodic bool) {
	span := until - j.Charged
	if span <= 0 {
		return
	}
	seconds, left, usage := span.Seconds()*j.Policy.usageFactor, l.left(span), l.unbooked
	if periodic {
		usage = l.usage
	}
	for a, cost := j.Policy.Association, float64(seconds*left*j.Cost); a != nil; a = a.parent {
		usage[a.index] += cost
	}
	for _, t := range j.Policy.tallies {
		t.meter(j, seconds, left, min(until, j.End)-min(j.Charged, j.End))
	}
	j.Charged = until
}
