// Package search answers questions that take many runs: it compares
// configurations, sweeps and tunes their settings, and plans a fleet.
//
// Every study is a function of its design and of the outcomes of the runs that it
// asks for. So one that is resumed, or merged from shards, is simply conducted
// again with outcomes that are already known.
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/evidence"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/memory"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/validate"
	"github.com/scoria-sim/scoria/study/verdict"
	"github.com/scoria-sim/scoria/study/whatif"
)

// A Runner makes the runs of a study. Nothing about it but its workload and its
// configurations changes a result.
type Runner struct {
	Workload *scenario.Workload
	// Loaded are the configurations, the baseline first.
	Loaded []*config.Config
	// Workers is how many runs are made at once.
	Workers int
	// Journal, if set, is the folder in which finished runs are recorded.
	Journal string
	// Resumed, if set, is told how many runs an earlier attempt had finished.
	Resumed func(runs int)
	// Progress, if set, is told how many runs are finished, and of how many if that is known.
	Progress func(done, total int)
}

// Base is the first configuration on the workload.
func (r Runner) Base(options scenario.Options) scenario.Run {
	return scenario.Run{Workload: r.Workload, Config: r.Loaded[0], Options: options}
}

// A session is a study under way.
type session struct {
	*verdict.Judge
	Runner
	ctx     context.Context
	journal *journal

	// lock guards known, the journal and Progress while workers run.
	lock  sync.Mutex
	known map[string]*experiment.Outcome
	asked map[string]bool
	total int
}

// Conduct makes the runs of a design, and draws its conclusions. The design's
// source and configurations are filled in from the runner.
func (r Runner) Conduct(ctx context.Context, d experiment.Design) (*experiment.Study, error) {
	w := r.Workload
	d.Source, d.Inputs, d.Warnings, d.Configs = w.Source, w.Files, w.Warnings, experiment.DescribeConfigs(r.Loaded)
	d.Version = folder.Version()
	if err := errors.Join(d.Check(), r.Base(d.Options).CheckWarmup(), checkMetrics(r.Base(d.Options), d.NamedMetrics())); err != nil {
		return nil, err
	}
	var err error
	if r.Workers, err = memory.Runs(w.World, max(1, r.Workers)); err != nil {
		return nil, err
	}
	s := newSession(ctx, d, r)
	s.Jobs, s.Nodes, s.Changes = len(w.World.Jobs), len(w.World.Nodes), w.WhatIf.Notes
	// A trace that is too short to split or to redraw is refused before any run.
	var probe experiment.Trial
	if d.Kind == experiment.Tune {
		probe.Part = experiment.TestPart
	}
	if _, err := d.Prepare(w, nil, probe); err != nil {
		return nil, err
	}
	s.noteIdleQuotas()
	// A baseline that fails has no fit, and the study's own runs will say why.
	s.Fit, err = validate.Baseline(ctx, r.Base(d.Options))
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if r.Journal != "" {
		journal, earlier, err := openJournal(r.Journal, d)
		if err != nil {
			return nil, err
		}
		defer journal.close()
		s.journal = journal
		s.learn(earlier)
		if len(earlier) > 0 && r.Resumed != nil {
			r.Resumed(len(earlier))
		}
	}
	return s.conduct()
}

func newSession(ctx context.Context, d experiment.Design, r Runner) *session {
	return &session{Judge: &verdict.Judge{Study: &experiment.Study{Design: d}}, Runner: r, ctx: ctx, known: map[string]*experiment.Outcome{}, asked: map[string]bool{}}
}

func (s *session) learn(outcomes []*experiment.Outcome) {
	for _, o := range outcomes {
		s.known[o.Trial.ID()] = o
	}
}

func (s *session) conduct() (*experiment.Study, error) {
	var err error
	switch s.Kind {
	case experiment.Compare:
		err = s.compare()
	case experiment.Sweep:
		err = s.sweep()
	case experiment.Tune:
		err = s.tune()
	case experiment.Plan:
		err = s.plan()
	}
	if err != nil {
		return nil, err
	}
	if s.Shard.Count > 0 {
		s.State(experiment.Recommendation{Advice: experiment.Undecided, Headline: fmt.Sprintf("This is shard %s of a %s", &s.Shard, s.Kind),
			Details: []string{"Join the shards with 'scoria merge'."}})
	}
	s.ListRuns()
	return s.Study, nil
}

func (s *session) compare() error {
	variants := make([]experiment.Variant, len(s.Configs))
	for i := range variants {
		variants[i].Config = i
	}
	samples, err := s.evaluate(variants, 1, s.Seeds)
	if err == nil && s.Shard.Count == 0 {
		s.CompareSamples(samples)
	}
	return err
}

// evaluate runs each variant on count seeds from the first, unless the outcome is
// known. A shard's samples have nil for the runs of other shards.
func (s *session) evaluate(variants []experiment.Variant, first, count int) ([]verdict.Sample, error) {
	var trials []experiment.Trial
	for _, v := range variants {
		for seed := range count {
			trials = append(trials, experiment.Trial{Variant: v, Seed: uint64(first + seed)})
		}
	}
	var fresh []experiment.Trial
	for i, t := range trials {
		if id := t.ID(); s.Shard.Has(i) && !s.asked[id] {
			s.asked[id], fresh = true, append(fresh, t)
		}
	}
	if len(s.asked) > experiment.MaxRuns {
		return nil, fmt.Errorf("the search has not ended after %s runs, which is the limit: use fewer --seeds or a lower --budget", text.Count(experiment.MaxRuns))
	}
	if s.Kind == experiment.Compare || s.Kind == experiment.Sweep {
		s.total = len(fresh)
	}
	if err := s.runAll(slices.DeleteFunc(slices.Clone(fresh), func(t experiment.Trial) bool { return s.known[t.ID()] != nil })); err != nil {
		return nil, err
	}
	for _, t := range fresh {
		s.Outcomes = append(s.Outcomes, s.known[t.ID()])
	}
	if !slices.ContainsFunc(s.Outcomes, func(o *experiment.Outcome) bool { return o.Error == "" }) && len(s.Outcomes) > 0 && s.Shard.Count == 0 {
		return nil, fmt.Errorf("every run failed; the first: %s", s.Outcomes[0].Error)
	}
	samples := make([]verdict.Sample, len(variants))
	for i, v := range variants {
		samples[i] = verdict.Sample{Variant: v, Name: s.Configs[v.Config].Name}
		for _, t := range trials[i*count : (i+1)*count] {
			samples[i].Outcomes = append(samples[i].Outcomes, s.known[t.ID()])
		}
	}
	return samples, nil
}

func (s *session) runAll(trials []experiment.Trial) error {
	if s.Workload == nil && len(trials) > 0 {
		return fmt.Errorf("the shards lack %d of the study's runs: were they made by one version of Scoria?", len(trials))
	}
	s.report()
	workers, ctx := errgroup.WithContext(s.ctx)
	workers.SetLimit(max(1, s.Workers))
	var shared func() (*config.Config, error)
	for i, t := range trials {
		if ctx.Err() != nil {
			break
		}
		// Editing a configuration can take longer than a small run, so its seeds share one.
		if i == 0 || t.Config != trials[i-1].Config || !slices.Equal(t.Values, trials[i-1].Values) {
			shared = sync.OnceValues(func() (*config.Config, error) { return s.Configure(s.Loaded[t.Config], t.Values) })
		}
		configured := shared
		workers.Go(func() error {
			o := s.run(ctx, t, configured)
			if o.Error != "" && ctx.Err() != nil {
				return ctx.Err() // it was stopped, and did not fail
			}
			return s.record(o)
		})
	}
	if err := workers.Wait(); err != nil {
		return err
	}
	return s.ctx.Err()
}

func (s *session) run(ctx context.Context, t experiment.Trial, configured func() (*config.Config, error)) (o *experiment.Outcome) {
	defer func() {
		if cause := recover(); cause != nil {
			o = failure(t, fmt.Errorf("%v", cause))
		}
	}()
	c, err := configured()
	if err != nil {
		return failure(t, err)
	}
	run, err := s.Prepare(s.Workload, c, t)
	if err != nil {
		return failure(t, err)
	}
	record, summary, err := run.Measure(ctx, nil, nil)
	if err != nil {
		return failure(t, err)
	}
	return s.outcome(t, run, record, summary)
}

func (s *session) outcome(t experiment.Trial, run scenario.Run, record *sim.Record, summary *results.Summary) *experiment.Outcome {
	o := &experiment.Outcome{Trial: t, Caveats: run.Caveats(summary, s.question())}
	o.Paced = record.World.Speeds != nil || record.World.HasSharedWork
	for _, m := range summary.Metrics() {
		o.Metrics = append(o.Metrics, experiment.NewFigure(m.Name, m.Value))
	}
	for _, job := range record.Jobs {
		if job.End == sim.Never && run.Workload.Source.WhatIf.Fill == 0 {
			o.Unrun++
		}
	}
	_ = o.AddNamed(summary.GroupTable, s.NamedMetrics()) // a part of the trace may lack a group that the whole has
	if s.Kind == experiment.Compare || s.Kind == experiment.Plan || t.Part == experiment.TestPart {
		o.AddGroups(summary.GroupTable, s.spreadMetrics()...)
	}
	return o
}

func failure(t experiment.Trial, err error) *experiment.Outcome {
	cause, _, _ := strings.Cut(err.Error(), "\n") // a stack trace differs from run to run
	return &experiment.Outcome{Trial: t, Error: strings.ToValidUTF8(cause, "\uFFFD")}
}

func (s *session) question() evidence.Question {
	q := evidence.Question{Advises: true, Metrics: s.NamedMetrics()}
	q.VariesLoad = s.Varies(experiment.SetsLoad)
	if s.Kind == experiment.Plan {
		q.Present = s.Workload.World
	}
	return q
}

func (s *session) record(o *experiment.Outcome) error {
	s.lock.Lock()
	defer s.lock.Unlock()
	if err := s.journal.add(o); err != nil {
		return err
	}
	s.known[o.Trial.ID()] = o
	s.report()
	return nil
}

func (s *session) report() {
	if s.Progress != nil {
		s.Progress(len(s.known), s.total)
	}
}

// noteIdleQuotas says what check would of the quotas that are varied, such as that nothing reads one.
func (s *session) noteIdleQuotas() {
	changes, c := s.Source.WhatIf, s.Loaded[0]
	for _, key := range list.Keep(s.Keys, func(k experiment.Key) bool { return k.Sets == experiment.SetsQueue }) {
		if at := slices.IndexFunc(key.Values, func(value string) bool { return value != key.Current && value != whatif.None }); at >= 0 {
			_ = key.Change(&changes, nil, key.Values[at]) // the values were checked
		}
	}
	if w, err := s.Workload.With(changes); err == nil && w != s.Workload {
		before := c.FindingsFor(s.Workload.World)
		for _, finding := range c.FindingsFor(w.World) {
			if !slices.ContainsFunc(before, func(old config.Finding) bool { return old.Message == finding.Message }) {
				s.Note("With the quotas that are varied, %s.", finding.Message)
			}
		}
	}
}

// checkMetrics refuses a metric that a run will not have.
func checkMetrics(run scenario.Run, named []string) error {
	world := run.Workload.World
	nothingRan := &sim.Record{World: world, Jobs: slices.Repeat([]sim.JobRecord{{Start: sim.Never, End: sim.Never}}, len(world.Jobs))}
	summary := results.Summarize(nothingRan, results.Options{Priced: len(run.Workload.Source.WhatIf.Prices) > 0})
	var names []string
	for _, m := range summary.Metrics() {
		names = append(names, m.Name)
	}
	for _, own := range run.Config.Metrics() {
		names = append(names, own.Name)
	}
	if i := slices.IndexFunc(named, func(name string) bool { return metric.Of(name).Unit == metric.Money }); i >= 0 && summary.Bill == nil {
		return fmt.Errorf("the metric %q needs --price, which says what a node costs", named[i])
	}
	overall := list.Keep(named, func(name string) bool { return metric.Base(name) == name })
	return cmp.Or(verdict.CheckNames(overall, names), new(experiment.Outcome).AddNamed(summary.GroupTable, named))
}
