package batch

import (
	"cmp"
	"iter"
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// A timeline is what one node is expected to have free, from now on.
type timeline struct {
	node *sim.Node
	// opens and closes bound the node's stay. One that has failed opens never.
	opens, closes sim.Time
	// empty is what it has free without pods.
	empty sim.Vector
	// Step i lasts from starts[i] to the next. free has a vector for each.
	starts    []sim.Time
	free      []int64
	lastFound int
	// freeFrom is Never, unless earliest is to suppose that there is room from then on.
	freeFrom sim.Time
	// gained is the plan's count of gains after its last.
	gained int64
	// isRelieved is set while it is among the plan's relieved.
	isRelieved bool
}

func newTimeline(node *sim.Node) *timeline {
	return &timeline{
		node: node, opens: node.Spec.Join, closes: cmp.Or(node.Spec.Leave, sim.Never), freeFrom: sim.Never,
		empty: slices.Clone(node.Free()), starts: []sim.Time{0}, free: slices.Clone(node.Free()),
	}
}

func (t *timeline) step(i int) sim.Vector { return t.free[i*len(t.empty) : (i+1)*len(t.empty)] }

// find returns the step in which an instant lies.
func (t *timeline) find(at sim.Time) int {
	i := 0
	for n := len(t.starts); n > 1; n -= n / 2 {
		i += n / 2 & int((t.starts[i+n/2]-at-1)>>63) // without a branch, which could not be foreseen
	}
	return i
}

// findAgain is find for a caller that keeps the last answer, which mostly still holds.
func (t *timeline) findAgain(at sim.Time, last *int) int {
	if i := *last; i+1 >= len(t.starts) || t.starts[i] > at || t.starts[i+1] <= at {
		*last = t.find(at)
	}
	return *last
}

// split makes a step start at an instant, and returns it.
func (t *timeline) split(at sim.Time) int {
	i := t.find(at)
	if t.starts[i] == at {
		return i
	}
	width := len(t.empty)
	t.starts = slices.Insert(t.starts, i+1, at)
	t.free = append(t.free, t.empty...)
	copy(t.free[(i+1)*width:], t.free[i*width:])
	return i + 1
}

func (t *timeline) drop(from, to int) {
	t.starts = slices.Delete(t.starts, from, to)
	t.free = slices.Delete(t.free, from*len(t.empty), to*len(t.empty))
}

// forget drops what is past.
func (t *timeline) forget(now sim.Time) {
	t.drop(0, t.find(now))
	t.starts[0] = now
}

// add frees times × requests for a span, or takes them if times is negative.
func (t *timeline) add(requests sim.Vector, times int64, from, until sim.Time) {
	from = max(from, t.starts[0])
	if until <= from {
		return
	}
	first := t.split(from)
	end := t.split(until)
	for i := first; i < end; i++ {
		t.step(i).Add(requests, times)
	}
	for _, i := range [2]int{end, first} {
		if i > 0 && slices.Equal(t.step(i-1), t.step(i)) {
			t.drop(i, i+1)
		}
	}
}

// slots returns how many pods, up to most, have room from an instant for a length of time.
func (t *timeline) slots(requests sim.Vector, most int, from, length sim.Time) int {
	if from < t.opens || length > t.closes-from {
		return 0
	}
	for i := t.find(from); i < len(t.starts) && t.starts[i] < from+length && most > 0; i++ {
		most = slotsIn(t.step(i), requests, most)
	}
	return most
}

func slotsIn(free, requests sim.Vector, most int) int {
	if !requests.Fits(free) {
		return 0
	}
	for r := 0; r < len(requests) && most > 1; r++ {
		if requests[r] > 0 {
			most = int(min(int64(most), free[r]/requests[r]))
		}
	}
	return most
}

// earliest returns the first instant in a span from which the requests have room
// for a length of time, or [sim.Never].
func (t *timeline) earliest(requests sim.Vector, within sim.Span, length sim.Time) sim.Time {
	start := max(within.Start, t.opens)
	for i := t.findAgain(start, &t.lastFound); start < within.End && length <= t.closes-start; i++ {
		last := i == len(t.starts)-1
		switch {
		case requests.Fits(t.step(i)):
			if last || t.starts[i+1] >= min(start+length, t.freeFrom) {
				return start
			}
		case last:
			return sim.Never
		default:
			start = t.starts[i+1]
		}
	}
	return sim.Never
}

// holes yields the longest spans with room for a pod that overlap a span, whether or not the node is there.
func (t *timeline) holes(requests sim.Vector, around sim.Span, lastFound *int) iter.Seq[sim.Span] {
	return func(yield func(sim.Span) bool) {
		for i := t.findAgain(around.Start, lastFound); i < len(t.starts) && t.starts[i] < around.End; i++ {
			if !requests.Fits(t.step(i)) {
				continue
			}
			first := i
			for first > 0 && requests.Fits(t.step(first-1)) {
				first--
			}
			for i < len(t.starts) && requests.Fits(t.step(i)) {
				i++
			}
			hole := sim.Span{Start: t.starts[first], End: sim.Never}
			if i < len(t.starts) {
				hole.End = t.starts[i]
			}
			if !yield(hole) {
				return
			}
		}
	}
}

// holeAt returns the hole in which an instant lies, or the zero span.
func (t *timeline) holeAt(requests sim.Vector, at sim.Time) sim.Span {
	for hole := range t.holes(requests, sim.Span{Start: at, End: at + 1}, &t.lastFound) {
		return hole
	}
	return sim.Span{}
}

// changeAfter returns the first instant after the given one at which the node may
// gain room, or [sim.Never].
func (t *timeline) changeAfter(at sim.Time) sim.Time {
	if at < t.opens {
		return t.opens
	}
	if next := t.find(at) + 1; next < len(t.starts) {
		return t.starts[next]
	}
	return sim.Never
}
