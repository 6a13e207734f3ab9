package experiment

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/table"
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

// ReadRun reads a run, with those of the named metrics that are a group's.
func ReadRun(path string, named ...string) (StoredRun, error) {
	run := StoredRun{Path: filepath.Clean(path), Outcome: new(Outcome)}
	f, err := folder.Open(path)
	if err != nil {
		return run, err
	}
	if run.Spec, err = scenario.ReadSpec(f); err != nil {
		return run, err
	}
	o, tables := run.Outcome, map[string]table.Table{}
	for _, name := range []string{"summary", "by_queue", "by_size", "by_user"} {
		if tables[name], err = f.Table(name); err != nil && (name != "by_user" || slices.Contains(f.Tables(), name)) {
			return run, err
		}
	}
	for row := range tables["summary"].Rows {
		o.Metrics = append(o.Metrics, NewFigure(tables["summary"].Texts("metric")(row), tables["summary"].Numbers("value")(row)))
	}
	tableOf := func(by string) table.Table { return tables["by_"+by] }
	o.Paced = len(run.Spec.Source.Speeds) > 0
	o.AddGroups(tableOf)
	if err := o.AddNamed(tableOf, named); err != nil {
		return run, fmt.Errorf("%s: %w", path, err)
	}
	o.Unrun = int(ValueOf(o.Metrics, metric.NeverRan) + ValueOf(o.Metrics, metric.Unfinished))
	if run.Spec.Source.WhatIf.Fill > 0 {
		o.Unrun = 0
	}
	return run, nil
}
