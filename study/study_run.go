package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/view"
	"github.com/scoria-sim/scoria/study/whatif"
)

type (
	// Changes has a field for each what-if flag, such as Load for --load.
	Changes = whatif.Changes
	// Options has one for each flag of the run itself, such as Warmup. Grace is as in [Workload.Run].
	Options = scenario.Options
)

// Settings are the flags that runs and studies share. The zero value gives the commands' defaults.
type Settings struct {
	WhatIf  Changes
	Options Options
	// Out, unless empty, is the folder to save the results in. Force lets them replace earlier ones.
	Out   string
	Force bool
}

// A Result is a run's metrics, with the record that they come from. It prints as `scoria run` does.
type Result struct {
	*results.Summary
	Record *sim.Record

	run scenario.Run
}

func (r *Result) String() string { return view.NewRun(r.run, r.Summary).Text() }

// Measure does what `scoria run` does. Its metrics include those of the configuration's registry.
func (w *Workload) Measure(ctx context.Context, c *Config, s Settings) (*Result, error) {
	run, draft, err := w.prepare(ctx, s, c)
	if err != nil {
		return nil, err
	}
	defer draft.Close()
	r := &Result{run: run}
	if r.Record, r.Summary, err = run.Measure(ctx, draft, nil); err != nil {
		return nil, err
	}
	return r, nil
}

// prepare returns the run of the first configuration, and a draft if it is to be saved.
func (w *Workload) prepare(ctx context.Context, s Settings, configs ...*Config) (run scenario.Run, _ *folder.Draft, err error) {
	loaded, err := loadedConfigs(configs)
	if err != nil {
		return run, nil, err
	}
	if w.loaded == nil || w.loaded.World != w.World || len(w.World.Nodes) == 0 {
		return run, nil, errors.New("want a workload as Load returned it, and one with a fleet")
	}
	run = scenario.Run{Config: loaded[0], Options: s.Options}
	run.Options.Grace = max(cmp.Or(s.Options.Grace, sim.DefaultGrace), 0)
	source := w.loaded.Source
	if source.WhatIf = s.WhatIf; s.Options.Seed != nil {
		source.WhatIf = s.WhatIf.Seeded(*s.Options.Seed)
	}
	if s.WhatIf.Fill > 0 { // for which the files are read otherwise
		run.Workload, err = scenario.Load(ctx, source)
	} else {
		run.Workload, err = w.loaded.With(source.WhatIf)
	}
	if err != nil || s.Out == "" {
		return run, nil, err
	}
	inputs := source.Paths()
	for _, c := range loaded {
		inputs = append(inputs, c.Path)
	}
	for _, input := range inputs {
		if input != "" && folder.Within(s.Out, input) {
			return run, nil, fmt.Errorf("replacing %s would delete the input %s: choose another folder", s.Out, input)
		}
	}
	draft, err := folder.Create(s.Out, s.Force)
	return run, draft, err
}

func loadedConfigs(configs []*Config) (loaded []*config.Config, _ error) {
	for _, c := range configs {
		if c == nil || c.loaded == nil {
			return nil, errors.New("want configurations from LoadConfig or ParseConfig, whose text can be stored")
		}
		named := *c.loaded
		named.Name = c.Name
		loaded = append(loaded, &named)
	}
	if loaded == nil {
		return nil, errors.New("want a configuration")
	}
	return loaded, nil
}
