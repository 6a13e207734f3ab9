package verdict

import (
	"math"

	"github.com/scoria-sim/scoria/internal/stats"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/study/experiment"
)

// A Sample is the outcomes of a variant. Those of two samples pair up by position.
type Sample struct {
	experiment.Variant
	Name     string
	Outcomes []*experiment.Outcome
}

// Each returns a figure of every run, with NaN for one that failed.
func (s Sample) Each(figure func(*experiment.Outcome) float64) []float64 {
	values := make([]float64, len(s.Outcomes))
	for i, o := range s.Outcomes {
		values[i] = math.NaN()
		if o != nil && o.Error == "" {
			values[i] = figure(o)
		}
	}
	return values
}

// Figures returns a metric of every run, in a slice.
func (s Sample) Figures(of experiment.Slice, metric string) []float64 {
	return s.Each(func(o *experiment.Outcome) float64 { return experiment.ValueOf(o.Figures(of), metric) })
}

// Mean returns the mean of a metric.
func (s Sample) Mean(metric string) float64 { return stats.Mean(s.Figures(experiment.Slice{}, metric)) }

// Count counts the runs that match.
func (s Sample) Count(matches func(*experiment.Outcome) bool) (n int) {
	for _, o := range s.Outcomes {
		if o != nil && matches(o) {
			n++
		}
	}
	return n
}

// Failed counts the runs that failed.
func (s Sample) Failed() int {
	return s.Count(func(o *experiment.Outcome) bool { return o.Error != "" })
}

// Loops counts the runs that ended in an eviction loop.
func (s Sample) Loops() int { return s.Count((*experiment.Outcome).Looping) }

// Unrun returns the mean number of jobs that did not finish.
func (s Sample) Unrun() float64 {
	return stats.Mean(s.Each(func(o *experiment.Outcome) float64 { return float64(o.Unrun) }))
}

// LeavesMoreUnrun reports whether a sample does less of the work than another, in all or
// in a slice. Its waits then leave out jobs that the other's count.
func (s Sample) LeavesMoreUnrun(other Sample, of experiment.Slice) bool {
	more := func(mine, others []float64) bool { return stats.Mean(stats.Differences(others, mine)) > 0 }
	unrun := func(o *experiment.Outcome) float64 { return float64(o.Unrun) }
	return s.Loops() > other.Loops() || more(s.Each(unrun), other.Each(unrun)) ||
		more(s.Figures(experiment.Slice{}, metric.NeverRan), other.Figures(experiment.Slice{}, metric.NeverRan)) ||
		of != (experiment.Slice{}) && more(s.Figures(of, metric.Unfinished), other.Figures(of, metric.Unfinished))
}

// Shortfall orders samples by the work that they leave undone, which comes before any goal.
func (s Sample) Shortfall() []float64 {
	return []float64{float64(s.Failed()), float64(s.Loops()), experiment.Goal{}.Loss(s.Unrun())}
}
