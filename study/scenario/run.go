package scenario

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/internal/collector"
	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/evidence"
	"github.com/scoria-sim/scoria/traces"
)

// Options are the settings of a run beside its workload and configuration.
// [sim.Options] and [results.Options] say what each means, but Warmup is in the
// trace's own time, before any change of load.
type Options struct {
	Seed       *uint64  `json:"seed"`
	Exhaustive bool     `json:"exhaustive"`
	Grace      sim.Time `json:"grace_us"`
	Checkpoint sim.Time `json:"checkpoint_us"`
	Restore    sim.Time `json:"restore_us,omitzero"`
	Warmup     sim.Time `json:"warmup_us"`
	Interval   sim.Time `json:"interval_us"`
}

// A Run is a simulation that is ready to start. It is cheap to copy and vary.
type Run struct {
	Workload *Workload
	Config   *config.Config
	Options  Options
	// Validation, if not nil, is stored with the run.
	Validation *evidence.Validation
}

// Engine returns the options that steer the simulation.
func (r Run) Engine() sim.Options {
	o, source := r.Options, r.Workload.Source
	fills := source.WhatIf.Fill > 0
	return sim.Options{
		Seed: o.Seed, Exhaustive: o.Exhaustive, Grace: o.Grace, Checkpoint: o.Checkpoint, Restore: o.Restore,
		ShareGPUs: source.GPUSharing, ScoreAllNodes: fills, DropWaiting: fills,
	}
}

// measuring returns the options that steer the metrics and tables.
func (r Run) measuring() results.Options {
	options := results.Options{Warmup: r.Workload.WhatIf.Warmup(r.Options.Warmup), Interval: r.Options.Interval}
	options.Priced = len(r.Workload.Source.WhatIf.Prices) > 0
	for _, own := range r.Config.Metrics() {
		options.Own = append(options.Own, results.OwnMetric(own))
	}
	for _, gap := range traces.SumGaps(r.Workload.Files...) {
		if gap.Kind == traces.Unrecorded {
			options.Unrecorded = append(options.Unrecorded, gap.What)
		}
	}
	return options
}

// CheckWarmup refuses a warm-up that leaves no job to measure.
func (r Run) CheckWarmup() error {
	jobs, account := r.Workload.World.Jobs, r.Workload.WhatIf
	if len(jobs) == 0 {
		return nil
	}
	first, last := jobs[0].Submit, jobs[len(jobs)-1].Submit
	if account.Warmup(r.Options.Warmup) <= last-first {
		return nil
	}
	return fmt.Errorf("--warmup %s leaves no job to measure, since the last one arrives %s after the first: shorten it",
		text.Time(r.Options.Warmup), text.Duration((account.Offset(last) - account.Offset(first)).Seconds()))
}

// Summarize works out the metrics of the run's record.
func (r Run) Summarize(record *sim.Record) *results.Summary {
	summary, _, _ := r.meter(record.World, false).Results(record) // only tables can fail
	return summary()
}

func (r Run) meter(w *sim.World, tables bool) *results.Meter {
	index := r.Workload.index
	if w != r.Workload.World {
		index = results.NewIndex(w)
	}
	return results.NewMeter(index, r.measuring(), tables)
}

// Caveats judges the evidence under the run's summary, for a question.
func (r Run) Caveats(summary *results.Summary, q evidence.Question) []evidence.Caveat {
	e, w := r.evidence(summary), r.Workload.World
	// A single run has said so already, among its warnings.
	e.Unlimited = q.Advises && slices.ContainsFunc(w.Queues, func(q sim.QueueSpec) bool { return len(q.Capability) > 0 }) &&
		slices.ContainsFunc(r.Config.FindingsFor(w), func(f config.Finding) bool { return f.Unlimited })
	return evidence.Judge(e, q)
}

func (r Run) evidence(summary *results.Summary) evidence.Run {
	w := r.Workload
	return evidence.Run{
		Files: r.files(), FileJobs: len(w.inputs.Jobs), World: w.World, Dated: w.Dated, Changes: w.Source.WhatIf, Account: w.WhatIf,
		Warmup: r.Options.Warmup, Config: r.Config.Name, Unmodelled: r.Config.UnmodelledFor(w.World), Summary: summary,
	}
}

// files returns the workload's, without the gaps that the run's scheduler fills.
func (r Run) files() []traces.File {
	files := slices.Clone(r.Workload.Files)
	for i := range files {
		files[i].Gaps = slices.DeleteFunc(slices.Clone(files[i].Gaps), func(gap traces.Gap) bool { return r.Config.Models(gap.What) })
	}
	return files
}

// Simulate replays the workload. Progress, if not nil, is told now and then how
// many jobs have finished.
func (r Run) Simulate(ctx context.Context, progress func(finished int)) (*sim.Record, error) {
	return r.simulate(ctx, progress, func(*sim.World) func(*sim.Record) { return nil })
}

// Measure is [Run.Simulate] and then [Run.Save] or, without a draft, [Run.Summarize]. It is
// quicker, since the metrics are begun on another core while the run goes on.
func (r Run) Measure(ctx context.Context, draft *folder.Draft, progress func(finished int)) (*sim.Record, *results.Summary, error) {
	var meter *results.Meter
	record, err := r.simulate(ctx, progress, func(w *sim.World) func(*sim.Record) {
		meter = r.meter(w, draft != nil)
		return meter.Follow
	})
	if err != nil {
		return nil, nil, err
	}
	summary, err := r.conclude(ctx, meter, draft, record)
	return record, summary, err
}

// simulate asks, for each world that it tries, what is to be shown the record as it grows.
func (r Run) simulate(ctx context.Context, progress func(finished int), follower func(*sim.World) func(*sim.Record)) (*sim.Record, error) {
	scheduler, err := r.Config.Scheduler()
	if err != nil {
		return nil, err
	}
	if err := errors.Join(r.CheckWarmup(), r.measuring().Check()); err != nil {
		return nil, err
	}
	if err := r.Workload.Source.WhatIf.CheckFinishing(r.Workload.World, r.Options.Checkpoint); err != nil {
		return nil, err
	}
	options := r.Engine()
	options.Progress = progress
	for w := r.Workload; ; {
		options.Recording = follower(w.World)
		record, err := sim.Run(ctx, w.World, scheduler, options)
		if err != nil {
			return nil, w.Locate(err)
		}
		if record.LastEnd() <= w.WhatIf.Horizon {
			return record, nil
		}
		// The run outlasted the failures drawn for it, so it is repeated with more.
		changes := w.Source.WhatIf
		changes.Horizon = 2*record.LastEnd() - w.World.Jobs[0].Submit
		if w, err = w.With(changes); err != nil {
			return nil, err
		}
	}
}

// Save writes the tables of the run's record to the draft, and commits it.
func (r Run) Save(ctx context.Context, draft *folder.Draft, record *sim.Record) (*results.Summary, error) {
	return r.conclude(ctx, r.meter(record.World, true), draft, record)
}

// conclude saves nothing if the draft is nil.
func (r Run) conclude(ctx context.Context, meter *results.Meter, draft *folder.Draft, record *sim.Record) (*results.Summary, error) {
	summarize, tables, err := meter.Results(record)
	if err != nil {
		return nil, err
	}
	if draft == nil {
		return summarize(), nil
	}
	collector.BeforeTables()
	arrows := make([]folder.Arrow, len(tables))
	for i, t := range tables {
		arrows[i] = folder.Arrow{Name: t.Name(), Write: t.WriteArrow}
	}
	if err := draft.WriteArrows(ctx, arrows); err != nil {
		return nil, err
	}
	spec, summary := r.Spec(), summarize()
	spec.Caveats, spec.Fit = r.Caveats(summary, evidence.Question{}), r.evidence(summary).Fit()
	if end := record.LastEnd(); end > r.Workload.WhatIf.Horizon {
		spec.Source.WhatIf.Horizon = end // so that the reopened world has every failure
	}
	if err := draft.WriteFile("scheduler.conf", []byte(spec.Config.Resolved)); err != nil {
		return nil, err
	}
	if err := r.Workload.SaveExamples(draft); err != nil {
		return nil, err
	}
	return summary, draft.Commit(ctx, RunKind, spec)
}
