package results

import (
	"cmp"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

type jobWait struct {
	wait sim.Time
	job  int
}

func shortestFirst(waits []jobWait) []jobWait {
	slices.SortFunc(waits, func(a, b jobWait) int { return cmp.Compare(a.wait, b.wait) })
	return waits
}

var percents = [...]int{50, 95, 99, 100}

// A sample describes a set of waits without keeping them, so that one sort serves
// all groups. Count every wait, and then add those above 0, shortest first.
type sample struct {
	size, rank  int
	sum         float64
	percentiles [len(percents)]float64
}

func (s *sample) count(wait sim.Time) {
	if s.size++; wait <= 0 {
		s.rank++
	}
}

func (s *sample) add(wait sim.Time) {
	seconds := wait.Seconds()
	s.sum += seconds
	for i, percent := range percents {
		if s.rank*100 < s.size*percent {
			s.percentiles[i] = seconds
		}
	}
	s.rank++
}

func (s *sample) describe() Waits {
	at := s.percentiles
	if nan := math.NaN(); s.size == 0 {
		at = [...]float64{nan, nan, nan, nan}
	}
	return Waits{Count: s.size, Mean: ratio(s.sum, float64(s.size)), P50: at[0], P95: at[1], P99: at[2], Max: at[3]}
}
