// Package explain says why a stored run went as it did. It replays the run on
// the fast path and watches the code that decides, so ordinary runs pay nothing.
//
// [Open] prepares a [Replay]. Its methods each replay the run once, and return a
// report that JSON can hold, with times in seconds.
package explain

import (
	"context"
	"slices"
	"strconv"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/scenario"
)

// A Replay is a stored run that is ready to be replayed.
type Replay struct {
	// Exact turns sampling off, however long a large run then takes.
	Exact bool
	// Progress, if set, is told now and then how many jobs have finished.
	Progress func(finished int)
	// Path is the folder of the run.
	Path string
	// Findings are what the run found in its configuration.
	Findings []config.Finding

	run    scenario.Run
	world  *sim.World
	stored placements
	// starts and ends have each job's, or [sim.Never].
	starts, ends []sim.Time
	// releases is nil unless jobs come after others.
	releases []sim.Time
	// effort is how many nodes an analysis may look at before it takes a sample.
	effort int
}

const defaultEffort = 20_000_000

// Open reads a stored run and its inputs. It refuses, naming the file, if one of
// those has changed, and says so if a correction has made it a different run.
func Open(ctx context.Context, f *folder.Folder, registry policies.Registry) (*Replay, error) {
	spec, err := scenario.ReadSpec(f)
	if err != nil {
		return nil, err
	}
	run, err := spec.Reopen(ctx, registry)
	if err != nil {
		return nil, err
	}
	r := &Replay{Findings: spec.Config.Findings, Path: f.Path, run: run, world: run.Workload.World, effort: defaultEffort}
	for _, finding := range run.Config.FindingsFor(r.world) {
		if finding.Severity == config.Warning && !slices.Contains(r.Findings, finding) {
			r.Findings = append(r.Findings, finding)
		}
	}
	rows, c, err := f.Columns("placements", "pod", "node", "start", "end", "outcome", "job")
	if err != nil {
		return nil, err
	}
	r.stored = placements{rows, c[0].Text, c[1].Text, c[2].Float, c[3].Float, c[4].Text, c[5].Text}
	if rows, c, err = f.Columns("jobs", "start", "end"); err != nil {
		return nil, err
	}
	for job := range rows {
		r.starts, r.ends = append(r.starts, scenario.Instant(c[0].Float(job))), append(r.ends, scenario.Instant(c[1].Float(job)))
	}
	if _, c, err := f.Columns("jobs", "released"); err == nil {
		for job := range rows {
			r.releases = append(r.releases, scenario.Instant(c[0].Float(job)))
		}
	}
	if f.Revision() != folder.Revision {
		return r, r.confirm(ctx, f)
	}
	return r, nil
}

// confirm replays the whole of a run that another revision made. Most questions
// replay only a part, or none, and would not see that it is now a different run.
func (r *Replay) confirm(ctx context.Context, f *folder.Folder) error {
	p := r.newPlay()
	_, err := p.watch(ctx)
	switch {
	case err == nil || ctx.Err() != nil:
		return err
	case p.departure != nil:
		return f.Unrepeatable("its pods now run at other times or on other nodes")
	}
	return f.Unrepeatable("%v", err)
}

// Run returns the run, with its inputs read again.
func (r *Replay) Run() scenario.Run { return r.run }

// World returns the run's world.
func (r *Replay) World() *sim.World { return r.world }

// Stays returns the number of stays in the run.
func (r *Replay) Stays() int { return r.stored.rows }

// Stay returns one of them, in the order of binding.
func (r *Replay) Stay(row int) Stay { return r.stored.stay(row) }

// StaysOf returns those of a pod.
func (r *Replay) StaysOf(pod string) (stays []Stay) {
	for _, row := range r.stored.rowsWith(r.stored.pod, pod) {
		stays = append(stays, r.Stay(row))
	}
	return stays
}

// Wait returns a job's wait in seconds, or nil if it never ran.
func (r *Replay) Wait(job int) *float64 {
	if r.starts[job] == sim.Never {
		return nil
	}
	return new(r.wait(job).Seconds())
}

// released returns when a job's wait began, or [sim.Never].
func (r *Replay) released(job int) sim.Time {
	if r.releases != nil {
		return r.releases[job]
	}
	return r.world.Jobs[job].Submit
}

// Jobs returns the number of jobs in the run.
func (r *Replay) Jobs() int { return len(r.world.Jobs) }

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

// Evicted reports whether the pod was preempted or reclaimed.
func (s Stay) Evicted() bool {
	return s.Outcome == sim.Preempted.String() || s.Outcome == sim.Reclaimed.String()
}

// instants returns, in order, the times at which a job arrived or a stay ended.
// Nodes and deadlines may add others, so it serves only to foresee costs.
func (r *Replay) instants() []sim.Time {
	all := make([]sim.Time, 0, len(r.world.Jobs)+r.stored.rows)
	for job := range r.world.Jobs {
		if released := r.released(job); released != sim.Never {
			all = append(all, released)
		}
	}
	for row := range r.stored.rows {
		all = append(all, scenario.Instant(r.stored.end(row)))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func countBetween(instants []sim.Time, from, until sim.Time) int {
	first, _ := slices.BinarySearch(instants, from)
	last, _ := slices.BinarySearch(instants, until)
	return last - first
}

// Clock writes an instant as the tables have it, so that it can be looked up.
func Clock(seconds float64) string { return strconv.FormatFloat(seconds, 'f', -1, 64) + "s" }
