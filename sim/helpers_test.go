package sim_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/scoria-sim/scoria/internal/must"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/sim"
)

func scheduler(t testing.TB, text string) sim.Scheduler {
	t.Helper()
	return must.Get(builtin.Formats.Parse("test", []byte(text), builtin.Registry()).Scheduler())(t)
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

// fates returns when each job ran or, if it did not finish, why.
func fates(record *sim.Record) (lines []string) {
	for j, job := range record.Jobs {
		line := record.World.Jobs[j].Name
		if job.Start != sim.Never {
			line += fmt.Sprint(" from ", job.Start.Seconds())
		}
		if job.End != sim.Never {
			line += fmt.Sprint(" to ", job.End.Seconds())
		}
		if job.Blocker != nil {
			line += " " + job.Blocker.String()
		}
		lines = append(lines, line)
	}
	return lines
}

func firstDifference(got, want []string) error {
	for i := range max(len(got), len(want)) {
		if i >= len(got) || i >= len(want) || got[i] != want[i] {
			return fmt.Errorf("line %d differs:\n got %q\nwant %q", i+1, got[i:min(i+3, len(got))], want[i:min(i+3, len(want))])
		}
	}
	return nil
}

func requireSame(t testing.TB, what string, got, want []string) {
	t.Helper()
	if err := firstDifference(got, want); err != nil {
		t.Fatalf("%s: %v", what, err)
	}
}
