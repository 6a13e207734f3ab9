package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/report/chart"
	"github.com/scoria-sim/scoria/internal/studies"
)

const (
	shownSettings = 12
	shownMetrics  = 6
	// detailed is how many settings get a table and a breakdown of their own.
	detailed = 3
)

// axisOf returns an axis in a metric's own unit.
func axisOf(metric, label string) chart.Axis {
	axis := chart.Axis{Label: label}
	if studies.IsTime(metric) {
		axis.Unit = chart.Time
	} else if studies.IsShare(metric) {
		axis.Unit = chart.Share
	}
	return axis
}

// title says in words what a metric is, for readers who do not know Scoria. A key keeps its name.
func title(metric string) string {
	if resource, found := strings.CutPrefix(metric, "utilization."); found {
		return "Use of " + resource
	}
	return cmp.Or(map[string]string{
		studies.WaitMean: "Mean wait", "wait.p50": "Median wait", studies.WaitP95: "95th-percentile wait", "wait.p99": "99th-percentile wait",
		"wait.max": "Longest wait", "slowdown.mean": "Mean slowdown", "fairness.jain": "Fairness among queues", "jobs.never_ran": "Jobs that never ran",
	}[metric], metric)
}

func verdict(d studies.Difference) string { return cmp.Or(d.Verdict, "no verdict") }

func worseFirst(a, b studies.Difference) int {
	rank := map[string]int{studies.Worse: -1, studies.Better: 1}
	return rank[a.Verdict] - rank[b.Verdict]
}

func intervalOf(name string, d studies.Difference) chart.Interval {
	style := chart.Style{Name: verdict(d), Color: chart.Grey, Mark: chart.Ring}
	switch d.Verdict {
	case studies.Better:
		style.Color, style.Mark = chart.Blue, chart.Dot
	case studies.Worse:
		style.Color, style.Mark = chart.Vermilion, chart.Triangle
	case studies.Higher, studies.Lower:
		style = chart.Style{Name: "clear, but not judged", Color: chart.Ink, Mark: chart.Square}
	}
	return chart.Interval{Name: name, Value: d.Difference, Low: d.Low, High: d.High, Style: style}
}

// rivals lists the settings other than the baseline, the best first.
func (s survey) rivals(pair []studies.Difference) []studies.Difference {
	if len(pair) == 0 {
		return nil
	}
	all := slices.Concat(pair, s.settings())
	if s.Kind == studies.Sweep {
		all = slices.Clone(pair)
		for _, p := range first(s.Points, shownSettings+1) {
			all = append(all, studies.Difference{Config: pair[0].Config, Values: p.Values})
		}
	}
	var distinct []studies.Difference
	for _, like := range all {
		if len(studies.Against(distinct, like)) == 0 {
			distinct = append(distinct, like)
		}
	}
	return distinct[1:]
}

func (s survey) differences(pair []studies.Difference) section {
	rivals := s.rivals(pair)
	if len(rivals) == 0 {
		return section{}
	}
	baseline := s.name(pair[0])
	sec := section{Title: "Which differences are real", Intro: fmt.Sprintf("Each point is the difference from the baseline, %s. ", baseline)}
	if s.Interval == "" {
		sec.Intro += "There are too few runs for intervals, so any of them may be luck."
	} else {
		sec.Intro += "It is clear only if its interval stays on one side of 0. " + s.IntervalText
	}
	for _, metric := range first(s.headlines(), shownMetrics) {
		var rows []chart.Interval
		for _, like := range first(rivals, shownSettings) {
			name := s.name(like)
			if s.Kind == studies.Plan {
				name = s.shortName(pair, 1)
			}
			rows = append(rows, intervalOf(name, s.row(like, metric)))
		}
		frame := chart.Frame{Title: title(metric), Half: s.Kind != studies.Sweep, X: axisOf(metric, "Change from "+s.shortName(pair, 0))}
		sec.Charts = append(sec.Charts, frame.Intervals(rows))
	}
	if len(rivals) > shownSettings || len(s.Points) > shownSettings+1 && s.Kind == studies.Sweep {
		sec.Notes = append(sec.Notes, "The table comparison has the settings that are not drawn.")
	}
	if s.Kind == studies.Sweep {
		rivals = rivals[:1]
	}
	for _, like := range first(rivals, detailed) {
		sec.Tables = append(sec.Tables, s.comparison(baseline, like))
	}
	return sec
}

// comparison has the headlines, and then whatever else clearly differs. What is
// worse comes first, so that it is never the part that is cut short.
func (s survey) comparison(baseline string, like studies.Difference) *grid {
	g := newGrid(s.name(like)+" against "+baseline, "Metric", ">Baseline", ">Mean", ">Difference", ">95% interval", "Verdict")
	metrics := append(s.headlines(), "jobs.never_ran")
	rows := studies.Against(s.Comparison, like)
	slices.SortStableFunc(rows, worseFirst)
	for _, d := range rows {
		if d.Clear() && !slices.Contains(metrics, d.Metric) {
			metrics = append(metrics, d.Metric)
		}
	}
	for _, metric := range metrics {
		d := s.row(like, metric)
		judged := verdict(d)
		if d.Note != "" {
			judged += ", but " + d.Note
		}
		g.add(metric, studies.Format(metric, d.Baseline), studies.Format(metric, d.Mean), studies.Signed(metric, d.Difference), d.Range(), judged)
	}
	return g
}

func (s survey) breakdown(pair []studies.Difference) section {
	sec := section{Intro: "A better mean can hide a starved team, so here is the change in the mean wait of each queue and each size of job."}
	for _, like := range first(s.rivals(pair), detailed) {
		for _, by := range []string{"queue", "size"} {
			groups := slices.DeleteFunc(studies.Against(s.Breakdown, like), func(d studies.Difference) bool { return d.By != by || d.Metric != studies.WaitMean })
			if len(groups) > shownQueues {
				slices.SortStableFunc(groups, func(a, b studies.Difference) int {
					return cmp.Or(worseFirst(a, b), cmp.Compare(b.Difference, a.Difference))
				})
				sec.Notes = []string{"These fare worst. The table breakdown has them all."}
			}
			var rows []chart.Interval
			for _, d := range first(groups, shownQueues) {
				rows = append(rows, intervalOf(d.Group, d))
			}
			if len(rows) > 0 {
				frame := chart.Frame{Title: fmt.Sprintf("Mean wait by %s: %s", by, s.name(like)), Half: true, X: axisOf(studies.WaitMean, "Change from "+s.shortName(pair, 0))}
				sec.Title, sec.Charts = "Who gains and who loses", append(sec.Charts, frame.Intervals(rows))
			}
		}
	}
	return sec
}
