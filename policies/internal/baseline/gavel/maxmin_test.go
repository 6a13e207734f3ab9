package gavel

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize/convex/lp"
)

// simplex returns the optimum of maxMin's program, in the standard form: x, then t, then a slack for each row.
func simplex(t *testing.T, demands []demand, capacity []float64) float64 {
	t.Helper()
	jobs, types := len(demands), len(capacity)
	rows, least := 2*jobs+types, jobs*types
	a, b, c := mat.NewDense(rows, least+1+rows, nil), make([]float64, rows), make([]float64, least+1+rows)
	basis := make([]int, rows)
	for row := range rows {
		basis[row] = least + 1 + row
		a.Set(row, basis[row], 1)
	}
	for i, d := range demands {
		a.Set(i, least, 1)
		b[i], b[jobs+i] = 1e-9*float64(i+1), 1 // not quite 0, on which it may cycle
		for kind, worth := range d.worth {
			a.Set(i, i*types+kind, -worth)
			a.Set(jobs+i, i*types+kind, 1)
			a.Set(2*jobs+kind, i*types+kind, d.gpus)
		}
	}
	copy(b[2*jobs:], capacity)
	c[least] = -1
	optimum, _, err := lp.Simplex(c, a, b, 1e-10, basis)
	if err != nil {
		t.Fatal(err)
	}
	return -optimum
}

func TestMaxMinReachesTheOptimum(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		capacity, demands := make([]float64, 1+random.IntN(4)), make([]demand, 1+random.IntN(12))
		for kind := range capacity {
			capacity[kind] = float64(1 + random.IntN(16))
		}
		for i := range demands {
			demands[i] = demand{float64(int(1) << random.IntN(4)), make([]float64, len(capacity))}
			for range len(capacity) {
				demands[i].worth[random.IntN(len(capacity))] = demands[i].gpus * (0.1 + 2*random.Float64())
			}
		}
		least, used := math.Inf(1), make([]float64, len(capacity))
		for i, x := range maxMin(demands, capacity) {
			var time, worth float64
			for kind := range x {
				time, worth, used[kind] = time+x[kind], worth+x[kind]*demands[i].worth[kind], used[kind]+x[kind]*demands[i].gpus
				if time > 1.001 || used[kind] > capacity[kind]+0.01 {
					t.Fatalf("seed %d: job %d has %v, which is too much", seed, i, x)
				}
			}
			least = min(least, worth)
		}
		if want := simplex(t, demands, capacity); !(math.Abs(least-want) < 0.002) {
			t.Errorf("seed %d: the worst-off job gets %g, want %g", seed, least, want)
		}
	}
}
