package studies

import (
	"github.com/scoria-sim/scoria/internal/config"
	"github.com/scoria-sim/scoria/internal/scenario"
)

// configure gives a configuration the values of the keys that are its arguments.
func (d Design) configure(c *config.Config, values []string) (_ *config.Config, err error) {
	for i, value := range values {
		if c, err = d.Keys[i].configure(c, value); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// prepare returns the run that a trial stands for, given what [Design.configure] made of its values.
func (d Design) prepare(w *scenario.Workload, c *config.Config, t trial) (run scenario.Run, err error) {
	run = scenario.Run{Config: c, Options: d.Options}
	run.Options.Seed = &t.Seed
	changes := w.Source.WhatIf
	for i, value := range t.Values {
		if err := d.Keys[i].change(&changes, value); err != nil {
			return run, err
		}
	}
	if t.Part != "" {
		if changes.Part, run.Options.Warmup, err = halve(w.World.Jobs, t.Part, d.Options.Warmup); err != nil {
			return run, err
		}
	}
	if d.Resample && t.Part != searchPart {
		changes.Resample, changes.Settle = true, run.Options.Warmup
	}
	run.Workload, err = w.With(changes.Seeded(t.Seed))
	return run, err
}
