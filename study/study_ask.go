package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/search"
	"github.com/scoria-sim/scoria/study/view"
	"github.com/scoria-sim/scoria/study/whatif"
)

// A Question is a study, in the words of its command's flags. What is left out has the command's default.
type Question struct {
	// Command is compare, sweep, tune or plan.
	Command string
	// Configs begin with the baseline. Tune and plan take one.
	Configs []*Config
	// Vary has such as "load=1..2:0.25", for sweep and tune. For plan, it may name the one kind of node to scale.
	Vary []string
	// Metrics has such as "wait.p95" or "min:my.metric", the deciding one first. Tune takes one, and plan none.
	Metrics []string
	// Limits has such as "wait.p95<=10m": tune's constraints, or plan's targets.
	Limits                           []string
	Seeds, Samples, Budget, MaxNodes int
	Resample                         bool
	// Jobs is how many runs are made at once.
	Jobs int
}

// An Answer has a study's Finding, Recommendation and tables. It prints as the command does.
type Answer struct{ *experiment.Study }

func (a *Answer) String() string { return view.NewStudy(a.Study).Page().Text("") }

// Ask conducts a study. If one with a folder is interrupted, the same call resumes it.
func (w *Workload) Ask(ctx context.Context, q Question, s Settings) (*Answer, error) {
	base, draft, err := w.prepare(ctx, s, q.Configs...)
	if err != nil {
		return nil, err
	}
	defer draft.Close()
	runner := search.Runner{Workload: base.Workload, Workers: cmp.Or(q.Jobs, runtime.GOMAXPROCS(0))}
	runner.Loaded, _ = loadedConfigs(q.Configs) // prepare has checked them
	if draft != nil {
		runner.Journal = draft.Kept()
	}
	design, err := q.design(runner, base)
	if err != nil {
		return nil, err
	}
	study, err := runner.Conduct(ctx, design)
	if err == nil && draft != nil {
		err = study.Save(ctx, draft)
	}
	if err != nil {
		return nil, err
	}
	return &Answer{study}, nil
}

func (q Question) design(runner search.Runner, base scenario.Run) (d experiment.Design, err error) {
	if d = experiment.Default(q.Command); q.Resample && d.Kind != experiment.Tune {
		d.Seeds = experiment.MinDraws
	}
	d.Options, d.Resample, d.Samples = base.Options, q.Resample, q.Samples
	d.Seeds, d.Budget = cmp.Or(q.Seeds, d.Seeds), cmp.Or(q.Budget, d.Budget)
	if err := q.check(base.Options); err != nil {
		return d, err
	}
	var goalsErr, limitsErr error
	d.Goals, goalsErr = parseEach(q.Metrics, experiment.ParseGoal)
	d.Limits, limitsErr = parseEach(q.Limits, experiment.ParseLimit)
	switch d.Kind {
	case experiment.Sweep:
		d.Keys, err = experiment.SweepKeys(q.Vary, base, runner.Loaded, q.Samples > 0)
	case experiment.Tune:
		d.Keys, err = experiment.TuneKeys(q.Vary, base)
	case experiment.Plan:
		d.MaxNodes = cmp.Or(q.MaxNodes, experiment.DefaultMaxNodes(base.Workload.World))
		d.Keys, d.Prices, err = experiment.PlanKeys(cmp.Or(cmp.Or(q.Vary...), whatif.All), base)
	}
	return d, errors.Join(goalsErr, limitsErr, err)
}

// check refuses a question that lacks what its command needs, or has what that would ignore.
func (q Question) check(options Options) error {
	configs, keys, metrics, limits := len(q.Configs), len(q.Vary), len(q.Metrics), len(q.Limits)
	rule, known := map[string]struct {
		holds bool
		wants string
	}{
		experiment.Compare: {configs > 1 && keys+limits+q.Samples+q.Budget+q.MaxNodes == 0, "two Configs or more, and no Vary, Limits, Samples, Budget or MaxNodes"},
		experiment.Sweep:   {keys > 0 && limits+q.Budget+q.MaxNodes == 0, "something to Vary, and no Limits, Budget or MaxNodes"},
		experiment.Tune:    {configs == 1 && metrics == 1 && q.Samples+q.MaxNodes == 0, "one of Configs, one of Metrics, and no Samples or MaxNodes"},
		experiment.Plan:    {configs == 1 && limits > 0 && keys < 2 && metrics+q.Samples == 0, "one of Configs, some Limits, at most one kind to Vary, and no Metrics or Samples"},
	}[q.Command]
	switch {
	case !known:
		return fmt.Errorf("the Command is %q, and must be compare, sweep, tune or plan", q.Command)
	case !rule.holds:
		return fmt.Errorf("%s wants %s", q.Command, rule.wants)
	case options.Seed != nil:
		return errors.New("a study runs on the seeds from 1 to Seeds, so it takes no Seed")
	}
	return nil
}

func parseEach[T any](values []string, parse func(string) (T, error)) (all []T, _ error) {
	for _, value := range values {
		parsed, err := parse(value)
		if err != nil {
			return nil, err
		}
		all = append(all, parsed)
	}
	return all, nil
}
