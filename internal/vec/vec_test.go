package vec

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// randomLoad favours the boundaries: no capacity, overfull, empty, full, and on
// either side of a whole percentage.
func randomLoad(random *rand.Rand, n int) Load {
	load := Load{Request: float64(random.IntN(3)), Weight: float64(1 + random.IntN(1<<random.IntN(12))), Free: random.IntN(2) == 0}
	for range n {
		capacities := []int64{0, 8, 100, 96000, 384 << 30, MaxPercent, MaxPercent - 1, 1 + random.Int64N(MaxPercent)}
		capacity := capacities[random.IntN(len(capacities))]
		percent := capacity * random.Int64N(101) / 100
		amounts := []int64{0, capacity, capacity + 1, capacity / 2, percent, percent + 1, random.Int64N(capacity + 1), random.Int64N(capacity + 1)}
		load.Capacity = append(load.Capacity, float64(capacity))
		load.Used = append(load.Used, max(float64(amounts[random.IntN(len(amounts))])-load.Request, 0))
	}
	return load
}

func randomLoads(random *rand.Rand, count, n int) (loads []Load) {
	for range count {
		loads = append(loads, randomLoad(random, n))
	}
	return loads
}

func single(loads []Load, i int) []Load {
	loads = slices.Clone(loads)
	for l := range loads {
		loads[l].Used, loads[l].Capacity = loads[l].Used[i:i+1], loads[l].Capacity[i:i+1]
	}
	return loads
}

type kernel struct {
	name  string
	loads int
	run   func(totals []float64, loads []Load, factor float64)
}

func kernels() []kernel {
	return []kernel{
		{"fullness1", 1, AddFullness},
		{"fullness2", 2, AddFullness},
		{"fullness3", 3, AddFullness},
		{"percent", 2, func(totals []float64, loads []Load, factor float64) { AddPercent(totals, (*[2]Load)(loads), factor) }},
		{"balance2", 2, AddBalance},
		{"balance3", 3, AddBalance},
		{"fill", 0, func(totals []float64, _ []Load, factor float64) { Fill(totals, factor) }},
		{"add", 1, func(totals []float64, loads []Load, _ float64) { Add(totals, loads[0].Used) }},
		{"exclude", 1, func(totals []float64, loads []Load, _ float64) { Exclude(totals, loads[0].Capacity, 100) }},
	}
}

// A batch of one always takes the portable loop.
func TestBatchesGiveTheBitsOfThePortableLoops(t *testing.T) {
	for _, k := range kernels() {
		random := rand.New(rand.NewPCG(1, 2))
		for round := range 2000 {
			n := round % 70
			loads, factor := randomLoads(random, k.loads, n), float64(100*(random.IntN(12)-2))
			got := make([]float64, n+1)
			for i := range got {
				got[i] = float64(random.IntN(2)) * random.Float64()
			}
			want := slices.Clone(got)
			k.run(got[:n], loads, factor)
			for i := range n {
				k.run(want[i:i+1], single(loads, i), factor)
			}
			for i := range got {
				if math.Float64bits(got[i]) != math.Float64bits(want[i]) {
					t.Fatalf("%s, value %d of %d: got %v, want %v, for %+v", k.name, i, n, got[i], want[i], loads)
				}
			}
		}
	}
}

func TestPercentIsThatOfWholeNumbers(t *testing.T) {
	load := randomLoad(rand.New(rand.NewPCG(3, 4)), 20000)
	load.Free = false
	totals := make([]float64, len(load.Used))
	AddPercent(totals, &[2]Load{load, load}, 1)
	for i, got := range totals {
		used, capacity := int64(load.Used[i]+load.Request), int64(load.Capacity[i])
		if want := min(used, capacity) * 100 / max(capacity, 1); got != float64(want) {
			t.Fatalf("%d of %d: got %v%%, want %d%%", used, capacity, got, want)
		}
	}
}

func TestMaxAndReach(t *testing.T) {
	for n := range 70 {
		values := make([]float64, n)
		Fill(values, math.Inf(-1))
		if Max(values) != math.Inf(-1) || Reach(values, 0) != len(values) {
			t.Fatalf("found something among %d values of −Inf", n)
		}
		for at := n - 1; at >= 0; at-- {
			highest := float64(-at)
			values[at] = highest
			if got := Max(values); got != highest {
				t.Fatalf("Max(%v) = %v", values, got)
			}
			values[min(at+1, n-1)] = highest
			if got := Reach(values, highest); got != at {
				t.Fatalf("Reach(%v, %v) = %d", values, highest, got)
			}
		}
	}
}

// Run it with -tags purego too, to see what the vector instructions gain.
func BenchmarkKernels(b *testing.B) {
	searches := []kernel{
		{"max", 1, func(totals []float64, loads []Load, _ float64) { totals[0] = Max(loads[0].Used) }},
		{"reach", 1, func(totals []float64, loads []Load, _ float64) {
			totals[0] = float64(Reach(loads[0].Used, math.Inf(1)))
		}},
	}
	for _, k := range append(kernels(), searches...) {
		for _, n := range []int{100, 10000} {
			b.Run(fmt.Sprintf("%s/%d", k.name, n), func(b *testing.B) {
				random := rand.New(rand.NewPCG(1, 2))
				totals, loads := make([]float64, n), randomLoads(random, k.loads, n)
				for _, load := range loads {
					for i := range n {
						load.Used[i], load.Capacity[i] = float64(random.IntN(90000)), 96000
					}
				}
				for b.Loop() {
					k.run(totals, loads, 100)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/node")
			})
		}
	}
}
