package sim_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/scoria-sim/scoria/internal/config"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/sim"
)

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func scheduler(t testing.TB, text string) sim.Scheduler {
	t.Helper()
	return must(config.Parse("test", []byte(text), builtin.Registry()).Scheduler())(t)
}

// transcript returns the stays as the lines of an expected.csv.
func transcript(record *sim.Record) []string {
	seconds := func(t sim.Time) string { return strconv.FormatFloat(t.Seconds(), 'f', -1, 64) }
	var lines []string
	for _, stay := range record.Stays {
		lines = append(lines, fmt.Sprintf("%s,%s,%s,%s,%s",
			record.World.Jobs[stay.Job].PodName(int(stay.Role), int(stay.Pod)),
			record.World.Nodes[stay.Node].Name, seconds(stay.Start), seconds(stay.End), stay.Outcome))
	}
	return lines
}

func requireSame(t testing.TB, what string, got, want []string) {
	t.Helper()
	for i := range max(len(got), len(want)) {
		if i >= len(got) || i >= len(want) || got[i] != want[i] {
			t.Fatalf("%s: line %d differs:\n got %q\nwant %q", what, i+1, got[i:min(i+3, len(got))], want[i:min(i+3, len(want))])
		}
	}
}
