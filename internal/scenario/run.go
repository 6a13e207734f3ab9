package scenario

import (
	"context"

	"github.com/scoria-sim/scoria/internal/config"
	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/sim"
)

// Options are the settings of a run beside its workload and configuration.
// [sim.Options] and [results.Options] say what each means.
type Options struct {
	Seed       *uint64  `json:"seed"`
	Exhaustive bool     `json:"exhaustive"`
	Grace      sim.Time `json:"grace_us"`
	Checkpoint sim.Time `json:"checkpoint_us"`
	Warmup     sim.Time `json:"warmup_us"`
	Interval   sim.Time `json:"interval_us"`
}

// Results returns the options that steer the metrics and tables.
func (o Options) Results() results.Options {
	return results.Options{Warmup: o.Warmup, Interval: o.Interval}
}

// A Run is a simulation that is ready to start. It is cheap to copy and vary.
type Run struct {
	Workload *Workload
	Config   *config.Config
	Options  Options
}

// Engine returns the options that steer the simulation.
func (r Run) Engine() sim.Options {
	o, source := r.Options, r.Workload.Source
	fills := source.WhatIf.Fill > 0
	return sim.Options{
		Seed: o.Seed, Exhaustive: o.Exhaustive, Grace: o.Grace, Checkpoint: o.Checkpoint,
		ShareGPUs: source.GPUSharing, ScoreAllNodes: fills, DropWaiting: fills,
	}
}

// Simulate replays the workload. Progress, if not nil, is told now and then how
// many jobs have finished.
func (r Run) Simulate(ctx context.Context, progress func(finished int)) (*sim.Record, error) {
	scheduler, err := r.Config.Scheduler()
	if err != nil {
		return nil, err
	}
	if err := r.Workload.Source.WhatIf.CheckFinishing(r.Workload.World, r.Options.Checkpoint); err != nil {
		return nil, err
	}
	options := r.Engine()
	options.Progress = progress
	for w := r.Workload; ; {
		record, err := sim.Run(ctx, w.World, scheduler, options)
		if err != nil {
			return nil, w.Locate(err)
		}
		if lastEnd(record) <= w.WhatIf.Horizon {
			return record, nil
		}
		// The run outlasted the failures drawn for it, so it is repeated with more.
		changes := w.Source.WhatIf
		changes.Horizon = 2*lastEnd(record) - w.World.Jobs[0].Submit
		if w, err = w.With(changes); err != nil {
			return nil, err
		}
	}
}

func lastEnd(record *sim.Record) sim.Time {
	if len(record.Ends) == 0 {
		return 0
	}
	return record.Stays[record.Ends[len(record.Ends)-1]].End
}

// Save writes the tables of the run's record to the draft, and commits it.
func (r Run) Save(ctx context.Context, draft *folder.Draft, record *sim.Record) (*results.Summary, error) {
	summary, tables, err := results.TabulateLazily(record, r.Options.Results())
	if err != nil {
		return nil, err
	}
	arrows := make([]folder.Arrow, len(tables))
	for i, t := range tables {
		arrows[i] = folder.Arrow{Name: t.Name(), Write: t.WriteArrow}
	}
	if err := draft.WriteArrows(ctx, arrows); err != nil {
		return nil, err
	}
	spec := r.Spec()
	if end := lastEnd(record); end > r.Workload.WhatIf.Horizon {
		spec.Source.WhatIf.Horizon = end // so that the reopened world has every failure
	}
	if err := draft.WriteFile("scheduler.conf", []byte(spec.Config.Resolved)); err != nil {
		return nil, err
	}
	if err := r.Workload.SaveExamples(draft); err != nil {
		return nil, err
	}
	return summary(), draft.Commit(ctx, RunKind, spec)
}
