package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/cmd/internal/console"
	"github.com/scoria-sim/scoria/cmd/internal/flagset"
	"github.com/scoria-sim/scoria/internal/collector"
	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/traces"
)

// inputFlags are shared by every command that simulates a user's workload.
type inputFlags struct {
	source  scenario.Source
	options scenario.Options
	strict  bool
	// variesMTBF is set for a study that makes nodes fail by a key.
	variesMTBF bool
}

func (f *inputFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	registerSources(cmd, &f.source.Sources)
	f.options.Grace = sim.DefaultGrace
	flags.Var((*flagset.Duration)(&f.options.Grace), "grace", "how long an evicted pod holds its resources")
	flags.Var((*flagset.Duration)(&f.options.Checkpoint), "checkpoint", "how often pods save their work (default never)")
	flags.Var((*flagset.Duration)(&f.options.Restore), "restore", "how long a pod takes to resume, after a suspension or from a checkpoint")
	flags.Var((*flagset.Duration)(&f.options.Warmup), "warmup", "time at the start that the metrics leave out")
	registerWhatIf(flags, &f.source.WhatIf)
	flags.BoolVar(&f.options.Exhaustive, "exhaustive", false, "turn every shortcut off; the results are the same")
	flags.BoolVar(&f.strict, "strict", false, "fail if the configuration or the inputs ask for what is not modelled")
}

// A prepared command has all that it takes to simulate. The draft is nil without --out.
type prepared struct {
	configs  []*config.Config
	workload *scenario.Workload
	draft    *folder.Draft
}

// prepare reads the inputs, after the steps that can fail quickly. The
// configuration "" is the default for the trace's format. The caller closes the draft.
func (f *inputFlags) prepare(cmd *cobra.Command, names []string, registry policies.Registry, output outputFlags) (p prepared, err error) {
	for _, name := range names {
		c, err := f.loadConfig(cmd, name, registry)
		if err != nil {
			return p, err
		}
		p.configs = append(p.configs, c)
		if len(f.source.Fleet) == 0 && !f.source.Demo {
			f.source.FleetText = cmp.Or(f.source.FleetText, c.Fleet())
		}
	}
	if p.draft, err = output.create(f.source); err != nil {
		return p, err
	}
	defer func() {
		if err != nil {
			p.draft.Close()
		}
	}()
	if p.workload, err = f.load(cmd); err != nil {
		return p, err
	}
	if names[0] == "" {
		if p.configs[0], err = f.loadConfig(cmd, p.workload.DefaultConfig(), registry); err != nil {
			return p, err
		}
	}
	for _, c := range p.configs {
		for _, gap := range traces.SumGaps(p.workload.Files...) {
			if f.strict && gap.Kind == traces.Unmodelled && !c.Models(gap.What) {
				return p, fmt.Errorf("%s: Scoria does not model %s, which --strict refuses", gap.First, gap.What)
			}
		}
		for _, finding := range c.FindingsFor(p.workload.World) {
			if !finding.Unmodelled { // those become caveats
				console.Warn(cmd, "%s", finding)
			}
		}
	}
	return p, nil
}

// load reads the workload, and tells of whatever was skipped or doubtful.
func (f *inputFlags) load(cmd *cobra.Command) (*scenario.Workload, error) {
	if len(f.source.Trace) == 0 && !f.source.Demo {
		return nil, flagset.Usagef("--trace is required; to try Scoria without files, run 'scoria demo'")
	}
	if err := dropUnusedDefaults(cmd.Flags(), &f.source.WhatIf, f.variesMTBF); err != nil {
		return nil, err
	}
	if f.options.Seed != nil {
		f.source.WhatIf = f.source.WhatIf.Seeded(*f.options.Seed)
	}
	defer collector.Reading(f.source.Trace)()
	bar := console.StartProgress(cmd, "reading", console.UnknownTotal)
	workload, err := scenario.Load(cmd.Context(), f.source)
	bar.Clear()
	if err != nil {
		return nil, err
	}
	if len(workload.World.Nodes) == 0 {
		return nil, missingFleet(workload.Files)
	}
	console.WarnOf(cmd, workload.Warnings)
	return workload, nil
}

// loadConfig reads a configuration, and prints its mistakes and what it asks
// for that is not modelled.
func (f *inputFlags) loadConfig(cmd *cobra.Command, nameOrPath string, registry policies.Registry) (*config.Config, error) {
	c, err := builtin.Formats.Load(nameOrPath, registry)
	if err != nil {
		return nil, err
	}
	if err := refuseOutOver(c.Path, cmd.Flag("out").Value.String()); err != nil {
		return nil, err
	}
	for _, finding := range c.Findings {
		if finding.Severity > config.Note || finding.Unmodelled {
			console.Warn(cmd, "%s", finding)
		}
	}
	switch {
	case config.Worst(c.Findings) == config.Error:
		return nil, fmt.Errorf("the configuration %s has errors, so nothing was run", c.Name)
	case f.strict && slices.ContainsFunc(c.Findings, func(f config.Finding) bool { return f.Unmodelled }):
		return nil, fmt.Errorf("the configuration %s asks for what Scoria does not model, which --strict refuses", c.Name)
	}
	return c, nil
}

// formatFlag adds --format to a command.
func formatFlag(cmd *cobra.Command) *table.Format {
	format := table.Aligned
	cmd.Flags().Var(&format, "format", "table, csv or json")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(
		[]string{string(table.Aligned), string(table.CSV), string(table.JSON)}, cobra.ShellCompDirectiveNoFileComp))
	return &format
}
