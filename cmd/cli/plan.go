package cli

import (
	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/cmd/internal/flagset"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/search"
	"github.com/scoria-sim/scoria/study/whatif"
)

func newPlan(registry policies.Registry) *cobra.Command {
	c := newStudyCommand(registry, experiment.Plan)
	cmd := &cobra.Command{
		Use:   "plan --target LIMIT ...",
		Short: "Find the smallest or cheapest fleet that meets your targets",
		Long: `Find the smallest fleet that meets the targets on every seed with every job run,
by scaling the whole fleet or one --kind of node. With --price, find the cheapest
mix of the kinds that have a price, and leave the others as they are. Of a kind
with --autoscale, it chooses the most nodes, and counts what the runs used.

A kind is the nodes with equal resources and GPU model, or with one value of
--kind-label. Name it as plan lists it, or by any of its nodes.`,
		Example: `  scoria plan --fleet nodes.csv --trace jobs.csv --target 'wait.p95<=10m' --out size
  scoria plan --fleet nodes.csv --trace jobs.csv --target 'wait.p95<=10m' --load 1.5 --kind A100
  scoria plan --fleet nodes.csv --trace jobs.csv --target 'wait.mean<=1m' --price A100=32 --price T4=4.5
  scoria plan --fleet nodes.csv --trace jobs.csv --target 'queue.*.wait.p95<=2h' --price A100=20 \
              --nodes rented=0:like=A100 --autoscale rented=0..50 --price rented=32`,
		Args: flagset.Arguments(0, 0),
	}
	flags := cmd.Flags()
	targets := flags.StringArray("target", nil, "a `LIMIT` to meet, such as 'wait.p95<=10m' or 'queue.*.wait.p95<=2h'; may be repeated")
	kind := flags.String("kind", whatif.All, "scale only this `KIND` of node")
	flags.IntVar(&c.design.Budget, "budget", c.design.Budget, "with --price, try about `N` mixes at most")
	flags.IntVar(&c.design.MaxNodes, "max-nodes", 0, "give up at `N` nodes (default 16 times the fleet, or 1000)")
	config := configFlag(cmd)
	c.register(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if len(*targets) == 0 {
			return flagset.Usagef("--target is required, as in --target 'wait.p95<=10m'")
		}
		if c.design.Limits, err = flagset.ParseEach("target", *targets, experiment.ParseLimit); err != nil {
			return err
		}
		return c.run(cmd, []string{*config}, func(r search.Runner) (err error) {
			if c.design.MaxNodes == 0 {
				c.design.MaxNodes = experiment.DefaultMaxNodes(r.Workload.World)
			}
			c.design.Keys, c.design.Prices, err = experiment.PlanKeys(*kind, r.Base(c.design.Options))
			return err
		})
	}
	return cmd
}
