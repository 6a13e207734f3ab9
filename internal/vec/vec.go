// Package vec has the loops over numbers that the node search spends its time in.
// Each has a twin in vector instructions, which gives the same bits. The build tag
// purego leaves the twins out. No value may be NaN.
package vec

import (
	"math"
	"slices"
)

// wide returns how many of n values the twins take. They work in fours, and must
// not be called with none.
func wide(n int) int {
	if hasTwins {
		return n &^ 3
	}
	return 0
}

// Max returns the highest value, or −Inf if there is none.
func Max(values []float64) float64 {
	highest, n := math.Inf(-1), wide(len(values))
	if n > 0 {
		highest = maxWide(values[:n])
	}
	for _, value := range values[n:] {
		if value > highest {
			highest = value
		}
	}
	return highest
}

// Reaching appends the place of each value that is at least wanted, plus first.
func Reaching(places []int32, first int, values []float64, wanted float64) []int32 {
	i := wide(len(values))
	if i > 0 {
		places = slices.Grow(places, i)
		n := len(places)
		places = places[:n+reachingWide(places[n:n+i], first, values[:i], wanted)]
	}
	for ; i < len(values); i++ {
		if values[i] >= wanted {
			places = append(places, int32(first+i))
		}
	}
	return places
}

// Skip returns the place of the value above −Inf that follows n others, counting from a place on,
// or −1 and how many of those were not found.
func Skip(values []float64, from, n int) (at, left int) {
	if whole := wide(len(values)-from) &^ (blockRows - 1); whole > 0 {
		at, n = skipWide(values[from:][:whole], n)
	}
	for at += from; at < len(values); at++ {
		present := 0 // without a branch, which would be hard to predict
		if values[at] >= -math.MaxFloat64 {
			present = 1
		}
		if n -= present; n < 0 {
			return at, 0
		}
	}
	return -1, n
}

// Add adds to each sum the value at its place.
func Add(sums, values []float64) {
	values = values[:len(sums)]
	for i := range sums {
		sums[i] += values[i]
	}
}
