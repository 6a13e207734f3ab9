package vec

import "math"

// A Load is one resource on a batch of nodes, with what a pod would add to each.
// All are whole numbers.
type Load struct {
	Used, Capacity []float64
	Request        float64
}

// AddFullness adds weight × used ÷ capacity to each sum. A node that has none of
// the resource adds nothing, and one that is overfull makes its sum −Inf.
func AddFullness(sums []float64, load Load, weight float64) {
	for i := range sums {
		used, capacity := load.Used[i]+load.Request, load.Capacity[i]
		switch {
		case capacity == 0:
		case used > capacity:
			sums[i] = math.Inf(-1)
		default:
			sums[i] += float64(used*weight) / capacity
		}
	}
}

// AddMean adds sum ÷ count × factor to each total whose sum is above 0.
func AddMean(totals, sums []float64, count, factor float64) {
	for i, sum := range sums[:len(totals)] {
		if sum > 0 {
			totals[i] += float64(sum / count * factor)
		}
	}
}

// AddPercent adds factor × the mean of two percentages, each rounded down and the
// mean too: how much of each resource is free or, if not free, used. A resource
// that a node lacks is left out.
func AddPercent(totals []float64, a, b Load, free bool, factor float64) {
	for i := range totals {
		var sum, count float64
		for _, load := range [...]*Load{&a, &b} {
			if capacity := load.Capacity[i]; capacity > 0 {
				part := min(load.Used[i]+load.Request, capacity)
				if free {
					part = capacity - part
				}
				sum += math.Floor(part * 100 / capacity)
				count++
			}
		}
		totals[i] += float64(math.Floor(sum/max(count, 1)) * factor)
	}
}

// AddBalance adds factor × the Balance of two or three resources.
func AddBalance(totals []float64, loads []Load, factor float64) {
	var fractions [3]float64
	for i := range totals {
		n := 0
		for l := range loads {
			if load := &loads[l]; load.Capacity[i] > 0 {
				fractions[n] = min((load.Used[i]+load.Request)/load.Capacity[i], 1)
				n++
			}
		}
		totals[i] += float64(Balance(fractions[:n]) * factor)
	}
}

// Balance returns ⌊(1 − σ) × 100⌋ for the standard deviation σ of the fractions.
func Balance(fractions []float64) float64 {
	var deviation float64
	switch n := float64(len(fractions)); {
	case n == 2:
		deviation = math.Abs((fractions[0] - fractions[1]) / 2)
	case n > 2:
		var sum, squares float64
		for _, fraction := range fractions {
			sum += fraction
		}
		for _, fraction := range fractions {
			squares += float64((fraction - sum/n) * (fraction - sum/n))
		}
		deviation = math.Sqrt(squares / n)
	}
	return math.Floor((1 - deviation) * 100)
}
