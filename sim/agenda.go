package sim

import (
	"cmp"
	"math/bits"
	"slices"
)

// An agenda holds the events to come. It is a radix heap: an event is in the bucket of
// the highest bit in which its time differs from the base, and moves to lower ones as
// that catches up. A binary heap would miss the CPU's cache at every level.
type agenda struct {
	// base is at most the time of any event, present or to come. Those at it are in bucket 0.
	base    Time
	buckets [64][]event
	soonest [64]Time
	filled  uint64 // a bit for each bucket that has events
}

func (a *agenda) add(e event) {
	i := bits.Len64(uint64(e.at^a.base)) & 63
	if a.filled>>i&1 == 0 || e.at < a.soonest[i] {
		a.soonest[i] = e.at
	}
	a.buckets[i], a.filled = append(a.buckets[i], e), a.filled|1<<i
}

// advance returns the time of the next event that is not void, or the limit if that is
// sooner. No event may be added before the time that it returns.
func (a *agenda) advance(limit Time) Time {
	for a.filled != 0 {
		i := bits.TrailingZeros64(a.filled)
		if a.soonest[i] > limit {
			break
		}
		a.base = a.soonest[i]
		if i > 0 {
			for _, e := range a.empty(i) {
				a.add(e)
			}
		}
		if slices.ContainsFunc(a.buckets[0], func(e event) bool { return !e.void() }) {
			return a.base
		}
		a.empty(0)
	}
	return limit
}

func (a *agenda) empty(bucket int) []event {
	events := a.buckets[bucket]
	a.buckets[bucket], a.filled = events[:0], a.filled&^(1<<bucket)
	return events
}

// takeDue returns, in order, the events at the time to which it last advanced. They
// are valid until one is added.
func (a *agenda) takeDue() []event {
	due := a.empty(0)
	if len(due) > 1 {
		slices.SortStableFunc(due, func(a, b event) int { return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.stay, b.stay)) })
	}
	return due
}

func (a *agenda) contains(match func(event) bool) bool {
	return slices.ContainsFunc(a.buckets[:], func(bucket []event) bool { return slices.ContainsFunc(bucket, match) })
}
