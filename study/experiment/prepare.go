package experiment

import (
	"errors"

	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/whatif"
)

// Configure gives a configuration the values of the keys that are its arguments.
func (d Design) Configure(c *config.Config, values []string) (_ *config.Config, err error) {
	for i, value := range values {
		if c, err = d.Keys[i].Configure(c, value); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// Prepare returns the run that a trial stands for, given what [Design.Configure] made of its values.
func (d Design) Prepare(w *scenario.Workload, c *config.Config, t Trial) (run scenario.Run, err error) {
	run = scenario.Run{Config: c, Options: d.Options}
	run.Options.Seed = &t.Seed
	changes := w.Source.WhatIf
	for i, value := range t.Values {
		if err := d.Keys[i].Change(&changes, &run.Options, value); err != nil {
			return run, err
		}
	}
	if t.Part != "" {
		if changes.Part, run.Options.Warmup, err = halve(w.WhatIf.Unscaled, t.Part, d.Options.Warmup); err != nil {
			return run, err
		}
	}
	if d.Resample && t.Part != SearchPart {
		changes.Resample, changes.Settle = true, run.Options.Warmup
	}
	run.Workload, err = w.With(changes.Seeded(t.Seed))
	return run, err
}

// The parts of a tune's trace.
const (
	SearchPart = "search"
	TestPart   = "test"
)

// halve splits the jobs after the warm-up by their number. The test part has a
// warm-up too, of the jobs that arrive just before it.
func halve(jobs []sim.JobSpec, part string, warmup sim.Time) (whatif.Part, sim.Time, error) {
	measured := whatif.Before(jobs, jobs[0].Submit+warmup)
	if len(jobs)-measured < 2 {
		return whatif.Part{}, 0, errors.New("tune needs at least two jobs after the warm-up, to search on some and test on the rest")
	}
	middle := (measured + len(jobs)) / 2
	if part == SearchPart {
		return whatif.Part{End: middle}, warmup, nil
	}
	first := middle
	if warmup > 0 {
		first = whatif.Before(jobs, jobs[middle].Submit-warmup)
	}
	return whatif.Part{First: first, End: len(jobs)}, jobs[middle].Submit - jobs[first].Submit, nil
}
