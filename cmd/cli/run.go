package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/cmd/internal/console"
	"github.com/scoria-sim/scoria/cmd/internal/flagset"
	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/view"
)

type runCommand struct {
	registry policies.Registry
	input    inputFlags
	output   outputFlags
	config   string
}

func newRun(registry policies.Registry) *cobra.Command {
	c := &runCommand{registry: registry}
	cmd := &cobra.Command{
		Use:   "run --fleet FILE --trace FILE",
		Short: "Replay a trace on a fleet, and summarize the result",
		Long: `Replay a trace on a fleet under one scheduler configuration, and summarize the
result. With --out, also save every table as an Arrow file, with all that it
takes to repeat the run.

A TIME is a number of seconds, or such as 90s, 1h30m or 2d.`,
		Example: `  scoria run --fleet nodes.csv --trace jobs.csv
  scoria run --fleet nodes.csv --trace jobs.csv.gz --queues queues.yaml \
             --config scheduler.conf --seed 1 --out first`,
		Args: flagset.Arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd) },
	}
	c.input.register(cmd)
	c.register(cmd)
	return cmd
}

const configHelp = "scheduler configuration: a `FILE` or a recipe's name (default the one that suits the trace)"

// register adds the flags of a single run, beside its inputs.
func (c *runCommand) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&c.config, "config", "", configHelp)
	flags.Var(flagset.Seed{Target: &c.input.options.Seed}, "seed", "break ties at random and sample nodes as a live scheduler does, repeatably")
	c.output.register(cmd)
	flags.Var((*flagset.Duration)(&c.input.options.Interval), "interval", "length of the saved tables' intervals (default to suit the run)")
	_ = cmd.RegisterFlagCompletionFunc("config", completeConfig)
}

func completeConfig(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	var names []string
	for _, recipe := range builtin.Formats.Recipes() {
		names = append(names, cobra.CompletionWithDesc(recipe.Name, recipe.Summary))
	}
	return names, cobra.ShellCompDirectiveDefault
}

func (c *runCommand) run(cmd *cobra.Command) error {
	p, err := c.input.prepare(cmd, []string{c.config}, c.registry, c.output)
	if err != nil {
		return err
	}
	defer p.draft.Close()
	run := scenario.Run{Workload: p.workload, Config: p.configs[0], Options: c.input.options}
	summary, err := simulate(cmd, run, p.draft)
	if err != nil {
		return err
	}
	return printRun(cmd, run, summary, c.output.path)
}

func printRun(cmd *cobra.Command, run scenario.Run, summary *results.Summary, out string) error {
	_, err := fmt.Fprint(cmd.OutOrStdout(), view.Blocks(view.NewRun(run, summary).Text(), savedIn(out)))
	return err
}

// savedIn says where the results are, if they were saved.
func savedIn(out string) string {
	if out == "" {
		return ""
	}
	return fmt.Sprintf("Saved in %s. For its tables, run: scoria show %[1]s\n", text.ShellPath(out))
}

// simulate runs under a progress bar, and saves the run if there is a draft.
func simulate(cmd *cobra.Command, run scenario.Run, draft *folder.Draft) (*results.Summary, error) {
	bar := console.StartProgress(cmd, "simulating", len(run.Workload.World.Jobs))
	defer bar.Clear()
	_, summary, err := run.Measure(cmd.Context(), draft, bar.Set)
	return summary, err
}
