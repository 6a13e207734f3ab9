package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

func near(a, b float64) bool { return math.Abs(a-b) < 1e-3 }

// The differences 1 to 5 have a mean of 3 and a standard error of √0.5. Student's
// tables give 2.776 for 4 degrees of freedom at 0.025, and 4.604 at 0.005.
func TestIntervalOfMeanAgainstTables(t *testing.T) {
	for family, quantile := range map[int]float64{1: 2.776, 5: 4.604} {
		got, margin := OfMean([]float64{1, 2, 3, 4, 5}, family), quantile*math.Sqrt(0.5)
		if !near(got.Low, 3-margin) || !near(got.High, 3+margin) {
			t.Errorf("in a family of %d, got %v, want 3 ± %.3f", family, got, margin)
		}
	}
}

func TestDifferencesThatNeverVary(t *testing.T) {
	if got := OfMean([]float64{0.1, 0.1, 0.1}, 50); got != (Interval{0.1, 0.1}) || got.Sign() != 1 {
		t.Errorf("three alike give %v", got)
	}
	for _, few := range [][]float64{nil, {1}, {1, 1}} {
		if got := OfMean(few, 1); !math.IsNaN(got.Low) || got.Sign() != 0 {
			t.Errorf("%v give %v", few, got)
		}
	}
	tenth := 0.1
	rounded := Differences([]float64{0.3, 0.3, 0.3, math.NaN()}, []float64{tenth + 0.2, tenth + 0.2, tenth + 0.2, 1})
	if len(rounded) != 3 || OfMean(rounded, 1) != (Interval{}) {
		t.Errorf("rounding and a missing value give %v", rounded)
	}
}

func TestCentralIntervalDoesNotShrink(t *testing.T) {
	var ranks []float64
	for i := range 100 {
		ranks = append(ranks, float64(100-i))
	}
	if got := Central(ranks); got != (Interval{3, 98}) {
		t.Errorf("1 to 100 give %v", got)
	}
	random, normal := rand.New(rand.NewPCG(1, 1)), make([]float64, 20_000)
	for i := range normal {
		normal[i] = random.NormFloat64()
	}
	if got := Central(normal); math.Abs(got.Low+1.96) > 0.05 || math.Abs(got.High-1.96) > 0.05 {
		t.Errorf("normal draws give %v, want ±1.96", got)
	}
	if got := Central(ranks[:39]); !math.IsNaN(got.Low) {
		t.Errorf("39 draws give %v", got)
	}
}

// Skewed waits and rare counts are where Student's interval is furthest from exact.
func TestFalseDifferencesAreRareInAFamily(t *testing.T) {
	const family, seeds, trials = 20, 10, 300
	random := rand.New(rand.NewPCG(2, 2))
	for name, draw := range map[string]func() float64{
		"normal": random.NormFloat64,
		"skewed": func() float64 { return math.Exp(2 * random.NormFloat64()) },
		"counts": func() float64 { return float64(random.IntN(2)) },
	} {
		wrong := 0
		for range trials {
			for range family {
				differences := make([]float64, seeds)
				for i := range differences {
					differences[i] = draw() - draw()
				}
				if OfMean(differences, family).Sign() != 0 {
					wrong++
					break
				}
			}
		}
		if rate := float64(wrong) / trials; rate > 0.07 {
			t.Errorf("%s: %.1f%% of the families have a false difference", name, 100*rate)
		}
	}
}

func TestEffect(t *testing.T) {
	// About a mean of 4, the squares sum to 20, of which the levels' means make 16.
	levels := [][]float64{{1, 3}, {}, {5, 7}}
	if share, spread := Effect(levels, true); !near(share, 0.8) || spread != 4 {
		t.Errorf("balanced: got %g and %g", share, spread)
	}
	// Chance alone would put 4 ÷ 2 between two levels.
	if share, _ := Effect(levels, false); !near(share, 0.7) {
		t.Errorf("sampled: got %g", share)
	}
	if share, spread := Effect([][]float64{{2, 2}, {2}}, true); share != 0 || spread != 0 {
		t.Errorf("constant: got %g and %g", share, spread)
	}
}
