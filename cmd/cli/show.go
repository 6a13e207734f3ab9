package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/table"
)

func newShow() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show DIR [TABLE]",
		Short: "Print a table of saved results",
		Long: `Print a table of the results that --out saved. Without TABLE, print the
folder's main table and name the others.

Times are in seconds. CSV and JSON give every digit.`,
		Example: `  scoria show first
  scoria show first by_queue
  scoria show first jobs --format csv > jobs.csv`,
		Args:              arguments(1, 2),
		ValidArgsFunction: completeTable,
	}
	format := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return show(cmd, args, *format) }
	return cmd
}

func show(cmd *cobra.Command, args []string, format table.Format) error {
	f, err := folder.Open(args[0])
	if err != nil {
		return err
	}
	names := f.Tables()
	if len(names) == 0 {
		return fmt.Errorf("%s holds inputs, not results; to describe them, run scoria inspect on its files", f.Path)
	}
	name := names[0]
	if len(args) > 1 {
		name = strings.TrimSuffix(args[1], ".arrow")
	}
	t, err := f.Table(name)
	if err != nil {
		return err
	}
	if err := t.Print(cmd.OutOrStdout(), format); err != nil {
		return err
	}
	if len(args) == 1 && len(names) > 1 && format == table.Aligned {
		warn(cmd, "Other tables: %s", strings.Join(names[1:], ", "))
	}
	return nil
}

func completeTable(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return nil, cobra.ShellCompDirectiveFilterDirs
	}
	if f, err := folder.Open(args[0]); err == nil && len(args) == 1 {
		return f.Tables(), cobra.ShellCompDirectiveNoFileComp
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}
