package schedule

import (
	"cmp"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// Shortcut KubeBatches. Whenever a pod ends, kube-scheduler retries every pod that lacked room. Pods
// that failed one after the other, with the same priority and backoff, are woken together and stay
// in order. So they are one entry of the queue, and fail again in one step for each of their kinds.
type batch struct {
	standing
	// lines has the pods of each kind, and none is empty.
	lines []line
	// The pods' places are from front to back.
	front, back int64
	// pod is the only one, unless batches were merged. Nominee is set if that has a nomination.
	pod     *sim.Pod
	nominee bool
	// shares is set if only the going of any pod, a node's joining and the retry can wake it.
	shares bool
	// sieve may be nil. Its failures have cost so many looks at lines that are not in it.
	sieve *sieve
	looks int
}

// A standing is what gives a batch its turn.
type standing struct {
	priority int32
	// failures stops rising when the backoff does.
	failures            int
	stamp               int64
	stamped, backoffEnd sim.Time
	backsOff            bool
}

type line struct {
	kind        *kind
	rejectedBy  plugins
	first, last *member
	leaf        int // in the batch's sieve, if it is there
}

type member struct {
	pod   *sim.Pod
	place int64
	next  *member
}

// follows reports whether b will always have its turn right after the other.
func (b *batch) follows(other *batch) bool {
	return b.shares && other.shares && b.stamp == other.stamp+1 && b.stamped == other.stamped &&
		b.priority == other.priority && b.failures == other.failures
}

func (b *batch) single() bool { return len(b.lines) == 1 && b.lines[0].first.next == nil }

// find returns the pod's entry, or nil.
func (b *batch) find(pod *sim.Pod) *member {
	for _, l := range b.lines {
		for m := l.first; m != nil && l.kind.shape == pod.Shape; m = m.next {
			if m.pod == pod {
				return m
			}
		}
	}
	return nil
}

// lineOf returns the index of the line of a kind that another batch has too, or −1.
func (b *batch) lineOf(k *kind) int {
	if k.lines == 1 {
		return -1
	}
	if k.lastAt < 0 || k.lastAt >= len(b.lines) || b.lines[k.lastAt].kind != k {
		k.lastAt = slices.IndexFunc(b.lines, func(l line) bool { return l.kind == k })
	}
	return k.lastAt
}

// A store makes, parts and joins batches, and reuses their memory.
type store struct {
	batches []*batch
	members *member
	parted  []*batch
}

func (s *store) single(pod *sim.Pod, k *kind, rejectedBy plugins) *batch {
	if len(s.batches) == 0 {
		s.batches = append(s.batches, &batch{})
	}
	if s.members == nil {
		s.members = &member{}
	}
	b, m := s.batches[len(s.batches)-1], s.members
	s.batches, s.members = s.batches[:len(s.batches)-1], m.next
	*m = member{pod: pod}
	*b = batch{standing: standing{priority: k.priority}, pod: pod, lines: append(b.lines[:0], line{kind: k, rejectedBy: rejectedBy, first: m, last: m})}
	k.lines++
	return b
}

func (s *store) release(b *batch) { s.batches = append(s.batches, b) }

// shift removes the first pod of one of the batch's lines. If that empties it, another line takes its place.
func (s *store) shift(b *batch, i int) member {
	l := &b.lines[i]
	m := l.first
	taken := *m
	l.first, m.next, s.members = m.next, s.members, m
	if l.first != nil {
		if i < b.sifted() {
			b.sieve.update(b, l.leaf)
		}
		return taken
	}
	if l.kind.lines--; i < b.sifted() {
		i = b.unsift(i)
	}
	b.lines[i], b.lines = b.lines[len(b.lines)-1], b.lines[:len(b.lines)-1]
	return taken
}

// split takes out the pods before a place, and returns a batch for each, in order. The list is
// valid until the next call.
func (s *store) split(b *batch, before int64) []*batch {
	s.parted = s.parted[:0]
	b.dropSieve()
	for i := 0; i < len(b.lines); {
		l := b.lines[i]
		if l.first.place >= before {
			i++
			continue
		}
		m := s.shift(b, i)
		one := s.single(m.pod, l.kind, l.rejectedBy)
		one.standing, one.shares, one.nominee = b.standing, b.shares, b.nominee
		one.front, one.back, one.lines[0].first.place = m.place, m.place, m.place
		s.parted = append(s.parted, one)
	}
	slices.SortFunc(s.parted, func(a, b *batch) int { return cmp.Compare(a.front, b.front) })
	return s.parted
}

// separate returns the batches with each that passes a test replaced by one for each of its pods.
func (s *store) separate(batches []*batch, test func(*batch) bool) []*batch {
	for i := len(batches) - 1; i >= 0; i-- {
		if b := batches[i]; !b.single() && test(b) {
			batches = slices.Replace(batches, i, i+1, s.split(b, math.MaxInt64)...)
			s.release(b)
		}
	}
	return batches
}

// merge returns one batch with the pods of a before those of b. The shorter one's pods move.
func (s *store) merge(a, b *batch) *batch {
	into, from, shift := a, b, a.back+1-b.front
	if a.back-a.front < b.back-b.front {
		into, from, shift = b, a, b.front-1-a.back
	}
	from.dropSieve()
	for _, l := range from.lines {
		for m := l.first; m != nil; m = m.next {
			m.place += shift
		}
		i := into.lineOf(l.kind)
		if i < 0 {
			l.kind.lastAt, into.lines = len(into.lines), append(into.lines, l)
			continue
		}
		if l.kind.lines--; into == a {
			into.lines[i].last.next, into.lines[i].last = l.first, l.last
			continue
		}
		if l.last.next, into.lines[i].first = into.lines[i].first, l.first; i < into.sifted() {
			into.sieve.update(into, into.lines[i].leaf)
		}
	}
	into.front, into.back, into.stamp = min(into.front, from.front+shift), max(into.back, from.back+shift), b.stamp
	s.release(from)
	return into
}
