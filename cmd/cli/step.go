package cli

import (
	"cmp"
	"context"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/cmd/internal/console"
	"github.com/scoria-sim/scoria/cmd/internal/flagset"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/step"
	"github.com/scoria-sim/scoria/study/view"
)

type stepCommand struct {
	runCommand
	name string
}

func newStep(registry policies.Registry) *cobra.Command {
	c := &stepCommand{runCommand: runCommand{registry: registry}}
	cmd := &cobra.Command{
		Use:   "step --fleet FILE --trace FILE",
		Short: "Let another program, such as one in Python, make a run's decisions",
		Long: `Replay a trace as 'scoria run' does, but stop whenever something happens. Write
what has changed as a line of JSON, and read choices from the standard input
until one is to wait. The last line has the metrics. docs/python.md describes
the lines, and the Python package that speaks them.

With --out, the run is saved with its choices, from which explain and report
replay it. The command ends if its input does, or the process that started it.`,
		Example: `  scoria step --fleet nodes.csv --trace jobs.csv --name mine --out mine
  gunzip -c mine/choices.jsonl.gz | scoria step --fleet nodes.csv --trace jobs.csv`,
		Args: flagset.Arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd) },
	}
	c.input.register(cmd)
	c.register(cmd)
	cmd.Flag("config").Usage = "take filters, scores and queue limits from the plugins of this `FILE` or recipe (default only predicates)"
	cmd.Flags().StringVar(&c.name, "name", "step", "the policy's `NAME` in the results")
	return cmd
}

func (c *stepCommand) run(cmd *cobra.Command) error {
	signal.Ignore(syscall.SIGPIPE) // so that a program that has gone leaves no draft behind
	ctx := cmd.Context()
	p, err := c.input.prepare(cmd, []string{cmp.Or(c.config, "fcfs")}, c.registry, c.output)
	if err != nil {
		return err
	}
	defer p.draft.Close()
	program := step.Connect(cmd.InOrStdin(), console.EscapedLines{Writer: cmd.OutOrStdout()})
	run := scenario.Run{Workload: withLateFailures(p.workload), Options: c.input.options}
	if run.Config, err = program.Configure(c.name, p.configs[0], c.registry); err != nil {
		return err
	}
	record, err := simulateOrAbandon(ctx, run)
	if err != nil {
		return err
	}
	var summary *results.Summary
	if p.draft == nil {
		summary = run.Summarize(record)
	} else if err = program.SaveChoices(p.draft); err == nil {
		summary, err = run.Save(ctx, p.draft, record)
	}
	if err != nil {
		return err
	}
	return program.End(summary, view.Blocks(view.NewRun(run, summary).Text(), savedIn(c.output.path)))
}

// simulateOrAbandon returns as soon as the context is done, even if the run is blocked on a pipe.
func simulateOrAbandon(ctx context.Context, run scenario.Run) (*sim.Record, error) {
	var record *sim.Record
	ended := make(chan error, 1)
	go func() {
		var err error
		record, err = run.Simulate(ctx, nil)
		ended <- err
	}()
	select {
	case err := <-ended:
		return record, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// withLateFailures draws the failures of --mtbf as far ahead as their limit allows. Another run
// that outlasts them is repeated with more, but a program cannot be asked again.
func withLateFailures(w *scenario.Workload) *scenario.Workload {
	if w.WhatIf.Horizon == sim.Never {
		return w
	}
	changes, start := w.Source.WhatIf, w.World.Jobs[0].Submit
	for times := sim.Time(16); times > 1; times /= 2 {
		changes.Horizon = start + times*(w.WhatIf.Horizon-start)
		if longer, err := w.With(changes); err == nil {
			return longer
		}
	}
	return w
}
