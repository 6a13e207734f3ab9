package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/study/experiment"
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
		Args:              arguments(1, 2),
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
	} else if width := terminalWidth(cmd.OutOrStdout()); width > 0 && format == table.Aligned {
		t, hidden = t.Fit(width, essentialColumns(f))
	}
	if err != nil {
		return usageError{err}
	}
	if err := t.Print(cmd.OutOrStdout(), format); err != nil {
		return err
	}
	if len(hidden) > 0 {
		fmt.Fprint(cmd.ErrOrStderr(), "\n", describeHidden(hidden))
	}
	if len(args) == 1 && len(names) > 1 && format == table.Aligned {
		warn(cmd, "Other tables: %s", strings.Join(names[1:], ", "))
	}
	return nil
}

// terminalWidth is 0 for anything but a terminal.
func terminalWidth(w io.Writer) int {
	if !isTerminal(w) {
		return 0
	}
	width, _, _ := term.GetSize(int(w.(*os.File).Fd()))
	return cmp.Or(width, 80)
}

// essentialColumns say which row is which and how it came out, by the metrics that a study asked about.
func essentialColumns(f *folder.Folder) []string {
	names := []string{"config", "group", "metric", "verdict", "chosen", "nodes", "cost", "resource", "outcome"}
	var design experiment.Design
	if !experiment.IsStudy(f) || f.Details(&design) != nil {
		return names
	}
	for _, key := range design.Keys {
		names = append(names, key.Name)
	}
	if len(design.NamedMetrics()) == 0 {
		return append(names, metric.WaitMean, metric.WaitP95)
	}
	return append(names, design.NamedMetrics()...)
}

// describeHidden names each family of columns once.
func describeHidden(columns []string) string {
	var families []string
	for _, column := range columns {
		family, _, _ := strings.Cut(column, ".")
		families = append(families, family)
	}
	return text.Wrap("Left out, to fit the terminal: " + strings.Join(list.Unique(families), ", ") + ". Choose with --columns, or take them all with --format csv.")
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
