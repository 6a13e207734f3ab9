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
	"github.com/scoria-sim/scoria/study/evidence"
	"github.com/scoria-sim/scoria/study/experiment"
)

// A Study is what there is to say of one.
type Study struct {
	*experiment.Study
	// compared has the rows of the comparison, by the id of their setting.
	compared map[string][]experiment.Difference
	// rivals are the settings that were compared with the baseline, the best first.
	rivals []setting
	// pair has the baseline and, if there is one to show beside it, the first rival.
	pair []setting
}

// A setting is a configuration with values for the study's keys.
type setting struct {
	config string
	values []string
}

// NewStudy picks the settings to show.
func NewStudy(study *experiment.Study) Study {
	s := Study{Study: study, compared: map[string][]experiment.Difference{}}
	var settings []setting
	for _, d := range s.Comparison {
		like := setting{d.Config, d.Values}
		if s.compared[s.id(like)] == nil {
			settings = append(settings, like)
		}
		s.compared[s.id(like)] = append(s.compared[s.id(like)], d)
	}
	if len(settings) == 0 {
		return s
	}
	s.rivals = s.rank(settings[0], settings[1:])
	s.pair = []setting{settings[0]}
	// A fleet that is not recommended gets no place beside the present one, where it would be read as the answer.
	if s.Kind == experiment.Plan && !s.recommends() {
		s.rivals = nil
	}
	// Nor does a sweep that gives a range have a best setting to show.
	if s.Kind != experiment.Sweep || s.choosesSetting() {
		s.pair = append(s.pair, list.First(s.rivals, 1)...)
	}
	return s
}

// rank orders the settings that can be compared with the baseline: the one that
// is recommended, and then the others by the deciding metric.
func (s Study) rank(baseline setting, others []setting) []setting {
	if s.Kind == experiment.Sweep {
		others = nil
		for _, p := range s.Points {
			if !slices.Equal(p.Values, baseline.values) && s.Condition(p.Values) == s.Condition(baseline.values) {
				others = append(others, setting{values: p.Values})
			}
		}
		return others
	}
	loss := func(like setting) float64 {
		if s.isRecommended(like) {
			return math.Inf(-1)
		}
		return s.Lead().Loss(s.row(like, s.Lead().Metric).Mean)
	}
	slices.SortStableFunc(others, func(a, b setting) int { return cmp.Compare(loss(a), loss(b)) })
	return others
}

// Page has all that the study's own tables can show. A shard has nothing to show yet.
func (s Study) Page() *Page {
	p := &Page{Subject: s.subject(), Notes: slices.Concat(skips(s.Inputs), s.Changes, s.Notes), Finding: s.Recommendation, Figures: s.figures(), Method: s.IntervalText}
	if s.Fit != nil && s.Fit.Verdict == evidence.Good { // any other verdict is a caveat
		p.Notes = append(p.Notes, s.Fit.Sentence())
	}
	switch {
	case s.Shard.Count > 0:
	case s.Kind == experiment.Sweep:
		p.Kind = "A sweep of settings"
		p.Add(s.settings(), s.importance(), s.differences(), s.breakdown())
	case s.Kind == experiment.Tune:
		p.Kind = "A search for " + s.tuned()
		p.Add(s.winner(), s.differences(), s.breakdown(), s.search())
	case s.Kind == experiment.Plan:
		p.Kind, p.Method = "A capacity plan", "" // its intervals are only in its stored tables
		p.Add(s.curve())
	default:
		p.Kind = "A comparison"
		p.Add(s.differences(), s.breakdown())
	}
	return p
}

func (s Study) subject() string {
	subject := fmt.Sprintf("%s of %s", text.Plural(len(s.Runs), "run"), text.Plural(s.Jobs, "job"))
	if s.Nodes > 0 {
		subject += " on " + fleetOf(s.Nodes, s.Source)
	}
	if s.Kind != experiment.Compare && len(s.Configs) > 0 {
		subject += ", starting from the configuration " + s.Configs[0].Name
	}
	return subject
}

// An Example is a run that stands for its setting.
type Example struct {
	Number int
	// Label is short enough for a legend.
	Name, Label string
}

// Examples returns a run of the baseline and of the setting to show beside it, unless all of one's failed.
func (s Study) Examples() (all []Example) {
	for i, like := range s.pair {
		found := slices.IndexFunc(s.Runs, func(row experiment.Run) bool {
			// A tune is judged by its test, and its winner has a name of its own only in the comparison.
			return row.Error == "" && slices.Equal(row.Values, like.values) && (row.Part == "test" || row.Part == "" && (s.byValues() || row.Config == like.config))
		})
		if found < 0 {
			return nil
		}
		all = append(all, Example{s.Runs[found].Number, s.name(like), s.shortName(i)})
	}
	return all
}

// byValues reports whether the values of the keys are all that tells settings apart.
func (s Study) byValues() bool { return s.Kind == experiment.Sweep || s.Kind == experiment.Plan }

func (s Study) id(like setting) string {
	if s.byValues() {
		return strings.Join(like.values, "\x00")
	}
	return like.config
}

// recommends reports whether the study names a setting to have.
func (s Study) recommends() bool {
	return s.Recommendation.Advice == experiment.Change || s.Recommendation.Advice == experiment.Keep
}

func (s Study) isRecommended(like setting) bool {
	return s.recommends() && s.id(like) == s.id(setting{s.Recommendation.Config, s.Recommendation.Values})
}

// row returns a setting's row for a metric, which has no values if that was not compared.
func (s Study) row(like setting, name string) experiment.Difference {
	for _, d := range s.compared[s.id(like)] {
		if d.Metric == name {
			return d
		}
	}
	none := math.NaN()
	return experiment.Difference{Metric: name, Mean: none, Baseline: none, Difference: none, Low: none, High: none}
}

// name says what a setting is, in full.
func (s Study) name(like setting) string {
	switch {
	case s.Kind == experiment.Sweep:
		return experiment.Describe(s.Keys, like.values)
	case s.Kind == experiment.Plan:
		return s.composition(like.values)
	case s.Kind == experiment.Tune && like.config != s.pair[0].config:
		return s.winnerName()
	}
	return like.config
}

// place returns the index of a setting among the points.
func (s Study) place(like setting) int {
	return slices.IndexFunc(s.Points, func(p experiment.Point) bool { return slices.Equal(p.Values, like.values) })
}

const longestLabel = 30

// shortName is that of one of the pair in legends, where several keys would not fit.
func (s Study) shortName(i int) string {
	switch {
	case s.Kind == experiment.Sweep && len(s.Setting(s.pair[0].values)) < longestLabel && s.choosesSetting():
		return s.Setting(s.pair[i].values)
	case s.Kind == experiment.Sweep:
		return []string{"the baseline", "the best setting"}[i]
	case s.Kind == experiment.Plan:
		return []string{"the present fleet", "the planned fleet"}[i]
	}
	return s.name(s.pair[i])
}

// headlines lists the metrics that are drawn: the one that decided, those that the user named, and the usual ones.
func (s Study) headlines() []string {
	names := slices.Concat([]string{s.Lead().Metric}, s.NamedMetrics(), []string{metric.WaitMean, metric.WaitP95, metric.JCTMean, "fairness.jain", metric.CostTotal})
	return list.Keep(list.Unique(names), func(name string) bool {
		return slices.ContainsFunc(s.Comparison, func(d experiment.Difference) bool { return d.Metric == name })
	})
}

func (s Study) figures() (all []Figure) {
	if len(s.pair) == 0 {
		return nil
	}
	shownMetrics := 3
	if s.Kind == experiment.Plan {
		all, shownMetrics = s.fleetFigures(), 2
	}
	for _, name := range append(list.First(s.headlines(), shownMetrics), metric.NeverRan) {
		if !slices.ContainsFunc(all, func(f Figure) bool { return f.Label == Title(name) }) {
			all = append(all, s.figure(Title(name), func(like setting) string { return metric.Format(name, s.row(like, name).Mean) }))
		}
	}
	return all
}

// figure has a value for each of the pair. Only that of a recommended setting stands out, and it comes first.
func (s Study) figure(label string, valueOf func(setting) string) Figure {
	f := Figure{Label: label}
	for i, like := range s.pair {
		of := "with " + s.shortName(i)
		if other := map[string]string{experiment.Plan: "planned", experiment.Tune: "tuned"}[s.Kind]; other != "" {
			of = []string{"now", other}[i]
		}
		f.Values = append(f.Values, Value{Text: valueOf(like), Of: of, Main: s.isRecommended(like)})
	}
	if f.Values[len(f.Values)-1].Main {
		slices.Reverse(f.Values)
	}
	return f
}
