package batch

import (
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// Shortcut BatchPlans. gains are the times that the future got room back, as by a pod that ended
// early. A reservation was the earliest possible when it was made, so it can move only to where
// it overlaps a later gain.
type gains struct {
	recent    []gain
	forgotten int64
}

// A gain is a span in which a node has more room than it had.
type gain struct {
	on *timeline
	sim.Span
}

func (g *gains) count() int64 { return g.forgotten + int64(len(g.recent)) }

// since returns the gains that followed a count, which must not be forgotten.
func (g *gains) since(count int64) []gain { return g.recent[count-g.forgotten:] }

// revert takes back the gains that followed a count, once their room is taken again.
func (g *gains) revert(count int64) { g.recent = g.recent[:count-g.forgotten] }

// forgetGains drops those that every holder has seen, and brings the horizons up to date.
func (p *plan) forgetGains() {
	g := &p.gains
	seen := g.count()
	for _, e := range p.holders {
		e.holes.horizon = sim.Span{}
		if e.planned >= g.forgotten {
			seen = min(seen, e.planned)
		}
	}
	for _, e := range p.holders {
		e.holes.cover(e)
	}
	g.recent, g.forgotten = slices.Delete(g.recent, 0, int(seen-g.forgotten)), seen
}

// holes is where the gains with counts in a range have left room for a pod of one shape.
// The jobs of that shape need not each find that out.
type holes struct {
	list     []hole
	from, to int64
	// horizon starts and ends no earlier than any of their reservations. What is later is of no use.
	horizon sim.Span
}

func (h *holes) cover(e *entry) {
	h.horizon = sim.Span{Start: max(h.horizon.Start, e.start), End: max(h.horizon.End, e.start+e.length)}
}

// A hole is a whole span in which a node had room, at some time after a gain that overlaps it.
type hole struct {
	room sim.Span
	gain
	count int64
}

// holesFor returns the holes of the gains that a holder has not seen.
func (p *plan) holesFor(e *entry) []hole {
	h, w := e.holes, &e.wants[0]
	if e.planned < h.from || e.planned >= h.to {
		h.list, h.from, h.to = h.list[:0], e.planned, e.planned
	}
	if h.from < p.gains.forgotten {
		h.from = p.gains.forgotten
		h.list = slices.DeleteFunc(h.list, func(o hole) bool { return o.count < h.from })
	}
	for _, g := range p.gains.since(h.to) {
		if g.Start < min(g.End, h.horizon.End) && w.shape.Requests.Fits(g.on.empty) {
			for room := range g.on.holes(w.shape.Requests, g.Span) {
				if room.Start < h.horizon.Start {
					h.list = append(h.list, hole{room, g, h.to})
				}
			}
		}
		h.to++
	}
	first := len(h.list)
	for first > 0 && h.list[first-1].count >= e.planned {
		first--
	}
	return h.list[first:]
}

// openings returns a span with every instant that a job's reservation could move to, and notes
// the nodes that have come to have a slot for it.
func (p *plan) openings(e *entry) sim.Span {
	now, w := p.state.Now(), &e.wants[0]
	if e.planned < p.gains.forgotten {
		e.hopeful = nil
		return sim.Span{Start: now, End: e.start}
	}
	open, holes := sim.Span{Start: sim.Never}, p.holesFor(e)
	for i := range holes {
		h := &holes[i]
		starts := sim.Span{Start: max(now, h.room.Start, h.Start-e.length+1), End: min(e.start, h.End)}
		if starts.Start >= starts.End {
			continue
		}
		// A hole goes on in the room that the job would give up.
		if h.room.End < e.start || !slices.ContainsFunc(e.spots, func(s spot) bool { return s.on == h.on }) {
			if h.room.End-starts.Start < e.length || !p.state.Suits(w.pods[0], h.on.node) {
				continue
			}
			// Another job may have taken it since.
			starts.End = min(starts.End, h.room.End-e.length+1)
			starts.Start = h.on.earliest(w.shape.Requests, starts, e.length)
		}
		if starts.Start < starts.End {
			open = sim.Span{Start: min(open.Start, starts.Start), End: max(open.End, starts.End)}
			e.hope(h.on)
		}
	}
	return open
}

// sift returns the nodes that have a slot for a job before its reservation, which is released.
// A gang may have many openings before it has enough, and the other nodes play no part in those.
func (p *plan) sift(e *entry, held []spot) []*timeline {
	w, before := &e.wants[0], sim.Span{Start: p.state.Now(), End: e.start}
	for _, s := range held {
		e.hope(s.on)
	}
	nodes := e.hopeful
	if nodes == nil {
		nodes, e.hopeful = p.timelines, []*timeline{}
	}
	e.hopeful = e.hopeful[:0]
	for _, t := range nodes {
		if w.shape.Requests.Fits(t.empty) && t.earliest(w.shape.Requests, before, e.length) != sim.Never {
			e.hopeful = append(e.hopeful, t)
		}
	}
	return e.hopeful
}

// hope adds a node to the hopeful ones.
func (e *entry) hope(t *timeline) {
	at, found := slices.BinarySearchFunc(e.hopeful, t, func(a, b *timeline) int { return a.node.Index - b.node.Index })
	if !found && e.hopeful != nil {
		e.hopeful = slices.Insert(e.hopeful, at, t)
	}
}

// narrow leaves out of the gains since a count, which were a job's old spots, what it holds again.
func (p *plan) narrow(count int64, e *entry, old []spot) {
	for i, g := range p.gains.since(count) {
		if slices.ContainsFunc(e.spots, func(s spot) bool { return s.on == g.on && len(s.pods) >= len(old[i].pods) }) {
			p.gains.since(count)[i].Start = max(g.Start, e.start+e.length)
		}
	}
}
