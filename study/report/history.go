package report

import (
	"cmp"
	"slices"
	"sort"

	"github.com/scoria-sim/scoria/sim"
)

// A history has what the stored tables, which hold means, cannot tell of a resource:
// its use at each moment, and when pods waited for it.
type history struct {
	// levels covers the time in which the fleet had any of the resource.
	levels []level
	// wanted has the spans in which a waiting pod asked for it, and before the sum of those that precede each.
	wanted []span
	before []float64
}

// A level is a share of the capacity that was allocated throughout a span.
type level struct {
	span
	share float64
}

// A change adds multiples of some amounts to the fleet's totals.
type change struct {
	at                           sim.Time
	amounts                      sim.Vector
	capacity, allocated, waiting int32
}

func changesOf(record *sim.Record) []change {
	w := record.World
	all := make([]change, 0, len(w.Nodes)+len(w.Jobs)+2*len(record.Stays))
	for node := range w.Nodes {
		capacity, reserved := w.Capacity(node), w.Vector(w.Nodes[node].Reserved)
		for _, present := range record.Presence(node) {
			all = append(all, change{present.Start, capacity, 1, 0, 0}, change{present.End, capacity, -1, 0, 0},
				change{present.Start, reserved, 0, 1, 0}, change{present.End, reserved, 0, -1, 0})
		}
	}
	for job := range w.Jobs {
		for role, spec := range w.Jobs[job].Roles {
			all = append(all, change{record.Released(job), w.ShapeOf(job, role).Requests, 0, 0, spec.Prompt()})
		}
	}
	for _, late := range record.Arrivals {
		all = append(all, change{late.At, w.ShapeOf(int(late.Job), int(late.Role)).Requests, 0, 0, 1})
	}
	for _, spare := range record.Withdrawals {
		all = append(all, change{spare.At, w.ShapeOf(int(spare.Job), int(spare.Role)).Requests, 0, 0, -1})
	}
	for _, stay := range record.Stays {
		requests := w.ShapeOf(int(stay.Job), int(stay.Role)).Requests
		ending := change{stay.End, requests, 0, -1, 0}
		if stay.Outcome != sim.Completed {
			ending.waiting = 1
		}
		all = append(all, change{stay.Start, requests, 0, 1, -1}, ending)
	}
	slices.SortFunc(all, func(a, b change) int { return cmp.Compare(a.at, b.at) })
	return all
}

// historiesOf follows every resource through a window of a run.
func historiesOf(record *sim.Record, window span) map[string]*history {
	w, changes := record.World, changesOf(record)
	all := map[string]*history{}
	for resource, name := range w.Resources {
		h := new(history)
		var capacity, allocated, waiting int64
		for i, c := range changes {
			amount := c.amounts[resource]
			capacity, allocated, waiting = capacity+amount*int64(c.capacity), allocated+amount*int64(c.allocated), waiting+amount*int64(c.waiting)
			lasts := span{c.at.Seconds(), window.end}
			if i+1 < len(changes) {
				lasts.end = changes[i+1].at.Seconds()
			}
			lasts = lasts.within(window)
			if lasts.length() > 0 && capacity > 0 {
				h.add(level{lasts, float64(allocated) / float64(capacity)}, waiting > 0)
			}
		}
		all[name] = h
	}
	return all
}

func (h *history) add(l level, wanted bool) {
	if last := len(h.levels) - 1; last >= 0 && h.levels[last].end == l.start && h.levels[last].share == l.share {
		h.levels[last].end = l.end
	} else {
		h.levels = append(h.levels, l)
	}
	switch last := len(h.wanted) - 1; {
	case !wanted:
	case last >= 0 && h.wanted[last].end == l.start:
		h.wanted[last].end = l.end
	default:
		h.before = append(h.before, h.wantedUntil(l.start))
		h.wanted = append(h.wanted, l.span)
	}
}

// peak returns the first of the highest levels.
func (h *history) peak() (level, bool) {
	if h == nil || len(h.levels) == 0 {
		return level{}, false
	}
	return slices.MaxFunc(h.levels, func(a, b level) int { return cmp.Compare(a.share, b.share) }), true
}

// wantedDuring returns for how much of a span some pod waited for the resource.
func (h *history) wantedDuring(s span) float64 { return h.wantedUntil(s.end) - h.wantedUntil(s.start) }

func (h *history) wantedUntil(at float64) float64 {
	last := sort.Search(len(h.wanted), func(i int) bool { return h.wanted[i].start >= at }) - 1
	if last < 0 {
		return 0
	}
	return h.before[last] + min(at, h.wanted[last].end) - h.wanted[last].start
}
