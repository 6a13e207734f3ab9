package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/cmd/internal/console"
	"github.com/scoria-sim/scoria/cmd/internal/flagset"
	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/study/view"
)

func newShow() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show DIR [TABLE]",
		Short: "Print a table of saved results",
		Long: `Print a table of the results that --out saved. Without TABLE, print the
folder's main table and name the others.

Times are in seconds. CSV and JSON give every digit. A terminal gets the columns
that fit it, and a file or a pipe gets them all.`,
		Example: `  scoria show first
  scoria show first by_queue
  scoria show first by_queue --columns queue,wait
  scoria show first jobs --format csv > first-jobs.csv`,
		Args:              flagset.Arguments(1, 2),
		ValidArgsFunction: completeTable,
	}
	format := formatFlag(cmd)
	columns := cmd.Flags().StringSlice("columns", nil, "print only these `NAMES`, such as job,wait, or all; wait also stands for wait.mean and the like")
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return show(cmd, args, *format, *columns) }
	return cmd
}

func show(cmd *cobra.Command, args []string, format table.Format, columns []string) error {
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
	var hidden []string
	if len(columns) > 0 {
		t, err = t.Select(columns)
	} else if width := console.Width(cmd.OutOrStdout()); width > 0 && format == table.Aligned {
		t, hidden = t.Fit(width, view.EssentialColumns(f))
	}
	if err != nil {
		return flagset.Usage(err)
	}
	if err := t.Print(cmd.OutOrStdout(), format); err != nil {
		return err
	}
	if len(hidden) > 0 {
		fmt.Fprint(cmd.ErrOrStderr(), "\n", view.DescribeHidden(hidden))
	}
	if len(args) == 1 && len(names) > 1 && format == table.Aligned {
		console.Warn(cmd, "Other tables: %s", strings.Join(names[1:], ", "))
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
