package experiment

import (
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results/metric"
)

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

// The verdicts. Higher and Lower are for a clear difference that is not to be
// called better or worse.
const (
	Better  = "better"
	Worse   = "worse"
	Unclear = "no clear difference"
	Higher  = "higher"
	Lower   = "lower"
)

// Clear reports whether the interval leaves out 0.
func (d Difference) Clear() bool { return d.Verdict != "" && d.Verdict != Unclear }

// Leading returns the comparison's rows for the deciding metric, the baseline's first.
func (s *Study) Leading() []Difference {
	lead := s.Lead().Metric
	return list.Keep(s.Comparison, func(d Difference) bool { return d.Metric == lead })
}

// Against returns the rows of a table that concern the configuration and values of the given one.
func Against(rows []Difference, like Difference) []Difference {
	return list.Keep(rows, func(d Difference) bool { return d.Config == like.Config && slices.Equal(d.Values, like.Values) })
}

// Range writes the interval, as in "-3m to -1m".
func (d Difference) Range() string {
	if math.IsNaN(d.Low) {
		return text.Missing
	}
	return metric.Signed(d.Metric, d.Low) + " to " + metric.Signed(d.Metric, d.High)
}
