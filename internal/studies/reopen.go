package studies

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/scenario"
	"github.com/scoria-sim/scoria/internal/stats"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/results"
)

// Reopen returns a row of the table runs, by its number, ready to be run in
// full. It refuses if an input has changed since.
func (s *Study) Reopen(ctx context.Context, number int, registry policies.Registry) (scenario.Run, error) {
	if number < 1 || number > len(s.Runs) {
		return scenario.Run{}, fmt.Errorf("there is no run %d: the column run of the table runs goes from 1 to %d", number, len(s.Runs))
	}
	if number <= len(s.Stored) {
		return scenario.Run{}, fmt.Errorf("run %d is a full run already, in the folder %s", number, s.Stored[number-1])
	}
	row := s.Runs[number-1]
	i := slices.IndexFunc(s.Configs, func(c scenario.ConfigSpec) bool { return c.Name == row.Config })
	if i < 0 {
		return scenario.Run{}, fmt.Errorf("the study is damaged: it has no configuration %q", row.Config)
	}
	base, err := scenario.Spec{Source: s.Source, Inputs: s.Inputs, Config: s.Configs[i]}.Reopen(ctx, registry)
	if err != nil {
		return scenario.Run{}, err
	}
	c, err := s.configure(base.Config, row.Values)
	if err != nil {
		return scenario.Run{}, err
	}
	return s.prepare(base.Workload, c, trial{variant{Values: row.Values, Part: row.Part}, uint64(row.Seed.number())})
}

// Confirm fails if a reopened run did not come to the figures of its row.
func (s *Study) Confirm(number int, summary *results.Summary) error {
	row := s.Runs[number-1]
	for _, metric := range summary.Metrics() {
		if i := slices.Index(s.Metrics, metric.Name); i >= 0 && !math.IsNaN(row.Metrics[i]) && !stats.Same(row.Metrics[i], metric.Value) {
			return fmt.Errorf("this run has a %s of %g, and the study's had %g: this program schedules otherwise than the one that made the study",
				metric.Name, metric.Value, row.Metrics[i])
		}
	}
	return nil
}
