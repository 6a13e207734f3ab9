package view

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/study/experiment"
)

func TestATerminalAndAPageEachGetTheirColumns(t *testing.T) {
	table := NewTable("Queues", "queue", "queue", ">p95|95th percentile", "bar|", "|Cause", "remarks")
	table.AddFigures("wait.mean", ">a|b")
	table.Shown, table.Pick, table.Source = 1, "worst served", "by_queue"
	table.Add("q\x1b", "1m", "##", "full", "", "5s", "1")
	table.Add("r", "2m", "#", "full", "", "6s", "2")
	want := "queue  p95  bar  wait.mean  >a|b\nq\\x1b   1m  ##          5s     1\n" +
		"These are the 1 worst served of 2 queues. The table by_queue has them all.\n"
	if got := table.Text(); got != want {
		t.Errorf("the terminal has\n%swant\n%s", got, want)
	}
	var titles []string
	for _, c := range table.With(func(c Column) string { return c.Title }).Columns {
		titles = append(titles, c.Title)
	}
	if want := []string{"Queue", "95th percentile", "Cause", "Mean wait", ">a|b"}; !slices.Equal(titles, want) {
		t.Errorf("the page has %q, want %q", titles, want)
	}
}

func TestTheLongestWaitAndJobsThatNeverRanAreBothShown(t *testing.T) {
	var users []results.Group
	for i := range 9 {
		users = append(users, results.Group{Name: fmt.Sprint("u", i), Wait: results.Waits{Mean: float64(i)}, NeverRan: max(0, 5-i)})
	}
	var shown []string
	table := Run{Summary: &results.Summary{Users: users}}.UserTable()
	for _, row := range table.Rows[:table.Shown] {
		shown = append(shown, row[0])
	}
	if want := []string{"u8", "u7", "u0"}; !slices.Equal(shown, want) {
		t.Errorf("got %q, want %q", shown, want)
	}
}

func TestAComparisonShowsOnlyWhatIsNews(t *testing.T) {
	study := &experiment.Study{Design: experiment.Design{Kind: experiment.Compare}}
	for _, config := range []string{"old", "new"} {
		for name, verdict := range map[string]string{
			"wait.mean": experiment.Unclear, "wait.p99": experiment.Worse, "stranded.cpu": experiment.Better,
			"jct.p50": experiment.Better, "stranded.pods": experiment.Better, "imbalance.cpu": experiment.Worse, "evictions": experiment.Unclear,
		} {
			study.Comparison = append(study.Comparison, experiment.Difference{Config: config, Metric: name, Verdict: verdict})
		}
	}
	shown := regexp.MustCompile(`(?m)^([a-z]\S+) +0`).FindAllStringSubmatch(NewStudy(study).Page().Text(""), -1)
	var names []string
	for _, match := range shown {
		names = append(names, match[1])
	}
	if slices.Sort(names); !slices.Equal(names, []string{"stranded.cpu", "wait.mean", "wait.p99"}) {
		t.Errorf("the terminal has %q", names)
	}
}
