package results

import (
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// A census counts each job in its group of several partitions at once.
type census []tallies

// tallies has a tally for each group of a partition.
type tallies struct {
	partition
	byGroup []tally
}

func (r *run) newCensus(partitions ...partition) census {
	c := make(census, len(partitions))
	for p := range partitions {
		c[p].partition = partitions[p]
		for _, name := range c[p].names {
			lost := make([]float64, len(r.World.Resources))
			for resource := range lost {
				lost[resource] = r.known(resource, 0)
			}
			c[p].byGroup = append(c[p].byGroup, tally{Group: Group{Name: name, LostHours: lost}})
		}
	}
	return c
}

func (c census) forGroupsOf(job int, count func(*tally)) {
	for p := range c {
		if of := c[p].of; of != nil {
			count(&c[p].byGroup[of[job]])
		}
	}
}

// rank gives the groups one kind of time, of the jobs from first up to end that have it.
func (c census) rank(room *sorter, kind, first, end int, timeOf func(job int) sim.Time) {
	for job := first; job < end; job++ {
		time := timeOf(job)
		if time == sim.Never {
			continue
		}
		c.forGroupsOf(job, func(t *tally) { t.samples[kind].count(time) })
		if time > 0 {
			room.add(job, time)
		}
	}
	// These jobs are all over memory. Loops that only load let the processor wait for many at once.
	var times [256]sim.Time
	var groups [len(times)]int32
	for jobs := range slices.Chunk(room.shortestFirst(), len(times)) {
		gather(times[:], room.times, jobs)
		for p := range c {
			if c[p].of != nil {
				for i, group := range gather(groups[:], c[p].of, jobs) {
					c[p].byGroup[group].samples[kind].add(times[i].Seconds())
				}
			}
		}
	}
}

func gather[T any](values, byJob []T, jobs []int32) []T {
	for i, job := range jobs {
		values[i] = byJob[job]
	}
	return values[:len(jobs)]
}

// The kinds of time that are described by percentiles.
const (
	waits = iota
	recordedWaits
	replayedWaits
	completions
	kindsOfTime
)

// A tally is a group in the making.
type tally struct {
	Group
	samples   [kindsOfTime]sample
	slowdowns float64
}

func (t *tally) addJob(spec *sim.JobSpec, job *sim.JobRecord, slowdown float64, suspended sim.Time) {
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
	if suspended > 0 && suspended != sim.Never {
		t.Suspended++
		t.SuspendedTime += suspended.Seconds()
	}
	if job.Blocker != nil && job.Blocker.Cause == sim.Deadlocked {
		t.Deadlocked++
	}
	if spec.CutOff {
		t.CutOff++
	}
}

func (t *tally) addLoss(w *sim.World, stay *sim.Stay) {
	switch stay.Outcome {
	case sim.Preempted, sim.Reclaimed:
		t.Evictions++
	case sim.Suspended:
		t.Suspensions++
	case sim.Drained:
		t.Drained++
		fallthrough
	case sim.NodeLost:
		t.NodeLost++
	}
	addHours(t.LostHours, w, stay, stay.Lost)
}

// addHours adds a time, in hours, for each unit of each resource that a stay holds.
func addHours(sums []float64, w *sim.World, stay *sim.Stay, time sim.Time) {
	for r, amount := range w.ShapeOf(int(stay.Job), int(stay.Role)).Requests {
		sums[r] += hours(time) * float64(amount) / float64(sim.Unit(w.Resources[r]))
	}
}

func (all tallies) groups() []Group {
	var finished []Group
	for _, t := range all.byGroup {
		t.Wait, t.RecordedWait, t.JCT = t.samples[waits].describe(), t.samples[recordedWaits].describe(), t.samples[completions].describe()
		t.ReplayedWait = t.samples[replayedWaits].describe()
		t.Slowdown = ratio(t.slowdowns, float64(t.Completed))
		finished = append(finished, t.Group)
	}
	return finished
}
