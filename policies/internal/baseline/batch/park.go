package batch

import (
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim"
)

// Shortcut BatchRefusals. A job that may not reserve, and has no room now, is parked with those
// that lack as many pods of the same shape. They differ only in length, so one look at a node
// that has gained room serves them all, and a pass costs no more for a longer line.
type parking struct {
	// awake has the entries that are not parked.
	awake lane
	lots  []*lot
	lotOf map[lack]*lot
}

// A lack is so many pods of one shape.
type lack struct {
	shape *sim.Shape
	pods  int
}

// A lot is the entries that are parked for one lack. None had room when the last pass ended.
type lot struct {
	requests sim.Vector
	lane
	lack
}

// parks reports whether the action parks jobs at all.
func (d discipline) parks(s *sim.Session) bool {
	return !d.strict && d.depth <= 1 && s.LocalJobOrder() && s.Shortcuts().On(shortcut.BatchRefusals)
}

// side returns the lane in which an entry has its second seat.
func (p *parking) side(e *entry) *lane {
	if e.lot != nil {
		return &e.lot.lane
	}
	return &p.awake
}

// shift moves an entry to a lot, or wakes it if that is nil.
func (l *line) shift(e *entry, to *lot) {
	l.side(e).remove(&e.aside)
	e.lot = to
	l.side(e).insert(&e.aside, e, l.compare)
}

// park parks a job if the nodes have no room for one of its wants.
func (a *action) park(e *entry) {
	e.lacking = slices.IndexFunc(e.wants, func(w want) bool { return !a.hasRoom(w, e.length) })
	if e.lacking < 0 {
		return
	}
	w := e.wants[e.lacking]
	key := lack{w.shape, len(w.pods)}
	to := a.lotOf[key]
	if to == nil {
		to = &lot{requests: w.shape.Requests, lack: key}
		a.lots, a.lotOf[key] = append(a.lots, to), to
	}
	a.shift(e, to)
}

// wakeLots wakes the first job that has room in each lot.
func (a *action) wakeLots() {
	if len(a.relieved) == 0 {
		return
	}
	a.lots = slices.DeleteFunc(a.lots, func(l *lot) bool {
		if l.root == nil {
			delete(a.lotOf, l.lack)
			return true
		}
		for _, t := range a.relieved {
			if l.requests.Fits(t.node.Free()) && t.slots(l.requests, 1, a.s.Now(), a.span(l.root.shortest)) > 0 {
				a.wake(l)
				break
			}
		}
		return false
	})
	for _, t := range a.relieved {
		t.isRelieved = false
	}
	a.relieved = a.relieved[:0]
}

// wake wakes the first job of a lot that has room, and returns it or nil. The next is
// woken once that one has had its turn.
func (a *action) wake(l *lot) *entry {
	if l == nil || l.root == nil {
		return nil
	}
	sample := l.root.entry
	e := l.firstShort(func(length sim.Time) bool { return a.hasRoom(sample.wants[sample.lacking], length) })
	if e != nil {
		a.s.Shortcuts().Hit(shortcut.BatchRefusals)
		a.shift(e, nil)
		e.wokenFrom = l
	}
	return e
}
