package batch

import "slices"

// pass goes down the line once.
func (a *action) pass() {
	// Conservative goes over its reservations once when pods end.
	// On an idle fleet, no end is to come.
	a.compressing, a.ended = a.ended || a.depth == 1 || a.running == 0, false
	a.blocker, a.reserved = nil, 0
	if !a.s.LocalJobOrder() {
		a.passRanking()
		return
	}
	next := a.all.first()
	if !a.compressing && !a.limited() && a.soonest > a.s.Now() && a.depth > 1 {
		// The holders would only keep their reservations, and the jobs without one have mostly just come.
		next = a.all.firstOfLast(a.all.size-len(a.holders), func(e *entry) bool { return e.spots == nil })
	}
	for next != nil && a.blocker == nil && (!a.parked || a.reserved < a.depth) {
		if next.entry.lot != nil {
			a.shift(next.entry, nil)
		}
		next = a.step(next)
	}
	if next != nil && a.parked {
		a.wakeLots()
		for next = a.awake.from(next.entry, a.compare); next != nil; {
			next = a.step(next)
		}
	}
}

// step visits the job in a seat, and returns the next seat of that lane.
func (a *action) step(at *seat) (next *seat) {
	next = at.next()
	for e := at.entry; e != nil; {
		from, passing := e.wokenFrom, a.parked && a.reserved >= a.depth
		e.wokenFrom = nil
		outcome, more := a.visit(e)
		if passing && outcome == aside {
			a.park(e)
		}
		if woken := a.wake(from); woken != nil && (next == nil || a.compare(woken, next.entry) < 0) {
			next = &woken.aside
		}
		if more != nil && next != nil && a.compare(more, next.entry) > 0 {
			break
		}
		e = more
	}
	return next
}

// passRanking is the pass for an order that any start may change.
func (a *action) passRanking() {
	a.scratch = a.all.appendTo(a.scratch[:0])
	for rest := a.rank(a.scratch); len(rest) > 0 && a.blocker == nil; {
		outcome, more := a.visit(rest[0])
		if more != nil {
			rest[0] = more
		} else {
			rest = rest[1:]
		}
		if outcome == begun {
			rest = a.rank(rest)
		}
	}
}

// rank sorts entries, of which it may drop those that are not worth a turn.
func (a *action) rank(entries []*entry) []*entry {
	if !a.strict && a.depth == 0 {
		// Jobs without room bear on no other.
		entries = slices.DeleteFunc(entries, func(e *entry) bool { return !a.mayStart(e) })
	}
	slices.SortFunc(entries, a.compare)
	return entries
}

// visit gives a job its turn. If the job starts and wants more, it is back in line with a new entry.
func (a *action) visit(e *entry) (o outcome, more *entry) {
	// Under easy, a job that has come ahead of the holder takes the reservation.
	var displaced *entry
	if a.depth == 1 && a.reserved == 0 && len(a.holders) > 0 && a.holders[0] != e {
		displaced = a.holders[0]
	}
	o = a.turn(e, a.reserved < a.depth, displaced)
	switch {
	case o == begun:
		a.started = true
		a.leave(e)
		more = a.entryFor(e.job)
		a.join(more)
		a.unused = append(a.unused, e)
	case o == hopeless:
		a.leave(e)
	case o == first && a.strict:
		a.blocker = e
	case o == first:
		a.reserved++
	}
	return o, more
}
