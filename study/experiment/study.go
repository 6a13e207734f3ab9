package experiment

import (
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/study/evidence"
)

// The kinds of interval.
const (
	// OverSeeds is a confidence interval on the mean difference, corrected for the number of comparisons.
	OverSeeds = "seeds"
	// OverDays is the central 95% of the differences over redrawn traces.
	OverDays = "days"
)

// A Study is a design with its results. The fields that JSON leaves out are
// stored as tables. In all of them, NaN and "" stand for no value.
type Study struct {
	Design
	// Finding is the recommendation as one text.
	Finding        string         `json:"finding"`
	Recommendation Recommendation `json:"recommendation,omitzero"`
	// Changes are sentences on the what-if flags, and Notes on what qualifies the finding.
	Changes []string `json:"changes,omitempty"`
	Notes   []string `json:"notes,omitempty"`
	// Fit is that of the baseline before any what-if, if the trace records waits.
	Fit *evidence.Fit `json:"fit,omitempty"`
	// Jobs and Nodes count the workload, before any key is varied.
	Jobs  int `json:"jobs"`
	Nodes int `json:"nodes"`
	// Interval is OverSeeds or OverDays, or "" if there are none. IntervalText says what it means.
	Interval     string `json:"interval,omitempty"`
	IntervalText string `json:"interval_text,omitempty"`
	// Metrics names the values of each run and each point.
	Metrics []string `json:"metrics"`
	// Stored lists the folder of each run, if stored runs were compared.
	Stored []string `json:"stored,omitempty"`
	// Best is the text of the configuration that tune recommends.
	Best string `json:"best,omitempty"`
	// BestQueues has the queues that it recommends, if it varied any.
	BestQueues *File `json:"best_queues,omitempty"`

	Runs []Run `json:"-"`
	// Comparison has the baseline's rows first. Breakdown has the same for queues and job sizes.
	Comparison []Difference `json:"-"`
	Breakdown  []Difference `json:"-"`
	// Points are the settings of a sweep or a tune from best to worst, or a
	// plan's curve from the smallest or cheapest fleet.
	Points     []Point      `json:"-"`
	Importance []Importance `json:"-"`

	// Outcomes are in the order of Runs. Only a shard stores them.
	Outcomes []*Outcome `json:"-"`
}

// A Run is a row of the table runs. In the tags, "*" marks a column that is left
// out if it is empty throughout.
type Run struct {
	// Number counts from 1.
	Number  int       `column:"run"`
	Config  string    `column:"config"`
	Seed    Loose     `column:"seed"`
	Part    string    `column:"*part"`
	Values  []string  `column:"keys"`
	Metrics []float64 `column:"metrics"`
	Error   string    `column:"error"`
}

// A Point is one setting of the keys, with the mean of each metric over its runs.
type Point struct {
	Values []string `column:"keys"`
	// Chosen marks the best setting under each condition, the winner of a search, or the fleet to have.
	Chosen bool `column:"chosen"`
	// Meets is set if no run failed and, in a sweep, if no other setting runs more
	// jobs. In a tune it also keeps the constraints, and in a plan meets the targets.
	Meets bool `column:"meets"`
	// Front marks a sweep's Pareto front.
	Front bool `column:"*front"`
	// Nodes and Cost, per hour, are those of a plan's fleet.
	Nodes int     `column:"*nodes"`
	Cost  float64 `column:"*cost"`
	// Met counts the runs of a plan's fleet that meet the targets.
	Met int `column:"*runs_met"`
	// Unrun is the mean number of jobs that did not finish.
	Unrun   float64   `column:"unrun"`
	Metrics []float64 `column:"metrics"`
}

// An Importance is how much a key of a sweep matters to a metric.
type Importance struct {
	Key    string `column:"key"`
	Metric string `column:"metric"`
	// Share is the part of the metric's variance that the key explains by itself.
	Share float64 `column:"share"`
	// Spread is the distance between the means at the key's best and worst values.
	Spread float64 `column:"spread"`
}

// Value returns a point's mean of a metric, or its value of a key.
func (s *Study) Value(p Point, name string) float64 {
	if i := slices.Index(s.Metrics, name); i >= 0 {
		return p.Metrics[i]
	}
	if i := s.KeyIndex(name); i >= 0 {
		return s.Keys[i].Number(p.Values[i])
	}
	return Loose("").Number()
}

// Failures returns a sentence on the runs that failed, or "" if none did.
func (s *Study) Failures() string {
	failed := slices.DeleteFunc(slices.Clone(s.Runs), func(r Run) bool { return r.Error == "" })
	if len(failed) == 0 {
		return ""
	}
	return fmt.Sprintf("%s of %s failed, and the figures leave them out. The first was run %d, under %s: %s",
		text.Count(len(failed)), text.Plural(len(s.Runs), "run"), failed[0].Number, failed[0].Config, failed[0].Error)
}
