package studies

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/scenario"
	"github.com/scoria-sim/scoria/internal/table"
)

// A storedRun is a run's folder, read as the outcome of a trial.
type storedRun struct {
	path    string
	spec    scenario.Spec
	outcome *outcome
}

// world is the same for runs whose inputs and options differ only in the seed.
func (r storedRun) world() string {
	d := Design{Source: r.spec.Source, Inputs: r.spec.Inputs, Options: r.spec.Options}
	d.Source.WhatIf.Seed, d.Source.WhatIf.Horizon = 0, 0
	d.Options.Seed, d.Options.Exhaustive, d.Options.Interval = nil, false, 0
	return d.fingerprint()
}

func (r storedRun) seed() Loose {
	if r.spec.Options.Seed == nil {
		return ""
	}
	return Loose(strconv.FormatUint(*r.spec.Options.Seed, 10))
}

// CompareStored compares the runs in the given folders. Runs of one configuration
// on several seeds count as one sample, and samples are paired by seed.
func CompareStored(paths []string, goals []Goal) (*Study, error) {
	var runs []storedRun
	for _, path := range paths {
		run, err := readRun(path)
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	first := runs[0].spec
	s := &Study{Design: Design{Kind: Compare, Version: folder.Version(), Source: first.Source, Inputs: first.Inputs, Warnings: first.Warnings, Options: first.Options, Goals: goals}}
	s.Options.Seed, s.Jobs = nil, int(valueOf(runs[0].outcome.Metrics, "jobs.total"))
	for _, run := range runs {
		s.outcomes, s.Stored = append(s.outcomes, run.outcome), append(s.Stored, run.path)
	}
	s.nameMetrics()
	if err := checkNames(s.NamedMetrics(), s.Metrics); err != nil {
		return nil, err
	}
	samples := s.sampleStored(groupStored(runs))
	s.compareSamples(samples)
	if len(runs) > len(samples) && s.Interval == "" {
		s.note("The configurations have too few seeds in common to be paired.")
	}
	s.listRuns()
	for i, run := range runs {
		s.Runs[i].Seed = run.seed()
	}
	return s, nil
}

// groupStored gathers the runs of each configuration. If that leaves nothing to
// compare, each run stands alone.
func groupStored(runs []storedRun) [][]storedRun {
	var groups [][]storedRun
	for _, run := range runs {
		i := slices.IndexFunc(groups, func(group []storedRun) bool {
			return group[0].world() == run.world() && group[0].spec.Config.Resolved == run.spec.Config.Resolved &&
				group[0].spec.Config.Name == run.spec.Config.Name &&
				!slices.ContainsFunc(group, func(other storedRun) bool { return other.seed() == run.seed() })
		})
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], run)
	}
	if len(groups) == 1 {
		return slices.Collect(slices.Chunk(runs, 1))
	}
	return groups
}

func (s *Study) sampleStored(groups [][]storedRun) []sample {
	// Runs pair up by seed or, if there is one of each, whatever their seeds.
	paired := slices.ContainsFunc(groups, func(group []storedRun) bool { return len(group) > 1 })
	position := map[Loose]int{}
	for _, run := range slices.Concat(groups...) {
		if _, known := position[run.seed()]; !known && paired {
			position[run.seed()] = len(position)
		}
	}
	s.Seeds = max(1, len(position))
	var samples []sample
	for i, group := range groups {
		spec := group[0].spec.Config
		sameName := func(other []storedRun) bool { return other[0].spec.Config.Name == spec.Name }
		if slices.ContainsFunc(groups[:i], sameName) || slices.ContainsFunc(groups[i+1:], sameName) {
			spec.Name += " (" + group[0].path + ")"
		}
		if slices.ContainsFunc(s.Configs, func(c scenario.ConfigSpec) bool { return c.Name == spec.Name }) {
			spec.Name += fmt.Sprintf("#%d", i+1)
		}
		s.Configs = append(s.Configs, spec)
		samples = append(samples, sample{name: spec.Name, outcomes: make([]*outcome, s.Seeds)})
		for _, run := range group {
			run.outcome.Trial.Config = i
			samples[i].outcomes[position[run.seed()]] = run.outcome
		}
		if base := groups[0][0]; group[0].world() != base.world() {
			s.note("The inputs of %s differ from those of %s, in %s, so its differences are not the configuration's alone.",
				group[0].path, base.path, whatDiffers(base.spec, group[0].spec))
		}
	}
	return samples
}

func whatDiffers(base, other scenario.Spec) string {
	var files []string
	for i, file := range other.Inputs {
		if i >= len(base.Inputs) || base.Inputs[i].SHA256 != file.SHA256 {
			files = append(files, filepath.Base(file.Path))
		}
	}
	if len(files) > 0 {
		return listOf(files, shownInFinding)
	}
	if len(base.Inputs) != len(other.Inputs) {
		return "the number of files"
	}
	return "the flags"
}

func readRun(path string) (storedRun, error) {
	run := storedRun{path: filepath.Clean(path), outcome: new(outcome)}
	f, err := folder.Open(path)
	if err != nil {
		return run, err
	}
	if run.spec, err = scenario.ReadSpec(f); err != nil {
		return run, err
	}
	o := run.outcome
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
			number := func(column string) float64 { return Loose(cellOf(t, column, row)).number() }
			if by == "" {
				o.Metrics = append(o.Metrics, newFigure(cellOf(t, "metric", row), number("value")))
			} else {
				o.Groups = append(o.Groups, newGroup(slice{by, cellOf(t, by, row)}, number("jobs")-number("completed"), number("wait_mean"), number("wait_p95")))
			}
		}
	}
	o.Unrun = int(valueOf(o.Metrics, neverRan) + valueOf(o.Metrics, unfinished))
	if run.spec.Source.WhatIf.Fill > 0 {
		o.Unrun = 0
	}
	return run, nil
}

func cellOf(t table.Table, name string, row int) string {
	column, _ := t.Column(name)
	return cellText(column, row)
}
