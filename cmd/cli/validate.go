package cli

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/cmd/internal/console"
	"github.com/scoria-sim/scoria/cmd/internal/flagset"
	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/validate"
	"github.com/scoria-sim/scoria/study/view"
)

type validateCommand struct {
	runCommand
	seeds  int
	format *table.Format
}

func newValidate(registry policies.Registry) *cobra.Command {
	c := &validateCommand{runCommand: runCommand{registry: registry}}
	cmd := &cobra.Command{
		Use:   "validate --trace FILE",
		Short: "Check a replay against the waits that its trace records",
		Long: `Replay a trace that records how long its jobs really waited, and say whether the
fit is good, rough or poor. If it is not good, try the likely causes, and name
the one that helps most. With --out, save the replay for 'scoria report'.`,
		Example: `  scoria validate --trace month
  scoria validate --fleet nodes.txt --trace sacct.txt --config easy --format json`,
		Args: flagset.Arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd) },
	}
	c.input.register(cmd)
	cmd.Flags().StringVar(&c.config, "config", "", configHelp)
	cmd.Flags().IntVar(&c.seeds, "seeds", validate.Seeds, "replay on the seeds 1 to `N`")
	c.format = formatFlag(cmd)
	c.output.register(cmd)
	_ = cmd.RegisterFlagCompletionFunc("config", completeConfig)
	return cmd
}

func (c *validateCommand) run(cmd *cobra.Command) error {
	switch changes := c.input.source.WhatIf; {
	case c.seeds < 1 || c.seeds > 1000:
		return flagset.Usagef("--seeds must be from 1 to 1,000")
	case changes.Fill > 0 || changes.Load != 0 && changes.Load != 1 || len(changes.Grow) > 0:
		return flagset.Usagef("--load, --grow and --fill move the jobs, so that their recorded waits no longer apply")
	}
	p, err := c.input.prepare(cmd, []string{c.config}, c.registry, c.output)
	if err != nil {
		return err
	}
	defer p.draft.Close()
	check := validate.Check{Run: scenario.Run{Workload: p.workload, Config: p.configs[0], Options: c.input.options}, Seeds: c.seeds}
	for _, recipe := range builtin.Formats.Recipes() {
		check.Others = append(check.Others, builtin.Formats.Parse(recipe.Name, []byte(recipe.Text), c.registry))
	}
	bar := console.StartProgress(cmd, "replaying", console.UnknownTotal)
	v, record, err := check.Validate(cmd.Context())
	bar.Clear()
	if err != nil {
		return err
	}
	run, err := validate.Seeded(check.Run, 1)
	run.Validation = v
	if err == nil && p.draft != nil {
		_, err = run.Save(cmd.Context(), p.draft, record)
	}
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	switch *c.format {
	case table.JSON:
		encoded, err := json.MarshalIndent(v, "", "  ")
		fmt.Fprintln(out, console.EscapeJSON(string(encoded)))
		return err
	case table.CSV:
		return view.FitRows(v.Fit).Print(out, table.CSV)
	}
	saved := ""
	if c.output.path != "" {
		saved = fmt.Sprintf("Saved in %s. For the charts, run: scoria report %[1]s\n", text.ShellPath(c.output.path))
	}
	summary := view.NewRun(check.Run, run.Summarize(record))
	_, err = fmt.Fprint(out, view.ValidationPage(v, summary.Subject(), summary.Notes()).Text(saved))
	return err
}
