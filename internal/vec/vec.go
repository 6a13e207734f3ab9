// Package vec has the loops over columns of numbers that the node search spends
// its time in. Each hands as many values as it can to a twin in vector
// instructions, which gives the same bits, and does the rest itself. The build
// tag purego leaves the twins out. No value may be NaN.
package vec

import "math"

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

// Reach returns the place of the first value that is at least wanted, or the length.
func Reach(values []float64, wanted float64) int {
	i := wide(len(values))
	if i > 0 {
		i = skipWide(values[:i], wanted)
	}
	for ; i < len(values); i++ {
		if values[i] >= wanted {
			return i
		}
	}
	return len(values)
}

// Fill sets every value.
func Fill(values []float64, to float64) {
	i := wide(len(values))
	if i > 0 {
		fillWide(values[:i], to)
	}
	for ; i < len(values); i++ {
		values[i] = to
	}
}

// Add adds each of others to its place in values.
func Add(values, others []float64) {
	i := wide(len(values))
	if i > 0 {
		addWide(values[:i], others[:i])
	}
	for ; i < len(values); i++ {
		values[i] += others[i]
	}
}

// Exclude sets to −Inf each value whose room is less than need.
func Exclude(values, room []float64, need float64) {
	i := wide(len(values))
	if i > 0 {
		excludeWide(values[:i], room[:i], need)
	}
	for ; i < len(values); i++ {
		if room[i] < need {
			values[i] = math.Inf(-1)
		}
	}
}
