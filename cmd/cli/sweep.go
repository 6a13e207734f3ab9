package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/cmd/internal/flagset"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/search"
)

func newSweep(registry policies.Registry) *cobra.Command {
	c := newStudyCommand(registry, experiment.Sweep)
	cmd := &cobra.Command{
		Use:   "sweep --vary KEY=VALUES ...",
		Short: "Try a grid or a sample of settings, and say which keys matter",
		Long: `Run every combination of the values, or --samples of them, and print the best
settings, the Pareto front and how much each key matters.

A KEY is a plugin's argument, such as nodeorder.mostrequested.weight or just
mostrequested.weight; config; or a quota, such as queue.NAME.weight and
queue.NAME.capability.RESOURCE. Those are compared with each other under each
value of the other keys: load, grow.QUEUE, nodes.KIND, autoscale.KIND,
checkpoint, grace, restore, mtbf and mtbf.KIND. VALUES are such as 0,1,5 or
0..20, or with a step, 0.5..2:0.25 and 1h..4h:30m.`,
		Example: `  scoria sweep --fleet nodes.csv --trace jobs.csv --vary mostrequested.weight=0,1,5 --vary binpack.weight=0..20 --out grid
  scoria sweep --fleet nodes.csv --trace jobs.csv --vary config=default,binpack,kube --vary load=0.8..1.4:0.1
  scoria sweep --fleet nodes.csv --trace jobs.csv --vary load=1..2 --vary nodes.all=40..80 --samples 50 \
               --metric wait.p95 --metric min:nodes.all`,
		Args: flagset.Arguments(0, 0),
	}
	vary := cmd.Flags().StringArray("vary", nil, "`KEY=VALUES` to try; may be repeated")
	cmd.Flags().IntVar(&c.design.Samples, "samples", 0, "try `N` settings from a Latin hypercube, in place of the whole grid")
	metrics := cmd.Flags().StringArray("metric", nil, "a `METRIC` to judge by, or min:NAME or max:NAME, which may be a key; the first ranks "+
		"(default wait.mean and wait.p95, or those of jct if pods are interrupted or have speeds)")
	configs := cmd.Flags().StringArray("config", nil, configHelp+"; repeat it to sweep each")
	c.register(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if len(*vary) == 0 {
			return flagset.Usagef("--vary is required")
		}
		if c.design.Goals, err = flagset.ParseEach("metric", *metrics, experiment.ParseGoal); err != nil {
			return err
		}
		swept, keys := experiment.SweptConfigs(*vary)
		switch {
		case slices.Contains(swept, ""):
			return flagset.Usagef("--vary config: want files or recipes, such as config=default,binpack")
		case len(swept) > 0:
			*configs = swept
		case len(*configs) == 0:
			*configs = []string{""}
		}
		c.input.variesMTBF = slices.ContainsFunc(keys, func(key string) bool { return strings.HasPrefix(strings.TrimSpace(key), experiment.SetsMTBF) })
		return c.run(cmd, *configs, func(r search.Runner) (err error) {
			c.design.Keys, err = experiment.SweepKeys(keys, r.Base(c.design.Options), r.Loaded, c.design.Samples > 0)
			return err
		})
	}
	return cmd
}
