package studies

import (
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/scenario"
	"github.com/scoria-sim/scoria/internal/stats"
	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/sim"
)

// A variant is what runs have in common when they differ only in their seed.
type variant struct {
	Config int `json:"config"`
	// Values has one for each key of the design.
	Values []string `json:"values,omitempty"`
	// Part is "", or for tune, searchPart or testPart.
	Part string `json:"part,omitempty"`
}

// A trial is one run of a study.
type trial struct {
	variant
	Seed uint64 `json:"seed"`
}

func (t trial) id() string {
	encoded, _ := json.Marshal(t) // strings and integers never fail
	return string(encoded)
}

// An outcome is what a study keeps of a run.
type outcome struct {
	Trial   trial    `json:"trial"`
	Error   string   `json:"error,omitempty"`
	Metrics []figure `json:"metrics,omitempty"`
	Groups  []group  `json:"groups,omitempty"`
	// Unrun counts the jobs that did not finish, those of the warm-up too. It is 0
	// when a fleet is filled, which is meant to leave jobs over.
	Unrun int `json:"unrun,omitzero"`
	// Idle is what [IdleEnds] says.
	Idle []string `json:"idle,omitempty"`
}

// A figure is a metric. Its value is nil if it is not defined, since JSON has no NaN.
type figure struct {
	Name  string   `json:"n"`
	Value *float64 `json:"v"`
}

func newFigure(name string, value float64) figure {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return figure{Name: name}
	}
	return figure{name, &value}
}

func valueOf(figures []figure, name string) float64 {
	if i := slices.IndexFunc(figures, func(f figure) bool { return f.Name == name }); i >= 0 && figures[i].Value != nil {
		return *figures[i].Value
	}
	return math.NaN()
}

// A slice names some of the jobs: By is "queue" or "size". The zero value is all jobs.
type slice struct {
	By    string `json:"by"`
	Group string `json:"group"`
}

// A group is the figures of a slice.
type group struct {
	slice
	Metrics []figure `json:"metrics"`
}

func newGroup(of slice, unrun, mean, p95 float64) group {
	return group{of, []figure{newFigure(unfinished, unrun), newFigure(WaitMean, mean), newFigure(WaitP95, p95)}}
}

func measure(t trial, run scenario.Run, record *sim.Record, withGroups bool) *outcome {
	o := &outcome{Trial: t}
	summary := results.Summarize(record, run.Options.Results())
	o.Idle = IdleEnds(summary, run.Workload.WhatIf)
	for _, metric := range summary.Metrics() {
		o.Metrics = append(o.Metrics, newFigure(metric.Name, metric.Value))
	}
	for _, job := range record.Jobs {
		if job.End == sim.Never && run.Workload.Source.WhatIf.Fill == 0 {
			o.Unrun++
		}
	}
	add := func(by string, groups []results.Group) {
		for _, g := range groups {
			o.Groups = append(o.Groups, newGroup(slice{by, g.Name}, float64(g.NeverRan+g.Unfinished), g.Wait.Mean, g.Wait.P95))
		}
	}
	if withGroups {
		add("queue", summary.Queues)
		add("size", summary.Sizes)
	}
	return o
}

func failure(t trial, err error) *outcome {
	cause, _, _ := strings.Cut(err.Error(), "\n") // a stack trace differs from run to run
	return &outcome{Trial: t, Error: strings.ToValidUTF8(cause, "\uFFFD")}
}

func (o *outcome) looping() bool { return valueOf(o.Metrics, loops) > 0 }

func (o *outcome) figures(of slice) []figure {
	if of == (slice{}) {
		return o.Metrics
	}
	if i := slices.IndexFunc(o.Groups, func(g group) bool { return g.slice == of }); i >= 0 {
		return o.Groups[i].Metrics
	}
	return nil
}

// A sample is the outcomes of a variant. Those of two samples pair up by position.
type sample struct {
	variant
	name     string
	outcomes []*outcome
}

// each returns a figure of every run, with NaN for one that failed.
func (s sample) each(figure func(*outcome) float64) []float64 {
	values := make([]float64, len(s.outcomes))
	for i, o := range s.outcomes {
		if values[i] = math.NaN(); o != nil && o.Error == "" {
			values[i] = figure(o)
		}
	}
	return values
}

func (s sample) values(of slice, metric string) []float64 {
	return s.each(func(o *outcome) float64 { return valueOf(o.figures(of), metric) })
}

func (s sample) mean(metric string) float64 { return stats.Mean(s.values(slice{}, metric)) }

func (s sample) count(matches func(*outcome) bool) (n int) {
	for _, o := range s.outcomes {
		if o != nil && matches(o) {
			n++
		}
	}
	return n
}

func (s sample) failed() int { return s.count(func(o *outcome) bool { return o.Error != "" }) }

func (s sample) loops() int { return s.count((*outcome).looping) }

func (s sample) unrun() float64 {
	return stats.Mean(s.each(func(o *outcome) float64 { return float64(o.Unrun) }))
}

// shirks reports whether a sample does less of the work than another, in all or
// in a slice. Its waits then leave out jobs that the other's count.
func (s sample) shirks(other sample, of slice) bool {
	more := func(mine, others []float64) bool { return stats.Mean(stats.Differences(others, mine)) > 0 }
	unrun := func(o *outcome) float64 { return float64(o.Unrun) }
	return s.loops() > other.loops() || more(s.each(unrun), other.each(unrun)) ||
		more(s.values(slice{}, neverRan), other.values(slice{}, neverRan)) ||
		of != (slice{}) && more(s.values(of, unfinished), other.values(of, unfinished))
}
