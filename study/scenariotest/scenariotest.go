// Package scenariotest reads the scenarios of tests from tables and files.
package scenariotest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/traces"
)

// Tables returns a scenario of nodes.csv, jobs.csv and speeds.csv, which may be empty. Spaces part their rows.
func Tables(t testing.TB, configuration, nodes, jobs, speeds string) policytest.Scenario {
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
func Files(t testing.TB, configuration string, sources traces.Sources) policytest.Scenario {
	t.Helper()
	if _, err := os.Stat(sources.Trace[0]); err != nil {
		t.Skip(err)
	}
	in, err := traces.Load(t.Context(), sources)
	if err != nil {
		t.Fatal(err)
	}
	return policytest.Scenario{Registry: builtin.Registry(), Config: configuration, Nodes: in.Nodes, Jobs: in.Jobs, Speeds: in.Speeds}
}
