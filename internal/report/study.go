package report

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/report/chart"
	"github.com/scoria-sim/scoria/internal/scenario"
	"github.com/scoria-sim/scoria/internal/stats"
	"github.com/scoria-sim/scoria/internal/studies"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
)

// A survey is a study that is being drawn.
type survey struct{ *studies.Study }

func (p *Page) addStudy(ctx context.Context, f *folder.Folder, registry policies.Registry) error {
	read, err := studies.Read(f)
	if err != nil {
		return err
	}
	s := survey{read}
	if s.Shard.Count > 0 {
		return fmt.Errorf("%s is only part %s of a study: join the parts with 'scoria merge', and report on that", f.Path, &s.Shard)
	}
	p.Subject = fmt.Sprintf("scoria %s: %s of %s", s.Kind, text.Plural(len(s.Runs), "run"), text.Plural(s.Jobs, "job"))
	if s.Nodes > 0 {
		p.Subject += " on " + text.Plural(s.Nodes, "node")
	}
	p.Finding = s.Finding
	if lead := s.Lead().Metric; title(lead) != lead {
		p.Finding = strings.ReplaceAll(p.Finding, " takes "+lead+" ", " takes the "+strings.ToLower(title(lead)[:1])+title(lead)[1:]+" ")
	}
	if sentence, rest, found := strings.Cut(p.Finding, ". "); found {
		p.Finding, p.Remarks = sentence+".", []string{rest}
	}
	p.Remarks = append(p.Remarks, bounded(slices.Concat(s.Changes, s.Notes))...)
	pair := s.pair()
	p.Figures = s.figures(pair)
	switch s.Kind {
	case studies.Sweep:
		p.add(s.front(), s.importance())
	case studies.Tune:
		p.add(s.search())
	case studies.Plan:
		p.add(s.curve())
	}
	p.add(s.differences(pair), s.breakdown(pair))
	p.add(s.closeUp(ctx, pair, registry)...)
	return p.addInputs(scenario.Spec{Source: s.Source, Inputs: s.Inputs, Warnings: s.Warnings, Options: s.Options}, s.Configs)
}

// settings has a row of the comparison for each setting, the baseline's first.
func (s survey) settings() []studies.Difference {
	return slices.DeleteFunc(slices.Clone(s.Comparison), func(d studies.Difference) bool { return d.Metric != s.Comparison[0].Metric })
}

// pair returns the baseline and, if there is one, the best of the other settings.
func (s survey) pair() []studies.Difference {
	all := s.settings()
	if len(all) <= 2 {
		return all
	}
	if s.Kind == studies.Sweep {
		if best := s.Points[0].Values; !slices.Equal(best, all[0].Values) {
			return []studies.Difference{all[0], {Config: all[0].Config, Values: best}}
		}
		return all[:1]
	}
	// With no winner, the closest rival is the one to show.
	rank := func(like studies.Difference) float64 {
		switch mean := s.row(like, s.Lead().Metric).Mean; {
		case like.Config == s.Chosen:
			return math.Inf(-1)
		case math.IsNaN(mean):
			return math.Inf(1)
		case s.Lead().Maximize:
			return -mean
		default:
			return mean
		}
	}
	return []studies.Difference{all[0], slices.MinFunc(all[1:], func(a, b studies.Difference) int { return cmp.Compare(rank(a), rank(b)) })}
}

// keepsBaseline reports whether the finding recommends no change of configuration.
func (s survey) keepsBaseline() bool {
	return s.Kind == studies.Compare && s.Chosen == "" || s.Kind == studies.Tune && s.Best == s.Configs[0].Text
}

// row returns a setting's row for a metric, which has no values if that was not compared.
func (s survey) row(like studies.Difference, metric string) studies.Difference {
	for _, d := range s.Comparison {
		if d.Metric == metric && d.Config == like.Config && slices.Equal(d.Values, like.Values) {
			return d
		}
	}
	none := math.NaN()
	return studies.Difference{Metric: metric, Mean: none, Baseline: none, Difference: none, Low: none, High: none}
}

// name says what a setting is.
func (s survey) name(like studies.Difference) string {
	if s.Kind == studies.Sweep || s.Kind == studies.Plan {
		return studies.Describe(s.Keys, like.Values)
	}
	return like.Config
}

// shortName is for legends, where several keys would not fit.
func (s survey) shortName(pair []studies.Difference, i int) string {
	switch {
	case s.Kind == studies.Sweep && len(s.Keys) > 1:
		return []string{"baseline", "best setting"}[i]
	case s.Kind == studies.Plan:
		return []string{"present fleet", "planned fleet"}[i]
	}
	return s.name(pair[i])
}

// headlines lists the metrics that are drawn: those that the user named, and the usual ones.
func (s survey) headlines() (metrics []string) {
	for _, metric := range append(s.NamedMetrics(), studies.WaitMean, studies.WaitP95, "slowdown.mean", "fairness.jain") {
		if !slices.Contains(metrics, metric) && slices.ContainsFunc(s.Comparison, func(d studies.Difference) bool { return d.Metric == metric }) {
			metrics = append(metrics, metric)
		}
	}
	return metrics
}

func (s survey) figures(pair []studies.Difference) (all []figure) {
	if len(pair) == 0 {
		return nil
	}
	// The large figures are those of the setting to have.
	add := func(label string, values ...string) {
		large := len(pair) - 1
		if s.keepsBaseline() {
			large = 0
		}
		f := figure{label, values[large], s.shortName(pair, large)}
		if len(pair) > 1 {
			f.Note += fmt.Sprintf(" (%s: %s)", s.shortName(pair, 1-large), values[1-large])
		}
		all = append(all, f)
	}
	if i := slices.IndexFunc(s.Points, func(p studies.Point) bool { return p.Chosen }); i >= 0 && s.Kind == studies.Plan {
		add("Nodes", text.Count(s.Nodes), text.Count(s.Points[i].Nodes))
	}
	for _, metric := range append(first(s.headlines(), 3), "jobs.never_ran") {
		add(title(metric), studies.Format(metric, s.row(pair[0], metric).Mean), studies.Format(metric, s.row(pair[len(pair)-1], metric).Mean))
	}
	return all
}

// closeUp repeats one run of each of the pair, and draws them as a run's report does.
func (s survey) closeUp(ctx context.Context, pair []studies.Difference, registry policies.Registry) []section {
	var rows []studies.Run
	for _, like := range pair {
		if row, found := s.exampleOf(like); found {
			rows = append(rows, row)
		}
	}
	if len(rows) == 0 || len(rows) < len(pair) {
		return nil
	}
	all, errs := make(runs, len(rows)), make([]error, len(rows))
	var reopening sync.WaitGroup
	for i, row := range rows {
		reopening.Go(func() { all[i], errs[i] = s.reopen(ctx, row, registry) })
	}
	reopening.Wait()
	intro := section{Title: "A closer look"}
	if err := cmp.Or(errs...); err != nil {
		intro.Gaps = []string{fmt.Sprintf("The charts of single runs are missing, since those have to be repeated: %v.", err)}
		return []section{intro}
	}
	var shown []string
	for i, r := range all {
		r.name, r.color = s.shortName(pair, i), []chart.Color{chart.Orange, chart.Blue}[i+2-len(all)]
		shown = append(shown, fmt.Sprintf("run %d (%s)", rows[i].Number, s.name(pair[i])))
	}
	intro.Intro = "The sections below show " + strings.Join(shown, " beside ") + ". They illustrate the finding, which rests on all the runs, so their figures may differ from the means above."
	return append([]section{intro}, all.sections()...)
}

// exampleOf returns the first run of a setting that did not fail.
func (s survey) exampleOf(like studies.Difference) (studies.Run, bool) {
	for _, row := range s.Runs {
		// A tune is judged by its test, and its winner has a name of its own only in the comparison.
		if row.Error == "" && slices.Equal(row.Values, like.Values) && (row.Part == "test" || row.Part == "" && row.Config == like.Config) {
			return row, true
		}
	}
	return studies.Run{}, false
}

// reopen reads a row of the table runs as a stored run.
func (s survey) reopen(ctx context.Context, row studies.Run, registry policies.Registry) (*run, error) {
	var path string
	if row.Number <= len(s.Stored) {
		path = s.Stored[row.Number-1]
	} else {
		scratch, err := os.MkdirTemp("", "scoria-report-")
		if err != nil {
			return nil, err
		}
		defer func() { _ = os.RemoveAll(scratch) }()
		path = filepath.Join(scratch, "run")
		if err := s.repeat(ctx, row.Number, registry, path); err != nil {
			return nil, err
		}
	}
	f, err := folder.Open(path)
	if err != nil {
		return nil, err
	}
	r, err := readRun(ctx, f, registry)
	if err != nil {
		return nil, err
	}
	for i, metric := range s.Metrics {
		if !math.IsNaN(row.Metrics[i]) && !stats.Same(row.Metrics[i], r.metric(metric)) {
			return nil, fmt.Errorf("run %d now has a %s of %g, and had %g in the study", row.Number, metric, r.metric(metric), row.Metrics[i])
		}
	}
	return r, nil
}

func (s survey) repeat(ctx context.Context, number int, registry policies.Registry, path string) error {
	again, err := s.Reopen(ctx, number, registry)
	if err != nil {
		return err
	}
	record, err := again.Simulate(ctx, nil)
	if err != nil {
		return err
	}
	draft, err := folder.Create(path, false)
	if err != nil {
		return err
	}
	defer draft.Close()
	_, err = again.Save(ctx, draft, record)
	return err
}
