package schedule

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim"
)

// Shortcut KubeSieves. A batch of many kinds that keeps failing gets a k-d tree of their requests. Each
// branch has the least that any of its lines asks for and the first of their places, so the first pod that
// fits on a freed node is found without a look at most. Lines that come later are looked at one by one.
type sieve struct {
	// lines has the index in the batch of each leaf's line, or −1. It is padded to a power of two.
	lines []int
	// Branch i has the branches 2i and 2i+1, and the leaves follow the branches.
	least []sim.Vector
	front []int64
	// held is how many lines it has. Those are the batch's first.
	held int
	// All were sure to fail in the fleet's epoch, once so many nodes had been freed.
	epoch, seen int64
}

// A batch of at least leastSifted lines gets a sieve once its failures have cost sieveWorth looks at each.
const leastSifted, sieveWorth = 8, 16

func newSieve(b *batch, epoch, seen int64) *sieve {
	leaves, width := 1<<bits.Len(uint(len(b.lines)-1)), len(b.lines[0].kind.shape.Requests)
	s := &sieve{lines: slices.Repeat([]int{-1}, leaves), front: make([]int64, 2*leaves), held: len(b.lines), epoch: epoch, seen: seen}
	for i := range b.lines {
		s.lines[i] = i
	}
	s.least = slices.Collect(slices.Chunk(make(sim.Vector, 2*leaves*width), width))
	divide(b, s.lines[:s.held], leaves/2, 0)
	for leaf, i := range s.lines {
		if i >= 0 {
			b.lines[i].leaf = leaf
		}
		s.measureLeaf(b, leaf)
	}
	for at := leaves - 1; at > 0; at-- {
		s.measure(at)
	}
	return s
}

// divide sorts lines by the next resource in which they differ, and likewise those before and after half.
func divide(b *batch, lines []int, half, r int) {
	if len(lines) < 2 {
		return
	}
	requests := func(i int) sim.Vector { return b.lines[i].kind.shape.Requests }
	for range requests(0) {
		r = (r + 1) % len(requests(0))
		if slices.ContainsFunc(lines, func(i int) bool { return requests(i)[r] != requests(lines[0])[r] }) {
			break
		}
	}
	slices.SortFunc(lines, func(i, j int) int { return cmp.Compare(requests(i)[r], requests(j)[r]) })
	cut := min(half, len(lines))
	divide(b, lines[:cut], half/2, r)
	divide(b, lines[cut:], half/2, r)
}

func (s *sieve) measureLeaf(b *batch, leaf int) {
	at := len(s.lines) + leaf
	if i := s.lines[leaf]; i >= 0 {
		copy(s.least[at], b.lines[i].kind.shape.Requests)
		s.front[at] = b.lines[i].first.place
	} else {
		s.least[at].Fill(math.MaxInt64)
		s.front[at] = math.MaxInt64
	}
}

func (s *sieve) measure(at int) {
	for r := range s.least[at] {
		s.least[at][r] = min(s.least[2*at][r], s.least[2*at+1][r])
	}
	s.front[at] = min(s.front[2*at], s.front[2*at+1])
}

// update follows a change to the first pod of a leaf's line.
func (s *sieve) update(b *batch, leaf int) {
	s.measureLeaf(b, leaf)
	for at := (len(s.lines) + leaf) / 2; at > 0; at /= 2 {
		s.measure(at)
	}
}

// sifted returns how many of the batch's lines are in its sieve.
func (b *batch) sifted() int {
	if b.sieve == nil {
		return 0
	}
	return b.sieve.held
}

// unsift takes a line out of the sieve, and returns its new index.
func (b *batch) unsift(i int) int {
	s := b.sieve
	s.held--
	b.lines[i], b.lines[s.held] = b.lines[s.held], b.lines[i]
	s.lines[b.lines[i].leaf] = i
	s.lines[b.lines[s.held].leaf] = -1
	s.update(b, b.lines[s.held].leaf)
	return s.held
}

// dropSieve first hands what the sieve knows to the kinds.
func (b *batch) dropSieve() {
	for i := range b.sifted() {
		b.sieve.inform(b.lines[i].kind)
	}
	b.sieve, b.looks = nil, 0
}

func (s *sieve) inform(k *kind) {
	if k.epoch == s.epoch {
		k.seen = max(k.seen, s.seen)
	}
}

// noteFailure is told that all of a batch's lines are sure to fail.
func (a *action) noteFailure(b *batch) {
	if b.sieve != nil {
		b.sieve.seen = a.freed.count
	}
	if len(b.lines) < leastSifted || !a.s.Shortcuts().On(shortcut.KubeSieves) {
		return
	}
	if b.looks += len(b.lines) - b.sifted(); b.looks > sieveWorth*len(b.lines) {
		b.dropSieve()
		b.sieve = newSieve(b, a.parts.Cluster.FleetEpoch, a.freed.count)
	}
}

// sift returns the index of the first line in the batch's sieve that is worth an attempt, or −1.
func (a *action) sift(b *batch) (first int) {
	s := b.sieve
	if s != nil && (s.epoch != a.parts.Cluster.FleetEpoch || !a.freed.knows(s.seen)) {
		b.dropSieve()
	}
	if b.sieve == nil {
		return -1
	}
	a.s.Shortcuts().Hit(shortcut.KubeSieves)
	first = -1
	place := int64(math.MaxInt64)
	var visit func(at int)
	visit = func(at int) {
		switch {
		case s.front[at] >= place || !s.least[at].Fits(a.bound):
		case at < len(s.lines) && s.front[2*at] < s.front[2*at+1]:
			visit(2 * at)
			visit(2*at + 1)
		case at < len(s.lines):
			visit(2*at + 1)
			visit(2 * at)
		default:
			i := s.lines[at-len(s.lines)]
			if s.inform(b.lines[i].kind); !a.sureToFail(&b.lines[i]) {
				first, place = i, s.front[at]
			}
		}
	}
	for seen := s.seen; seen < a.freed.count; seen++ {
		a.roomWithoutLower(a.freed.at(seen), b.priority, a.bound)
		visit(1)
	}
	return first
}
