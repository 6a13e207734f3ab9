package batch

import (
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim"
)

// mayStart is a quick test that every job that can start now passes.
func (p *plan) mayStart(e *entry) bool {
	for _, w := range e.wants {
		if p.open.next(w, 0) == len(p.timelines) {
			if p.state.Shortcuts().On(shortcut.BatchRefusals) {
				e.shortage = shortage{w.shape.Requests, p.open.count}
			}
			return false
		}
	}
	return true
}

// outlook is above 0, and grows whenever like pods that had no spots may have come to
// have some. Time alone gives them none, once every node has joined.
func (p *plan) outlook() int64 { return 1 + p.gains + p.open.count + p.brokenPlans }

// noteRefusal remembers that a job has no spots now.
func (p *plan) noteRefusal(e *entry) {
	if e.fitsByRoom() && e.spots == nil && p.state.Now() >= p.lastJoin && p.state.Shortcuts().On(shortcut.BatchRefusals) {
		e.refused = p.outlook()
	}
}

// stillBlocked is a quick test that a job cannot start, for the reason that it last could not.
// This is shortcut BatchRefusals: a pod that ends on a CPU node wakes no job that lacked a GPU.
func (p *plan) stillBlocked(e *entry) bool {
	return e.refused == p.outlook() || p.open.lasts(&e.shortage)
}

// assign returns spots for a job's pods from an instant on, by first fit, or nil.
// They are valid until the next call.
func (p *plan) assign(e *entry, from sim.Time) []spot {
	length, gains, booked := e.length, p.gains, 0
	if !p.forecasts {
		length = 1
	}
	defer func() {
		p.bookSpots(p.spots[:booked], 1, from, length)
		p.gains = gains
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
			if i == len(p.timelines) {
				return nil
			}
			t := p.timelines[i]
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

// earliest returns the first instant before a limit at which a job has spots, and those.
func (p *plan) earliest(e *entry, before sim.Time) (sim.Time, []spot) {
	for from := p.state.Now(); from < before; {
		p.state.StopIfCanceled()
		start := from
		for _, w := range e.wants {
			start = p.notBefore(w, sim.Span{Start: start, End: before}, e.length)
		}
		if start >= before {
			break
		}
		if spots := p.assign(e, start); spots != nil {
			return start, slices.Clone(spots)
		}
		from = sim.Never
		for _, t := range p.timelines {
			from = min(from, t.changeAfter(start))
		}
	}
	return sim.Never, nil
}

// notBefore returns the first instant in a span by which the nodes have had a slot
// for each of a want's pods, though perhaps not all at once, or [sim.Never].
func (p *plan) notBefore(w want, within sim.Span, length sim.Time) sim.Time {
	times, pods := p.times[:0], len(w.pods)
	// Once there are enough slots, only earlier ones count.
	prune := func() {
		slices.Sort(times)
		times, within.End = times[:pods], times[pods-1]
	}
	for i := 0; i < len(p.timelines) && within.Start < within.End; i++ {
		t, rest := p.timelines[i], within
		if !w.shape.Requests.Fits(t.empty) || !p.state.Suits(w.pods[0], t.node) {
			continue
		}
		for n := 1; n <= w.perNode(pods); n++ {
			rest.Start = t.earliest(w.shape.Requests, n, rest, length)
			if rest.Start == sim.Never {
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
		p.room = append(p.room[:0], t.empty...)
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
