package cli

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/report"
	"github.com/scoria-sim/scoria/policies"
)

func newReport(registry policies.Registry) *cobra.Command {
	return &cobra.Command{
		Use:   "report DIR",
		Short: "Write a page with the finding and the charts of a run or a study",
		Long: `Write DIR/report.html for a saved run or study: one file that opens offline and
prints well. Waits by cause and a study's single runs need the input files. If
one has changed or moved, the page has the rest, and says what is missing.`,
		Example: `  scoria run --fleet nodes.csv --trace jobs.csv --out first
  scoria report first`,
		Args: arguments(1, 1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return nil, cobra.ShellCompDirectiveFilterDirs
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			page, err := writeReport(cmd, args[0], registry)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\nOpen %s in a browser.\n", paragraphs(page.Finding), shellWord(filepath.Join(args[0], folder.Report)))
			return err
		},
	}
}

func writeReport(cmd *cobra.Command, path string, registry policies.Registry) (*report.Page, error) {
	f, err := folder.Open(path)
	if err != nil {
		return nil, err
	}
	bar := startProgress(cmd, "drawing", unknownTotal)
	page, err := report.Build(cmd.Context(), f, registry)
	bar.clear()
	if err != nil {
		return nil, err
	}
	for _, gap := range page.Gaps {
		warn(cmd, "warning: %s", gap)
	}
	return page, f.WriteReport(page.Write)
}
