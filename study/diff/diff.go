// Package diff says how two stored runs differ: in their setup, in their first decision that is not
// the same, and in the waits of their jobs.
package diff

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/explain"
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
	Pods [2]*explain.Pod `json:"pods"`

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
func Compare(ctx context.Context, a, b *explain.Replay) (*Diff, error) {
	setup, err := setupDifferences(a, b)
	if err != nil {
		return nil, err
	}
	d := &Diff{
		Runs: [2]string{a.Path, b.Path}, Setup: setup,
		Config: append([]config.Difference{}, config.Differences(a.Run().Config, b.Run().Config)...),
	}
	d.compareJobs(a, b)
	d.Parting = findParting(a, b)
	if d.Parting == nil {
		return d, nil
	}
	runs := [2]*explain.Replay{a, b}
	for i, r := range runs {
		if len(r.StaysOf(d.Parting.Pod)) < d.Parting.Stay {
			continue
		}
		question := explain.PodQuestion{Pod: d.Parting.Pod, Stay: d.Parting.Stay, Node: d.Parting.nodeIn(runs[1-i], r)}
		if d.Parting.Pods[i], err = r.Pod(ctx, question); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// nodeIn returns the node of the stay in one run, if the other's fleet has it too.
func (p *Parting) nodeIn(one, other *explain.Replay) string {
	if stays := one.StaysOf(p.Pod); len(stays) >= p.Stay {
		node := stays[p.Stay-1].Node
		if slices.ContainsFunc(other.World().Nodes, func(n sim.NodeSpec) bool { return n.Name == node }) {
			return node
		}
	}
	return ""
}

func (d *Diff) compareJobs(a, b *explain.Replay) {
	inB := make(map[string]int, b.Jobs())
	for job := range b.World().Jobs {
		inB[b.World().Jobs[job].Name] = job
	}
	d.Gained, d.Lost = []JobChange{}, []JobChange{}
	for job := range a.World().Jobs {
		other, common := inB[a.World().Jobs[job].Name]
		if !common {
			continue
		}
		d.Common++
		c := JobChange{a.World().Jobs[job].Name, a.World().Queues[a.World().QueueOf(job)].Name, [2]*float64{a.Wait(job), b.Wait(other)}}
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
func findParting(a, b *explain.Replay) *Parting {
	first, second := firstUnlike(a, b), firstUnlike(b, a)
	if first == nil || second != nil && cmp.Or(cmp.Compare(second.Time, first.Time), second.Same-first.Same) < 0 {
		return second
	}
	return first
}

func firstUnlike(r *explain.Replay, other *explain.Replay) (first *Parting) {
	theirs, read := map[string][]explain.Stay{}, 0
	stays := map[string]int{}
	for row := 0; row < r.Stays() && (first == nil || r.Stay(row).Start <= first.Time); row++ {
		stay := r.Stay(row)
		for ; read < other.Stays() && other.Stay(read).Start <= stay.Start; read++ {
			twin := other.Stay(read)
			theirs[twin.Pod] = append(theirs[twin.Pod], twin)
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
				found.Time, found.Same = decidedEnd(r, stay), r.Stays()
			}
		}
		if first == nil || found.Time < first.Time || found.Time == first.Time && found.Same < first.Same {
			first = found
		}
	}
	if first != nil && first.Ending {
		first.Same = sort.Search(r.Stays(), func(row int) bool { return r.Stay(row).Start > first.Time })
	}
	return first
}

// decidedEnd returns when a stay's end was decided: for an eviction, before its grace period.
func decidedEnd(r *explain.Replay, stay explain.Stay) float64 {
	if stay.Evicted() {
		return max(scenario.Instant(stay.End)-r.Run().Options.Grace, scenario.Instant(stay.Start)).Seconds()
	}
	return stay.End
}

// Table returns every job whose wait differs, from the greatest gain to the greatest loss.
func (d *Diff) Table() table.Table {
	jobs := slices.Concat(d.Gained, d.Lost)
	slices.Reverse(jobs[len(d.Gained):])
	wait := func(run int) func(int) float64 {
		return func(i int) float64 { return *cmp.Or(jobs[i].Waits[run], new(math.NaN())) }
	}
	return table.Table{Rows: len(jobs), Columns: []table.Column{
		table.Text("job", func(i int) string { return jobs[i].Job }),
		table.Text("queue", func(i int) string { return jobs[i].Queue }),
		table.Float("wait_a", wait(0)),
		table.Float("wait_b", wait(1)),
		table.Float("change", func(i int) float64 { return jobs[i].Change() }),
	}}
}
