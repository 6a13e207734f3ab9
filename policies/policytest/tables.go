package policytest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/traces"
)

// Tables returns a scenario of nodes.csv, jobs.csv and speeds.csv, which may be empty. Spaces part their rows.
func Tables(t testing.TB, configuration, nodes, jobs, speeds string) Scenario {
	t.Helper()
	save := func(rows string) []string {
		if rows == "" {
			return nil
		}
		path := filepath.Join(t.TempDir(), "table.csv")
		if err := os.WriteFile(path, []byte(strings.Join(strings.Fields(rows), "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		return []string{path}
	}
	return Files(t, configuration, traces.Sources{Fleet: save(nodes), Trace: save(jobs), Speeds: save(speeds)})
}

// Files returns a scenario of files. The test is skipped if the trace's is absent, as a public one may be.
func Files(t testing.TB, configuration string, sources traces.Sources) Scenario {
	t.Helper()
	if _, err := os.Stat(sources.Trace[0]); err != nil {
		t.Skip(err)
	}
	in, err := traces.Load(t.Context(), sources)
	if err != nil {
		t.Fatal(err)
	}
	return Scenario{Registry: builtin.Registry(), Config: configuration, Nodes: in.Nodes, Jobs: in.Jobs, Speeds: in.Speeds}
}

// WantStays runs the scenario and compares its stays, as in "a x 0-10 suspended, b x 10-15, a y 10-30".
func (s Scenario) WantStays(t testing.TB, want string) {
	t.Helper()
	record := s.Run(t)
	var stays []string
	for _, stay := range record.Stays {
		text := fmt.Sprintf("%s %s %g-%g %s", record.World.Jobs[stay.Job].Name, s.Nodes[stay.Node].Name, stay.Start.Seconds(), stay.End.Seconds(), stay.Outcome)
		stays = append(stays, strings.TrimSuffix(text, " completed"))
	}
	if got := strings.Join(stays, ", "); got != want {
		t.Errorf("stays:\n got %s\nwant %s", got, want)
	}
}

// MeanCompletion returns the mean of the jobs' seconds from submit to end, in one run.
func (s Scenario) MeanCompletion(t testing.TB) (mean float64) {
	t.Helper()
	record, err := s.Try(t)
	if err != nil {
		t.Fatal(err)
	}
	for j, job := range record.Jobs {
		mean += (job.End - record.World.Jobs[j].Submit).Seconds() / float64(len(record.Jobs))
	}
	return mean
}
