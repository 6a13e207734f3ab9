package verdict

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/evidence"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/whatif"
)

// caveatsOf adds to those that the run stored what its figures alone can tell.
func caveatsOf(r experiment.StoredRun, metrics []string) []evidence.Caveat {
	count := func(name string) int {
		if value := experiment.ValueOf(r.Outcome.Metrics, name); value > 0 {
			return int(value)
		}
		return 0
	}
	summary := &results.Summary{WarmupJobs: count("jobs.warmup")}
	summary.Jobs, summary.Completed = count("jobs.total"), count("jobs.completed")
	summary.CutOff, summary.Suspended = count("jobs.cut_off"), count("jobs.suspended")
	run := evidence.Run{World: new(sim.World), Changes: whatif.Changes{Fill: r.Spec.Source.WhatIf.Fill}, Summary: summary}
	return evidence.Merge(append(r.Spec.Caveats, evidence.Judge(run, evidence.Question{Advises: true, Metrics: metrics})...))
}

// CompareStored compares the runs in the given folders. Runs of one configuration
// on several seeds count as one sample, and samples are paired by seed.
func CompareStored(paths []string, goals []experiment.Goal) (*experiment.Study, error) {
	var runs []experiment.StoredRun
	for _, path := range paths {
		run, err := experiment.ReadRun(path, experiment.Design{Goals: goals}.NamedMetrics()...)
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	first := runs[0].Spec
	s := &Judge{Study: &experiment.Study{Design: experiment.Design{Kind: experiment.Compare, Version: folder.Version(), Source: first.Source, Inputs: first.Inputs, Warnings: first.Warnings, Options: first.Options, Goals: goals}}}
	s.Fit = first.Fit
	s.Options.Seed, s.Jobs = nil, int(experiment.ValueOf(runs[0].Outcome.Metrics, "jobs.total"))
	for _, run := range runs {
		path, err := filepath.Abs(run.Path)
		if err != nil {
			return nil, err
		}
		run.Outcome.Caveats = caveatsOf(run, s.NamedMetrics())
		s.Outcomes, s.Stored = append(s.Outcomes, run.Outcome), append(s.Stored, path)
	}
	s.NameMetrics()
	if err := CheckNames(s.NamedMetrics(), s.Metrics); err != nil {
		return nil, err
	}
	samples := s.sampleStored(groupStored(runs))
	s.CompareSamples(samples)
	if len(runs) > len(samples) && s.Interval == "" {
		s.Note("The configurations have too few seeds in common to be paired.")
	}
	s.ListRuns()
	for i, run := range runs {
		s.Runs[i].Seed = run.Seed()
	}
	return s.Study, nil
}

// groupStored gathers the runs of each configuration. If that leaves nothing to
// compare, each run stands alone.
func groupStored(runs []experiment.StoredRun) [][]experiment.StoredRun {
	var groups [][]experiment.StoredRun
	for _, run := range runs {
		i := slices.IndexFunc(groups, func(group []experiment.StoredRun) bool {
			return group[0].World() == run.World() && group[0].Spec.Config.Resolved == run.Spec.Config.Resolved &&
				group[0].Spec.Config.Name == run.Spec.Config.Name &&
				!slices.ContainsFunc(group, func(other experiment.StoredRun) bool { return other.Seed() == run.Seed() })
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

func (s *Judge) sampleStored(groups [][]experiment.StoredRun) []Sample {
	// Runs pair up by seed or, if there is one of each, whatever their seeds.
	paired := slices.ContainsFunc(groups, func(group []experiment.StoredRun) bool { return len(group) > 1 })
	position := map[experiment.Loose]int{}
	for _, run := range slices.Concat(groups...) {
		if _, known := position[run.Seed()]; !known && paired {
			position[run.Seed()] = len(position)
		}
	}
	s.Seeds = max(1, len(position))
	var samples []Sample
	for i, group := range groups {
		spec := group[0].Spec.Config
		sameName := func(other []experiment.StoredRun) bool { return other[0].Spec.Config.Name == spec.Name }
		if slices.ContainsFunc(groups[:i], sameName) || slices.ContainsFunc(groups[i+1:], sameName) {
			spec.Name += " (" + group[0].Path + ")"
		}
		if slices.ContainsFunc(s.Configs, func(c scenario.ConfigSpec) bool { return c.Name == spec.Name }) {
			spec.Name += fmt.Sprintf("#%d", i+1)
		}
		s.Configs = append(s.Configs, spec)
		samples = append(samples, Sample{Name: spec.Name, Outcomes: make([]*experiment.Outcome, s.Seeds)})
		for _, run := range group {
			run.Outcome.Trial.Config = i
			samples[i].Outcomes[position[run.Seed()]] = run.Outcome
		}
		if base := groups[0][0]; group[0].Spec.Home.Revision() != base.Spec.Home.Revision() {
			s.Note("A correction to Scoria lies between %s and %s, and may be why they differ: repeat the older run.", base.Path, group[0].Path)
		}
		if base := groups[0][0]; group[0].World() != base.World() {
			s.Note("The inputs of %s differ from those of %s, in %s, so its differences are not the configuration's alone.",
				group[0].Path, base.Path, whatDiffers(base.Spec, group[0].Spec))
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
		return text.Some(files, ShownInFinding)
	}
	if len(base.Inputs) != len(other.Inputs) {
		return "the number of files"
	}
	return "the flags"
}
