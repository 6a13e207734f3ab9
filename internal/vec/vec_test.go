package vec

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

const testResources = 3

// Each resource has the columns of its capacity, the reciprocal, and what is used.
func testLoad(random *rand.Rand, r int) Load {
	return Load{
		Capacity: ColumnAt(3 * r), Used: ColumnAt(3*r + 2), Request: float64(random.IntN(3)),
		Weight: float64(1 + random.IntN(1<<random.IntN(12))), Free: random.IntN(2) == 0,
	}
}

// randomTable favours the boundaries: empty, full, and on either side of a whole
// percentage. Its last column is 0 or 1.
func randomTable(random *rand.Rand, rows int, overfull int64) *Table {
	table := NewTable(rows, 3*testResources+1)
	for i := range rows {
		row := table.Row(i)
		for r := range testResources {
			capacities := []int64{8, 100, 96000, 384 << 30, MaxCapacity, MaxCapacity - 1, 2 + random.Int64N(MaxCapacity-1)}
			capacity := capacities[random.IntN(len(capacities))]
			percent := capacity * random.Int64N(101) / 100
			amounts := []int64{0, capacity, capacity - 1, capacity / 2, percent, percent - 1, random.Int64N(capacity), random.Int64N(capacity)}
			used := max(min(amounts[random.IntN(len(amounts))], capacity-2+overfull), 0)
			row[ColumnAt(3*r)], row[ColumnAt(3*r+1)], row[ColumnAt(3*r+2)] = float64(capacity), 1/float64(capacity), float64(used)
		}
		row[ColumnAt(3*testResources)] = float64(min(random.IntN(8), 1))
	}
	return &table
}

func randomProgram(random *rand.Rand) *Program {
	measure := func(counts ...int) Measure {
		m := Measure{Factor: float64(random.IntN(12) - 2)}
		for r := range counts[random.IntN(len(counts))] {
			m.Loads = append(m.Loads, testLoad(random, r))
		}
		return m
	}
	needs := []Need{{ColumnAt(3 * testResources), 1}, {ColumnAt(0), 100}}
	return &Program{
		Needs: needs[:random.IntN(3)], Base: float64(random.IntN(300)),
		Fullness: measure(0, 0, 1, 2, 3), Free: measure(0, 2), Used: measure(0, 2), Balance: measure(0, 2, 3),
	}
}

func TestRunGivesTheBitsOfThePortableLoop(t *testing.T) {
	t.Run("widest", compareRuns)
	defer func(had bool) { hasWider = had }(hasWider)
	hasWider = false
	t.Run("without AVX-512", compareRuns)
}

func compareRuns(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 10000 {
		p, rows, overfull, weights := randomProgram(random), round%70, int64(2), 0.0
		for _, load := range p.Fullness.Loads {
			overfull, weights = 0, weights+load.Weight
		}
		table, from := randomTable(random, rows, overfull), random.IntN(rows+1)
		totals := p.Run(table, from, rows, make([]float64, Padded(rows)))
		if len(totals) != rows-from {
			t.Fatalf("got %d totals for rows %d to %d", len(totals), from, rows)
		}
		for i, got := range totals {
			if want := p.total(table.Row(from+i), weights); math.Float64bits(got) != math.Float64bits(want) {
				t.Fatalf("row %d of %d: got %v, want %v, for %+v", from+i, rows, got, want, p)
			}
		}
	}
}

func TestPercentIsThatOfWholeNumbers(t *testing.T) {
	const rows = 20000
	random := rand.New(rand.NewPCG(3, 4))
	table, load := randomTable(random, rows, 2), testLoad(random, 0)
	p := Program{Used: Measure{[]Load{load, load}, 1}, Free: Measure{[]Load{load, load}, 1000}}
	for i, got := range p.Run(table, 0, rows, make([]float64, rows)) {
		capacity := int64(table.Row(i)[load.Capacity])
		used := min(int64(table.Row(i)[load.Used]+load.Request), capacity)
		if want := used*100/capacity + 1000*((capacity-used)*100/capacity); got != float64(want) {
			t.Fatalf("%d of %d: got %v, want %d", used, capacity, got, want)
		}
	}
}

func TestMaxAndReaching(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for round := range 700 {
		values, highest, want := make([]float64, round%70), math.Inf(-1), []int32{-1}
		for i := range values {
			values[i] = []float64{math.Inf(-1), -1, 0, random.NormFloat64()}[random.IntN(1+round%4)]
			if highest = max(highest, values[i]); values[i] >= 0 {
				want = append(want, int32(7+i))
			}
		}
		if got := Max(values); got != highest {
			t.Fatalf("Max(%v) = %v", values, got)
		}
		if got := Reaching([]int32{-1}, 7, values, 0); !slices.Equal(got, want) {
			t.Fatalf("Reaching(%v) = %v, want %v", values, got, want)
		}
	}
}

func TestSkipCountsOnlyValuesAboveMinusInfinity(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for round := range 700 {
		values := make([]float64, round%70)
		for i := range values {
			values[i] = []float64{math.Inf(-1), -math.MaxFloat64, 0, 1}[random.IntN(1+round%4)]
		}
		from := round / 70 % 2 * random.IntN(len(values)+1)
		places := Reaching(nil, from, values[from:], -math.MaxFloat64)
		for n := range len(places) + 2 {
			wantAt, wantLeft := -1, n-len(places)
			if wantLeft < 0 {
				wantAt, wantLeft = int(places[n]), 0
			}
			if at, left := Skip(values, from, n); at != wantAt || left != wantLeft {
				t.Fatalf("Skip(%v, %d, %d) = %d, %d", values, from, n, at, left)
			}
		}
	}
}

// Run it with -tags purego too, to see what the vector instructions gain.
func BenchmarkDefaultProgram(b *testing.B) {
	for _, rows := range []int{1, 100, 10000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 2))
			loads := []Load{testLoad(random, 0), testLoad(random, 1)}
			loads[0].Free, loads[1].Free = false, false
			m, table, scratch := Measure{loads, 1}, randomTable(random, rows, 0), make([]float64, Padded(rows))
			p := Program{Needs: []Need{{ColumnAt(0), 1}, {ColumnAt(3), 1}, {ColumnAt(3 * testResources), 1}}, Fullness: m, Free: m, Balance: m}
			for b.Loop() {
				p.Run(table, 0, rows, scratch)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/node")
		})
	}
}
