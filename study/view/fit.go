package view

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/study/evidence"
	"github.com/scoria-sim/scoria/study/experiment"
)

// ValidationPage has the verdict on a replay of the subject, and all that it rests on.
func ValidationPage(v *evidence.Validation, subject string, notes []string) *Page {
	all := v.Groups[0]
	p := &Page{Kind: "A check against the record", Subject: subject, Notes: notes}
	p.Finding = experiment.Recommendation{Headline: "The fit is " + string(v.Verdict), Reason: v.Reason, Details: causeOf(v), Caveats: v.Caveats}
	for i, figure := range []evidence.FitFigure{all.Mean, all.P95} {
		p.Figures = append(p.Figures, Figure{Title([]string{metric.WaitMean, metric.WaitP95}[i]), []Value{
			{Text: text.Duration(figure.Recorded), Of: "recorded"}, {Text: text.Duration(figure.Replayed), Of: "replayed"},
		}})
	}
	if placed := v.Placements; placed != nil {
		share := text.Percent(float64(placed.Best) / float64(placed.Pods))
		p.Figures = append(p.Figures, Figure{"Real node among the best", []Value{{Text: share, Main: true}, {Text: text.Percent(placed.Chance), Of: "by chance"}}})
		p.Method = fmt.Sprintf("For %s of %s that had a choice, the real node is one of the best-scoring. Chance would give %s.",
			share, text.Plural(placed.Pods, "pod"), text.Percent(placed.Chance))
	}
	p.Add(FitSection(&v.Fit), useSection(v.Use), trialSection(v.Trials))
	return p
}

func causeOf(v *evidence.Validation) []string {
	switch c := v.Cause; {
	case v.Verdict == evidence.Good:
		return nil
	case c == nil:
		return []string{"None of the likely causes helps."}
	case c.Verdict == evidence.Good:
		return []string{c.Finding, "With " + c.Change + ", the fit is good.", c.Remedy}
	default:
		return []string{c.Finding, fmt.Sprintf("That is only a part of the cause: with %s, the fit is closer, but %s.", c.Change, c.Verdict), c.Remedy}
	}
}

// FitSection sets the recorded waits beside the replays', if there is a fit.
func FitSection(fit *evidence.Fit) Section {
	if fit == nil {
		return Section{}
	}
	s := Section{Title: "The replay against the record", Intro: fit.Sentence()}
	for _, by := range []string{"", "queue", "size"} {
		name := map[string]string{"": "jobs", "queue": "queue", "size": "size"}[by]
		t := NewTable(map[string]string{"": "All jobs", "queue": "By queue", "size": "By size of job"}[by], name,
			name, ">count|Count", ">never start|Never start", ">mean wait|Recorded mean", ">replayed|Replayed mean", ">p95|Recorded 95th percentile", ">replayed|Replayed 95th percentile")
		t.Shown, t.Pick = ShownQueues, "largest"
		groups := slices.DeleteFunc(slices.Clone(fit.Groups), func(g evidence.FitGroup) bool { return g.By != by })
		if by == "queue" {
			slices.SortStableFunc(groups, func(a, b evidence.FitGroup) int { return b.Jobs - a.Jobs })
		}
		bars := Bars{Frame: Frame{Title: "Mean wait by " + name, X: Axis{Label: "Mean wait", Unit: Time, Include: []float64{0}}}}
		for _, g := range groups {
			unrun := ""
			if g.Unrun > 0 {
				unrun = text.Count(g.Unrun)
			}
			t.Add(g.Name, text.Count(g.Jobs), unrun, text.Duration(g.Mean.Recorded), replayed(g, g.Mean), text.Duration(g.P95.Recorded), replayed(g, g.P95))
			bars.Rows = append(bars.Rows, BarRow{Name: g.Name, Bars: []Bar{
				{[]Part{{"recorded", Grey, g.Mean.Recorded}}, text.Duration(g.Mean.Recorded)},
				{[]Part{{"replayed", Blue, g.Mean.Replayed}}, text.Duration(g.Mean.Replayed)},
			}, Tip: []string{g.Name, "recorded: " + text.Duration(g.Mean.Recorded), "replayed: " + replayed(g, g.Mean)}})
		}
		s.Tables = append(s.Tables, t)
		if len(groups) > 1 {
			bars.Rows = list.First(bars.Rows, ShownQueues)
			s.Charts = append(s.Charts, bars)
		}
	}
	s.Tables[0].Above = "Recorded waits, each with the replay's after it"
	if fit.Seeds > 1 {
		s.Tables[0].Above += fmt.Sprintf(" (the range over %d seeds)", fit.Seeds)
		s.Notes = []string{fmt.Sprintf("A range is that of %d seeds.", fit.Seeds)}
	}
	s.Tables[0].Above += ":"
	return s
}

func replayed(g evidence.FitGroup, f evidence.FitFigure) string {
	switch low, high := text.Duration(f.Low), text.Duration(f.High); {
	case g.Unrun == g.Jobs:
		return "never"
	case low == high:
		return low
	default:
		return low + " to " + high
	}
}

func useSection(use evidence.Use) Section {
	resource := metric.ResourceTitle(use.Resource)
	plot := Plot{
		Frame: Frame{
			Title: "Use of the " + resource + " over time", Wide: true,
			X: Axis{Label: "Time since the first job arrived", Unit: Time}, Y: Axis{Label: "Share allocated", Unit: Share, Include: []float64{0}},
		},
		Series: []Series{{Style: Style{"recorded", Ink, Dashed}, Y: use.Recorded}, {Style: Style{"replayed", Blue, Line}, Y: use.Replayed}},
	}
	moment := func(stretch int) string { return text.Duration(float64(stretch) * use.Step) }
	if use.Dated {
		plot.X = Axis{Label: "Time (UTC)", Unit: Date}
		moment = func(stretch int) string {
			return time.Unix(int64(use.Start+float64(stretch)*use.Step), 0).UTC().Format(time.DateTime)
		}
	}
	for i := range use.Recorded {
		x := use.Start + (float64(i)+0.5)*use.Step
		plot.Series[0].X, plot.Series[1].X = append(plot.Series[0].X, x), append(plot.Series[1].X, x)
		plot.Tips = append(plot.Tips, Tip{x, math.NaN(), []string{moment(i), "recorded: " + text.Percent(use.Recorded[i]), "replayed: " + text.Percent(use.Replayed[i])}})
	}
	t := NewTable("", "stretch", "from", resource+" in use", ">recorded", " |", ">replayed")
	for i, width := 0, len(use.Recorded)/8; width > 0 && i+width <= len(use.Recorded); i += width {
		var recorded, replayed float64
		for j := i; j < i+width; j++ {
			recorded, replayed = recorded+use.Recorded[j]/float64(width), replayed+use.Replayed[j]/float64(width)
		}
		t.Add(moment(i), text.Bar(min(recorded, 1), 12), text.Percent(recorded), text.Bar(min(replayed, 1), 12), text.Percent(replayed))
	}
	return Section{Title: "Use over time, recorded and replayed", Charts: []Chart{plot}, Tables: []*Table{t}}
}

func trialSection(trials []evidence.Trial) Section {
	if len(trials) == 0 {
		return Section{}
	}
	t := NewTable("Each on one seed", "cause", "replayed with", ">mean wait", ">p95|95th percentile", "fit")
	for _, trial := range trials {
		t.Add(trial.Change, replayed(trial.Waits, trial.Waits.Mean), replayed(trial.Waits, trial.Waits.P95), string(trial.Verdict))
	}
	return Section{Title: "Likely causes that were tried", Intro: "Of the recipes, only the one that fits best is listed.", Tables: []*Table{t}}
}

// FitRows has a row for each group and figure, for other programs to read.
func FitRows(fit evidence.Fit) table.Table {
	metrics := []string{"wait.mean", "wait.p95", "wait.p99"}
	group := func(row int) evidence.FitGroup { return fit.Groups[row/len(metrics)] }
	figure := func(row int) evidence.FitFigure {
		return [...]evidence.FitFigure{group(row).Mean, group(row).P95, group(row).P99}[row%len(metrics)]
	}
	return table.Table{Rows: len(fit.Groups) * len(metrics), Columns: []table.Column{
		table.Text("verdict", func(int) string { return string(fit.Verdict) }),
		table.Text("by", func(row int) string { return group(row).By }),
		table.Text("group", func(row int) string { return group(row).Name }),
		table.Int("jobs", func(row int) int64 { return int64(group(row).Jobs) }),
		table.Int("unrun", func(row int) int64 { return int64(group(row).Unrun) }),
		table.Text("metric", func(row int) string { return metrics[row%len(metrics)] }),
		table.Float("recorded", func(row int) float64 { return figure(row).Recorded }),
		table.Float("replayed", func(row int) float64 { return figure(row).Replayed }),
		table.Float("low", func(row int) float64 { return figure(row).Low }),
		table.Float("high", func(row int) float64 { return figure(row).High }),
	}}
}
