package experiment

import (
	"fmt"
	"math"
	"strings"

	"github.com/scoria-sim/scoria/internal/stats"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/traces"
)

// A Limit is a bound on a metric, which includes its own value.
type Limit struct {
	Metric  string  `json:"metric"`
	AtLeast bool    `json:"at_least,omitzero"`
	Value   float64 `json:"value"`
}

// ParseLimit takes such as "wait.p95<=10m", "fairness.jain>=0.9" or "utilization.cpu>=60%".
func ParseLimit(written string) (Limit, error) {
	var limit Limit
	name, value, found := strings.Cut(written, "<=")
	if !found {
		name, value, limit.AtLeast = strings.Cut(written, ">=")
	}
	if !found && !limit.AtLeast {
		return limit, fmt.Errorf("%q: want METRIC<=VALUE or METRIC>=VALUE, in quotes so that the shell leaves it alone", written)
	}
	limit.Metric, value = strings.TrimSpace(name), strings.TrimSpace(value)
	// A limit on every group holds if it does for the one that is nearest to breaking it.
	if of, ok := metric.ParseGroup(limit.Metric); ok && of.Group == metric.Worst && limit.AtLeast != (of.Extreme() == metric.Lowest) {
		of.Group = map[bool]string{true: metric.Lowest, false: metric.Highest}[limit.AtLeast]
		limit.Metric = of.String()
	}
	// An unknown metric may be a program's own, in any unit. If not, the study refuses it, and lists those that it has.
	described, known := metric.Describe(limit.Metric)
	if _, isNumber := parseNumber(strings.TrimSuffix(value, "%")); described.Unit == metric.Seconds || !known && !isNumber {
		t, err := traces.ParseDuration(value)
		limit.Value = t.Seconds()
		if err != nil {
			return limit, fmt.Errorf("%q: %w", written, err)
		}
		return limit, nil
	}
	number, percent := strings.CutSuffix(value, "%")
	var ok bool
	limit.Value, ok = parseNumber(number)
	if !ok {
		return limit, fmt.Errorf("%q: want a number, not %q", written, value)
	}
	if percent {
		limit.Value /= 100
	}
	if limit.Value > 1 && (described.Unit == metric.Share || described.Unit == metric.Index) {
		return limit, fmt.Errorf("%q: %s runs from 0 to 1, or to 100%%", written, limit.Metric)
	}
	return limit, nil
}

func (l Limit) String() string {
	if l.AtLeast {
		return l.Metric + ">=" + metric.Format(l.Metric, l.Value)
	}
	return l.Metric + "<=" + metric.Format(l.Metric, l.Value)
}

// Excess is 0 for a value within the limit, and grows to 1 as it is further out.
func (l Limit) Excess(value float64) float64 {
	switch {
	case math.IsNaN(value):
		return 1
	case value > l.Value == l.AtLeast || stats.Same(value, l.Value):
		return 0
	}
	return math.Abs(value-l.Value) / (math.Abs(value) + math.Abs(l.Value))
}
