// Package validate checks a replay against what its trace records: the waits, the
// use over time and the nodes that pods got. If they differ, it looks for the cause.
package validate

import (
	"context"
	"errors"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/evidence"
	"github.com/scoria-sim/scoria/study/memory"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/whatif"
)

// Seeds is how many replays a verdict takes, unless the user says otherwise.
const Seeds = 3

// ErrNoWaits is for a trace that has nothing to check a replay against.
var ErrNoWaits = errors.New("the trace does not record how long its jobs waited, so there is nothing to check a replay against; " +
	"'scoria record', sacct and SWF have that, and so has a jobs.csv with the column recorded_wait")

// Baseline returns the fit of a run before any what-if, or nil if its trace records no waits.
func Baseline(ctx context.Context, run scenario.Run) (_ *evidence.Fit, err error) {
	if run.Workload.Source.IgnoreTimes {
		return nil, nil
	}
	run.Workload, err = run.Workload.With(whatif.Changes{})
	if err != nil || !run.Workload.World.HasRecordedWaits {
		return nil, err
	}
	var summaries []*results.Summary
	for {
		record, err := replay(ctx, run, len(summaries)+1)
		if err != nil {
			return nil, err
		}
		summaries = append(summaries, run.Summarize(record))
		// More seeds only widen the range, so they cannot spoil a good fit.
		if fit := evidence.FitOf(run.Workload.World, run.Config.Name, summaries...); fit == nil || fit.Verdict == evidence.Good || len(summaries) == Seeds {
			return fit, nil
		}
	}
}

// Seeded returns the run on a seed, which also draws any failures.
func Seeded(run scenario.Run, seed int) (_ scenario.Run, err error) {
	run.Options.Seed = new(uint64(seed))
	run.Workload, err = run.Workload.With(run.Workload.Source.WhatIf.Seeded(uint64(seed)))
	return run, err
}

func replay(ctx context.Context, run scenario.Run, seed int) (*sim.Record, error) {
	run, err := Seeded(run, seed)
	if err != nil {
		return nil, err
	}
	return run.Simulate(ctx, nil)
}

// A Check is the validation of one run.
type Check struct {
	Run   scenario.Run
	Seeds int
	// Others are the configurations to try if the fit is not good.
	Others []*config.Config
}

// Validate makes the replays, several at once. It also returns the first seed's record.
func (c Check) Validate(ctx context.Context) (*evidence.Validation, *sim.Record, error) {
	w := c.Run.Workload
	if !w.World.HasRecordedWaits {
		return nil, nil, ErrNoWaits
	}
	var first *sim.Record
	summaries := make([]*results.Summary, c.Seeds)
	if err := c.each(ctx, c.Seeds, func(ctx context.Context, i int) error {
		record, err := replay(ctx, c.Run, i+1)
		if err != nil {
			return err
		}
		summaries[i] = c.Run.Summarize(record)
		if i == 0 {
			first = record
		}
		return nil
	}); err != nil {
		return nil, nil, err
	}
	fit := evidence.FitOf(w.World, c.Run.Config.Name, summaries...)
	if fit == nil {
		return nil, nil, errors.New("no job after the warm-up has a recorded wait; shorten --warmup")
	}
	past := newHistory(w.World, sim.Time(fit.Pad*float64(sim.Second)))
	v := &evidence.Validation{Fit: *fit, Use: past.use(first, w.Dated)}
	for _, caveat := range c.Run.Caveats(summaries[0], evidence.Question{Advises: true}) {
		if caveat.Topic != evidence.Unrun { // the fit counts those
			v.Caveats = append(v.Caveats, caveat)
		}
	}
	var err error
	v.Placements, err = scorePlacements(ctx, c.Run)
	if err == nil && fit.Verdict != evidence.Good {
		err = c.findCause(ctx, v, past)
	}
	return v, first, err
}

// each does so many things, as many at once as there are cores and memory for runs.
func (c Check) each(ctx context.Context, count int, do func(context.Context, int) error) error {
	workers, err := memory.Runs(c.Run.Workload.World, runtime.GOMAXPROCS(0))
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for i := range count {
		group.Go(func() error { return do(ctx, i) })
	}
	return group.Wait()
}
