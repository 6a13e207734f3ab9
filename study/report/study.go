package report

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/study/evidence"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/view"
)

func studyPage(ctx context.Context, f *folder.Folder, registry policies.Registry) (*view.Page, error) {
	saved, err := experiment.Open(f)
	if err != nil {
		return nil, err
	}
	if saved.Shard.Count > 0 {
		return nil, fmt.Errorf("%s is only part %s of a study: join the parts with 'scoria merge', and report on that", f.Path, &saved.Shard)
	}
	s := view.NewStudy(saved.Study)
	p := s.Page()
	// A table has a tune's weights, which would fill the headline.
	if s.Kind == experiment.Tune && p.Finding.Advice == experiment.Change && s.BestQueues == nil && len(s.Changed(s.Points[0].Values)) > 2 {
		p.Finding.Headline = fmt.Sprintf("Change %d weights in %s", len(s.Changed(s.Points[0].Values)), s.Configs[0].Name)
	}
	p.Add(view.FitSection(s.Fit))
	for _, r := range addCloseUp(ctx, p, saved, s.Examples(), registry) {
		if f.Outdated() { // so its manifest may have no caveats
			p.Finding.Caveats = evidence.Merge(slices.Concat(p.Finding.Caveats, r.Spec.Caveats))
		}
	}
	return p, addInputs(p, scenario.Spec{Source: s.Source, Inputs: s.Inputs, Warnings: s.Warnings, Options: s.Options, Home: f}, s.Configs)
}

// addCloseUp repeats the examples, draws them as a run's report does, and returns them.
func addCloseUp(ctx context.Context, p *view.Page, s experiment.Saved, examples []view.Example, registry policies.Registry) runs {
	if len(examples) == 0 {
		return nil
	}
	all, errs := make(runs, len(examples)), make([]error, len(examples))
	var reopening sync.WaitGroup
	for i, e := range examples {
		reopening.Go(func() { all[i], errs[i] = reopen(ctx, s, e.Number, registry) })
	}
	reopening.Wait()
	const title = "A closer look"
	if err := cmp.Or(errs...); err != nil {
		p.Add(view.Section{Title: title, Missing: []string{fmt.Sprintf("The charts of single runs are missing, since those have to be repeated: %v.", err)}})
		return nil
	}
	var which []string
	for i, e := range examples {
		all[i].name, all[i].color = e.Label, []view.Color{view.Orange, view.Blue}[i+2-len(all)]
		which = append(which, fmt.Sprintf("run %d (%s)", e.Number, e.Name))
	}
	p.Add(view.Section{Title: title, Intro: "As an example, the sections below show " + strings.Join(which, " beside ") + ". " +
		"The finding rests on all the runs, so the figures of one may differ from the means above."})
	p.Add(all.sections()...)
	return all
}

// reopen reads a row of the table runs as a stored run, which it first makes if there is none.
func reopen(ctx context.Context, s experiment.Saved, number int, registry policies.Registry) (*run, error) {
	if number <= len(s.Stored) {
		f, err := s.StoredRun(number)
		if err != nil {
			return nil, err
		}
		return readRun(ctx, f, registry)
	}
	scratch, err := os.MkdirTemp("", "scoria-report-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	path := filepath.Join(scratch, "run")
	if err := repeat(ctx, s, number, registry, path); err != nil {
		return nil, err
	}
	f, err := folder.Open(path)
	if err != nil {
		return nil, err
	}
	return readRun(ctx, f, registry)
}

func repeat(ctx context.Context, s experiment.Saved, number int, registry policies.Registry, path string) error {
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
	summary, err := again.Save(ctx, draft, record)
	if err != nil {
		return err
	}
	return s.Confirm(number, summary)
}
