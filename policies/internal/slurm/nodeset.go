package slurm

import "math/bits"

// A nodeSet has a bit for each node of the fleet, and at least one more, which stays clear.
type nodeSet []uint64

func newNodeSet(nodes int) nodeSet { return make(nodeSet, nodes/64+1) }

func (s nodeSet) has(n int) bool { return s[n>>6]>>(n&63)&1 == 1 }
func (s nodeSet) add(n int)      { s[n>>6] |= 1 << (n & 63) }
func (s nodeSet) remove(n int)   { s[n>>6] &^= 1 << (n & 63) }

func (s nodeSet) put(n int, member bool) {
	if s.remove(n); member {
		s.add(n)
	}
}

// intersect makes s the nodes that a and b share.
func (s nodeSet) intersect(a, b nodeSet) {
	for i := range s {
		s[i] = a[i] & b[i]
	}
}

// keep drops the nodes that another set lacks, and reports whether any is left.
func (s nodeSet) keep(other nodeSet) bool {
	var left uint64
	for i := range s {
		s[i] &= other[i]
		left |= s[i]
	}
	return left != 0
}

func (s nodeSet) subtract(other nodeSet) {
	for i := range s {
		s[i] &^= other[i]
	}
}

// shared counts the nodes that are in both sets.
func (s nodeSet) shared(other nodeSet) (count int) {
	for i, word := range s {
		count += bits.OnesCount64(word & other[i])
	}
	return count
}

// next returns the first member from n on, or -1.
func (s nodeSet) next(n int) int {
	for i, mask := n>>6, ^uint64(0)<<(n&63); i < len(s); i, mask = i+1, ^uint64(0) {
		if word := s[i] & mask; word != 0 {
			return i<<6 + bits.TrailingZeros64(word)
		}
	}
	return -1
}

// gap returns the first node from n on that is no member.
func (s nodeSet) gap(n int) int {
	for i, mask := n>>6, ^uint64(0)<<(n&63); ; i, mask = i+1, ^uint64(0) {
		if word := ^s[i] & mask; word != 0 {
			return i<<6 + bits.TrailingZeros64(word)
		}
	}
}

func (s nodeSet) all(yield func(int) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(i<<6 + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

func (s nodeSet) hasAny(nodes []int) bool {
	for _, n := range nodes {
		if s.has(n) {
			return true
		}
	}
	return false
}
