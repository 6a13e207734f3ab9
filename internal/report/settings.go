package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/report/chart"
	"github.com/scoria-sim/scoria/internal/studies"
	"github.com/scoria-sim/scoria/internal/text"
)

// A layer is the points of a study that are drawn in one style.
type layer struct {
	chart.Style
	has func(studies.Point) bool
}

// scatter draws a metric, or a key, of every point against another figure.
func (s survey) scatter(frame chart.Frame, x func(i int) float64, metric string, layers ...layer) chart.Chart {
	frame.Y = axisOf(metric, title(metric))
	all := make([]chart.Series, len(layers))
	var xs, ys []float64
	for i, p := range s.Points {
		for l := range layers {
			if all[l].Style = layers[l].Style; layers[l].has(p) && !math.IsNaN(x(i)+s.Value(p, metric)) {
				all[l].Add(x(i), s.Value(p, metric))
				xs, ys = append(xs, x(i)), append(ys, s.Value(p, metric))
			}
		}
	}
	for _, limit := range s.Limits {
		if limit.Metric == metric && len(xs) > 0 {
			all = append(all, chart.Series{
				Style: chart.Style{Name: limit.String(), Color: chart.Ink, Mark: chart.Dashed},
				X:     []float64{slices.Min(xs), slices.Max(xs)}, Y: []float64{limit.Value, limit.Value},
			})
		}
	}
	// A few very long waits would flatten the rest.
	if len(ys) > 0 && frame.Y.Unit == chart.Time && slices.Max(ys) > 100*max(slices.Min(ys), 6) {
		frame.Y.Unit, frame.Y.Label = chart.LogTime, title(metric)+" (logarithmic)"
	}
	return frame.Plot(all...)
}

func (s survey) valueOf(name string) func(int) float64 {
	return func(i int) float64 { return s.Value(s.Points[i], name) }
}

func (s survey) marked(chosen, unchanged string) []layer {
	return []layer{
		{chart.Style{Name: chosen, Color: chart.Ink, Mark: chart.Halo}, func(p studies.Point) bool { return p.Chosen }},
		{chart.Style{Name: unchanged, Color: chart.Ink, Mark: chart.Box}, s.Unchanged},
	}
}

// pointsGrid lists points with their keys and metrics, and a remark on each.
func (s survey) pointsGrid(title string, points []studies.Point, remark func(studies.Point) string) *grid {
	var headings []string
	for _, key := range s.Keys {
		headings = append(headings, ">"+key.Name)
	}
	for _, metric := range s.NamedMetrics() {
		headings = append(headings, ">"+metric)
	}
	g := newGrid(title, append(headings, ">Jobs unrun", "")...)
	for _, p := range points {
		cells := slices.Clone(p.Values)
		for _, metric := range s.NamedMetrics() {
			cells = append(cells, studies.Format(metric, s.Value(p, metric)))
		}
		g.add(append(cells, text.Number(p.Unrun), remark(p))...)
	}
	return g
}

func (s survey) sweepLayers() []layer {
	front := "Pareto front"
	if len(s.Goals) < 2 {
		front = "best value"
	}
	return append([]layer{
		{chart.Style{Name: "runs fewer jobs", Color: chart.Vermilion, Mark: chart.Cross}, func(p studies.Point) bool { return !p.Meets }},
		{chart.Style{Name: "beaten", Color: chart.Grey, Mark: chart.Ring}, func(p studies.Point) bool { return p.Meets && !p.Front }},
		{chart.Style{Name: front, Color: chart.Blue, Mark: chart.Dot}, func(p studies.Point) bool { return p.Front }},
	}, s.marked("best", "as now")...)
}

func (s survey) front() section {
	sec, lead := section{Title: "The settings", Intro: "Each point is one setting, with the mean over its runs."}, s.Lead().Metric
	if len(s.Goals) > 1 {
		sec.Intro += " A setting is on the Pareto front if no other beats it on every metric at once."
		for _, goal := range first(s.Goals[1:], shownMetrics) {
			frame := chart.Frame{Title: fmt.Sprintf("Pareto front: %s against %s", lead, goal.Metric), X: axisOf(goal.Metric, title(goal.Metric))}
			sec.Charts = append(sec.Charts, s.scatter(frame, s.valueOf(goal.Metric), lead, s.sweepLayers()...))
		}
	}
	for _, key := range first(s.Keys, shownMetrics) {
		if key.Name != lead && !math.IsNaN(s.Value(s.Points[0], key.Name)) {
			frame := chart.Frame{Title: title(lead) + " by " + key.Name, Half: len(s.Keys) > 1, X: chart.Axis{Label: key.Name}}
			if !key.Real {
				frame.X.Unit = chart.Count
			}
			sec.Charts = append(sec.Charts, s.scatter(frame, s.valueOf(key.Name), lead, s.sweepLayers()...))
		}
	}
	var shown []studies.Point
	for i, p := range s.Points {
		if i < shownSettings || p.Front || s.Unchanged(p) {
			shown = append(shown, p)
		}
	}
	sec.Tables = append(sec.Tables, s.pointsGrid("The best settings, by "+lead, shown, func(p studies.Point) string {
		switch {
		case s.Unchanged(p):
			return "as now"
		case p.Front && len(s.Goals) > 1:
			return "on the front"
		}
		return ""
	}))
	return sec
}

func (s survey) importance() section {
	sec := section{Intro: "The part of a metric's variation that each key explains by itself. The rest is luck, or keys acting together."}
	for _, metric := range first(s.NamedMetrics(), shownMetrics) {
		var keys []string
		bars := chart.BarSet{Color: chart.Blue}
		for _, row := range s.Importance {
			if row.Metric == metric && len(keys) < shownRows {
				keys = append(keys, row.Key)
				bars.Add(row.Share, text.Percent(row.Share))
			}
		}
		if len(keys) > 1 {
			frame := chart.Frame{Title: "What moves " + metric, Half: true, X: chart.Axis{Label: "Share of the variation", Unit: chart.Share}}
			sec.Title, sec.Charts = "Which keys matter", append(sec.Charts, frame.Bars(keys, bars))
		}
	}
	return sec
}

func (s survey) search() section {
	sec := section{Title: "The search", Intro: "Each point is a setting that was tried on the first half of the jobs. " +
		"The best of many always looks better than it is, so the finding rests on a test with the other half."}
	layers := append([]layer{
		{chart.Style{Name: "fails or breaks a limit", Color: chart.Vermilion, Mark: chart.Cross}, func(p studies.Point) bool { return !p.Meets }},
		{chart.Style{Name: "tried", Color: chart.Blue, Mark: chart.Dot}, func(p studies.Point) bool { return p.Meets }},
	}, s.marked("winner", "start")...)
	for _, metric := range first(s.NamedMetrics(), shownMetrics) {
		frame := chart.Frame{Title: title(metric) + " in the search", X: chart.Axis{Label: "Settings, from best to worst", Unit: chart.Count}}
		sec.Charts = append(sec.Charts, s.scatter(frame, func(i int) float64 { return float64(i + 1) }, metric, layers...))
	}
	g := newGrid("What the winner changes", "Argument", ">Start", ">Winner")
	for k, key := range s.Keys {
		if value := s.Points[0].Values[k]; value != key.Current {
			g.add(key.Name, key.Current, value)
		}
	}
	sec.Tables, sec.Listings = []*grid{g}, []listing{{"The configuration to use, " + studies.BestFile, s.Best}}
	return sec
}

func (s survey) curve() section {
	const around = 5
	sec := section{Title: "The curve", Intro: "Each point is a fleet that was tried, with the mean over its runs. " +
		"The targets are checked in each run, and every job must finish, so a fleet can miss them although its mean does not."}
	axis, x := chart.Axis{Label: "Nodes in the fleet", Unit: chart.Count}, func(i int) float64 { return float64(s.Points[i].Nodes) }
	if len(s.Prices) > 0 {
		axis, x = chart.Axis{Label: "Cost per hour"}, func(i int) float64 { return s.Points[i].Cost }
	}
	layers := append([]layer{
		{chart.Style{Name: "misses the targets", Color: chart.Vermilion, Mark: chart.Cross}, func(p studies.Point) bool { return !p.Meets }},
		{chart.Style{Name: "meets them", Color: chart.Blue, Mark: chart.Dot}, func(p studies.Point) bool { return p.Meets }},
	}, s.marked("the answer", "now")...)
	for _, metric := range first(s.NamedMetrics(), shownMetrics) {
		sec.Charts = append(sec.Charts, s.scatter(chart.Frame{Title: title(metric) + " by fleet", X: axis}, x, metric, layers...))
	}
	caption, answer := "Around the answer", slices.IndexFunc(s.Points, func(p studies.Point) bool { return p.Chosen })
	if answer < 0 {
		caption, answer = "The largest fleets", len(s.Points)-1
	}
	var shown []studies.Point
	for i, p := range s.Points {
		if i >= answer-around && i <= answer+around || s.Unchanged(p) {
			shown = append(shown, p)
		}
	}
	sec.Tables = append(sec.Tables, s.pointsGrid(caption, shown, s.describeFleet))
	return sec
}

func (s survey) describeFleet(p studies.Point) string {
	remark := fmt.Sprintf("met in %d of %s", p.Met, text.Plural(s.Seeds, "run"))
	if len(s.Prices) > 0 {
		remark = studies.Price(p.Cost) + " an hour, " + remark
	}
	if p.Chosen {
		remark += ": the answer"
	}
	if s.Unchanged(p) {
		remark += " (now)"
	}
	return remark
}
