package experiment

import (
	"path/filepath"
	"strconv"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/study/scenario"
)

// A StoredRun is a run's folder, read as the outcome of a trial.
type StoredRun struct {
	Path    string
	Spec    scenario.Spec
	Outcome *Outcome
}

// World is the same for runs whose inputs and options differ only in the seed.
func (r StoredRun) World() string {
	d := Design{Source: r.Spec.Source, Inputs: r.Spec.Inputs, Options: r.Spec.Options}
	d.Source.WhatIf.Seed, d.Source.WhatIf.Horizon = 0, 0
	d.Options.Seed, d.Options.Exhaustive, d.Options.Interval = nil, false, 0
	return d.Fingerprint()
}

func (r StoredRun) Seed() Loose {
	if r.Spec.Options.Seed == nil {
		return ""
	}
	return Loose(strconv.FormatUint(*r.Spec.Options.Seed, 10))
}

func ReadRun(path string) (StoredRun, error) {
	run := StoredRun{Path: filepath.Clean(path), Outcome: new(Outcome)}
	f, err := folder.Open(path)
	if err != nil {
		return run, err
	}
	if run.Spec, err = scenario.ReadSpec(f); err != nil {
		return run, err
	}
	o := run.Outcome
	for _, by := range []string{"", "queue", "size"} {
		name := "by_" + by
		if by == "" {
			name = "summary"
		}
		t, err := f.Table(name)
		if err != nil {
			return run, err
		}
		for row := range t.Rows {
			number := func(column string) float64 { return t.Numbers(column)(row) }
			if by == "" {
				o.Metrics = append(o.Metrics, NewFigure(t.Texts("metric")(row), number("value")))
			} else {
				o.Groups = append(o.Groups, NewGroup(Slice{by, t.Texts(by)(row)}, number("jobs")-number("completed"), number("wait_mean"), number("wait_p95"), number("jct_mean")))
			}
		}
	}
	o.Unrun = int(ValueOf(o.Metrics, metric.NeverRan) + ValueOf(o.Metrics, metric.Unfinished))
	if run.Spec.Source.WhatIf.Fill > 0 {
		o.Unrun = 0
	}
	return run, nil
}
