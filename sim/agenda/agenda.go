// Package agenda holds what is still to happen to pods, in order of time.
//
// Invariants: no event is added before the time to which the agenda has advanced. An event is never
// taken back: it becomes void when its pod has moved on.
package agenda

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/scoria-sim/scoria/internal/prefetch"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/world"
)

// A Kind is also the order of the events of one instant.
type Kind uint8

// The kinds of event.
const (
	PodFinishes Kind = iota
	PodDisappears
	JobOverdue
	PodArrives
)

// An Event concerns one stay of a pod or, through its first pod, a job.
type Event struct {
	At   world.Time
	Pod  *cluster.Pod
	stay int32
	Kind Kind
	// warmth counts the steps of [Agenda.warm] that it has had.
	warmth uint8
}

// Void reports whether the stay that the event was to end has ended otherwise, or its finish has moved.
func (e *Event) Void() bool {
	switch e.Kind {
	case PodFinishes:
		progress := cluster.ProgressOf(e.Pod)
		return progress.Stay != e.stay || !progress.Works || progress.Due != e.At
	case PodDisappears:
		return cluster.ProgressOf(e.Pod).Stay != e.stay || e.Pod.Status() != cluster.PodReleasing
	case PodArrives:
		return e.Pod.Status() != cluster.PodLate
	default:
		return false
	}
}

// An Agenda holds the events to come. It is a radix heap: an event is in the bucket of
// the highest bit in which its time differs from the base, and moves to lower ones as
// that catches up. A binary heap would miss the CPU's cache at every level.
type Agenda struct {
	// Soon is told of a pod shortly before its event, so that it may prefetch what that will touch.
	Soon func(*cluster.Pod)
	// base is at most the time of any event, present or to come. Those at it are in bucket 0.
	base    world.Time
	buckets [64][]Event
	soonest [64]world.Time
	filled  uint64 // a bit for each bucket that has events
}

// Add schedules an event for the pod's latest stay.
func (a *Agenda) Add(at world.Time, kind Kind, pod *cluster.Pod) {
	a.add(Event{At: at, Pod: pod, stay: cluster.ProgressOf(pod).Stay, Kind: kind})
}

func (a *Agenda) add(e Event) {
	i := bits.Len64(uint64(e.At^a.base)) & 63
	if a.filled>>i&1 == 0 || e.At < a.soonest[i] {
		a.soonest[i] = e.At
	}
	a.buckets[i] = append(a.buckets[i], e)
	a.filled |= 1 << i
}

// Advance returns the time of the next event that is not void, or the limit if that is
// sooner. No event may be added before the time that it returns.
func (a *Agenda) Advance(limit world.Time) world.Time {
	for a.filled != 0 {
		i := bits.TrailingZeros64(a.filled)
		if a.soonest[i] > limit {
			break
		}
		a.base = a.soonest[i]
		if i > 0 {
			events := a.empty(i)
			if len(events) <= fewEvents {
				a.warm(events)
			}
			for _, e := range events {
				a.add(e)
			}
		}
		if slices.ContainsFunc(a.buckets[0], func(e Event) bool { return !e.Void() }) {
			return a.base
		}
		a.empty(0)
	}
	return limit
}

// fewEvents is as many as the CPU's cache holds the jobs and nodes of, with room to spare.
const fewEvents = 128

// warm brings events that are near into the cache, in steps: the pod, what it points to, and what that does.
func (a *Agenda) warm(events []Event) {
	for i := range events {
		switch e := &events[i]; e.warmth {
		case 0:
			e.warmth++
			prefetch.Of(e.Pod)
		case 1:
			e.warmth++
			a.Soon(e.Pod)
		case 2:
			e.warmth++
			cluster.Prefetch(e.Pod)
		}
	}
}

func (a *Agenda) empty(bucket int) []Event {
	events := a.buckets[bucket]
	a.buckets[bucket], a.filled = events[:0], a.filled&^(1<<bucket)
	return events
}

// TakeDue returns, in order, the events at the time to which it last advanced. They
// are valid until one is added.
func (a *Agenda) TakeDue() []Event {
	due := a.empty(0)
	a.warm(due)
	if len(due) > 1 {
		slices.SortStableFunc(due, func(a, b Event) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.stay, b.stay)) })
	}
	return due
}

// Busy reports whether some event is not void.
func (a *Agenda) Busy() bool { return a.Contains(func(e Event) bool { return !e.Void() }) }

// Contains reports whether some event matches, void or not.
func (a *Agenda) Contains(match func(Event) bool) bool {
	return slices.ContainsFunc(a.buckets[:], func(bucket []Event) bool { return slices.ContainsFunc(bucket, match) })
}
