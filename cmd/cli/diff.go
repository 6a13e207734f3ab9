package cli

import (
	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/cmd/internal/console"
	"github.com/scoria-sim/scoria/cmd/internal/flagset"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/study/diff"
	"github.com/scoria-sim/scoria/study/explain"
)

func newDiff(registry policies.Registry) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff DIR_A DIR_B",
		Short: "Show where two saved runs part, and which jobs gained and lost",
		Long: `Show how two saved runs' configurations differ, the first decision in which
they part, with the scores in each, and the jobs whose waits changed most.

` + movedInputsHelp,
		Example: `  scoria diff first second
  scoria diff first second --format csv > changed.csv`,
		Args:              flagset.Arguments(2, 2),
		ValidArgsFunction: completeFolder,
	}
	top := cmd.Flags().Int("top", 2, "show the scores of the best `N` nodes in each run")
	format := formatFlag(cmd)
	var inputs movedInputs
	inputs.register(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if *top < 1 {
			return flagset.Usagef("--top counts from 1")
		}
		var replays [2]*explain.Replay
		for i, path := range args {
			if replays[i], err = openReplay(cmd, path, inputs, registry); err != nil {
				return err
			}
		}
		bar := console.StartProgress(cmd, "replaying", console.UnknownTotal)
		d, err := diff.Compare(cmd.Context(), replays[0], replays[1])
		bar.Clear()
		if err != nil {
			return err
		}
		return printExplanation(cmd, d, *format, *top)
	}
	return cmd
}
