// Package cli is Scoria's command line. A program that passes [Main] a registry
// with its own plugins or actions gets every command, with those in it.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/internal/collector"
	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
)

// An exitCode is an error that ends the program with that code and no message.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// A usageError is a mistake in how a command was called.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Main runs the command that the program's arguments name, and exits.
func Main(registry policies.Registry) {
	collector.Tune()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first Ctrl-C lets the command clear up, and a second ends it at once.
	context.AfterFunc(ctx, stop)
	os.Exit(execute(ctx, newRoot(registry)))
}

func execute(ctx context.Context, root *cobra.Command) int {
	// A terminal is left as it is, so that commands can tell it for one.
	stdout := &watchedOutput{Writer: root.OutOrStdout()}
	if !isTerminal(stdout.Writer) {
		root.SetOut(stdout)
	}
	cmd, err := root.ExecuteContextC(ctx)
	err = stdout.outcome(err)
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	stderr := root.ErrOrStderr()
	if ctx.Err() != nil {
		fmt.Fprintln(stderr, "scoria: interrupted")
		return exitInterrupted
	}
	if cmd != nil && cmd.Context() != nil {
		err = cmp.Or(context.Cause(cmd.Context()), err)
	}
	// Cobra indents its suggestions with a tab, which would be shown as an escape.
	message := strings.TrimRight(strings.ReplaceAll(err.Error(), "\n\t", "\n  "), "\n")
	fmt.Fprintln(stderr, "scoria:", text.SafeLines(message))
	if errors.As(err, &usageError{}) {
		fmt.Fprintf(stderr, "Run '%s --help' for its flags and examples.\n", cmd.CommandPath())
		return exitUsage
	}
	return exitFailure
}

func newRoot(registry policies.Registry) *cobra.Command {
	root := &cobra.Command{
		Use:   "scoria",
		Short: "Replay job traces on a modelled cluster under your scheduler's configuration",
		Long: `Scoria replays job traces on a modelled cluster under your configuration of
Volcano, kube-scheduler or Slurm, and reports waits, utilization and fairness.

Any flag may also be set by a variable, such as SCORIA_FLEET for --fleet, or
by a key in ./scoria.yaml. A flag beats a variable, which beats the file.`,
		Example: `  scoria demo
  scoria run --fleet nodes.csv --trace jobs.csv --config scheduler.conf --out first
  scoria show first jobs --format csv`,
		Version:       folder.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, args []string) error {
			tieToParent(cmd)
			if err := applyDefaults(cmd); err != nil {
				return err
			}
			return refuseEmpty(cmd, args)
		},
	}
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usageError{err} })
	root.SetVersionTemplate(versionLine())
	root.AddCommand(
		newDemo(registry),
		newRecord(),
		newRun(registry),
		newStep(registry),
		newValidate(registry),
		newCompare(registry),
		newSweep(registry),
		newTune(registry),
		newPlan(registry),
		newMerge(registry),
		newReopen(registry),
		newShow(),
		newReport(registry),
		newExplain(registry),
		newDiff(registry),
		newInspect(),
		newConvert(registry),
		newGenerate(),
		newCheck(registry),
		newRecipes(registry),
		newVersion(),
	)
	guardFlags(root)
	addBuiltinCommands(root)
	return root
}

// addBuiltinCommands adds cobra's own commands, with the examples that they lack.
func addBuiltinCommands(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for path, example := range map[[2]string]string{
		{"help"}:                     "scoria help run",
		{"completion"}:               "source <(scoria completion bash)",
		{"completion", "bash"}:       "source <(scoria completion bash)",
		{"completion", "zsh"}:        "source <(scoria completion zsh)",
		{"completion", "fish"}:       "scoria completion fish | source",
		{"completion", "powershell"}: "scoria completion powershell | Out-String | Invoke-Expression",
	} {
		if cmd, _, err := root.Find(path[:]); err == nil {
			cmd.Example = "  " + example
		}
	}
}

// arguments accepts from least to most arguments.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usagef("too few arguments; the usage is: %s", cmd.UseLine())
		case len(args) > most:
			return usagef("unexpected argument %q; the usage is: %s", args[most], cmd.UseLine())
		}
		return nil
	}
}

// warn writes a line on stderr, which may quote a user's file.
func warn(cmd *cobra.Command, format string, args ...any) {
	fmt.Fprintln(cmd.ErrOrStderr(), text.Safe(fmt.Sprintf(format, args...)))
}
