package studies

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/internal/stats"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces"
)

// The metrics that studies refer to.
const (
	WaitMean   = "wait.mean"
	WaitP95    = "wait.p95"
	neverRan   = "jobs.never_ran"
	unfinished = "jobs.unfinished"
	loops      = "loops"
)

// A Goal is a metric with the direction in which it should move.
type Goal struct {
	Metric   string `json:"metric"`
	Maximize bool   `json:"maximize,omitzero"`
}

// ParseGoal takes a metric, after "min:" or "max:" if it has no better direction.
func ParseGoal(value string) (Goal, error) {
	if prefix, metric, _ := strings.Cut(value, ":"); prefix == "min" || prefix == "max" {
		return Goal{metric, prefix == "max"}, nil
	}
	if direction(value) == 0 {
		return Goal{}, fmt.Errorf("%q is not a metric with a better direction; if it is spelt right, write min:%[1]s or max:%[1]s", value)
	}
	return Goal{value, direction(value) > 0}, nil
}

func (g Goal) direction() int {
	if g.Maximize {
		return 1
	}
	return -1
}

// loss is lower for a better value, and highest for none.
func (g Goal) loss(value float64) float64 {
	if math.IsNaN(value) {
		return math.Inf(1)
	}
	return -float64(g.direction()) * value
}

func hasPrefix(metric string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(metric, prefix) })
}

// direction is 1 if more is better, -1 if less is, and 0 if that depends on who asks.
func direction(metric string) int {
	switch {
	case hasPrefix(metric, "jobs.completed", "utilization.", "fairness."):
		return 1
	case hasPrefix(metric, neverRan, unfinished, "wait.", "slowdown.", "makespan", "stranded.", "evictions", loops, "pods.node_lost", "lost_hours."):
		return -1
	}
	return 0
}

// flattered reports whether leaving jobs unrun can improve a metric.
func (d Design) flattered(metric string) bool {
	return !hasPrefix(metric, "jobs.", loops) && (!hasPrefix(metric, "peak.") || d.direction(metric) < 0)
}

// IsTime reports whether a metric is in seconds.
func IsTime(metric string) bool { return hasPrefix(metric, "wait.", "recorded_wait.", "makespan") }

// IsShare reports whether a metric is a part of the fleet's capacity, from 0 to 1.
func IsShare(metric string) bool { return hasPrefix(metric, "utilization.", "peak.", "stranded.") }

// Format writes a metric's value with its unit.
func Format(metric string, value float64) string {
	switch {
	case IsTime(metric):
		return text.Duration(value)
	case IsShare(metric) && !math.IsNaN(value):
		return text.Number(100*value) + "%"
	}
	return text.Number(value)
}

// Signed is [Format] for a difference.
func Signed(metric string, difference float64) string {
	if difference > 0 {
		return "+" + Format(metric, difference)
	}
	return Format(metric, difference)
}

// metricsOf lists the metrics that a run of the world will have.
func metricsOf(world *sim.World) []string {
	nothingRan := slices.Repeat([]sim.JobRecord{{Start: sim.Never, End: sim.Never}}, len(world.Jobs))
	var names []string
	for _, metric := range results.Summarize(&sim.Record{World: world, Jobs: nothingRan}, results.Options{}).Metrics() {
		names = append(names, metric.Name)
	}
	return names
}

func checkNames(named, known []string) error {
	for _, metric := range named {
		if !slices.Contains(known, metric) {
			return fmt.Errorf("there is no metric %q%s\nThese runs have %s", metric, text.DidYouMean(metric, known), text.List(known))
		}
	}
	return nil
}

// A Limit is a bound on a metric, which includes its own value.
type Limit struct {
	Metric  string  `json:"metric"`
	AtLeast bool    `json:"at_least,omitzero"`
	Value   float64 `json:"value"`
}

// ParseLimit takes such as "wait.p95<=10m", "fairness.jain>=0.9" or "utilization.cpu>=60%".
func ParseLimit(written string) (Limit, error) {
	var limit Limit
	metric, value, found := strings.Cut(written, "<=")
	if !found {
		metric, value, limit.AtLeast = strings.Cut(written, ">=")
	}
	if !found && !limit.AtLeast {
		return limit, fmt.Errorf("%q: want METRIC<=VALUE or METRIC>=VALUE, in quotes so that the shell leaves it alone", written)
	}
	limit.Metric, value = strings.TrimSpace(metric), strings.TrimSpace(value)
	if IsTime(limit.Metric) {
		t, err := traces.ParseDuration(value)
		if limit.Value = t.Seconds(); err != nil {
			return limit, fmt.Errorf("%q: %w", written, err)
		}
		return limit, nil
	}
	number, percent := strings.CutSuffix(value, "%")
	var ok bool
	if limit.Value, ok = parseNumber(number); !ok {
		return limit, fmt.Errorf("%q: want a number, not %q", written, value)
	}
	if percent {
		limit.Value /= 100
	}
	if limit.Value > 1 && (IsShare(limit.Metric) || hasPrefix(limit.Metric, "fairness.")) {
		return limit, fmt.Errorf("%q: %s runs from 0 to 1, or to 100%%", written, limit.Metric)
	}
	return limit, nil
}

func parseNumber(written string) (float64, bool) {
	x, err := strconv.ParseFloat(strings.TrimSpace(written), 64)
	return x, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
}

func formatNumber(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

func (l Limit) String() string {
	if l.AtLeast {
		return l.Metric + ">=" + Format(l.Metric, l.Value)
	}
	return l.Metric + "<=" + Format(l.Metric, l.Value)
}

// excess is 0 for a value within the limit, and grows to 1 as it is further out.
func (l Limit) excess(value float64) float64 {
	switch {
	case math.IsNaN(value):
		return 1
	case value > l.Value == l.AtLeast || stats.Same(value, l.Value):
		return 0
	}
	return math.Abs(value-l.Value) / (math.Abs(value) + math.Abs(l.Value))
}
