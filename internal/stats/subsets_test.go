package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// Six differences have 63 subsets, and 2.5% of the 64 parts is one on each side.
// Seven have 127, and three on each side: 1, (1+2)/2 and 2 from below.
func TestSubsetIntervalOnPaper(t *testing.T) {
	for want, differences := range map[Interval][]float64{
		{1, 1000}:   {1, 2, 4, 8, 16, 1000},
		{2, 508}:    {1, 2, 4, 8, 16, 32, 1000},
		{0.1, 0.1}:  slices.Repeat([]float64{0.1}, 70),
		{-5, 0}:     {0, 0, 0, 0, -5, -5},
		{-1000, 16}: {1, 2, 4, 8, 16, -1000},
	} {
		if got := OfSkewedMean(differences, 1); got != want {
			t.Errorf("%v give %v, want %v", differences, got, want)
		}
	}
	if few := []float64{1, 2, 3, 4, 5, 6}; OfSkewedMean(few, 2) != OfMean(few, 2) {
		t.Error("six differences cannot carry two comparisons, so the interval should be Student's")
	}
}

// rate is the share of seeded studies whose interval leaves out 0.
func rate(interval func([]float64, int) Interval, seeds, studies int, difference func() float64) float64 {
	clear := 0.0
	for range studies {
		differences := make([]float64, seeds)
		for i := range differences {
			differences[i] = difference()
		}
		clear += math.Abs(float64(interval(differences, 1).Sign()))
	}
	return clear / float64(studies)
}

func TestSkewedMeansRarelyDifferFalsely(t *testing.T) {
	source := rand.NewPCG(0, 0)
	random := rand.New(source)
	for name, draw := range map[string]func() float64{
		"normal":    random.NormFloat64,
		"lognormal": func() float64 { return math.Exp(2 * random.NormFloat64()) },
		"Pareto":    func() float64 { return 1 / (1 - random.Float64()) },
		"counts":    func() float64 { return float64(random.IntN(2)) },
	} {
		for seeds, studies := range map[int]int{3: 2000, 5: 2000, 10: 2000, 20: 50} {
			source.Seed(3, uint64(seeds))
			got := rate(OfSkewedMean, seeds, studies, func() float64 { return draw() - draw() })
			// Three standard errors above 5%.
			if t.Logf("%s on %d seeds: %.1f%%", name, seeds, 100*got); got > alpha+3*math.Sqrt(alpha*(1-alpha)/float64(studies)) {
				t.Errorf("%s on %d seeds: %.1f%% differ falsely", name, seeds, 100*got)
			}
		}
	}
}

// A configuration that waits five times as long, with a heavy tail.
func TestSkewedMeansThatDifferAreFound(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	slower := func() float64 { return 5/(1-random.Float64()) - math.Exp(random.NormFloat64()) }
	found, byStudent := rate(OfSkewedMean, 10, 1000, slower), rate(OfMean, 10, 1000, slower)
	if t.Logf("found in %.1f%%, and by Student's interval in %.1f%%", 100*found, 100*byStudent); found < 0.95 || byStudent > 0.7 {
		t.Errorf("found in %.1f%%, and by Student's interval in %.1f%%", 100*found, 100*byStudent)
	}
}
