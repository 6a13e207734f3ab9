package batch

import (
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// mayStart is a quick test that every job that can start now passes.
func (p *plan) mayStart(e *entry) bool {
	return !slices.ContainsFunc(e.wants, func(w want) bool { return p.open.next(w, 0) == len(p.timelines) })
}

// span returns for how long a job of some length needs its room to be free.
func (p *plan) span(length sim.Time) sim.Time {
	if !p.forecasts {
		return 1
	}
	return length
}

// hasRoom reports whether the nodes have a slot for each of a want's pods now.
func (p *plan) hasRoom(w want, length sim.Time) bool {
	left := len(w.pods)
	for i := 0; left > 0; i++ {
		if i = p.open.next(w, i); i == len(p.timelines) {
			return false
		}
		left -= p.timelines[i].slots(w.shape.Requests, w.perNode(left), p.state.Now(), p.span(length))
	}
	return true
}

// assign returns spots for a job's pods from an instant on, by first fit, or nil.
// They are valid until the next call. No nodes but the given ones have a slot for it then.
func (p *plan) assign(e *entry, from sim.Time, among []*timeline) []spot {
	if from == p.state.Now() {
		among = p.timelines // of which the vacant ones are known
	}
	length, gains, booked := p.span(e.length), p.gains.count(), 0
	defer func() {
		p.bookSpots(p.spots[:booked], 1, from, length)
		p.gains.revert(gains)
	}()
	p.spots = p.spots[:0]
	for _, w := range e.wants {
		// Earlier roles take their room while later ones look for theirs.
		p.bookSpots(p.spots[booked:], -1, from, length)
		booked = len(p.spots)
		for i, pods := 0, w.pods; len(pods) > 0; i++ {
			if from == p.state.Now() {
				i = p.open.next(w, i)
			}
			if i == len(among) {
				return nil
			}
			t := among[i]
			n := t.slots(w.shape.Requests, w.perNode(len(pods)), from, length)
			if n > 0 && p.state.Suits(pods[0], t.node) && !sharesNode(pods[0], t, p.spots[:booked]) {
				p.spots, pods = append(p.spots, spot{t, pods[:n]}), pods[n:]
			}
		}
	}
	return p.spots
}

// sharesNode reports whether a pod that needs a node of its own would meet another of
// its job there: one that is on it, or that has one of the spots.
func sharesNode(pod *sim.Pod, t *timeline, spots []spot) bool {
	return pod.Shape.DistinctNodes && (t.node.Hosts(pod.Job) || slices.ContainsFunc(spots, func(s spot) bool { return s.on == t }))
}

// earliest returns the first instant in a span at which a job has spots, and those. Only the
// given nodes have a slot for it then.
func (p *plan) earliest(e *entry, within sim.Span, among []*timeline) (sim.Time, []spot) {
	for from, before := within.Start, within.End; from < before; {
		p.state.StopIfCanceled()
		start := from
		for _, w := range e.wants {
			start = p.notBefore(w, sim.Span{Start: start, End: before}, e.length, among)
		}
		if start >= before {
			break
		}
		if spots := p.assign(e, start, among); spots != nil {
			return start, slices.Clone(spots)
		}
		from = sim.Never
		for _, t := range among {
			from = min(from, t.changeAfter(start))
		}
	}
	return sim.Never, nil
}

// notBefore returns the first instant in a span by which the nodes have had a slot
// for each of a want's pods, though perhaps not all at once, or [sim.Never].
func (p *plan) notBefore(w want, within sim.Span, length sim.Time, among []*timeline) sim.Time {
	times, pods := p.times[:0], len(w.pods)
	// Once there are enough slots, only earlier ones count.
	prune := func() {
		slices.Sort(times)
		times, within.End = times[:pods], times[pods-1]
	}
	for i := 0; i < len(among) && within.Start < within.End; i++ {
		t, rest := among[i], within
		if !w.shape.Requests.Fits(t.empty) {
			continue
		}
		clear(p.room)
		for range w.perNode(pods) {
			p.room.Add(w.shape.Requests, 1)
			rest.Start = t.earliest(p.room, rest, length)
			if rest.Start == sim.Never || !p.state.Suits(w.pods[0], t.node) {
				break
			}
			times = append(times, rest.Start)
		}
		if len(times) >= 2*pods-1 {
			prune()
		}
	}
	p.times = times
	if len(times) < pods {
		return sim.Never
	}
	prune()
	return within.End
}

// isHopeless reports whether a job would not fit if all the nodes that have not left
// for good were there and empty.
func (p *plan) isHopeless(e *entry) bool {
	if e.vetted == p.fleetEpoch || e.spots != nil {
		return false
	}
	left := make([]int, len(e.wants))
	lacking := 0
	for i, w := range e.wants {
		left[i] = len(w.pods)
		lacking += left[i]
	}
	for _, t := range p.timelines {
		copy(p.room, t.empty)
		for i, w := range e.wants {
			if t.closes > p.state.Now() && p.state.Suits(w.pods[0], t.node) {
				n := slotsIn(p.room, w.shape.Requests, w.perNode(left[i]))
				p.room.Add(w.shape.Requests, -int64(n))
				left[i], lacking = left[i]-n, lacking-n
				if n > 0 && w.shape.DistinctNodes {
					break
				}
			}
		}
		if lacking == 0 {
			e.vetted = p.fleetEpoch
			return false
		}
	}
	return true
}
