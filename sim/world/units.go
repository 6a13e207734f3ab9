package world

import (
	"math"
	"math/bits"
	"strings"
)

// Time is an instant or a length of virtual time, in microseconds.
type Time int64

// Common lengths of time.
const (
	Second Time = 1_000_000
	Minute      = 60 * Second
	Hour        = 60 * Minute
	Day         = 24 * Hour
)

// Never is later than every event.
const Never Time = math.MaxInt64

// MaxInstant is the latest submit time and the longest duration. It leaves room for sums.
const MaxInstant = Time(1) << 60

// Seconds returns t in seconds.
func (t Time) Seconds() float64 { return float64(t) / float64(Second) }

// A Span is the time from Start up to, but not including, End.
type Span struct{ Start, End Time }

// A Resource is an index into [World.Resources] and into every [Vector].
type Resource int

// Every world has these three resources. Extended resources follow, by name.
const (
	CPU Resource = iota
	Memory
	Pods
)

// GPU is the name of the extended resource that Volcano's scoring knows.
const GPU = "nvidia.com/gpu"

// Unit returns how many of the engine's units make one CPU, byte, pod or
// device of the named resource. Bytes and pods are counted whole, and all else
// in thousandths.
func Unit(resource string) int64 {
	switch {
	case resource == "memory", resource == "pods", resource == "ephemeral-storage",
		strings.HasPrefix(resource, "hugepages-"):
		return 1
	default:
		return 1000
	}
}

// An Amount is a quantity of a named resource, in the units that [Unit] gives.
type Amount struct {
	Resource string
	Value    int64
}

// Amounts lists each resource at most once. Where it matters, as in a queue's
// capability, a missing resource differs from one listed as 0.
type Amounts []Amount

// Of returns the amount of a resource, and whether it is listed.
func (a Amounts) Of(resource string) (int64, bool) {
	for _, amount := range a {
		if amount.Resource == resource {
			return amount.Value, true
		}
	}
	return 0, false
}

// A Vector holds an amount of each resource of a world, indexed by [Resource].
// Vectors that the engine hands out are its own: read them, do not write them.
type Vector []int64

// Add adds times × other to v.
func (v Vector) Add(other Vector, times int64) {
	other = other[:len(v)]
	for r := range v {
		v[r] += times * other[r]
	}
}

// Exceeds returns the first resource of which v asks for some, and for more
// than room has.
func (v Vector) Exceeds(room Vector) (Resource, bool) {
	room = room[:len(v)]
	for r, amount := range v {
		if amount > room[r] && amount > 0 {
			return Resource(r), true
		}
	}
	return 0, false
}

// Fits reports whether room has all that v asks for.
func (v Vector) Fits(room Vector) bool {
	var short int64 // a sign bit, in place of branches that would be mispredicted
	for r, left := range room[:len(v)] {
		short |= (left - v[r]) & -v[r]
	}
	return short >= 0
}

// Times returns how often v fits in room, up to most.
func (v Vector) Times(room Vector, most int64) int64 {
	room = room[:len(v)]
	for r, amount := range v {
		if high, low := bits.Mul64(uint64(most), uint64(amount)); high != 0 || low > uint64(max(room[r], 0)) {
			most = max(room[r], 0) / amount
		}
	}
	return most
}

// DominantShare returns the highest share of total that v takes, and of which
// resource. The first resource wins a tie; those that total lacks do not count.
func (v Vector) DominantShare(total Vector) (float64, Resource) {
	highest, dominant := 0.0, CPU
	for r, amount := range v {
		if amount > 0 && total[r] > 0 {
			if share := float64(amount) / float64(total[r]); share > highest {
				highest, dominant = share, Resource(r)
			}
		}
	}
	return highest, dominant
}

// Fill sets every amount of v.
func (v Vector) Fill(amount int64) {
	for r := range v {
		v[r] = amount
	}
}
