package cli

import (
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/cmd/internal/console"
	"github.com/scoria-sim/scoria/cmd/internal/flagset"
	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/search"
	"github.com/scoria-sim/scoria/study/view"
)

// A studyCommand is what compare, sweep, tune and plan have in common.
type studyCommand struct {
	registry policies.Registry
	input    inputFlags
	output   outputFlags
	design   experiment.Design
	workers  int
}

func newStudyCommand(registry policies.Registry, kind string) *studyCommand {
	return &studyCommand{registry: registry, design: experiment.Default(kind)}
}

// register adds the shared flags, after the command's own.
func (c *studyCommand) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVar(&c.design.Seeds, "seeds", c.design.Seeds, "run each setting on the seeds 1 to `N`")
	flags.BoolVar(&c.design.Resample, "resample", false, fmt.Sprintf("redraw the trace by whole days, %d times or more", experiment.MinDraws))
	c.output.register(cmd)
	flags.IntVar(&c.workers, "jobs", 0, "make `N` runs at once (default one for each core)")
	if kind := c.design.Kind; kind == experiment.Compare || kind == experiment.Sweep {
		flags.Var(&c.design.Shard, "shard", "make only part I, from 1, of N parts, for 'scoria merge' to join")
	}
	c.input.register(cmd)
	_ = cmd.RegisterFlagCompletionFunc("config", completeConfig)
}

// configFlag adds --config to a study of one configuration.
func configFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("config", "", configHelp)
}

// run conducts the study, saves it and prints it. Complete, if not nil, fills in
// the parts of the design that depend on the configurations and the workload.
func (c *studyCommand) run(cmd *cobra.Command, configs []string, complete func(search.Runner) error) error {
	runner, draft, err := c.prepare(cmd, configs, c.output)
	if err != nil {
		return err
	}
	defer draft.Close()
	if draft != nil {
		runner.Journal = draft.Kept()
	}
	if complete != nil {
		if err := complete(runner); err != nil {
			return flagset.Usage(err)
		}
	}
	s, finished, err := conduct(cmd, runner, c.design)
	if err == nil {
		err = deliver(cmd, s, draft, c.output.path)
	}
	if err != nil && draft != nil && finished > 0 {
		console.Warn(cmd, "Finished runs are kept (%s so far). Give the same command again to resume.", text.Count(finished))
	}
	return err
}

// prepare checks the flags, and reads the inputs. The caller closes the draft.
func (c *studyCommand) prepare(cmd *cobra.Command, configs []string, output outputFlags) (search.Runner, *folder.Draft, error) {
	runner, d := search.Runner{Workers: c.workers}, &c.design
	if c.workers == 0 {
		runner.Workers = runtime.GOMAXPROCS(0)
	}
	d.Options = c.input.options
	if d.Resample && !cmd.Flags().Changed("seeds") && d.Kind != experiment.Tune {
		d.Seeds = experiment.MinDraws
	}
	switch err := d.Check(); {
	case err != nil:
		return runner, nil, flagset.Usage(err)
	case c.workers < 0:
		return runner, nil, flagset.Usagef("--jobs must be at least 1")
	case d.Shard.Count > 0 && c.output.path == "":
		return runner, nil, flagset.Usagef("--shard needs --out, for 'scoria merge' to read")
	}
	p, err := c.input.prepare(cmd, configs, c.registry, output)
	runner.Loaded, runner.Workload = p.configs, p.workload
	return runner, p.draft, err
}

// conduct makes a study under one progress bar, and says how many runs it finished.
func conduct(cmd *cobra.Command, runner search.Runner, design experiment.Design) (s *experiment.Study, finished int, err error) {
	var bar *console.Progress
	runner.Resumed = func(runs int) {
		finished = runs
		console.Warn(cmd, "Resuming after %s.", text.Plural(runs, "finished run"))
	}
	runner.Progress = func(done, total int) {
		if total == 0 {
			total = console.UnknownTotal
		}
		if bar == nil {
			bar = new(console.StartProgress(cmd, "simulating", total))
		}
		finished = done
		bar.Set(done)
	}
	s, err = runner.Conduct(cmd.Context(), design)
	if bar != nil {
		bar.Clear()
	}
	return s, finished, err
}

// deliver saves a study if there is a draft, and prints it.
func deliver(cmd *cobra.Command, s *experiment.Study, draft *folder.Draft, path string) error {
	if draft != nil {
		if err := s.Save(cmd.Context(), draft); err != nil {
			return err
		}
	}
	if failures := s.Failures(); failures != "" {
		console.Warn(cmd, "warning: %s", failures)
	}
	saved := savedIn(path)
	if path != "" && s.Best != "" && s.Recommendation.Advice == experiment.Change {
		if s.Best != s.Configs[0].Text {
			saved += fmt.Sprintf("The configuration to use is %s.\n", text.ShellPath(filepath.Join(path, experiment.BestFile)))
		}
		if s.BestQueues != nil {
			saved += fmt.Sprintf("The queues to apply are in %s.\n", text.ShellPath(filepath.Join(path, s.BestQueues.Name)))
		}
	}
	_, err := fmt.Fprint(cmd.OutOrStdout(), view.NewStudy(s).Page().Text(saved))
	return err
}

// derive delivers a study that is made from stored folders, none of which it may replace.
func (f *outputFlags) derive(cmd *cobra.Command, from []string, makeStudy func() (*experiment.Study, error)) error {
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
