// Package explain says why a stored run went as it did. It replays the run on
// the fast path and watches the code that decides, so ordinary runs pay nothing.
//
// [Open] prepares a [Replay]. Its methods each replay the run once, and return a
// report that JSON can hold, with times in seconds.
package explain

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/config"
	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/scenario"
	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
)

// A Replay is a stored run that is ready to be replayed.
type Replay struct {
	// Exact turns sampling off, however long a large run then takes.
	Exact bool
	// Progress, if set, is told now and then how many jobs have finished.
	Progress func(finished int)
	// Findings are what the run found in its configuration.
	Findings []config.Finding

	path   string
	run    scenario.Run
	world  *sim.World
	stored placements
	// starts and ends have each job's, or [sim.Never].
	starts, ends []sim.Time
	// effort is how many nodes an analysis may look at before it takes a sample.
	effort int
}

const defaultEffort = 20_000_000

// Open reads a stored run and its inputs. It refuses, naming the file, if one of
// those has changed.
func Open(ctx context.Context, f *folder.Folder, registry policies.Registry) (*Replay, error) {
	spec, err := scenario.ReadSpec(f)
	if err != nil {
		return nil, err
	}
	run, err := spec.Reopen(ctx, registry)
	if err != nil {
		return nil, err
	}
	r := &Replay{Findings: spec.Config.Findings, path: f.Path, run: run, world: run.Workload.World, effort: defaultEffort}
	rows, c, err := columns(f, "placements", "pod", "node", "start", "end", "outcome", "job")
	if err != nil {
		return nil, err
	}
	r.stored = placements{rows, c[0].Text, c[1].Text, c[2].Float, c[3].Float, c[4].Text, c[5].Text}
	if rows, c, err = columns(f, "jobs", "start", "end"); err != nil {
		return nil, err
	}
	if rows != len(r.world.Jobs) {
		return nil, fmt.Errorf("%s has %d jobs, but its inputs now give %d: %s", f.Path, rows, len(r.world.Jobs), repeatAdvice)
	}
	for job := range rows {
		r.starts, r.ends = append(r.starts, instant(c[0].Float(job))), append(r.ends, instant(c[1].Float(job)))
	}
	return r, nil
}

// Jobs returns the number of jobs in the run.
func (r *Replay) Jobs() int { return len(r.world.Jobs) }

func columns(f *folder.Folder, tableName string, names ...string) (rows int, found []table.Column, err error) {
	t, err := f.Table(tableName)
	if err != nil {
		return 0, nil, err
	}
	for _, name := range names {
		column, ok := t.Column(name)
		if !ok {
			return 0, nil, fmt.Errorf("the table %s of %s has no column %s", tableName, f.Path, name)
		}
		found = append(found, column)
	}
	return t.Rows, found, nil
}

// instant turns a table's seconds back into a time.
func instant(seconds float64) sim.Time {
	if math.IsNaN(seconds) {
		return sim.Never
	}
	return sim.Time(math.Round(seconds * float64(sim.Second)))
}

// placements is the stored table, whose rows are in the order of binding.
type placements struct {
	rows         int
	pod, node    func(row int) string
	start, end   func(row int) float64
	outcome, job func(row int) string
}

// A Stay is the time that a pod spent on a node.
type Stay struct {
	Pod     string  `json:"pod"`
	Node    string  `json:"node"`
	Start   float64 `json:"start"`
	End     float64 `json:"end"`
	Outcome string  `json:"outcome"`
}

func (p placements) stay(row int) Stay {
	return Stay{p.pod(row), p.node(row), p.start(row), p.end(row), p.outcome(row)}
}

// rowsWith returns the rows that have a value in a column.
func (p placements) rowsWith(column func(row int) string, value string) (rows []int) {
	for row := range p.rows {
		if column(row) == value {
			rows = append(rows, row)
		}
	}
	return rows
}

func (s Stay) evicted() bool {
	return s.Outcome == sim.Preempted.String() || s.Outcome == sim.Reclaimed.String()
}

// instants returns, in order, the times at which a job arrived or a stay ended.
// Nodes and deadlines may add others, so it serves only to foresee costs.
func (r *Replay) instants() []sim.Time {
	all := make([]sim.Time, 0, len(r.world.Jobs)+r.stored.rows)
	for job := range r.world.Jobs {
		all = append(all, r.world.Jobs[job].Submit)
	}
	for row := range r.stored.rows {
		all = append(all, instant(r.stored.end(row)))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func countBetween(instants []sim.Time, from, until sim.Time) int {
	first, _ := slices.BinarySearch(instants, from)
	last, _ := slices.BinarySearch(instants, until)
	return last - first
}
