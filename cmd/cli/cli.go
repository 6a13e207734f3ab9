// Package cli is Scoria's command line. A program that passes [Main] a registry
// with its own plugins or actions gets every command, with those in it.
package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/cmd/internal/console"
	"github.com/scoria-sim/scoria/cmd/internal/flagset"
	"github.com/scoria-sim/scoria/internal/collector"
	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/policies"
)

// Main runs the command that the program's arguments name, and exits.
func Main(registry policies.Registry) {
	collector.Tune()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first Ctrl-C lets the command clear up, and a second ends it at once.
	context.AfterFunc(ctx, stop)
	os.Exit(console.Execute(ctx, newRoot(registry)))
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
			console.TieToParent(cmd)
			if err := flagset.ApplyDefaults(cmd); err != nil {
				return err
			}
			return flagset.RefuseEmpty(cmd, args)
		},
	}
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return flagset.Usage(err) })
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
	flagset.Guard(root)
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
