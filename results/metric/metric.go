// Package metric describes each of a run's metrics once: its title, its unit and
// the direction in which it is better.
package metric

import (
	"math"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
)

// The metrics that other code refers to by name.
const (
	WaitMean   = "wait.mean"
	WaitP95    = "wait.p95"
	WaitMax    = "wait.max"
	JCTMean    = "jct.mean"
	NeverRan   = "jobs.never_ran"
	Unfinished = "jobs.unfinished"
	Evictions  = "evictions"
	Loops      = "loops"
	Deadlocked = "jobs.deadlocked"
	CostTotal  = "cost.total"
	CostHourly = "cost.per_hour"
)

// A Unit is what a metric's number stands for.
type Unit uint8

// The units.
const (
	Number Unit = iota
	Seconds
	// Share is a part of the capacity, from 0 to 1. It is shown as a percentage.
	Share
	// Index runs from 0 to 1, and is shown as it is.
	Index
	// Money is in the currency of the prices.
	Money
)

// A Direction is the way in which a metric is better, as the sign of a gain.
type Direction int

// The directions. Neither is for a metric whose worth depends on who asks.
const (
	Less Direction = iota - 1
	Neither
	More
)

// A Description says what a metric is.
type Description struct {
	// Title is for readers who do not know Scoria. It fits the middle of a sentence.
	Title  string
	Unit   Unit
	Better Direction
}

// In this table, a name that ends in a dot is followed by a resource or a pool.
var descriptions = map[string]Description{
	"jobs.total":     {"jobs", Number, Neither},
	"jobs.completed": {"jobs completed", Number, More},
	Unfinished:       {"jobs left unfinished", Number, Less},
	NeverRan:         {"jobs that never ran", Number, Less},
	"jobs.cut_off":   {"jobs cut off by the trace's end", Number, Neither},
	"jobs.warmup":    {"jobs in the warm-up", Number, Neither},
	"jobs.suspended": {"jobs suspended after they had started", Number, Less},
	"jobs.ran_short": {"gangs that ran short of pods", Number, Less},
	Deadlocked:       {"jobs in a deadlock", Number, Less},
	Evictions:        {"evictions", Number, Less},
	Loops:            {"eviction loops", Number, Less},
	"pods.suspended": {"suspensions of pods", Number, Less},
	"pods.node_lost": {"pods that lost their node", Number, Less},
	"makespan":       {"time until the last job ends", Seconds, Less},
	"slowdown.mean":  {"mean slowdown", Number, Less},

	"utilization.": {"use of ", Share, More},
	"peak.":        {"peak use of ", Share, Neither},
	"stranded.":    {"share left idle while jobs waited for ", Share, Less},
	"imbalance.":   {"unevenness among nodes of ", Share, Less},
	"lost_hours.":  {"lost hours of ", Number, Less},
	"held_hours.":  {"hours that half-placed jobs held of ", Number, Less},

	CostTotal:      {"total cost", Money, Less},
	CostHourly:     {"cost per hour", Money, Less},
	"cost.idle":    {"cost of idle nodes", Money, Less},
	"cost.lost":    {"cost of lost work", Money, Less},
	"pods.drained": {"pods that the autoscaler drained", Number, Less},
	"pool_mean.":   {"mean number of nodes in the pool ", Number, Neither},
	"pool_peak.":   {"most nodes in the pool ", Number, Neither},
	"pool_added.":  {"nodes added to the pool ", Number, Neither},

	"nodes.in_use.mean":      {"mean number of nodes in use", Number, Neither},
	"fairness.jain":          {"fairness among queues", Index, More},
	"fairness.accounts.jain": {"fairness among accounts", Index, More},
	"fairness.users.jain":    {"fairness among users", Index, More},
}

// distributions are the times that are measured job by job. Each has every one of the statistics.
var (
	distributions = map[string]Description{
		"wait":          {"wait", Seconds, Less},
		"recorded_wait": {"recorded wait", Seconds, Neither},
		"late_wait":     {"wait of late pods", Seconds, Less},
		"jct":           {"completion time", Seconds, Less},
	}
	statistics = map[string]string{"mean": "mean", "p50": "median", "p95": "95th-percentile", "p99": "99th-percentile", "max": "longest"}
)

// Describe returns a metric's description, and whether there is such a metric.
// Any other name is its own title, and a plain number.
func Describe(name string) (Description, bool) {
	if g, ok := ParseGroup(name); ok {
		return g.describe(), true
	}
	return describeOverall(name)
}

func describeOverall(name string) (Description, bool) {
	family, rest, _ := strings.Cut(name, ".")
	if d, found := descriptions[family+"."]; found && rest != "" {
		if !strings.HasPrefix(family, "pool_") {
			rest = ResourceTitle(rest)
		}
		d.Title += rest
		return d, true
	}
	if d, found := distributions[family]; found && statistics[rest] != "" {
		d.Title = statistics[rest] + " " + d.Title
		return d, true
	}
	if d, found := descriptions[name]; found && !strings.HasSuffix(name, ".") {
		return d, true
	}
	return Description{Title: name}, false
}

// Of is [Describe] for a caller that takes any name.
func Of(name string) Description {
	d, _ := Describe(name)
	return d
}

// ResourceTitle returns a resource's name for the middle of a sentence, such as "GPUs".
func ResourceTitle(resource string) string {
	switch resource {
	case "cpu":
		return "CPUs"
	case "nvidia.com/gpu":
		return "GPUs"
	case "pods":
		return "pod slots"
	}
	return resource
}

// Format writes a metric's value with its unit.
func Format(name string, value float64) string {
	switch unit := Of(name).Unit; {
	case unit == Seconds:
		return text.Duration(value)
	case unit == Share && !math.IsNaN(value):
		return text.Number(100*value) + "%"
	case unit == Money && math.Abs(value) >= 1 && math.Abs(value) < 1000:
		return strconv.FormatFloat(value, 'f', 2, 64)
	}
	return text.Number(value)
}

// Signed is [Format] for a difference.
func Signed(name string, difference float64) string {
	if difference > 0 {
		return "+" + Format(name, difference)
	}
	return Format(name, difference)
}
