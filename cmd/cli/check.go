package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/cmd/internal/console"
	"github.com/scoria-sim/scoria/cmd/internal/flagset"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/traces"
)

func newCheck(registry policies.Registry) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check CONFIG",
		Short: "Find the mistakes in a scheduler configuration, and show what is in effect",
		Long: `Find the mistakes in a scheduler configuration, and show the actions, plugins
and weights that are in effect. CONFIG is a recipe's name or a file: bare, a
ConfigMap, Helm values, what kube-scheduler's /configz prints, or slurm.conf.
With --fleet, --trace or --queues, also name what has no effect on those inputs.

  error    exit 2  the scheduler would refuse to load it
  warning  exit 1  it would load it, but not do what it seems to say
  note     exit 0  Scoria does not model it, or the stock file does it too`,
		Example: `  scoria check volcano-scheduler.conf
  scoria check volcano-scheduler.conf --queues queues.yaml
  scoria check kube-scheduler.yaml --fleet nodes.yaml
  scoria check default --resolved`,
		Args:              flagset.Arguments(1, 1),
		ValidArgsFunction: completeConfig,
	}
	resolved := cmd.Flags().Bool("resolved", false, "print it with every default written out; findings go to stderr")
	var sources traces.Sources
	cmd.Flags().StringArrayVar(&sources.Fleet, "fleet", nil, "`FILE` of nodes to check against it; may be repeated")
	cmd.Flags().StringArrayVar(&sources.Trace, "trace", nil, "`FILE` of jobs to check against it; may be repeated")
	cmd.Flags().StringArrayVar(&sources.Queues, "queues", nil, "`FILE` of queues or accounts to check against it; may be repeated")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, findings, err := check(cmd, args[0], sources, registry)
		if err != nil {
			console.Warn(cmd, "scoria: %v", err)
			return console.ExitCode(config.Error)
		}
		if out := cmd.OutOrStdout(); *resolved {
			config.PrintFindings(cmd.ErrOrStderr(), findings)
			fmt.Fprint(out, text.SafeLines(c.Resolved()))
		} else {
			config.PrintFindings(out, findings)
			c.PrintInEffect(out)
		}
		if worst := config.Worst(findings); worst > config.Note {
			return console.ExitCode(worst)
		}
		return nil
	}
	return cmd
}

func check(cmd *cobra.Command, nameOrPath string, sources traces.Sources, registry policies.Registry) (*config.Config, []config.Finding, error) {
	c, err := builtin.Formats.Load(nameOrPath, registry)
	if err != nil {
		return nil, nil, err
	}
	inputs, err := traces.Load(cmd.Context(), sources)
	if err != nil {
		return nil, nil, err
	}
	console.WarnOf(cmd, inputs.Warnings)
	findings, err := c.Check(inputs.Nodes, inputs.Jobs, inputs.Queues)
	return c, findings, err
}
