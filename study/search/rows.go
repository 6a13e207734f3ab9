package search

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/study/experiment"
)

// nameMetrics lists every metric of the outcomes so far.
func (s *session) nameMetrics() {
	for _, o := range s.Outcomes {
		for i, f := range o.Metrics {
			if (i >= len(s.Metrics) || s.Metrics[i] != f.Name) && !slices.Contains(s.Metrics, f.Name) {
				s.Metrics = append(s.Metrics, f.Name)
			}
		}
	}
}

func (s *session) listRuns() {
	s.nameMetrics()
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
		s.note("%s ended in an eviction loop, and cannot win on waits.", text.Plural(looping, "run"))
	}
	if failures := s.Failures(); failures != "" {
		s.Notes = append(s.Notes, failures)
	}
}

func (s *session) note(format string, args ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, args...))
}

func (s *session) point(of sample) experiment.Point {
	p := experiment.Point{Values: of.Values, Unrun: of.unrun()}
	for _, metric := range s.Metrics {
		p.Metrics = append(p.Metrics, of.mean(metric))
	}
	return p
}
