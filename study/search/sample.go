package search

import (
	"math"
	"strings"

	"github.com/scoria-sim/scoria/internal/stats"
	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/scenario"
)

func (s *session) outcome(t experiment.Trial, run scenario.Run, record *sim.Record, summary *results.Summary) *experiment.Outcome {
	o := &experiment.Outcome{Trial: t, Caveats: run.Caveats(summary, s.question())}
	o.Paced = record.World.Speeds != nil || record.World.HasSharedWork
	for _, m := range summary.Metrics() {
		o.Metrics = append(o.Metrics, experiment.NewFigure(m.Name, m.Value))
	}
	for _, job := range record.Jobs {
		if job.End == sim.Never && run.Workload.Source.WhatIf.Fill == 0 {
			o.Unrun++
		}
	}
	_ = o.AddNamed(summary.GroupTable, s.NamedMetrics()) // a part of the trace may lack a group that the whole has
	if s.Kind == experiment.Compare || s.Kind == experiment.Plan || t.Part == experiment.TestPart {
		o.AddGroups(summary.GroupTable, s.spreadMetrics()...)
	}
	return o
}

func failure(t experiment.Trial, err error) *experiment.Outcome {
	cause, _, _ := strings.Cut(err.Error(), "\n") // a stack trace differs from run to run
	return &experiment.Outcome{Trial: t, Error: strings.ToValidUTF8(cause, "\uFFFD")}
}

// A sample is the outcomes of a variant. Those of two samples pair up by position.
type sample struct {
	experiment.Variant
	name     string
	outcomes []*experiment.Outcome
}

// each returns a figure of every run, with NaN for one that failed.
func (s sample) each(figure func(*experiment.Outcome) float64) []float64 {
	values := make([]float64, len(s.outcomes))
	for i, o := range s.outcomes {
		values[i] = math.NaN()
		if o != nil && o.Error == "" {
			values[i] = figure(o)
		}
	}
	return values
}

func (s sample) values(of experiment.Slice, metric string) []float64 {
	return s.each(func(o *experiment.Outcome) float64 { return experiment.ValueOf(o.Figures(of), metric) })
}

func (s sample) mean(metric string) float64 { return stats.Mean(s.values(experiment.Slice{}, metric)) }

func (s sample) count(matches func(*experiment.Outcome) bool) (n int) {
	for _, o := range s.outcomes {
		if o != nil && matches(o) {
			n++
		}
	}
	return n
}

func (s sample) failed() int {
	return s.count(func(o *experiment.Outcome) bool { return o.Error != "" })
}

func (s sample) loops() int { return s.count((*experiment.Outcome).Looping) }

func (s sample) unrun() float64 {
	return stats.Mean(s.each(func(o *experiment.Outcome) float64 { return float64(o.Unrun) }))
}

// leavesMoreUnrun reports whether a sample does less of the work than another, in all or
// in a slice. Its waits then leave out jobs that the other's count.
func (s sample) leavesMoreUnrun(other sample, of experiment.Slice) bool {
	more := func(mine, others []float64) bool { return stats.Mean(stats.Differences(others, mine)) > 0 }
	unrun := func(o *experiment.Outcome) float64 { return float64(o.Unrun) }
	return s.loops() > other.loops() || more(s.each(unrun), other.each(unrun)) ||
		more(s.values(experiment.Slice{}, metric.NeverRan), other.values(experiment.Slice{}, metric.NeverRan)) ||
		of != (experiment.Slice{}) && more(s.values(of, metric.Unfinished), other.values(of, metric.Unfinished))
}
