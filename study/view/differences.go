package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/experiment"
)

const (
	shownSettings = 12
	shownMetrics  = 6
	// detailed is how many settings get charts of their queues and sizes.
	detailed = 3
)

func verdict(d experiment.Difference) string {
	if d.Note != "" {
		return d.Verdict + ", but " + d.Note
	}
	return cmp.Or(d.Verdict, "no verdict")
}

func worseFirst(a, b experiment.Difference) int {
	rank := map[string]int{experiment.Worse: -1, experiment.Better: 1}
	return rank[a.Verdict] - rank[b.Verdict]
}

func intervalOf(name string, d experiment.Difference) Interval {
	style := Style{Name: verdict(d), Color: Grey, Mark: Ring}
	switch d.Verdict {
	case experiment.Better:
		style.Color, style.Mark = Blue, Dot
	case experiment.Worse:
		style.Color, style.Mark = Vermilion, Triangle
	case experiment.Higher, experiment.Lower:
		style = Style{Name: "clear, but not judged", Color: Ink, Mark: Square}
	}
	tip := []string{name, fmt.Sprintf("%s: from %s to %s", Title(d.Metric), metric.Format(d.Metric, d.Baseline), metric.Format(d.Metric, d.Mean))}
	change := "Change: " + metric.Signed(d.Metric, d.Difference)
	if !math.IsNaN(d.Low) {
		change += ", likely " + d.Range()
	}
	return Interval{Name: name, Value: d.Difference, Low: d.Low, High: d.High, Style: style, Tip: append(tip, change, "Verdict: "+verdict(d))}
}

func (s Study) differences() Section {
	if len(s.rivals) == 0 {
		return Section{}
	}
	sec := Section{Title: "Which differences are real", Intro: fmt.Sprintf("Each point is the change from the baseline (%s). ", s.name(s.pair[0]))}
	if s.Interval == "" {
		sec.Intro += "There are too few runs to tell any of them from luck."
	} else {
		sec.Intro += "Its bar is the likely range of that change. If the bar crosses 0, the change may be luck."
	}
	for _, name := range list.First(s.headlines(), shownMetrics) {
		chart := Intervals{Frame: Frame{Title: Title(name), X: axisOf(name, "Change from "+s.shortName(0))}}
		for _, like := range list.First(s.rivals, shownSettings) {
			chart.Rows = append(chart.Rows, intervalOf(s.name(like), s.row(like, name)))
		}
		sec.Charts = append(sec.Charts, chart)
	}
	if more := len(s.rivals) - shownSettings; more > 0 {
		sec.Notes = []string{fmt.Sprintf("The folder's table comparison has %s.", text.Plural(more, "more setting"))}
	}
	sec.Tables = []*Table{s.SideBySide()}
	for _, like := range s.tabled() {
		sec.Tables = append(sec.Tables, s.comparison(like))
	}
	return sec
}

// tabled returns the rivals that get tables of their own. A sweep has too many.
func (s Study) tabled() []setting {
	if s.Kind == experiment.Sweep {
		return s.pair[min(len(s.pair), 1):]
	}
	return s.rivals
}

// alwaysShown reports whether a metric has a row even if it does not differ.
func (s Study) alwaysShown(name string) bool {
	return slices.Contains(append(s.headlines(), metric.NeverRan, metric.WaitMax, "slowdown.mean"), name) ||
		strings.HasPrefix(name, "utilization.") && name != "utilization.pods"
}

// isNews reports whether a row tells more than those that are always shown. Further
// percentiles follow the mean unless they are worse, and peaks and unevenness only
// say how a gain came about. Pod slots are seldom near their limit, and byte-hours say little.
func isNews(d experiment.Difference) bool {
	family, rest, _ := strings.Cut(d.Metric, ".")
	switch {
	case rest == "pods" || strings.HasSuffix(family, "_hours") && sim.InBytes(rest) || family == "peak" || family == "imbalance":
		return false
	case family == "wait" || family == "jct" || family == "late_wait" && rest != "mean":
		return d.Verdict == experiment.Worse
	}
	return d.Clear() || d.Verdict == "" && d.Difference != 0
}

// SideBySide has a column for each configuration of a comparison of three or more.
func (s Study) SideBySide() *Table {
	t := NewTable("", "metric", "mean")
	if s.Kind != experiment.Compare || len(s.Configs) < 3 {
		return t
	}
	for _, base := range s.compared[s.id(s.pair[0])] {
		if s.alwaysShown(base.Metric) {
			t.Add(base.Metric)
		}
	}
	for _, d := range s.Leading() {
		like := setting{config: d.Config}
		t.Extend(">mean", func(name string) string { return metric.Format(name, s.row(like, name).Mean) })
		t.Columns[len(t.Columns)-1].Name = d.Config
		t.Extend(" ", func(name string) string {
			if row := s.row(like, name); row.Clear() {
				return row.Verdict
			}
			return ""
		})
	}
	t.Shown = len(t.Rows)
	return t
}

// newDifferences returns a table that sets a rival beside the baseline.
func (s Study) newDifferences(like setting, noun string) *Table {
	from, to := s.pair[0].config, like.config
	t := NewTable("", noun, " |", "|Measure")
	switch s.Kind {
	case experiment.Sweep:
		from, to, t.Above = "from", "to", "From "+s.name(s.pair[0])+" to "+s.name(like)+":"
	case experiment.Tune:
		t.Columns[0].Name = "in the test"
	}
	t.Columns = append(t.Columns, Column{Name: from, Title: "From", Numeric: true}, Column{Name: to, Title: "To", Numeric: true})
	t.AddColumns(">difference|Change", "95% interval|Likely range", "!verdict")
	return t
}

func addDifference(t *Table, name string, d experiment.Difference) {
	t.Add(name, Title(d.Metric), metric.Format(d.Metric, d.Baseline), metric.Format(d.Metric, d.Mean), metric.Signed(d.Metric, d.Difference), d.Range(), verdict(d))
}

func (s Study) comparison(like setting) *Table {
	t, rows := s.newDifferences(like, "measure"), s.compared[s.id(like)]
	t.Title, t.Source = "From "+s.name(s.pair[0])+" to "+s.name(like), "comparison"
	isShown := func(d experiment.Difference) bool { return s.alwaysShown(d.Metric) || isNews(d) }
	shown, others := list.Keep(rows, isShown), slices.DeleteFunc(slices.Clone(rows), isShown)
	for _, d := range append(shown, others...) {
		addDifference(t, d.Metric, d)
	}
	t.Shown = len(shown)
	return t
}

func (s Study) breakdown() Section {
	name := metric.WaitMean
	if lead := s.Lead().Metric; slices.ContainsFunc(s.Breakdown, func(d experiment.Difference) bool { return d.Metric == lead }) {
		name = lead
	}
	sec := Section{Intro: fmt.Sprintf("A better mean can hide a starved team, so here is the change in the %s of each queue and each size of job.", metric.Of(name).Title)}
	for i, like := range s.tabled() {
		groups := list.Keep(s.Breakdown, func(d experiment.Difference) bool {
			return s.id(setting{d.Config, d.Values}) == s.id(like) && (d.Metric == name || d.Verdict == experiment.Worse)
		})
		t := s.newDifferences(like, "row")
		t.Above, t.Pick, t.Source = "", "worst", "breakdown"
		if len(groups) > t.Shown {
			slices.SortStableFunc(groups, func(a, b experiment.Difference) int {
				return cmp.Or(worseFirst(a, b), cmp.Compare(b.Difference, a.Difference))
			})
			sec.Notes = []string{"These fare worst. The folder's table breakdown has them all."}
		}
		rows := map[string][]Interval{}
		for _, d := range groups {
			addDifference(t, fmt.Sprintf("%s, %s %s", d.Metric, d.By, d.Group), d)
			if d.Metric == name {
				rows[d.By] = append(rows[d.By], intervalOf(d.Group, d))
			}
		}
		for _, by := range []string{"queue", "size"} {
			if i < detailed && rows[by] != nil {
				frame := Frame{Title: fmt.Sprintf("%s by %s: %s", Title(name), by, s.name(like)), X: axisOf(name, "Change from "+s.shortName(0))}
				sec.Title, sec.Charts = "Who gains and who loses", append(sec.Charts, Intervals{frame, list.First(rows[by], t.Shown)})
			}
		}
		sec.Tables = append(sec.Tables, t)
	}
	return sec
}
