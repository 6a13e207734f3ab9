package explain

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/scenario"
)

// A Diff is how two runs differ. Its pairs have the first run's value first.
type Diff struct {
	Runs [2]string `json:"runs"`
	// Config has the differences of the configurations, and Setup those of the
	// inputs and options.
	Config []config.Difference `json:"config"`
	Setup  []config.Difference `json:"setup"`
	// Parting is nil if every stay is the same in both.
	Parting *Parting `json:"parting"`
	// Common counts the jobs that both runs have. Gained are those of them that
	// waited less in the second, and Lost more, each with the greatest change first.
	Common int         `json:"common_jobs"`
	Gained []JobChange `json:"gained"`
	Lost   []JobChange `json:"lost"`
}

// A Parting is the first decision in which two runs differ.
type Parting struct {
	Time float64 `json:"time"`
	Pod  string  `json:"pod"`
	// Same is how many placements the runs had in common before it.
	Same int `json:"same"`
	// Ending is set if the stay began alike in both and ended differently.
	Ending bool `json:"ending"`
	// Pods explain that stay in each run. One is nil if its run has no such stay.
	Pods [2]*Pod `json:"pods"`

	// Stay counts the pod's placements, from 1.
	Stay int `json:"-"`
}

// A JobChange is a job whose wait differs. A wait is nil if the job never ran.
type JobChange struct {
	Job   string      `json:"job"`
	Queue string      `json:"queue"`
	Waits [2]*float64 `json:"waits"`
}

// Change is infinite for a job that ran in only one of the runs.
func (c JobChange) Change() float64 {
	switch {
	case c.Waits[0] == nil && c.Waits[1] == nil:
		return 0
	case c.Waits[0] == nil:
		return math.Inf(-1)
	case c.Waits[1] == nil:
		return math.Inf(1)
	}
	return *c.Waits[1] - *c.Waits[0]
}

// Compare replays two runs as far as the first decision in which they differ.
func Compare(ctx context.Context, a, b *Replay) (*Diff, error) {
	setup, err := setupDifferences(a, b)
	if err != nil {
		return nil, err
	}
	d := &Diff{
		Runs: [2]string{a.path, b.path}, Setup: setup,
		Config: append([]config.Difference{}, config.Differences(a.run.Config, b.run.Config)...),
	}
	d.compareJobs(a, b)
	d.Parting = findParting(a, b)
	if d.Parting == nil {
		return d, nil
	}
	runs := [2]*Replay{a, b}
	for i, r := range runs {
		if len(r.stored.rowsWith(r.stored.pod, d.Parting.Pod)) < d.Parting.Stay {
			continue
		}
		question := PodQuestion{Pod: d.Parting.Pod, Stay: d.Parting.Stay, Node: d.Parting.nodeIn(runs[1-i], r)}
		if d.Parting.Pods[i], err = r.Pod(ctx, question); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// nodeIn returns the node of the stay in one run, if the other's fleet has it too.
func (p *Parting) nodeIn(one, other *Replay) string {
	if rows := one.stored.rowsWith(one.stored.pod, p.Pod); len(rows) >= p.Stay {
		node := one.stored.node(rows[p.Stay-1])
		if _, err := other.findNode(node); err == nil {
			return node
		}
	}
	return ""
}

func (d *Diff) compareJobs(a, b *Replay) {
	inB := make(map[string]int, b.Jobs())
	for job := range b.world.Jobs {
		inB[b.world.Jobs[job].Name] = job
	}
	wait := func(r *Replay, job int) *float64 {
		if r.starts[job] == sim.Never {
			return nil
		}
		return new(r.wait(job).Seconds())
	}
	d.Gained, d.Lost = []JobChange{}, []JobChange{}
	for job := range a.world.Jobs {
		other, common := inB[a.world.Jobs[job].Name]
		if !common {
			continue
		}
		d.Common++
		c := JobChange{a.world.Jobs[job].Name, a.world.Queues[a.world.QueueOf(job)].Name, [2]*float64{wait(a, job), wait(b, other)}}
		if c.Change() < 0 {
			d.Gained = append(d.Gained, c)
		} else if c.Change() > 0 {
			d.Lost = append(d.Lost, c)
		}
	}
	slices.SortStableFunc(d.Gained, func(x, y JobChange) int { return cmp.Compare(x.Change(), y.Change()) })
	slices.SortStableFunc(d.Lost, func(x, y JobChange) int { return cmp.Compare(y.Change(), x.Change()) })
}

// findParting returns the earliest stay of either run that the other lacks, or
// that was ended otherwise. The order of binding within an instant does not count.
func findParting(a, b *Replay) *Parting {
	first, second := a.firstUnlike(b), b.firstUnlike(a)
	if first == nil || second != nil && cmp.Or(cmp.Compare(second.Time, first.Time), second.Same-first.Same) < 0 {
		return second
	}
	return first
}

func (r *Replay) firstUnlike(other *Replay) (first *Parting) {
	theirs, read := map[string][]Stay{}, 0
	stays := map[string]int{}
	for row := 0; row < r.stored.rows && (first == nil || r.stored.start(row) <= first.Time); row++ {
		stay := r.stored.stay(row)
		for ; read < other.stored.rows && other.stored.start(read) <= stay.Start; read++ {
			theirs[other.stored.pod(read)] = append(theirs[other.stored.pod(read)], other.stored.stay(read))
		}
		stays[stay.Pod]++
		found := &Parting{Time: stay.Start, Pod: stay.Pod, Stay: stays[stay.Pod], Same: row}
		if twins := theirs[stay.Pod]; len(twins) >= found.Stay {
			twin := twins[found.Stay-1]
			if twin == stay {
				continue
			}
			found.Ending = twin.Start == stay.Start && twin.Node == stay.Node
			if found.Ending {
				found.Time, found.Same = r.decidedEnd(stay), r.stored.rows
			}
		}
		if first == nil || found.Time < first.Time || found.Time == first.Time && found.Same < first.Same {
			first = found
		}
	}
	if first != nil && first.Ending {
		first.Same = sort.Search(r.stored.rows, func(row int) bool { return r.stored.start(row) > first.Time })
	}
	return first
}

// decidedEnd returns when a stay's end was decided: for an eviction, before its grace period.
func (r *Replay) decidedEnd(stay Stay) float64 {
	if stay.evicted() {
		return max(scenario.Instant(stay.End)-r.run.Options.Grace, scenario.Instant(stay.Start)).Seconds()
	}
	return stay.End
}
