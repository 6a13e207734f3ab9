package results

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/scoria-sim/scoria/sim"
)

// slowdownBound keeps very short jobs from dominating the mean slowdown.
const slowdownBound = 10 * sim.Second

// tallyJobs returns the part of the summary that is counted job by job.
func (r *run) tallyJobs() *Summary {
	jobs := r.World.Jobs
	first := sort.Search(len(jobs), func(job int) bool { return jobs[job].Submit >= r.measuredFrom })
	c := r.newCensus(partition{names: []string{"all"}, of: make([]int32, len(jobs))}, r.queues, r.sizes, r.users)
	c = append(c, r.newCensus(r.byAttribute...)...)
	suspended := r.suspended()
	for job := first; job < len(jobs); job++ {
		spec, record, slowdown := &jobs[job], &r.Jobs[job], r.slowdown(job)
		c.forGroupsOf(job, func(t *tally) { t.addJob(spec, record, slowdown, suspended(job)) })
	}
	room := newSorter(len(jobs))
	c.rank(room, waits, first, len(jobs), r.wait)
	if r.World.HasRecordedWaits {
		c.rank(room, recordedWaits, first, len(jobs), r.recordedWait)
		c.rank(room, replayedWaits, first, len(jobs), r.replayedWait)
	}
	c.rank(room, completions, max(first, r.World.Services), len(jobs), r.jct)
	for _, job := range r.shortGangs() {
		if job >= first {
			c.forGroupsOf(job, func(t *tally) { t.RanShort++ })
		}
	}
	for _, stay := range r.troubled() {
		if stay.End >= r.measuredFrom {
			c.forGroupsOf(int(stay.Job), func(t *tally) { t.addLoss(r.World, stay) })
		}
	}
	var cost *Cost
	if r.priced {
		cost = r.charge(c)
	}
	return &Summary{
		Bill: cost, Pools: r.pools(),
		HeldHours: r.heldHours(), LateWait: r.lateWaits(),
		Group: c[0].groups()[0], Queues: c[1].groups(), Sizes: c[2].groups(), Users: c[3].groups(), Attributes: c[4:].groups(),
		WarmupJobs: first, Blockers: r.blockers(first), Busy: r.busy(), Loops: r.Loops, Repeats: r.repeats(),
	}
}

// lateWaits is nil unless some pod may arrive after its job. It covers those that started.
func (r *run) lateWaits() *Waits {
	if !r.World.HasLatePods {
		return nil
	}
	arrived := make(map[[3]int32]sim.Time, len(r.Arrivals))
	for _, late := range r.Arrivals {
		if late.At >= r.measuredFrom {
			arrived[[3]int32{late.Job, late.Role, late.Pod}] = late.At
		}
	}
	var times []sim.Time
	for i := range r.Stays {
		stay := &r.Stays[i]
		pod := [3]int32{stay.Job, stay.Role, stay.Pod}
		if at, late := arrived[pod]; late {
			times = append(times, stay.Start-at)
			delete(arrived, pod)
		}
	}
	all := r.newCensus(partition{names: []string{"all"}, of: make([]int32, len(times))})
	all.rank(newSorter(len(times)), waits, 0, len(times), func(i int) sim.Time { return times[i] })
	return &all[0].groups()[0].Wait
}

// heldHours is nil unless some job has pods that work together.
func (r *run) heldHours() []float64 {
	if !r.World.HasTogether {
		return nil
	}
	held := make([]float64, len(r.World.Resources))
	for _, hold := range r.Holds {
		stay := &r.Stays[hold.Stay]
		addHours(held, r.World, stay, max(hold.Until-max(stay.Start, r.measuredFrom), 0))
	}
	for resource := range held {
		held[resource] = r.known(resource, held[resource])
	}
	return held
}

// wait, like the three that follow, is [sim.Never] for a job that has none.
func (r *run) wait(job int) sim.Time { return r.sinceRelease(job, r.Jobs[job].Start) }

func (r *run) jct(job int) sim.Time { return r.sinceRelease(job, r.Jobs[job].End) }

func (r *run) recordedWait(job int) sim.Time {
	if spec := &r.World.Jobs[job]; spec.HasRecordedWait {
		return max(spec.RecordedWait-r.recordedHolds[job], 0)
	}
	return sim.Never
}

// recordedHolds returns for how long after its submit time each job really waited for others. Its
// recorded wait leaves that out, as the replayed one does.
func recordedHolds(w *sim.World) map[int]sim.Time {
	holds := map[int]sim.Time{}
	for job := 0; w.HasDependencies() && job < len(w.Jobs); job++ {
		first := &w.Jobs[job]
		for _, next := range w.Dependents(job) {
			released := first.Submit + first.RecordedWait + first.Length() + w.Jobs[next].OwnTraits().Pause
			holds[int(next)] = max(holds[int(next)], released-w.Jobs[next].Submit)
		}
	}
	return holds
}

func (r *run) replayedWait(job int) sim.Time {
	if r.World.Jobs[job].HasRecordedWait {
		return r.wait(job)
	}
	return sim.Never
}

func (r *run) sinceRelease(job int, t sim.Time) sim.Time {
	if t == sim.Never {
		return sim.Never
	}
	return t - r.Released(job)
}

// slowdown is NaN for a job that did not finish.
func (r *run) slowdown(job int) float64 {
	end, spec := r.Jobs[job].End, &r.World.Jobs[job]
	if end == sim.Never {
		return math.NaN()
	}
	longest := max(slowdownBound, spec.Length())
	return max(1, float64(r.jct(job))/float64(longest))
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
	jobs := r.World.Jobs[r.World.Services:]
	if start := jobs[(len(jobs)-1)/100].Submit; start-r.span.Start > quarter && start < r.span.End {
		busy.Start = start
	}
	last := len(r.Ends) - 1
	if end := r.Stays[r.Ends[last-last/100]].End; r.span.End-end > quarter && end > busy.Start {
		busy.End = end
	}
	return busy
}
