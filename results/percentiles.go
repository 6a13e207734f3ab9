package results

import (
	"math"

	"github.com/scoria-sim/scoria/sim"
)

// A jobTime is a job's wait or completion time.
type jobTime struct {
	time sim.Time
	job  int
}

// shortestFirst is a radix sort of times above 0. Every job has a completion
// time, and a comparison sort of them would cost as much as all other metrics.
// It overwrites both lists, which are equally long.
func shortestFirst(times, sorted []jobTime) []jobTime {
	const digitBits, digits = 11, 1 << 11
	var longest sim.Time
	for _, t := range times {
		longest = max(longest, t.time)
	}
	for shift := uint(0); longest>>shift > 0; shift += digitBits {
		var next [digits]int
		for _, t := range times {
			next[t.time>>shift&(digits-1)]++
		}
		start := 0
		for digit, count := range next {
			next[digit], start = start, start+count
		}
		for _, t := range times {
			digit := t.time >> shift & (digits - 1)
			sorted[next[digit]] = t
			next[digit]++
		}
		times, sorted = sorted, times
	}
	return times
}

var percents = [...]int{50, 95, 99, 100}

// A sample describes a set of times without keeping them, so that one sort serves
// all groups. Count every time, and then add those above 0, shortest first.
type sample struct {
	size, rank  int
	sum         float64
	percentiles [len(percents)]float64
}

func (s *sample) count(time sim.Time) {
	s.size++
	if time <= 0 {
		s.rank++
	}
}

func (s *sample) add(time sim.Time) {
	seconds := time.Seconds()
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
