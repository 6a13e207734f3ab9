package cli

import (
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/internal/scenario"
	"github.com/scoria-sim/scoria/internal/studies"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/internal/whatif"
	"github.com/scoria-sim/scoria/policies"
)

func newPlan(registry policies.Registry) *cobra.Command {
	c := newStudyCommand(registry, studies.Plan)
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
		if c.design.Limits, err = parseEach("target", *targets, studies.ParseLimit); err != nil {
			return err
		}
		return c.run(cmd, []string{*config}, func(base scenario.Run) (err error) {
			if c.design.MaxNodes == 0 {
				c.design.MaxNodes = min(max(16*len(base.Workload.World.Nodes), 1000), whatif.MaxNodes)
			}
			c.design.Keys, c.design.Prices, err = studies.PlanKeys(*kind, *prices, base)
			return err
		})
	}
	return cmd
}

// describeCurve shows the fleets around the answer, and the present one.
func describeCurve(s *studies.Study) string {
	metrics := s.NamedMetrics()
	var headings []string
	for _, key := range s.Keys {
		headings = append(headings, key.Name)
	}
	if len(s.Prices) > 0 {
		headings = append(headings, "per hour")
	}
	grid := text.NewGrid(append(rightAligned(slices.Concat(headings, metrics)), ">jobs unrun", "targets", "")...)
	answer := slices.IndexFunc(s.Points, func(p studies.Point) bool { return p.Chosen })
	for i, p := range s.Points {
		cells, meets, remark := slices.Clone(p.Values), fmt.Sprintf("missed in %d of %s", s.Seeds-p.Met, text.Plural(s.Seeds, "run")), ""
		if len(s.Prices) > 0 {
			cells = append(cells, studies.Price(p.Cost))
		}
		if p.Meets {
			meets = "met"
		}
		switch {
		case p.Chosen && s.Unchanged(p):
			remark = "the answer, as now"
		case p.Chosen:
			remark = "the answer"
		case s.Unchanged(p):
			remark = "now"
		}
		if remark != "" || onCurve(s, i, answer) {
			grid.Add(slices.Concat(cells, formatMeans(s, p, metrics), []string{text.Number(p.Unrun), meets, remark})...)
		}
	}
	return grid.String() + "Figures are means over each fleet's runs.\n"
}

// onCurve picks the fleets next to the answer or, if there is none, some of all sizes.
func onCurve(s *studies.Study, i, answer int) bool {
	const around = 6
	if answer < 0 {
		return (len(s.Points)-1-i)%(len(s.Points)/(2*around)+1) == 0
	}
	if len(s.Keys) == 1 {
		return i >= answer-around && i <= answer+around
	}
	distance := 0.0
	for _, key := range s.Keys {
		distance += math.Abs(s.Value(s.Points[i], key.Name) - s.Value(s.Points[answer], key.Name))
	}
	return distance <= 1
}
