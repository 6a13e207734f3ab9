package batch

import "github.com/scoria-sim/scoria/sim"

// A lane is entries in order, as a treap. An entry leaves by its seat and not by its rank,
// which may have changed by then.
type lane struct {
	root *seat
	size int
}

// A seat is an entry's place in a lane.
type seat struct {
	entry           *entry
	up, left, right *seat
	// shortest is the least length of the entries at and below the seat.
	shortest sim.Time
	weight   uint64
}

// insert seats an entry after all that go before it.
func (l *lane) insert(s *seat, e *entry, compare func(a, b *entry) int) {
	*s = seat{entry: e, shortest: e.length, weight: scramble(uint64(e.job.Index))}
	l.size++
	link := &l.root
	for *link != nil {
		s.up = *link
		s.up.shortest = min(s.up.shortest, e.length)
		link = &s.up.right
		if compare(e, s.up.entry) < 0 {
			link = &s.up.left
		}
	}
	*link = s
	for s.up != nil && s.weight > s.up.weight {
		l.raise(s)
	}
}

// scramble gives weights that have no bearing on the order, which keeps the tree shallow.
func scramble(x uint64) uint64 {
	x *= 0x9e3779b97f4a7c15
	return (x ^ x>>32) * 0x9e3779b97f4a7c15
}

func (l *lane) remove(s *seat) {
	l.size--
	for s.left != nil && s.right != nil {
		if s.left.weight > s.right.weight {
			l.raise(s.left)
		} else {
			l.raise(s.right)
		}
	}
	child := s.left
	if child == nil {
		child = s.right
	}
	l.replace(s, child)
	for up := s.up; up != nil && up.shortest == s.entry.length; up = up.up {
		up.measure()
	}
}

// replace hangs another seat, or none, where one was.
func (l *lane) replace(old, s *seat) {
	switch {
	case old.up == nil:
		l.root = s
	case old.up.left == old:
		old.up.left = s
	default:
		old.up.right = s
	}
	if s != nil {
		s.up = old.up
	}
}

// raise rotates a seat above its parent.
func (l *lane) raise(s *seat) {
	parent := s.up
	l.replace(parent, s)
	inner, vacated := &s.left, &parent.right
	if parent.left == s {
		inner, vacated = &s.right, &parent.left
	}
	*vacated = *inner
	if *inner != nil {
		(*inner).up = parent
	}
	*inner, parent.up, s.shortest = parent, s, parent.shortest
	parent.measure()
}

func (s *seat) measure() {
	s.shortest = s.entry.length
	if s.left != nil {
		s.shortest = min(s.shortest, s.left.shortest)
	}
	if s.right != nil {
		s.shortest = min(s.shortest, s.right.shortest)
	}
}

// first returns the first seat, or nil.
func (l *lane) first() *seat { return l.root.leftmost() }

func (s *seat) leftmost() *seat {
	for s != nil && s.left != nil {
		s = s.left
	}
	return s
}

// firstOfLast goes back from the end until so many entries have passed a test, and returns that seat or nil.
func (l *lane) firstOfLast(count int, test func(*entry) bool) (found *seat) {
	var visit func(*seat)
	visit = func(s *seat) {
		for ; s != nil && count > 0; s = s.left {
			if visit(s.right); count > 0 && test(s.entry) {
				found, count = s, count-1
			}
		}
	}
	visit(l.root)
	return found
}

// next returns the following seat, or nil.
func (s *seat) next() *seat {
	if s.right != nil {
		return s.right.leftmost()
	}
	for s.up != nil && s.up.right == s {
		s = s.up
	}
	return s.up
}

// from returns the first seat whose entry does not go before the given one, or nil.
func (l *lane) from(e *entry, compare func(a, b *entry) int) (found *seat) {
	for s := l.root; s != nil; {
		if compare(s.entry, e) < 0 {
			s = s.right
		} else {
			found, s = s, s.left
		}
	}
	return found
}

// firstShort returns the first entry whose length passes a test, or nil. If a length
// passes, so must all shorter ones.
func (l *lane) firstShort(passes func(sim.Time) bool) *entry {
	if l.root == nil || !passes(l.root.shortest) {
		return nil
	}
	for s := l.root; ; {
		switch {
		case s.left != nil && (s.left.shortest == s.shortest || passes(s.left.shortest)):
			s = s.left
		case s.entry.length == s.shortest || passes(s.entry.length):
			return s.entry
		default:
			s = s.right
		}
	}
}

func (l *lane) appendTo(entries []*entry) []*entry {
	for s := l.first(); s != nil; s = s.next() {
		entries = append(entries, s.entry)
	}
	return entries
}
