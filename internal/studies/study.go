package studies

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/scoria-sim/scoria/internal/text"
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
	// Finding is the conclusion, for a planner to act on.
	Finding string `json:"finding"`
	// Changes are sentences on the what-if flags, and Notes on what qualifies the finding.
	Changes []string `json:"changes,omitempty"`
	Notes   []string `json:"notes,omitempty"`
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
	// Chosen names the configuration that a comparison recommends over the baseline, if any.
	Chosen string `json:"chosen,omitempty"`
	// Best is the text of the configuration that tune recommends.
	Best string `json:"best,omitempty"`

	Runs []Run `json:"-"`
	// Comparison has the baseline's rows first. Breakdown has the same for queues and job sizes.
	Comparison []Difference `json:"-"`
	Breakdown  []Difference `json:"-"`
	// Points are the settings of a sweep or a tune from best to worst, or a
	// plan's curve from the smallest or cheapest fleet.
	Points     []Point      `json:"-"`
	Importance []Importance `json:"-"`

	outcomes []*outcome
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

// A Difference is one metric of one configuration or setting, against the baseline.
type Difference struct {
	// By is "queue" or "size" in a breakdown, and Group the queue or the class.
	By         string   `column:"*by"`
	Group      string   `column:"*group"`
	Config     string   `column:"config"`
	Values     []string `column:"keys"`
	Metric     string   `column:"metric"`
	Mean       float64  `column:"mean"`
	Difference float64  `column:"difference"`
	Low        float64  `column:"low"`
	High       float64  `column:"high"`
	// Verdict is "" for the baseline, and where there were too few runs for one.
	Verdict string `column:"verdict"`
	// Baseline is the baseline's mean.
	Baseline float64 `column:"baseline"`
	// Note says why a clear difference is neither better nor worse.
	Note string `column:"note"`
}

// A Point is one setting of the keys, with the mean of each metric over its runs.
type Point struct {
	Values []string `column:"keys"`
	// Chosen marks the best setting, the winner of a search, or the fleet to have.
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
	if i := s.keyIndex(name); i >= 0 {
		return Loose(p.Values[i]).number()
	}
	return Loose("").number()
}

// nameMetrics lists every metric of the outcomes so far.
func (s *Study) nameMetrics() {
	for _, o := range s.outcomes {
		for i, f := range o.Metrics {
			if (i >= len(s.Metrics) || s.Metrics[i] != f.Name) && !slices.Contains(s.Metrics, f.Name) {
				s.Metrics = append(s.Metrics, f.Name)
			}
		}
	}
}

func (s *Study) listRuns() {
	s.nameMetrics()
	looping := 0
	for i, o := range s.outcomes {
		t := o.Trial
		run := Run{
			Number: i + 1, Config: s.Configs[t.Config].Name, Seed: Loose(strconv.FormatUint(t.Seed, 10)),
			Part: t.Part, Values: t.Values, Error: o.Error,
		}
		for _, metric := range s.Metrics {
			run.Metrics = append(run.Metrics, valueOf(o.Metrics, metric))
		}
		if s.Runs = append(s.Runs, run); o.looping() {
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

// Failures returns a sentence on the runs that failed, or "" if none did.
func (s *Study) Failures() string {
	failed := slices.DeleteFunc(slices.Clone(s.Runs), func(r Run) bool { return r.Error == "" })
	if len(failed) == 0 {
		return ""
	}
	return fmt.Sprintf("%s of %s failed, and the figures leave them out. The first was run %d, under %s: %s",
		text.Count(len(failed)), text.Plural(len(s.Runs), "run"), failed[0].Number, failed[0].Config, failed[0].Error)
}

func (s *Study) note(format string, args ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, args...))
}

const (
	shownChoices   = 20
	shownInFinding = 3
)

// listOf writes "a, b and c", with a count in place of all but the first few.
func listOf(items []string, most int) string {
	if more := len(items) - most; more > 0 {
		items = append(slices.Clone(items[:most]), text.Count(more)+" more")
	}
	return text.List(items)
}
