package table

import (
	"strings"
	"testing"
)

func named(names ...string) Table {
	t := Table{Name: "curve", Rows: 1}
	for _, name := range names {
		t.Columns = append(t.Columns, Int(name, func(int) int64 { return 1 }))
	}
	return t
}

func TestSelectingColumns(t *testing.T) {
	table := named("nodes", "wait.mean", "wait_p95", "waiting", "cost", "cost.gpu")
	for asked, want := range map[string]string{
		"wait nodes":    "wait.mean wait_p95 nodes",
		"cost":          "cost",
		"wait_p95 wait": "wait_p95 wait.mean",
		"all":           strings.Join(table.Names(), " "),
	} {
		if got, err := table.Select(strings.Fields(asked)); err != nil || strings.Join(got.Names(), " ") != want {
			t.Errorf("%s: got %v, %v", asked, got.Names(), err)
		}
	}
	if _, err := table.Select([]string{"wai"}); err == nil || !strings.Contains(err.Error(), "it has nodes, wait.mean") {
		t.Errorf("got %v", err)
	}
}

func TestATerminalGetsTheColumnsThatFit(t *testing.T) {
	table := named("nodes", "first", "second", "third", "wait.max")
	for width, want := range map[int]string{5: "nodes wait.max", 29: "nodes first wait.max", 30: "nodes first second wait.max"} {
		fitted, others := table.Fit(width, []string{"wait.max"})
		if got := strings.Join(fitted.Names(), " "); got != want || len(others)+len(fitted.Columns) != len(table.Columns) {
			t.Errorf("at %d: got %s, without %v", width, got, others)
		}
		if header, _, _ := strings.Cut(printed(t, fitted, Aligned), "\n"); len(header) > max(width, len("nodes  wait.max")) {
			t.Errorf("at %d: got %q", width, header)
		}
	}
}
