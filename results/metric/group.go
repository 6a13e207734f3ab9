package metric

import "strings"

// The names that stand for every group at once: the worst of their figures, the highest and the lowest.
const (
	Worst   = "*"
	Highest = "*max"
	Lowest  = "*min"
)

// An OfGroup is a metric of some of the jobs, such as queue.llm.wait.p95.
type OfGroup struct {
	// By is "queue", "user" or "size". The figure is in the column Column of the table by_By.
	By, Group, Metric, Column string
}

// groupMetrics are those that only groups have.
var groupMetrics = map[string]Description{
	"cost":           {"cost", Money, Less},
	"dominant_share": {"share of the fleet", Share, Neither},
	"fair_share":     {"fair share", Share, Neither},
}

// columns has the metrics whose column is not their own name with _ for the dot.
var columns = map[string]string{
	"jobs.total": "jobs", "jobs.completed": "completed", NeverRan: "never_ran", "jobs.ran_short": "ran_short", "pods.node_lost": "node_lost",
}

// Column returns a metric's column in the tables of groups.
func Column(name string) string {
	switch {
	case columns[name] != "":
		return columns[name]
	case strings.HasPrefix(name, "lost_hours."):
		return name
	}
	return strings.ReplaceAll(name, ".", "_")
}

// fromColumn returns the metric that a name stands for, which may be that of its column.
func fromColumn(name string) (metric string, known bool) {
	for metric, column := range columns {
		if name == column {
			return metric, true
		}
	}
	cut := max(strings.LastIndex(name, "_"), 0)
	for _, metric := range []string{name, name[:cut] + strings.Replace(name[cut:], "_", ".", 1)} {
		if _, known := describeOverall(metric); known || groupMetrics[metric].Title != "" {
			return metric, true
		}
	}
	return "", false
}

// ParseGroup reports whether a name is that of a group's metric. The group's own name may have dots.
func ParseGroup(name string) (OfGroup, bool) {
	by, rest, _ := strings.Cut(name, ".")
	if by != "queue" && by != "user" && by != "size" {
		return OfGroup{}, false
	}
	for dot := 1; dot < len(rest); dot++ {
		if rest[dot] != '.' {
			continue
		}
		if metric, known := fromColumn(rest[dot+1:]); known {
			return OfGroup{by, rest[:dot], metric, Column(metric)}, true
		}
	}
	return OfGroup{}, false
}

// Base returns a metric's name without its group.
func Base(name string) string {
	if g, ok := ParseGroup(name); ok {
		return g.Metric
	}
	return name
}

func (g OfGroup) String() string { return g.By + "." + g.Group + "." + g.Metric }

// Extreme returns [Highest] or [Lowest] if it stands for every group, and otherwise "".
func (g OfGroup) Extreme() string {
	switch {
	case g.Group == Lowest, g.Group == Worst && g.describe().Better == More:
		return Lowest
	case g.Group == Highest, g.Group == Worst:
		return Highest
	}
	return ""
}

func (g OfGroup) describe() Description {
	d, known := groupMetrics[g.Metric]
	if !known {
		d, _ = describeOverall(g.Metric)
	}
	of := map[string]string{Worst: "the worst ", Highest: "the highest ", Lowest: "the lowest "}[g.Group] + g.By
	if of == g.By {
		of += " " + g.Group
	}
	d.Title += " of " + of
	return d
}
