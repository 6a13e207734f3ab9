package results

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/scoria-sim/scoria/internal/estimate"
	"github.com/scoria-sim/scoria/sim"
)

// slowdownBound keeps very short jobs from dominating the mean slowdown.
const slowdownBound = 10 * sim.Second

// tallyJobs returns the part of the summary that is counted job by job.
func (r *run) tallyJobs() *Summary {
	jobs := r.World.Jobs
	first := sort.Search(len(jobs), func(job int) bool { return jobs[job].Submit >= r.measuredFrom })
	sizes := bySize(r.World)
	partitions := []partition{{names: []string{"all"}, of: make([]int32, len(jobs))}, r.queues, sizes, r.users}
	tallies := make([][]tally, len(partitions))
	for p, partition := range partitions {
		for _, name := range partition.names {
			tallies[p] = append(tallies[p], tally{Group: Group{Name: name, LostHours: make([]float64, len(r.World.Resources))}})
		}
	}
	forGroupsOf := func(job int, count func(*tally)) {
		for p := range partitions {
			if of := partitions[p].of; of != nil {
				count(&tallies[p][of[job]])
			}
		}
	}
	waits, recorded := make([]jobWait, 0, len(jobs)), make([]jobWait, 0, len(jobs))
	for job := first; job < len(jobs); job++ {
		spec, record, slowdown := &jobs[job], &r.Jobs[job], r.slowdown(job)
		forGroupsOf(job, func(t *tally) { t.addJob(spec, record, slowdown) })
		if record.Start != sim.Never && record.Start > spec.Submit {
			waits = append(waits, jobWait{record.Start - spec.Submit, job})
		}
		if spec.HasRecordedWait && spec.RecordedWait > 0 {
			recorded = append(recorded, jobWait{spec.RecordedWait, job})
		}
	}
	for _, w := range shortestFirst(waits) {
		forGroupsOf(w.job, func(t *tally) { t.waits.add(w.wait) })
	}
	for _, w := range shortestFirst(recorded) {
		forGroupsOf(w.job, func(t *tally) { t.recorded.add(w.wait) })
	}
	for i := range r.Stays {
		if stay := &r.Stays[i]; stay.Outcome != sim.Completed && stay.End >= r.measuredFrom {
			forGroupsOf(int(stay.Job), func(t *tally) { t.addLoss(r.World, stay) })
		}
	}
	return &Summary{
		Group: groups(tallies[0])[0], Queues: groups(tallies[1]), Sizes: groups(tallies[2]), Users: groups(tallies[3]),
		WarmupJobs: first, Blockers: r.blockers(first), Busy: r.busy(), Loops: r.Loops, Repeats: r.repeats(),
	}
}

// slowdown is NaN for a job that did not finish.
func (r *run) slowdown(job int) float64 {
	end, spec := r.Jobs[job].End, &r.World.Jobs[job]
	if end == sim.Never {
		return math.NaN()
	}
	longest := max(slowdownBound, estimate.Exact(spec))
	return max(1, float64(end-spec.Submit)/float64(longest))
}

// A tally is a group in the making.
type tally struct {
	Group
	waits, recorded sample
	slowdowns       float64
}

func (t *tally) addJob(spec *sim.JobSpec, job *sim.JobRecord, slowdown float64) {
	t.Jobs++
	switch {
	case job.Start == sim.Never:
		t.NeverRan++
	case job.End == sim.Never:
		t.Unfinished++
	default:
		t.Completed++
		t.slowdowns += slowdown
	}
	if job.Start != sim.Never {
		t.waits.count(job.Start - spec.Submit)
	}
	if spec.HasRecordedWait {
		t.recorded.count(spec.RecordedWait)
	}
	if spec.CutOff {
		t.CutOff++
	}
}

func (t *tally) addLoss(w *sim.World, stay *sim.Stay) {
	switch stay.Outcome {
	case sim.Preempted, sim.Reclaimed:
		t.Evictions++
	case sim.NodeLost:
		t.NodeLost++
	}
	hours := float64(stay.Lost) / float64(sim.Hour)
	for r, amount := range w.ShapeOf(int(stay.Job), int(stay.Role)).Requests {
		t.LostHours[r] += hours * float64(amount) / float64(sim.Unit(w.Resources[r]))
	}
}

func groups(tallies []tally) []Group {
	var finished []Group
	for _, t := range tallies {
		t.Wait, t.RecordedWait = t.waits.describe(), t.recorded.describe()
		t.Slowdown = ratio(t.slowdowns, float64(t.Completed))
		finished = append(finished, t.Group)
	}
	return finished
}

func (r *run) blockers(firstJob int) []BlockerCount {
	var counts []BlockerCount
	index := map[sim.Blocker]int{}
	for job := firstJob; job < len(r.Jobs); job++ {
		blocker := r.Jobs[job].Blocker
		if blocker == nil {
			continue
		}
		if _, known := index[*blocker]; !known {
			index[*blocker] = len(counts)
			counts = append(counts, BlockerCount{Blocker: *blocker, Example: r.World.Jobs[job].Name})
		}
		counts[index[*blocker]].Jobs++
	}
	slices.SortStableFunc(counts, func(a, b BlockerCount) int { return cmp.Compare(b.Jobs, a.Jobs) })
	return counts
}

// busy cuts from the run a start in which under 1% of the jobs arrive, and a
// tail in which under 1% of the stays end, if either is over a quarter of it.
func (r *run) busy() sim.Span {
	busy := r.span
	if len(r.Ends) == 0 {
		return busy
	}
	quarter := (r.span.End - r.span.Start) / 4
	jobs := r.World.Jobs
	if start := jobs[(len(jobs)-1)/100].Submit; start-r.span.Start > quarter && start < r.span.End {
		busy.Start = start
	}
	last := len(r.Ends) - 1
	if end := r.Stays[r.Ends[last-last/100]].End; r.span.End-end > quarter && end > busy.Start {
		busy.End = end
	}
	return busy
}
