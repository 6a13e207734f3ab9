package results

import (
	"cmp"
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// manyEvictions is how often a pod must be evicted to be pointed out.
const manyEvictions = 10

// A Repeat is a pod that was evicted many times.
type Repeat struct {
	Pod       string
	Evictions int
}

// repeats lists the pods evicted many times, leaving out the jobs of a loop.
func (r *run) repeats() []Repeat {
	type pod struct{ job, role, index int32 }
	looping := map[int32]bool{}
	for _, loop := range r.Loops {
		for _, job := range loop.Jobs {
			looping[int32(job)] = true
		}
	}
	counts := map[pod]int{}
	for _, stay := range r.troubled() {
		if (stay.Outcome == sim.Preempted || stay.Outcome == sim.Reclaimed || stay.Outcome == sim.Drained) && stay.End >= r.measuredFrom && !looping[stay.Job] {
			counts[pod{stay.Job, stay.Role, stay.Pod}]++
		}
	}
	var repeats []Repeat
	for p, count := range counts {
		if count >= manyEvictions {
			repeats = append(repeats, Repeat{r.World.Jobs[p.job].PodName(int(p.role), int(p.index)), count})
		}
	}
	slices.SortFunc(repeats, func(a, b Repeat) int {
		return cmp.Or(cmp.Compare(b.Evictions, a.Evictions), cmp.Compare(a.Pod, b.Pod))
	})
	return repeats
}
