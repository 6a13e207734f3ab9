package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/scoria-sim/scoria/cmd/internal/console"
	"github.com/scoria-sim/scoria/cmd/internal/flagset"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/verdict"
)

func newCompare(registry policies.Registry) *cobra.Command {
	c := newStudyCommand(registry, experiment.Compare)
	var configs, metrics []string
	cmd := &cobra.Command{
		Use:   "compare {--config A --config B ... | DIR_A DIR_B ...}",
		Short: "Compare configurations, and say which differences are real",
		Long: `Run each configuration on the same seeds, and compare it with the first. Each
metric gets its mean, its paired difference with a 95% interval, and a verdict.
Waits are also broken down by queue and by job size.

Seeds vary only the scheduler's random tie-breaks. --resample also redraws the
trace, to ask whether the result would hold in another month like this one.

Given folders that 'scoria run' saved, compare those runs instead.`,
		Example: `  scoria compare --fleet nodes.csv --trace jobs.csv --config default --config binpack --out packing
  scoria compare --fleet nodes.csv --trace jobs.csv --config now.conf --config new.conf --resample
  scoria compare first second`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if c.design.Goals, err = flagset.ParseEach("metric", metrics, experiment.ParseGoal); err != nil {
				return err
			}
			switch {
			case len(args) > 1:
				warnOfUnusedFlags(cmd, "metric", "out", "force")
				return c.output.derive(cmd, args, func() (*experiment.Study, error) { return verdict.CompareStored(args, c.design.Goals) })
			case len(args) == 1 || len(configs) < 2:
				return flagset.Usagef("give --config at least twice, or the folders of at least two runs")
			}
			return c.run(cmd, configs, nil)
		},
	}
	cmd.Flags().StringArrayVar(&configs, "config", nil, "a configuration's `FILE` or a recipe's name, the baseline first; repeat it")
	cmd.Flags().StringArrayVar(&metrics, "metric", nil, "compare only this `METRIC`; may be repeated (default all, led by wait.mean, or by jct.mean if pods are interrupted or have speeds)")
	c.register(cmd)
	return cmd
}

func warnOfUnusedFlags(cmd *cobra.Command, used ...string) {
	var unused []string
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains(used, flag.Name) {
			unused = append(unused, "--"+flag.Name)
		}
	})
	if len(unused) > 0 {
		console.Warn(cmd, "warning: stored runs are compared as they are, without %s", strings.Join(unused, ", "))
	}
}
