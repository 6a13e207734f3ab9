package stats

import (
	"math"
	"math/rand/v2"
	"slices"
)

// mostSubsetBits bounds the subsets that an interval is read from, at 2^14.
const mostSubsetBits = 14

// OfSkewedMean returns an interval on the mean of paired differences that assumes
// no bell curve. One huge difference widens it only on its own side, where in
// Student's interval it can hide a gain on every seed.
//
// It inverts Fisher's test of flipped signs: the means of all the subsets of the
// differences cut the line into parts that are equally likely to hold their
// centre (Hartigan, 1969). With fewer than [SeedsFor] differences no such interval
// reaches 95%, so it is Student's.
func OfSkewedMean(differences []float64, family int) Interval {
	bits := min(len(differences), mostSubsetBits)
	if bits < SeedsFor(family) {
		return OfMean(differences, family)
	}
	means := subsetMeans(differences, 1<<bits-1)
	slices.Sort(means)
	tail := int(float64(len(means)+1) * alpha / 2 / float64(max(family, 1)))
	return Interval{means[tail-1], means[len(means)-tail]}
}

// SeedsFor returns how many paired runs it takes for a gain on every one of them
// to be more than luck, in a family of that many comparisons.
func SeedsFor(family int) int {
	return int(math.Ceil(math.Log2(2 * float64(max(family, 1)) / alpha)))
}

// subsetMeans takes every subset that is not empty or, if there are more than
// the count, a random sample of them that is always the same.
func subsetMeans(values []float64, count int) []float64 {
	random := rand.New(rand.NewPCG(1, 1))
	means, subset := make([]float64, 0, count), make([]float64, 0, len(values))
	for members := uint64(1); len(means) < count; members++ {
		subset = subset[:0]
		picks := members
		for i, x := range values {
			if len(values) > mostSubsetBits && i%64 == 0 {
				picks = random.Uint64()
			}
			if picks>>(i%64)&1 == 1 {
				subset = append(subset, x)
			}
		}
		if len(subset) > 0 {
			means = append(means, Mean(subset))
		}
	}
	return means
}
