// Package vec has the loops over columns of numbers that the node search spends
// its time in.
package vec

import "math"

// Max returns the highest value, or −Inf if there is none.
func Max(values []float64) float64 {
	highest := math.Inf(-1)
	for _, value := range values {
		if value > highest {
			highest = value
		}
	}
	return highest
}

// Fill sets every value.
func Fill(values []float64, to float64) {
	for i := range values {
		values[i] = to
	}
}

// Add adds each of others to its place in values.
func Add(values, others []float64) {
	for i, other := range others[:len(values)] {
		values[i] += other
	}
}

// Exclude sets to −Inf each value whose room is less than need.
func Exclude(values, room []float64, need float64) {
	for i, free := range room[:len(values)] {
		if free < need {
			values[i] = math.Inf(-1)
		}
	}
}
