package verdict

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/study/experiment"
)

// NameMetrics lists every metric of the outcomes so far.
func (s *Judge) NameMetrics() {
	for _, o := range s.Outcomes {
		for i, f := range o.Metrics {
			if (i >= len(s.Metrics) || s.Metrics[i] != f.Name) && !slices.Contains(s.Metrics, f.Name) {
				s.Metrics = append(s.Metrics, f.Name)
			}
		}
	}
}

// ListRuns fills the table of runs, and notes those that failed or looped.
func (s *Judge) ListRuns() {
	s.NameMetrics()
	looping := 0
	for i, o := range s.Outcomes {
		t := o.Trial
		run := experiment.Run{
			Number: i + 1, Config: s.Configs[t.Config].Name, Seed: experiment.Loose(strconv.FormatUint(t.Seed, 10)),
			Part: t.Part, Values: t.Values, Error: o.Error,
		}
		for _, metric := range s.Metrics {
			run.Metrics = append(run.Metrics, experiment.ValueOf(o.Metrics, metric))
		}
		s.Runs = append(s.Runs, run)
		if o.Looping() {
			looping++
		}
	}
	if looping > 0 {
		s.Note("%s ended in an eviction loop, and cannot win on waits.", text.Plural(looping, "run"))
	}
	if failures := s.Failures(); failures != "" {
		s.Notes = append(s.Notes, failures)
	}
}

// Note adds a sentence to the notes.
func (s *Judge) Note(format string, args ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, args...))
}

// Point returns a sample's means.
func (s *Judge) Point(of Sample) experiment.Point {
	p := experiment.Point{Values: of.Values, Unrun: of.Unrun()}
	for _, metric := range s.Metrics {
		p.Metrics = append(p.Metrics, of.Mean(metric))
	}
	return p
}

// CheckNames refuses a metric that is not among those known.
func CheckNames(named, known []string) error {
	for _, name := range named {
		if !slices.Contains(known, name) {
			return fmt.Errorf("there is no metric %q%s\nThese runs have %s. Most are also there for a group, as in queue.NAME.wait.p95, user.*.wait.max or size.*.jct.mean",
				name, text.DidYouMean(name, known), text.List(known))
		}
	}
	return nil
}
