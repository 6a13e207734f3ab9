package cli

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/studies"
	"github.com/scoria-sim/scoria/policies"
)

func newReopen(registry policies.Registry) *cobra.Command {
	var output outputFlags
	cmd := &cobra.Command{
		Use:   "reopen DIR RUN",
		Short: "Repeat one run of a study in full, for explain and diff",
		Long: `A study keeps only the figures of its runs. Repeat one of them, by its number in
the table runs, and with --out save it as 'scoria run' would.`,
		Example: `  scoria show packing runs
  scoria reopen packing 12 --out twelve`,
		Args: arguments(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			number, err := strconv.Atoi(args[1])
			if err != nil {
				return usagef("RUN is a number from the column run of the table runs, not %q", args[1])
			}
			return reopenRun(cmd, args[0], number, output, registry)
		},
	}
	output.register(cmd)
	return cmd
}

func reopenRun(cmd *cobra.Command, path string, number int, output outputFlags, registry policies.Registry) error {
	f, err := folder.Open(path)
	if err != nil {
		return err
	}
	s, err := studies.Read(f)
	if err != nil {
		return err
	}
	draft, err := output.create(s.Source, path)
	if err != nil {
		return err
	}
	defer draft.Close()
	run, err := s.Reopen(cmd.Context(), number, registry)
	if err != nil {
		return err
	}
	summary, err := simulate(cmd, run, draft)
	if err != nil {
		return err
	}
	if err := printRun(cmd, run, summary, output.path); err != nil {
		return err
	}
	return s.Confirm(number, summary)
}
