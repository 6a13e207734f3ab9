package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/stats"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/study/scenario"
)

// A Saved is a study in its folder, from which its inputs and its stored runs are found.
type Saved struct {
	*Study
	Home *folder.Folder
}

// Open is [Read] for a caller that goes on to single runs.
func Open(f *folder.Folder) (Saved, error) {
	s, err := Read(f)
	return Saved{s, f}, err
}

// Reopen returns a row of the table runs, by its number, ready to be run in
// full. It refuses if an input has changed since.
func (s Saved) Reopen(ctx context.Context, number int, registry policies.Registry) (scenario.Run, error) {
	if number < 1 || number > len(s.Runs) {
		return scenario.Run{}, fmt.Errorf("there is no run %d: the column run of the table runs goes from 1 to %d", number, len(s.Runs))
	}
	if number <= len(s.Stored) {
		f, err := s.StoredRun(number)
		if err != nil {
			return scenario.Run{}, err
		}
		return scenario.Run{}, fmt.Errorf("run %d is a full run already, in the folder %s", number, fromHere(f.Path))
	}
	row := s.Runs[number-1]
	i := slices.IndexFunc(s.Configs, func(c scenario.ConfigSpec) bool { return c.Name == row.Config })
	if i < 0 {
		return scenario.Run{}, fmt.Errorf("the study is damaged: it has no configuration %q", row.Config)
	}
	base, err := scenario.Spec{Source: s.Source, Inputs: s.Inputs, Config: s.Configs[i], Home: s.Home}.Reopen(ctx, registry)
	if err != nil {
		return scenario.Run{}, err
	}
	c, err := s.Configure(base.Config, row.Values)
	if err == nil {
		base, err = s.Prepare(base.Workload, c, Trial{Variant{Values: row.Values, Part: row.Part}, uint64(row.Seed.Number())})
	}
	if err != nil && row.Error == "" {
		err = s.Home.Unrepeatable("%v", err)
	}
	return base, err
}

// Confirm fails if a reopened run did not come to the figures of its row, and says why that may be.
func (s Saved) Confirm(number int, summary *results.Summary) error {
	for _, metric := range summary.Metrics() {
		if err := s.confirmFigure(number, metric.Name, metric.Value); err != nil {
			return s.Home.Unrepeatable("%v", err)
		}
	}
	return nil
}

// confirmFigure passes a metric that the study does not have, as one by an earlier version may not.
func (s *Study) confirmFigure(number int, metric string, value float64) error {
	row, i := s.Runs[number-1], slices.Index(s.Metrics, metric)
	if i < 0 || math.IsNaN(row.Metrics[i]) || stats.Same(row.Metrics[i], value) {
		return nil
	}
	return fmt.Errorf("run %d now has a %s of %g, and had %g in the study", number, metric, value, row.Metrics[i])
}

// StoredRun opens one of the runs that were compared, by its number. It is found
// as an input is, and known by its figures.
func (s Saved) StoredRun(number int) (*folder.Folder, error) {
	stored := s.Stored[number-1]
	var problem error
	for _, place := range s.Home.Places(stored) {
		run, err := ReadRun(place)
		if err != nil {
			continue
		}
		err = s.confirmStored(number, run)
		if err == nil {
			return folder.Open(place, s.Home.MovedInputs...)
		}
		if problem == nil && filepath.Base(place) == filepath.Base(stored) {
			problem = fmt.Errorf("%s is not the run that was compared: %w", fromHere(place), err)
		}
	}
	if problem != nil {
		return nil, problem
	}
	if _, err := os.Stat(stored); err == nil {
		_, problem = ReadRun(stored)
	}
	return nil, cmp.Or(problem, fmt.Errorf("the run %s is no longer there: give --inputs the folder where it is now", stored))
}

func (s Saved) confirmStored(number int, run StoredRun) error {
	for _, figure := range run.Outcome.Metrics {
		if err := s.confirmFigure(number, figure.Name, ValueOf(run.Outcome.Metrics, figure.Name)); err != nil {
			return err
		}
	}
	row := s.Runs[number-1]
	same := func(c scenario.ConfigSpec) bool {
		return c.Name == row.Config && c.Resolved == run.Spec.Config.Resolved
	}
	if !slices.ContainsFunc(s.Configs, same) || run.Seed() != row.Seed {
		return errors.New("it has another configuration or seed")
	}
	return nil
}

// fromHere shortens a path that is under the current directory.
func fromHere(path string) string {
	here, _ := os.Getwd()
	if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

func (s Saved) SameStudy(other Saved) bool {
	return s.Fingerprint() == other.Fingerprint() && s.Home.Revision() == other.Home.Revision()
}
