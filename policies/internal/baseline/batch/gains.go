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
	// limit is how many are worth a look at every holder, to forget some.
	limit int
}

// A gain is a span in which a node has more room than it had.
type gain struct {
	on *timeline
	sim.Span
	// earlier is the count after the node's gain before this one.
	earlier int64
	step    int // in which it was last found to start
}

func (g *gains) count() int64 { return g.forgotten + int64(len(g.recent)) }

func (g *gains) add(on *timeline, span sim.Span) {
	g.recent = append(g.recent, gain{on: on, Span: span, earlier: on.gained})
	on.gained = g.count()
}

// since returns the gains that followed a count, which must not be forgotten.
func (g *gains) since(count int64) []gain { return g.recent[count-g.forgotten:] }

// revert takes back the gains that followed a count, once their room is taken again.
func (g *gains) revert(count int64) {
	for _, undone := range slices.Backward(g.since(count)) {
		undone.on.gained = undone.earlier
	}
	g.recent = g.recent[:count-g.forgotten]
}

// forgetGains drops those that every holder has seen, and brings the horizons up to date.
func (p *plan) forgetGains() {
	g := &p.gains
	if len(g.recent) < g.limit {
		return
	}
	seen := g.count()
	for _, e := range p.holders {
		e.holes.horizon, e.holes.shortest = sim.Span{}, sim.Never
		if e.planned >= g.forgotten {
			seen = min(seen, e.planned)
		}
	}
	for _, e := range p.holders {
		e.holes.cover(e)
	}
	g.recent, g.forgotten = slices.Delete(g.recent, 0, int(seen-g.forgotten)), seen
	g.limit = 2*len(g.recent) + len(p.holders)/8
}

// holes is where the gains with counts in a range have left room for a pod of one shape.
// The jobs of that shape need not each find that out.
type holes struct {
	list     []hole
	from, to int64
	// horizon starts and ends no earlier than any of their reservations. What is later is of no use.
	horizon sim.Span
	// shortest is no more than the length of any.
	shortest sim.Time
}

func (h *holes) cover(e *entry) {
	h.horizon = sim.Span{Start: max(h.horizon.Start, e.start), End: max(h.horizon.End, e.start+e.length)}
	h.shortest = min(h.shortest, e.length)
}

// A hole is a whole span in which a node had room, at some time after a gain that overlaps it.
type hole struct {
	room sim.Span
	on   *timeline
	// Span is the gain's.
	sim.Span
	count int64
}

// holesFor returns holes in order, of which the last are those of the gains that a holder has not seen.
func (p *plan) holesFor(e *entry) []hole {
	h, w := e.holes, &e.wants[0]
	if e.planned < h.from || e.planned >= h.to {
		h.list, h.from, h.to = h.list[:0], e.planned, e.planned
	}
	if h.from < p.gains.forgotten {
		h.from = p.gains.forgotten
		h.list = slices.DeleteFunc(h.list, func(o hole) bool { return o.count < h.from })
	}
	for i, unseen := 0, p.gains.since(h.to); i < len(unseen); i++ {
		g := &unseen[i]
		if g.Start < min(g.End, h.horizon.End) && w.shape.Requests.Fits(g.on.empty) {
			for room := range g.on.holes(w.shape.Requests, g.Span, &g.step) {
				if room.Start < h.horizon.Start && room.End-room.Start >= h.shortest {
					h.list = append(h.list, hole{room, g.on, g.Span, h.to})
				}
			}
		}
		h.to++
	}
	return h.list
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
	offer := func(t *timeline, starts sim.Span) {
		if starts.Start < starts.End {
			open = sim.Span{Start: min(open.Start, starts.Start), End: max(open.End, starts.End)}
			e.hope(t)
		}
	}
	for i := len(holes) - 1; i >= 0 && holes[i].count >= e.planned; i-- {
		h := &holes[i]
		starts := sim.Span{Start: max(now, h.room.Start, h.Start-e.length+1), End: min(e.start, h.End, h.room.End-e.length+1)}
		if starts.Start < starts.End && p.state.Suits(w.pods[0], h.on.node) {
			starts.Start = h.on.earliest(w.shape.Requests, starts, e.length) // another job may have taken it since
			offer(h.on, starts)
		}
	}
	// On its own nodes, a hole of any length goes on in the room that the job would give up.
	for _, s := range e.spots {
		var room sim.Span
		for count := s.on.gained; count > e.planned; {
			g := &p.gains.since(count - 1)[0]
			count = g.earlier
			// One pod lacked room just before its start. A gang may have lacked it only elsewhere.
			if len(w.pods) == 1 && (g.Start >= e.start || g.End < e.start) || g.Start >= min(g.End, e.start+e.length) {
				continue
			}
			if room.End == 0 {
				if room = s.on.holeAt(w.shape.Requests, e.start-1); room.End == 0 {
					break
				}
			}
			if g.Start < room.End {
				offer(s.on, sim.Span{Start: max(now, room.Start, g.Start-e.length+1), End: min(e.start, g.End)})
			}
		}
	}
	return open
}

// mayMove narrows a gang's openings to those in which it may have enough slots. That is
// mostly none, and takes less than to release its reservation and make it again.
func (p *plan) mayMove(e *entry, open sim.Span) sim.Span {
	if e.hopeful == nil || len(e.wants[0].pods) == 1 || open.Start >= open.End {
		return open
	}
	for _, s := range e.spots {
		s.on.freeFrom = e.start
		e.hope(s.on)
	}
	open.Start = p.notBefore(e.wants[0], open, e.length, e.hopeful)
	for _, s := range e.spots {
		s.on.freeFrom = sim.Never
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
	if nodes != nil && len(nodes) <= e.sifted+2 {
		return nodes
	}
	if nodes == nil {
		nodes, e.hopeful = p.timelines, []*timeline{}
	}
	e.hopeful = e.hopeful[:0]
	for _, t := range nodes {
		if w.shape.Requests.Fits(t.empty) && t.earliest(w.shape.Requests, before, e.length) != sim.Never {
			e.hopeful = append(e.hopeful, t)
		}
	}
	e.sifted = len(e.hopeful)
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
