package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/internal/scenario"
	"github.com/scoria-sim/scoria/internal/studies"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
)

const (
	shownBest  = 5
	shownFront = 10
)

func newSweep(registry policies.Registry) *cobra.Command {
	c := newStudyCommand(registry, studies.Sweep)
	cmd := &cobra.Command{
		Use:   "sweep --vary KEY=VALUES ...",
		Short: "Try a grid or a sample of settings, and say which keys matter",
		Long: `Run every combination of the values, or --samples of them, and print the best
settings, the Pareto front and how much each key matters.

A KEY is a plugin's argument, such as nodeorder.mostrequested.weight or just
mostrequested.weight; queue.NAME.weight; load; nodes.KIND; or nodes.all.
VALUES are such as 0,1,5 or 0..20, or with a step, 0.5..2:0.25.`,
		Example: `  scoria sweep --fleet nodes.csv --trace jobs.csv --vary mostrequested.weight=0,1,5 --vary binpack.weight=0..20 --out grid
  scoria sweep --fleet nodes.csv --trace jobs.csv --vary load=1..2 --vary nodes.all=40..80 --samples 50 \
               --metric wait.p95 --metric min:nodes.all`,
		Args: arguments(0, 0),
	}
	vary := cmd.Flags().StringArray("vary", nil, "`KEY=VALUES` to try; may be repeated")
	cmd.Flags().IntVar(&c.design.Samples, "samples", 0, "try `N` settings from a Latin hypercube, in place of the whole grid")
	metrics := cmd.Flags().StringArray("metric", []string{studies.WaitMean, studies.WaitP95},
		"a `METRIC` to judge by, or min:NAME or max:NAME, which may be a key; the first ranks")
	config := configFlag(cmd)
	c.register(cmd, 5)
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if len(*vary) == 0 {
			return usagef("--vary is required")
		}
		if c.design.Goals, err = parseEach("metric", *metrics, studies.ParseGoal); err != nil {
			return err
		}
		return c.run(cmd, []string{*config}, func(base scenario.Run) (err error) {
			c.design.Keys, err = studies.ParseKeys(*vary, base, c.design.Samples > 0)
			return err
		})
	}
	return cmd
}

func describeSweep(s *studies.Study) []string {
	sections := []string{describePoints(s, "Best settings, by "+s.Lead().Metric, s.Points, shownBest)}
	if len(s.Goals) > 1 {
		front := slices.DeleteFunc(slices.Clone(s.Points), func(p studies.Point) bool { return !p.Front })
		sections = append(sections, describePoints(s, "Pareto front, which no setting beats on every metric at once", front, shownFront))
	}
	if len(s.Importance) == 0 {
		return sections
	}
	grid := text.NewGrid("metric", "key", "share of the variation", "", ">spread")
	for _, row := range s.Importance {
		grid.Add(row.Metric, row.Key, text.Bar(row.Share, 20), text.Percent(row.Share), studies.Format(row.Metric, row.Spread))
	}
	return append(sections, grid.String()+"The rest of the variation is luck, or keys acting together.\n")
}

func describePoints(s *studies.Study, title string, points []studies.Point, most int) string {
	if len(points) > most {
		title, points = fmt.Sprintf("%s (%d of %s)", title, most, text.Count(len(points))), points[:most]
	}
	var columns []string
	for _, key := range s.Keys {
		columns = append(columns, key.Name)
	}
	for _, goal := range s.Goals {
		if !slices.Contains(columns, goal.Metric) {
			columns = append(columns, goal.Metric)
		}
	}
	grid := text.NewGrid(append(rightAligned(columns), ">jobs unrun")...)
	for _, p := range points {
		grid.Add(slices.Concat(p.Values, formatMeans(s, p, columns[len(s.Keys):]), []string{text.Number(p.Unrun)})...)
	}
	return paragraphs(title+":") + grid.String()
}

func rightAligned(names []string) (headings []string) {
	for _, name := range names {
		headings = append(headings, ">"+name)
	}
	return headings
}

func formatMeans(s *studies.Study, p studies.Point, metrics []string) (cells []string) {
	for _, metric := range metrics {
		cells = append(cells, studies.Format(metric, s.Value(p, metric)))
	}
	return cells
}
