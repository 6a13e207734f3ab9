package results

import (
	"math"
	"math/bits"

	"github.com/scoria-sim/scoria/sim"
)

// A sorter orders jobs by a wait or a completion time, in room that it keeps for the next kind of time.
type sorter struct {
	times        []sim.Time // by job
	jobs, sorted []int32
}

func newSorter(jobs int) *sorter {
	return &sorter{make([]sim.Time, jobs), make([]int32, 0, jobs), make([]int32, jobs)}
}

// add takes a time above 0.
func (s *sorter) add(job int, time sim.Time) { s.times[job], s.jobs = time, append(s.jobs, int32(job)) }

// shortestFirst takes out the jobs that were added. It is a radix sort, since every job has a
// completion time, and a comparison sort of them would cost as much as all other metrics.
func (s *sorter) shortestFirst() []int32 {
	const digitBits, digits = 11, 1 << 11
	times, added := s.times, s.jobs
	var used sim.Time
	for _, job := range added {
		used |= times[job]
	}
	lowest := bits.TrailingZeros64(uint64(used))
	next := make([][digits]int32, max(0, bits.Len64(uint64(used))-lowest+digitBits-1)/digitBits)
	for _, job := range added {
		for place, time := 0, times[job]>>lowest; place < len(next); place, time = place+1, time>>digitBits {
			next[place][time&(digits-1)]++
		}
	}
	jobs, sorted := added, s.sorted[:len(added)]
	for place := range next {
		next, shift, start := &next[place], uint(lowest+place*digitBits)%64, int32(0)
		for digit, count := range next {
			next[digit], start = start, start+count
		}
		for _, job := range jobs {
			digit := times[job] >> shift & (digits - 1)
			sorted[next[digit]] = job
			next[digit]++
		}
		jobs, sorted = sorted, jobs
	}
	s.jobs = added[:0]
	return jobs
}

var percents = [...]int{50, 95, 99, 100}

// A sample describes a set of times without keeping them, so that one sort serves
// all groups. Count every time, and then add those above 0, shortest first.
type sample struct {
	size, rank  int
	sum         float64
	percentiles [len(percents)]float64
	// passed is how many of the percentiles lie below the rank.
	passed int
}

func (s *sample) count(time sim.Time) {
	s.size++
	if time <= 0 {
		s.rank++
	}
}

func (s *sample) add(seconds float64) {
	for s.rank*100 >= s.size*percents[s.passed] {
		s.passed++
	}
	s.sum += seconds
	s.rank++
	for i := s.passed; i < len(percents) && s.rank*100 >= s.size*percents[i]; i++ {
		s.percentiles[i] = seconds
	}
}

func (s *sample) describe() Waits {
	at := s.percentiles
	if nan := math.NaN(); s.size == 0 {
		at = [...]float64{nan, nan, nan, nan}
	}
	return Waits{Count: s.size, Mean: ratio(s.sum, float64(s.size)), P50: at[0], P95: at[1], P99: at[2], Max: at[3]}
}
