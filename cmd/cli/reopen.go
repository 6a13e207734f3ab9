package cli

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/cmd/internal/console"
	"github.com/scoria-sim/scoria/cmd/internal/flagset"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/study/experiment"
)

func newReopen(registry policies.Registry) *cobra.Command {
	var output outputFlags
	var inputs movedInputs
	cmd := &cobra.Command{
		Use:   "reopen DIR RUN",
		Short: "Repeat one run of a study in full, for explain and diff",
		Long: `A study keeps only the figures of its runs. Repeat one of them, by its number in
the table runs, and with --out save it as 'scoria run' would.

` + movedInputsHelp,
		Example: `  scoria show packing runs
  scoria reopen packing 12 --out twelve`,
		Args: flagset.Arguments(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			number, err := strconv.Atoi(args[1])
			if err != nil {
				return flagset.Usagef("RUN is a number from the column run of the table runs, not %q", args[1])
			}
			return reopenRun(cmd, args[0], number, inputs, output, registry)
		},
	}
	output.register(cmd)
	inputs.register(cmd)
	return cmd
}

func reopenRun(cmd *cobra.Command, path string, number int, inputs movedInputs, output outputFlags, registry policies.Registry) error {
	f, err := inputs.open(path)
	if err != nil {
		return err
	}
	s, err := experiment.Open(f)
	if err != nil {
		return err
	}
	run, err := s.Reopen(cmd.Context(), number, registry)
	if err != nil {
		return err
	}
	draft, err := output.create(run.Workload.Source, path)
	if err != nil {
		return err
	}
	defer draft.Close()
	bar := console.StartProgress(cmd, "simulating", len(run.Workload.World.Jobs))
	record, summary, err := run.Measure(cmd.Context(), nil, bar.Set)
	bar.Clear()
	if err != nil {
		return err
	}
	// A run that is not the study's is neither saved nor shown.
	if err := s.Confirm(number, summary); err != nil {
		return err
	}
	if draft != nil {
		if _, err := run.Save(cmd.Context(), draft, record); err != nil {
			return err
		}
	}
	return printRun(cmd, run, summary, output.path)
}
