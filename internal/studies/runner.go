package studies

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/scoria-sim/scoria/internal/config"
	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/scenario"
	"github.com/scoria-sim/scoria/internal/text"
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

// A session is a study under way.
type session struct {
	*Study
	Runner
	ctx     context.Context
	journal *journal

	// lock guards known, the journal and Progress while workers run.
	lock  sync.Mutex
	known map[string]*outcome
	asked map[string]bool
	total int
}

// Conduct makes the runs of a design, and draws its conclusions. The design's
// source and configurations are filled in from the runner.
func (r Runner) Conduct(ctx context.Context, d Design) (*Study, error) {
	w := r.Workload
	d.Source, d.Inputs, d.Warnings, d.Configs = w.Source, w.Files, w.Warnings, describeConfigs(r.Loaded)
	d.Version = folder.Version()
	if err := errors.Join(d.Check(), checkNames(d.NamedMetrics(), metricsOf(w.World))); err != nil {
		return nil, err
	}
	s := newSession(ctx, d, r)
	s.Jobs, s.Nodes, s.Changes = len(w.World.Jobs), len(w.World.Nodes), w.WhatIf.Notes
	// A trace that is too short to split or to redraw is refused before any run.
	var probe trial
	if d.Kind == Tune {
		probe.Part = testPart
	}
	if _, err := d.prepare(w, nil, probe); err != nil {
		return nil, err
	}
	if r.Journal != "" {
		journal, earlier, err := openJournal(r.Journal, d)
		if err != nil {
			return nil, err
		}
		defer journal.close()
		s.journal = journal
		if s.learn(earlier); len(earlier) > 0 && r.Resumed != nil {
			r.Resumed(len(earlier))
		}
	}
	return s.conduct()
}

func newSession(ctx context.Context, d Design, r Runner) *session {
	return &session{Study: &Study{Design: d}, Runner: r, ctx: ctx, known: map[string]*outcome{}, asked: map[string]bool{}}
}

func (s *session) learn(outcomes []*outcome) {
	for _, o := range outcomes {
		s.known[o.Trial.id()] = o
	}
}

func (s *session) conduct() (*Study, error) {
	var err error
	switch s.Kind {
	case Compare:
		err = s.compare()
	case Sweep:
		err = s.sweep()
	case Tune:
		err = s.tune()
	case Plan:
		err = s.plan()
	}
	if err != nil {
		return nil, err
	}
	if s.Shard.Count > 0 {
		s.Finding = fmt.Sprintf("This is shard %s of a %s. Join the shards with 'scoria merge'.", &s.Shard, s.Kind)
	}
	s.listRuns()
	return s.Study, nil
}

// describeConfigs gives each configuration a name of its own: its path if two
// files have one stem, and a number if it is given twice.
func describeConfigs(configs []*config.Config) []scenario.ConfigSpec {
	var specs []scenario.ConfigSpec
	uses := map[string]int{}
	for _, c := range configs {
		spec := scenario.DescribeConfig(c)
		if c.Path != "" && slices.ContainsFunc(configs, func(other *config.Config) bool { return other.Name == c.Name && other.Path != c.Path }) {
			spec.Name = c.Path
		}
		if uses[spec.Name]++; uses[spec.Name] > 1 {
			spec.Name += fmt.Sprintf("#%d", uses[spec.Name])
		}
		specs = append(specs, spec)
	}
	return specs
}

// evaluate runs each variant on count seeds from the first, unless the outcome is
// known. A shard's samples have nil for the runs of other shards.
func (s *session) evaluate(variants []variant, first, count int) ([]sample, error) {
	var trials []trial
	for _, v := range variants {
		for seed := range count {
			trials = append(trials, trial{v, uint64(first + seed)})
		}
	}
	var fresh []trial
	for i, t := range trials {
		if id := t.id(); s.Shard.has(i) && !s.asked[id] {
			s.asked[id], fresh = true, append(fresh, t)
		}
	}
	if len(s.asked) > MaxRuns {
		return nil, fmt.Errorf("the search has not ended after %s runs, which is the limit: use fewer --seeds or a lower --budget", text.Count(MaxRuns))
	}
	if s.Kind == Compare || s.Kind == Sweep {
		s.total = len(fresh)
	}
	if err := s.runAll(slices.DeleteFunc(slices.Clone(fresh), func(t trial) bool { return s.known[t.id()] != nil })); err != nil {
		return nil, err
	}
	for _, t := range fresh {
		s.outcomes = append(s.outcomes, s.known[t.id()])
	}
	if !slices.ContainsFunc(s.outcomes, func(o *outcome) bool { return o.Error == "" }) && len(s.outcomes) > 0 && s.Shard.Count == 0 {
		return nil, fmt.Errorf("every run failed; the first: %s", s.outcomes[0].Error)
	}
	samples := make([]sample, len(variants))
	for i, v := range variants {
		samples[i] = sample{variant: v, name: s.Configs[v.Config].Name}
		for _, t := range trials[i*count : (i+1)*count] {
			samples[i].outcomes = append(samples[i].outcomes, s.known[t.id()])
		}
	}
	return samples, nil
}

func (s *session) runAll(trials []trial) error {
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
			shared = sync.OnceValues(func() (*config.Config, error) { return s.configure(s.Loaded[t.Config], t.Values) })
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

func (s *session) run(ctx context.Context, t trial, configured func() (*config.Config, error)) (o *outcome) {
	defer func() {
		if cause := recover(); cause != nil {
			o = failure(t, fmt.Errorf("%v", cause))
		}
	}()
	c, err := configured()
	if err != nil {
		return failure(t, err)
	}
	run, err := s.prepare(s.Workload, c, t)
	if err != nil {
		return failure(t, err)
	}
	record, err := run.Simulate(ctx, nil)
	if err != nil {
		return failure(t, err)
	}
	return measure(t, run, record, s.Kind == Compare || t.Part == testPart)
}

func (s *session) record(o *outcome) error {
	s.lock.Lock()
	defer s.lock.Unlock()
	if err := s.journal.add(o); err != nil {
		return err
	}
	s.known[o.Trial.id()] = o
	s.report()
	return nil
}

func (s *session) report() {
	if s.Progress != nil {
		s.Progress(len(s.known), s.total)
	}
}
