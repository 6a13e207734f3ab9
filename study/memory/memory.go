// Package memory tells beforehand whether a run can fit in the memory that the
// process may have, since Go cannot recover from running out of it.
package memory

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
)

// These are measured, with the collector set to leave little garbage.
const (
	bytesPerJob = 380
	// bytesPerPod is for the record and the results, which are kept to the end.
	bytesPerPod = 70
	// A pod takes more while its job is in the cluster, and more again on a node.
	bytesPerPresentPod, bytesPerPlacedPod = 150, 130
)

// A ceiling is a limit on the process's memory.
type ceiling struct {
	bytes uint64
	setBy string
}

// Runs returns how many runs of a world fit in memory at once, up to the number
// wanted. If not even one does, the error says how much it would need.
func Runs(w *sim.World, wanted int) (int, error) {
	lowest := ceiling{bytes: math.MaxUint64}
	for _, c := range ceilings() {
		if c.bytes < lowest.bytes {
			lowest = c
		}
	}
	return lowest.runs(w, wanted)
}

func (c ceiling) runs(w *sim.World, wanted int) (int, error) {
	pods, slots := uint64(w.Pods), uint64(0)
	for n := range w.Nodes {
		slots += uint64(w.Capacity(n)[sim.Pods])
	}
	need := func(present uint64) uint64 {
		return max(1, uint64(len(w.Jobs))*bytesPerJob+pods*bytesPerPod+present*bytesPerPresentPod+min(present, slots)*bytesPerPlacedPod)
	}
	// Most traces would fit with all their pods present, which saves finding the peak.
	if c.bytes/need(pods) >= uint64(wanted) {
		return wanted, nil
	}
	least := need(mostPresent(w.Jobs, slots))
	if least > c.bytes {
		return 0, fmt.Errorf("a run of %s with %s needs about %sB of memory or more, but %s allows %sB; replay a part of the trace, or allow more memory",
			text.Plural(len(w.Jobs), "job"), text.Plural(int(pods), "pod"),
			sim.Quantity("memory", float64(least)), c.setBy, sim.Quantity("memory", float64(c.bytes)))
	}
	return int(min(c.bytes/least, uint64(wanted))), nil
}

func podsOf(job *sim.JobSpec) (pods uint64) {
	for r := range job.Roles {
		pods += uint64(job.Roles[r].Replicas)
	}
	return pods
}

// mostPresent returns the most pods that are in the cluster at once if no job
// waits, but for those that need more pods than the fleet has slots, which stay.
func mostPresent(jobs []sim.JobSpec, slots uint64) (most uint64) {
	ends, byEnd := make([]sim.Time, len(jobs)), make([]int, len(jobs))
	for j := range jobs {
		job := &jobs[j]
		ends[j], byEnd[j] = job.Submit, j
		for r := range job.Roles {
			ends[j] = max(ends[j], job.Submit+job.Roles[r].Duration)
		}
		if uint64(job.MinAvailable) > slots {
			ends[j] = sim.Never
		}
	}
	slices.SortFunc(byEnd, func(a, b int) int { return cmp.Compare(ends[a], ends[b]) })
	var present uint64
	for j := range jobs {
		for ; ends[byEnd[0]] < jobs[j].Submit; byEnd = byEnd[1:] {
			present -= podsOf(&jobs[byEnd[0]])
		}
		present += podsOf(&jobs[j])
		most = max(most, present)
	}
	return most
}
