package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/studies"
	"github.com/scoria-sim/scoria/internal/text"
)

// shownGroups bounds the queues and sizes of one comparison on the screen.
const shownGroups = 14

// describeStudy returns a study as it is printed, ending in its finding.
func describeStudy(s *studies.Study, out string) string {
	sections := []string{describeDesign(s)}
	switch {
	case s.Shard.Count > 0:
	case s.Kind == studies.Compare:
		sections = append(sections, describeSideBySide(s))
		for _, other := range s.Leading()[1:] {
			sections = append(sections, describeDifferences(s, "", other))
		}
	case s.Kind == studies.Sweep:
		sections = append(sections, describeSweep(s)...)
	case s.Kind == studies.Tune:
		sections = append(sections, describeTune(s)...)
	case s.Kind == studies.Plan:
		sections = append(sections, describeCurve(s))
	}
	if s.Kind != studies.Plan { // whose intervals are only in its tables
		sections = append(sections, paragraphs(s.IntervalText))
	}
	saved := savedIn(out)
	if out != "" && s.Best != "" {
		saved += fmt.Sprintf("The configuration to use is %s.\n", shellWord(filepath.Join(out, studies.BestFile)))
	}
	return joinSections(append(sections, saved, paragraphs(s.Finding))...)
}

// paragraphs wraps each of the sentences, which may quote a user's files.
func paragraphs(sentences ...string) string {
	var lines strings.Builder
	for _, sentence := range sentences {
		lines.WriteString(text.Wrap(sentence))
	}
	return lines.String()
}

func describeDesign(s *studies.Study) string {
	line := fmt.Sprintf("%s of %s", text.Plural(len(s.Runs), "run"), text.Plural(s.Jobs, "job"))
	if s.Nodes > 0 {
		line += " on " + text.Plural(s.Nodes, "node")
	}
	if s.Kind != studies.Compare {
		line += ", starting from the configuration " + s.Configs[0].Name
	}
	return paragraphs(line) + describeSkips(s.Inputs) + paragraphs(slices.Concat(s.Changes, s.Notes)...)
}

// headline reports whether a metric is shown even if it does not differ.
func headline(s *studies.Study, metric string) bool {
	return slices.Contains([]string{"jobs.never_ran", studies.WaitMean, studies.WaitP95, "wait.max", "slowdown.mean", "fairness.jain"}, metric) ||
		strings.HasPrefix(metric, "utilization.") && metric != "utilization.pods" ||
		metric == s.Lead().Metric || slices.Contains(s.NamedMetrics(), metric)
}

// describeSideBySide has a column for each of three or more configurations.
func describeSideBySide(s *studies.Study) string {
	if len(s.Configs) < 3 {
		return ""
	}
	headings := []string{"mean"}
	var columns [][]studies.Difference
	for _, row := range s.Leading() {
		headings, columns = append(headings, ">"+row.Config, ""), append(columns, studies.Against(s.Comparison, row))
	}
	grid := text.NewGrid(headings...)
	for i, base := range columns[0] {
		cells := []string{base.Metric}
		for _, column := range columns {
			verdict := ""
			if column[i].Clear() {
				verdict = column[i].Verdict
			}
			cells = append(cells, studies.Format(base.Metric, column[i].Mean), verdict)
		}
		if headline(s, base.Metric) {
			grid.Add(cells...)
		}
	}
	return grid.String()
}

// describeDifferences sets one configuration beside the baseline.
func describeDifferences(s *studies.Study, title string, like studies.Difference) string {
	grid := text.NewGrid(title, ">"+s.Comparison[0].Config, ">"+like.Config, ">difference", "95% interval", "verdict")
	add := func(label string, d studies.Difference) {
		verdict := cmp.Or(d.Verdict, "no verdict")
		if d.Note != "" {
			verdict += ", but " + d.Note
		}
		grid.Add(label, studies.Format(d.Metric, d.Baseline), studies.Format(d.Metric, d.Mean), studies.Signed(d.Metric, d.Difference), d.Range(), verdict)
	}
	hidden := 0
	for _, d := range studies.Against(s.Comparison, like) {
		if headline(s, d.Metric) || d.Clear() || d.Verdict == "" && d.Difference != 0 {
			add(d.Metric, d)
		} else {
			hidden++
		}
	}
	groups := studies.Against(s.Breakdown, like)
	all := len(groups)
	groups = slices.DeleteFunc(groups, func(d studies.Difference) bool { return d.Metric != studies.WaitMean && d.Verdict != studies.Worse })
	if len(groups) > shownGroups {
		rank := map[string]int{studies.Worse: -2, studies.Higher: -1}
		slices.SortStableFunc(groups, func(a, b studies.Difference) int {
			return cmp.Or(cmp.Compare(rank[a.Verdict], rank[b.Verdict]), cmp.Compare(b.Difference, a.Difference))
		})
		groups = groups[:shownGroups]
	}
	for _, d := range groups {
		add(fmt.Sprintf("%s, %s %s", d.Metric, d.By, d.Group), d)
	}
	lines := grid.String()
	if hidden > 0 && s.Interval == "" {
		lines += fmt.Sprintf("No difference in %s.\n", text.Plural(hidden, "other metric"))
	} else if hidden > 0 {
		lines += fmt.Sprintf("No clear difference in %s.\n", text.Plural(hidden, "other metric"))
	}
	if all > 2*shownGroups {
		lines += "These queues and sizes fare worst. The table breakdown has them all.\n"
	}
	return lines
}
