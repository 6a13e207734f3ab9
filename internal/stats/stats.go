// Package stats says how far a difference between runs can be trusted, and how
// much of a metric's variation a factor explains.
package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// alpha is the chance of any false difference in a family of comparisons.
	alpha = 0.05
	// minAlike is how many equal differences it takes to believe that they never vary.
	minAlike = 3
	// minCentral is the fewest draws that leave one in each tail of 2.5%.
	minCentral = 40
	// rounding is the relative error that summing in another order may leave.
	rounding = 1e-9
)

// Same reports whether two figures differ by no more than rounding.
func Same(a, b float64) bool {
	return a == b || math.Abs(a-b) <= rounding*min(math.Abs(a), math.Abs(b))
}

// Mean returns the mean of the values that are not NaN, or NaN if there is none.
func Mean(values []float64) float64 {
	// Summed in order, and from the first value, so that equal values give just that value.
	first, sum, n := math.NaN(), 0.0, 0.0
	for _, x := range values {
		if math.IsNaN(first) {
			first = x
		}
		if !math.IsNaN(x) {
			sum, n = sum+(x-first), n+1
		}
	}
	return first + sum/n
}

// Differences returns other minus base, for each pair in which neither is NaN.
func Differences(base, other []float64) []float64 {
	var differences []float64
	for i := range base {
		if d := other[i] - base[i]; Same(base[i], other[i]) {
			differences = append(differences, 0)
		} else if !math.IsNaN(d) {
			differences = append(differences, d)
		}
	}
	return differences
}

// An Interval is NaN at both ends if there were too few values for one.
type Interval struct{ Low, High float64 }

func unknown() Interval { return Interval{math.NaN(), math.NaN()} }

// Sign is 1 if the interval lies above 0, -1 if below, and otherwise 0.
func (i Interval) Sign() int {
	switch {
	case i.Low > 0:
		return 1
	case i.High < 0:
		return -1
	}
	return 0
}

// OfMean returns Student's interval on the mean of paired differences. By
// Bonferroni's correction, all of a family of that many hold together at 95%.
func OfMean(differences []float64, family int) Interval {
	n, mean := len(differences), Mean(differences)
	if n < 2 {
		return unknown()
	}
	if Same(slices.Min(differences), slices.Max(differences)) {
		if n < minAlike && mean != 0 {
			return unknown()
		}
		return Interval{mean, mean}
	}
	t := distuv.StudentsT{Sigma: 1, Nu: float64(n - 1)}.Quantile(1 - alpha/2/float64(max(family, 1)))
	margin := float64(t * stat.StdErr(stat.StdDev(differences, nil), float64(n)))
	return Interval{mean - margin, mean + margin}
}

// Central returns the range of the central 95% of the differences. Unlike an
// interval on their mean, it does not shrink as there are more of them.
func Central(differences []float64) Interval {
	n := len(differences)
	if n < minCentral {
		return unknown()
	}
	sorted, tail := slices.Sorted(slices.Values(differences)), n/minCentral
	return Interval{sorted[tail], sorted[n-1-tail]}
}

// Effect takes a metric's values at each level of a factor. It returns the share
// of their variance that lies between the levels, and how far apart the levels'
// means are. If the other factors are not balanced over the levels, as in a
// random sample, the share is reduced by what chance alone would put there.
func Effect(levels [][]float64, balanced bool) (share, spread float64) {
	levels = slices.DeleteFunc(slices.Clone(levels), func(values []float64) bool { return len(values) == 0 })
	all := slices.Concat(levels...)
	if len(levels) < 2 || Same(slices.Min(all), slices.Max(all)) {
		return 0, 0
	}
	var means []float64
	grand, between, total := Mean(all), 0.0, 0.0
	for _, values := range levels {
		mean := Mean(values)
		means = append(means, mean)
		for _, x := range values {
			between += float64((mean - grand) * (mean - grand))
			total += float64((x - grand) * (x - grand))
		}
	}
	if within := len(all) - len(levels); !balanced && within > 0 {
		between -= (total - between) * float64(len(levels)-1) / float64(within)
	}
	if low, high := slices.Min(means), slices.Max(means); !Same(low, high) {
		return max(0, between/total), high - low
	}
	return 0, 0
}
