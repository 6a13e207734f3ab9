// Package bitset has a set of small numbers, such as the indexes of nodes.
package bitset

import (
	"iter"
	"math/bits"
)

// A Set has a bit for each number under its size. Sets that are combined have one size.
type Set []uint64

// New returns an empty set of the numbers under size.
func New(size int) Set { return make(Set, (size+63)/64) }

// Full returns the set of all the numbers under size.
func Full(size int) Set {
	s := New(size)
	for i := range s {
		s[i] = 1<<min(size-64*i, 64) - 1
	}
	return s
}

// Has reports whether i is a member.
func (s Set) Has(i int) bool { return s[i>>6]>>(i&63)&1 != 0 }

// Add makes i a member.
func (s Set) Add(i int) { s[i>>6] |= 1 << (i & 63) }

// Remove makes i no member.
func (s Set) Remove(i int) { s[i>>6] &^= 1 << (i & 63) }

// Join adds what the other set has.
func (s Set) Join(other Set) {
	for i, word := range other[:len(s)] {
		s[i] |= word
	}
}

// Keep removes what the other set lacks.
func (s Set) Keep(other Set) {
	for i := range s {
		s[i] &= other[i]
	}
}

// Drop removes what the other set has.
func (s Set) Drop(other Set) {
	for i := range s {
		s[i] &^= other[i]
	}
}

// Len returns the number of members.
func (s Set) Len() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// All yields the members in order. The one in hand may be removed.
func (s Set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for at, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(at*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// Between yields the members from one number up to another, in order.
func (s Set) Between(from, to int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at, mask := from>>6, ^uint64(0)<<(from&63); at<<6 < to; at, mask = at+1, ^uint64(0) {
			for word := s[at] & mask; word != 0; word &= word - 1 {
				if i := at<<6 + bits.TrailingZeros64(word); i >= to || !yield(i) {
					return
				}
			}
		}
	}
}

// Skip returns the member that follows n others, counting from a number on. If there is
// none, it returns −1 and how many were not found.
func (s Set) Skip(from, n int) (member, left int) {
	mask := ^uint64(0) << (from & 63)
	for at := from >> 6; at < len(s); at++ {
		word := s[at] & mask
		if count := bits.OnesCount64(word); n >= count {
			n, mask = n-count, ^uint64(0)
			continue
		}
		for range n {
			word &= word - 1
		}
		return at*64 + bits.TrailingZeros64(word), 0
	}
	return -1, n
}
