package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/cmd/internal/console"
	"github.com/scoria-sim/scoria/cmd/internal/flagset"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/study/report"
	"github.com/scoria-sim/scoria/study/view"
)

func newReport(registry policies.Registry) *cobra.Command {
	var out string
	var inputs movedInputs
	cmd := &cobra.Command{
		Use:   "report DIR",
		Short: "Write a page with the finding and the charts of a run or a study",
		Long: `Write DIR/report.html for a saved run or study: one file that opens offline and
prints well. Waits by cause and a study's single runs need the input files. If
one has changed or is gone, the page has the rest, and says what is missing.

An earlier report is replaced, unless it is whole and the new one would not be.
No other file is replaced.

` + movedInputsHelp,
		Example: `  scoria run --fleet nodes.csv --trace jobs.csv --out first
  scoria report first
  scoria report first --out first.html`,
		Args:              flagset.Arguments(1, 1),
		ValidArgsFunction: completeFolder,
		RunE: func(cmd *cobra.Command, args []string) error {
			page, path, err := writeReport(cmd, args[0], out, inputs, registry)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\nOpen %s in a browser.\n", page.FindingText(), text.ShellPath(path))
			return err
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "write the page to `FILE`, and leave the folder as it is")
	_ = cmd.MarkFlagFilename("out", "html")
	inputs.register(cmd)
	return cmd
}

// writeReport saves the page of the results at a path, and warns of what it lacks. It returns the page, and where that is.
func writeReport(cmd *cobra.Command, path, out string, inputs movedInputs, registry policies.Registry) (*view.Page, string, error) {
	f, err := inputs.open(path)
	if err != nil {
		return nil, "", err
	}
	bar := console.StartProgress(cmd, "drawing", console.UnknownTotal)
	page, kept, err := report.Save(cmd.Context(), f, out, registry)
	bar.Clear()
	if err != nil {
		return nil, "", err
	}
	console.WarnOf(cmd, page.Missing())
	if kept {
		console.Warn(cmd, "warning: %s has those parts, so it is kept as it is. Write the new page elsewhere with --out.", report.Path(f, out))
	}
	return page, report.Path(f, out), nil
}
