package vec

import "math"

// The largest capacities for which floats give what whole numbers would.
const (
	// MaxPercent is AddPercent's: a hundred times it is still exact, and no
	// quotient that falls short of a whole number is rounded up to it.
	MaxPercent = 1 << 46
	// MaxFraction is AddFullness's and AddBalance's.
	MaxFraction = 1 << 52
)

// A Load is one resource on a batch of nodes, with what a pod would add to each.
// All are whole numbers, and none is negative.
type Load struct {
	Used, Capacity []float64
	Request        float64
	// Weight is the resource's weight in AddFullness.
	Weight float64
	// Free makes AddFullness and AddPercent score what is left, not what is used.
	Free bool
}

// wideLoads is wide for the twins that read loads, which check no bounds.
func wideLoads(n int, loads []Load) int {
	for l := range loads {
		_, _ = loads[l].Used[:n], loads[l].Capacity[:n]
	}
	return wide(n)
}

// AddFullness adds factor × the weighted mean of used ÷ capacity over one or more
// loads. A resource that a node lacks counts as 0, and an overfull node gets 0.
func AddFullness(totals []float64, loads []Load, factor float64) {
	var weights float64
	for l := range loads {
		weights += loads[l].Weight
	}
	i := wideLoads(len(totals), loads)
	if i > 0 {
		fullnessWide(totals[:i], loads, weights, factor)
	}
	for ; i < len(totals); i++ {
		totals[i] += float64(fullness(loads, i) / weights * factor)
	}
}

func fullness(loads []Load, i int) (sum float64) {
	for l := range loads {
		load := &loads[l]
		if part, capacity := load.Used[i]+load.Request, load.Capacity[i]; capacity > 0 {
			if part > capacity {
				return 0
			}
			if load.Free {
				part = capacity - part
			}
			sum += float64(part*load.Weight) / capacity
		}
	}
	return sum
}

// AddPercent adds factor × the mean percentage that is used of two resources,
// each rounded down and the mean too. A resource that a node lacks is left out.
func AddPercent(totals []float64, loads *[2]Load, factor float64) {
	i := wideLoads(len(totals), loads[:])
	if i > 0 {
		percentWide(totals[:i], loads, factor)
	}
	for ; i < len(totals); i++ {
		sum, count := 0, 0
		for l := range loads {
			if load := &loads[l]; load.Capacity[i] > 0 {
				part := min(load.Used[i]+load.Request, load.Capacity[i])
				if load.Free {
					part = load.Capacity[i] - part
				}
				sum += int(part * 100 / load.Capacity[i])
				count++
			}
		}
		if count == 2 {
			sum /= 2
		}
		totals[i] += float64(float64(sum) * factor)
	}
}

// AddBalance adds factor × the Balance of two or three resources. A resource that
// a node lacks is left out.
func AddBalance(totals []float64, loads []Load, factor float64) {
	i := wideLoads(len(totals), loads)
	if i > 0 && len(loads) == 2 {
		balance2Wide(totals[:i], (*[2]Load)(loads), factor)
	} else if i > 0 {
		balance3Wide(totals[:i], (*[3]Load)(loads), factor)
	}
	var fractions [3]float64
	for ; i < len(totals); i++ {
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
		mean := sum / n
		for _, fraction := range fractions {
			squares += float64((fraction - mean) * (fraction - mean))
		}
		deviation = math.Sqrt(squares / n)
	}
	return math.Floor((1 - deviation) * 100)
}
