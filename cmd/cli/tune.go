package cli

import (
	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/cmd/internal/flagset"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/search"
)

func newTune(registry policies.Registry) *cobra.Command {
	c := newStudyCommand(registry, experiment.Tune)
	cmd := &cobra.Command{
		Use:   "tune {--minimize METRIC | --maximize METRIC}",
		Short: "Search for better scoring weights or quotas, and test that the gain is real",
		Long: `Search the configuration's scoring weights on the first half of the jobs. Then
test the winner against the starting configuration on the other half, with fresh
seeds, or with --resample on redrawn days.

With --out, DIR/best.conf is the configuration to use: the winner if its gain
holds up, and otherwise the starting one. If --vary names a queue's quota, such as
queue.NAME.capability.RESOURCE, DIR/queues.yaml likewise has the queues or, under
Slurm, DIR/sacctmgr.sh has the commands.`,
		Example: `  scoria tune --fleet nodes.csv --trace jobs.csv --minimize wait.p95 --subject-to 'fairness.jain>=0.9' --out tuned
  scoria tune --fleet nodes.csv --trace jobs.csv --config now.conf --minimize wait.mean --vary binpack.weight=0..50`,
		Args: flagset.Arguments(0, 0),
	}
	flags := cmd.Flags()
	minimize := flags.String("minimize", "", "the `METRIC` to make low")
	maximize := flags.String("maximize", "", "the `METRIC` to make high")
	limits := flags.StringArray("subject-to", nil, "a `LIMIT` to keep, such as 'fairness.jain>=0.9'; may be repeated")
	flags.IntVar(&c.design.Budget, "budget", c.design.Budget, "try at most `N` settings")
	vary := flags.StringArray("vary", nil, "search this argument or quota: `KEY` or KEY=VALUES; may be repeated (default every scoring weight)")
	config := configFlag(cmd)
	c.register(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if (*minimize == "") == (*maximize == "") {
			return flagset.Usagef("give one of --minimize and --maximize, with a metric such as wait.p95")
		}
		c.design.Goals = []experiment.Goal{{Metric: *minimize + *maximize, Maximize: *maximize != ""}}
		if c.design.Limits, err = flagset.ParseEach("subject-to", *limits, experiment.ParseLimit); err != nil {
			return err
		}
		return c.run(cmd, []string{*config}, func(r search.Runner) (err error) {
			c.design.Keys, err = experiment.TuneKeys(*vary, r.Base(c.design.Options))
			return err
		})
	}
	return cmd
}
