package view

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/stats"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/study/experiment"
)

// choosesSetting reports whether a sweep has settings that share their conditions,
// and so a best one. Less load and more nodes always win, and are no setting to have.
func (s Study) choosesSetting() bool {
	return s.ChoosesUnderConditions() || !slices.ContainsFunc(s.Keys, experiment.Key.IsCondition)
}

// leaders returns the best point under each condition, unless the evidence names none.
func (s Study) leaders() map[string]experiment.Point {
	best := map[string]experiment.Point{}
	if s.choosesSetting() && s.Recommendation.Advice != experiment.Withheld {
		for _, p := range slices.Backward(s.Points) {
			best[s.Condition(p.Values)] = p
		}
	}
	return best
}

func (s Study) conditionNames() string {
	var names []string
	for _, key := range s.Keys {
		if key.IsCondition() {
			names = append(names, key.Name)
		}
	}
	return text.List(names)
}

func (s Study) settings() Section {
	sec, lead, leaders := Section{Title: "The settings", Intro: "Each point is one setting, with the mean over its runs."}, s.Lead().Metric, s.leaders()
	isLeader := func(p experiment.Point) bool { return slices.Equal(leaders[s.Condition(p.Values)].Values, p.Values) }
	// Where the load or the fleet varies, the front only shows that the easiest condition wins.
	hasFront := len(s.Goals) > 1 && (s.conditionNames() == "" || slices.ContainsFunc(s.Goals, func(g experiment.Goal) bool { return !slices.Contains(s.Metrics, g.Metric) }))
	onFront := func(p experiment.Point) bool { return hasFront && p.Front }
	leading := "best in these runs"
	if s.conditionNames() != "" {
		leading = "best at its " + s.conditionNames()
	}
	points := scatter{s, []layer{
		crosses("runs fewer jobs", misses),
		{Style{Name: "a setting", Color: Grey, Mark: Dot}, func(p experiment.Point) bool { return p.Meets && !onFront(p) }},
		dots("unbeaten", onFront), halos(leading, isLeader), s.asNow(),
	}, func(i int) []string { return []string{experiment.Describe(s.Keys, s.Points[i].Values)} }}
	lines, joined := s.settingLines()
	if joined {
		sec.Charts = append(sec.Charts, lines)
	}
	for k, key := range list.First(s.Keys, shownMetrics) {
		if key.Name != lead && !joined {
			axis, x := s.keyAxis(k)
			sec.Charts = append(sec.Charts, points.plot(Frame{Title: Title(lead) + " by " + key.Name, Wide: len(s.Keys) == 1, X: axis}, x, lead))
		}
	}
	if hasFront {
		sec.Intro += " A setting is unbeaten if no other is better on every measure at once."
		for _, goal := range list.First(s.Goals[1:], shownMetrics) {
			frame := Frame{Title: Title(lead) + " against " + metric.Of(goal.Metric).Title, X: axisOf(goal.Metric, Title(goal.Metric))}
			sec.Charts = append(sec.Charts, points.plot(frame, func(i int) float64 { return s.Value(s.Points[i], goal.Metric) }, lead))
		}
	}
	remarks := func(p experiment.Point) []string {
		var names []string
		for _, layer := range points.layers {
			if layer.has(p) && layer.Color != Grey {
				names = append(names, layer.Name)
			}
		}
		return []string{strings.Join(names, "; ")}
	}
	all := NewTable("All settings, in order of "+metric.Of(lead).Title, "setting")
	all.Above, all.Shown, all.Pick, all.Source = "Best settings, by "+lead+":", 10, "best", "settings"
	sec.Tables = []*Table{s.pointsTable(all, s.Points, remarks, "|Remarks")}
	if s.ChoosesUnderConditions() && len(leaders) > 0 {
		best := list.Keep(s.Points, isLeader)
		sec.Tables = slices.Insert(sec.Tables, 0, s.leadersTable(best))
	}
	if hasFront {
		front, t := list.Keep(s.Points, func(p experiment.Point) bool { return p.Front }), NewTable("", "setting")
		t.Above, t.Shown, t.Source = "Pareto front, which no setting beats on every metric at once:", 10, "settings"
		sec.Tables = append(sec.Tables, s.pointsTable(t, front, remarks, "|Remarks"))
	}
	return sec
}

var lineStyles = []Style{
	{Color: Blue, Mark: Dot}, {Color: Orange, Mark: Square}, {Color: Green, Mark: Triangle}, {Color: Vermilion, Mark: Cross},
	{Color: Purple, Mark: Ring}, {Color: Sky, Mark: Square}, {Color: Ink, Mark: Triangle}, {Color: Grey, Mark: Ring},
}

// settingLines draws the deciding metric against a grid's first condition, with a line for each
// value of its other keys. It reports whether there is such a grid, with few enough lines.
func (s Study) settingLines() (Plot, bool) {
	lead := s.Lead().Metric
	k := slices.IndexFunc(s.Keys, func(key experiment.Key) bool { return key.IsCondition() && len(key.Values) > 1 })
	if k < 0 || s.Samples > 0 || len(s.Keys) < 2 || s.KeyIndex(lead) >= 0 || s.GridSize() > float64(len(lineStyles)*len(s.Keys[k].Values)) {
		return Plot{}, false
	}
	lineOf := func(p experiment.Point) string {
		name := s.DescribeSome(p.Values, func(key experiment.Key) bool { return key.Name != s.Keys[k].Name })
		return strings.TrimPrefix(name, experiment.SetsConfig+"=")
	}
	var names []string
	for _, run := range s.Runs { // which are in the user's order
		names = append(names, lineOf(experiment.Point{Values: run.Values}))
	}
	points := scatter{Study: s, describe: func(i int) []string { return []string{experiment.Describe(s.Keys, s.Points[i].Values)} }}
	for i, name := range list.Unique(names) {
		points.layers = append(points.layers, layer{Style{name, lineStyles[i].Color, lineStyles[i].Mark}, func(p experiment.Point) bool { return lineOf(p) == name }})
	}
	lines := len(points.layers)
	points.layers = append(points.layers, halos("runs fewer jobs", misses))
	axis, x := s.keyAxis(k)
	plot := points.plot(Frame{Title: Title(lead) + " by " + s.Keys[k].Name, Wide: true, X: axis}, x, lead)
	for _, marks := range plot.Series[:lines] {
		line := Series{Style: Style{Color: marks.Color}, X: slices.Clone(marks.X)}
		order := make([]int, len(line.X))
		floats.Argsort(line.X, order)
		for _, i := range order {
			line.Y = append(line.Y, marks.Y[i])
		}
		plot.Series = append(plot.Series, line)
	}
	return plot, true
}

// keyAxis returns an axis for the key with an index, and each point's place on it.
func (s Study) keyAxis(k int) (Axis, func(i int) float64) {
	key := s.Keys[k]
	axis, value := Axis{Label: key.Name}, func(i int) float64 { return s.Value(s.Points[i], key.Name) }
	if key.IsTime() || key.Sets == experiment.SetsQueue && key.Quota().InBytes() || slices.ContainsFunc(s.Points, func(p experiment.Point) bool { return math.IsNaN(s.Value(p, key.Name)) }) {
		axis.Names = key.Values
		return axis, func(i int) float64 { return float64(slices.Index(key.Values, s.Points[i].Values[k])) }
	}
	if !key.Real {
		axis.Unit = Count
	}
	return axis, value
}

// leadersTable sets the best setting under each condition against the baseline's values there.
func (s Study) leadersTable(leaders []experiment.Point) *Table {
	lead, baseline, baselines := s.Lead().Metric, s.Setting(s.pair[0].values), map[string]float64{}
	for _, p := range s.Points {
		if s.Setting(p.Values) == baseline {
			baselines[s.Condition(p.Values)] = s.Value(p, lead)
		}
	}
	t := NewTable("The best setting at each "+s.conditionNames(), "condition", "at", "best setting")
	t.Above, t.Source = t.Title+":", "settings"
	t.AddFigures(lead)
	t.AddColumns(">baseline|With the baseline's setting", "!verdict")
	for _, p := range leaders {
		at, row, judged := s.Condition(p.Values), s.row(setting{values: p.Values}, lead), "no verdict"
		switch {
		case s.Setting(p.Values) == baseline:
			judged = "it is the baseline's"
		case stats.Same(row.Baseline, baselines[at]): // earlier versions judged every setting against one load
			judged = verdict(row)
		}
		t.Add(at, s.Setting(p.Values), metric.Format(lead, s.Value(p, lead)), metric.Format(lead, baselines[at]), judged)
	}
	return t
}

func (s Study) importance() Section {
	const rest = "The rest of the variation is luck, or keys acting together."
	t := NewTable("", "row", "metric", "key", "share of the variation", " ", ">spread")
	t.Below, t.Shown = rest, len(s.Importance)
	sec := Section{Title: "What matters most", Intro: "How much of the differences between runs each key explains by itself. " + rest, Tables: []*Table{t}}
	for _, name := range s.pointMetrics() {
		chart := Bars{Frame: Frame{Title: "What moves the " + metric.Of(name).Title, X: Axis{Label: "Share of the variation", Unit: Share}}}
		rows := list.Keep(s.Importance, func(row experiment.Importance) bool { return row.Metric == name })
		for _, row := range list.First(rows, 2*shownSettings) {
			share, spread := text.Percent(row.Share), metric.Format(name, row.Spread)
			t.Add(name, row.Key, text.Bar(row.Share, 20), share, spread)
			chart.Rows = append(chart.Rows, BarRow{
				Name: row.Key, Bars: []Bar{{Parts: []Part{{Color: Blue, Value: row.Share}}, Text: share}},
				Tip: []string{row.Key, "Explains " + share, "From its best value to its worst: " + spread},
			})
		}
		if len(rows) > 0 {
			sec.Charts = append(sec.Charts, chart)
		}
	}
	if len(t.Rows) == 0 {
		return Section{}
	}
	return sec
}
