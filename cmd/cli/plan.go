package cli

import (
	"github.com/spf13/cobra"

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
mix of the kinds that have a price, and leave the others as they are.

A kind is the nodes with equal resources and GPU model, or with one value of
--kind-label. Name it as plan lists it, or by any of its nodes.`,
		Example: `  scoria plan --fleet nodes.csv --trace jobs.csv --target 'wait.p95<=10m' --out size
  scoria plan --fleet nodes.csv --trace jobs.csv --target 'wait.p95<=10m' --load 1.5 --kind A100
  scoria plan --fleet nodes.csv --trace jobs.csv --target 'wait.mean<=1m' --price A100=32 --price T4=4.5`,
		Args: arguments(0, 0),
	}
	flags := cmd.Flags()
	targets := flags.StringArray("target", nil, "a `LIMIT` to meet, such as 'wait.p95<=10m'; may be repeated")
	kind := flags.String("kind", whatif.All, "scale only this `KIND` of node")
	prices := flags.StringArray("price", nil, "what a node costs: `KIND=PER_HOUR`; repeat it for each kind to mix")
	flags.IntVar(&c.design.Budget, "budget", 500, "with --price, try about `N` mixes at most")
	flags.IntVar(&c.design.MaxNodes, "max-nodes", 0, "give up at `N` nodes (default 16 times the fleet, or 1000)")
	config := configFlag(cmd)
	c.register(cmd, 3)
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		switch {
		case len(*targets) == 0:
			return usagef("--target is required, as in --target 'wait.p95<=10m'")
		case len(*prices) > 0 && *kind != whatif.All:
			return usagef("--price mixes the kinds that have one, so it cannot go with --kind")
		}
		if c.design.Limits, err = parseEach("target", *targets, experiment.ParseLimit); err != nil {
			return err
		}
		return c.run(cmd, []string{*config}, func(r search.Runner) (err error) {
			if c.design.MaxNodes == 0 {
				c.design.MaxNodes = min(max(16*len(r.Workload.World.Nodes), 1000), whatif.MaxNodes)
			}
			c.design.Keys, c.design.Prices, err = experiment.PlanKeys(*kind, *prices, r.Base())
			return err
		})
	}
	return cmd
}
