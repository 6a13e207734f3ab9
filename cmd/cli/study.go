package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/scenario"
	"github.com/scoria-sim/scoria/internal/studies"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
)

// A studyCommand is what compare, sweep, tune and plan have in common.
type studyCommand struct {
	registry policies.Registry
	input    inputFlags
	output   outputFlags
	design   studies.Design
	workers  int
}

func newStudyCommand(registry policies.Registry, kind string) *studyCommand {
	return &studyCommand{registry: registry, design: studies.Design{Kind: kind}}
}

// register adds the shared flags, after the command's own.
func (c *studyCommand) register(cmd *cobra.Command, seeds int) {
	flags := cmd.Flags()
	flags.IntVar(&c.design.Seeds, "seeds", seeds, "run each setting on the seeds 1 to `N`")
	flags.BoolVar(&c.design.Resample, "resample", false, fmt.Sprintf("redraw the trace by whole days, %d times or more", studies.MinDraws))
	c.output.register(cmd)
	flags.IntVar(&c.workers, "jobs", 0, "make `N` runs at once (default one for each core)")
	if kind := c.design.Kind; kind == studies.Compare || kind == studies.Sweep {
		flags.Var(&c.design.Shard, "shard", "make only part I, from 1, of N parts, for 'scoria merge' to join")
	}
	c.input.register(cmd)
	_ = cmd.RegisterFlagCompletionFunc("config", completeConfig)
}

// configFlag adds --config to a study of one configuration.
func configFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("config", "", "scheduler configuration: a `FILE` or a recipe's name (default Volcano's)")
}

// run conducts the study, saves it and prints it. Complete, if not nil, fills in
// the parts of the design that depend on the first configuration and the workload.
func (c *studyCommand) run(cmd *cobra.Command, configs []string, complete func(base scenario.Run) error) error {
	runner, err := c.prepare(cmd, configs)
	if err != nil {
		return err
	}
	draft, err := c.output.create(c.input.source)
	if err != nil {
		return err
	}
	defer draft.Close()
	if draft != nil {
		runner.Journal = draft.Kept()
	}
	if runner.Workload, err = c.input.load(cmd); err != nil {
		return err
	}
	if complete != nil {
		if err := complete(scenario.Run{Workload: runner.Workload, Config: runner.Loaded[0]}); err != nil {
			return usageError{err}
		}
	}
	s, finished, err := conduct(cmd, runner, c.design)
	if err == nil {
		err = deliver(cmd, s, draft, c.output.path)
	}
	if err != nil && draft != nil && finished > 0 {
		warn(cmd, "Finished runs are kept (%s so far). Give the same command again to resume.", text.Count(finished))
	}
	return err
}

// prepare checks the flags and loads the configurations, before anything slow.
func (c *studyCommand) prepare(cmd *cobra.Command, configs []string) (studies.Runner, error) {
	runner, d := studies.Runner{Workers: c.workers}, &c.design
	if c.workers == 0 {
		runner.Workers = runtime.GOMAXPROCS(0)
	}
	if d.Options = c.input.options; d.Resample && !cmd.Flags().Changed("seeds") && d.Kind != studies.Tune {
		d.Seeds = studies.MinDraws
	}
	switch err := d.Check(); {
	case err != nil:
		return runner, usageError{err}
	case c.workers < 0:
		return runner, usagef("--jobs must be at least 1")
	case d.Shard.Count > 0 && c.output.path == "":
		return runner, usagef("--shard needs --out, for 'scoria merge' to read")
	}
	for _, name := range configs {
		config, err := c.input.loadConfig(cmd, name, c.registry)
		if err != nil {
			return runner, err
		}
		runner.Loaded = append(runner.Loaded, config)
	}
	return runner, nil
}

// conduct makes a study under one progress bar, and says how many runs it finished.
func conduct(cmd *cobra.Command, runner studies.Runner, design studies.Design) (s *studies.Study, finished int, err error) {
	var bar *progress
	runner.Resumed = func(runs int) {
		finished = runs
		warn(cmd, "Resuming after %s.", text.Plural(runs, "finished run"))
	}
	runner.Progress = func(done, total int) {
		if total == 0 {
			total = unknownTotal
		}
		if bar == nil {
			bar = new(startProgress(cmd, "simulating", total))
		}
		finished = done
		bar.set(done)
	}
	s, err = runner.Conduct(cmd.Context(), design)
	if bar != nil {
		bar.clear()
	}
	return s, finished, err
}

// deliver saves a study if there is a draft, and prints it.
func deliver(cmd *cobra.Command, s *studies.Study, draft *folder.Draft, path string) error {
	if draft != nil {
		if err := s.Save(cmd.Context(), draft); err != nil {
			return err
		}
	}
	if failures := s.Failures(); failures != "" {
		warn(cmd, "warning: %s", failures)
	}
	_, err := fmt.Fprint(cmd.OutOrStdout(), describeStudy(s, path))
	return err
}

// derive delivers a study that is made from stored folders, none of which it may replace.
func (f *outputFlags) derive(cmd *cobra.Command, from []string, makeStudy func() (*studies.Study, error)) error {
	draft, err := f.create(scenario.Source{}, from...)
	if err != nil {
		return err
	}
	defer draft.Close()
	s, err := makeStudy()
	if err != nil {
		return err
	}
	return deliver(cmd, s, draft, f.path)
}

// parseEach parses the values of a repeated flag.
func parseEach[T any](flag string, values []string, parse func(string) (T, error)) ([]T, error) {
	var all []T
	for _, value := range values {
		parsed, err := parse(value)
		if err != nil {
			return nil, usagef("--%s: %w", flag, err)
		}
		all = append(all, parsed)
	}
	return all, nil
}
