package explain

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/must"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/traces"
)

const reference = "../../sim/testdata/reference/"

// Text is package terminal's, which imports this one. terminal_test.go sets it.
var Text func(Report, int) string

// cases returns the reference cases that match a pattern.
func cases(t *testing.T, pattern string) []string {
	t.Helper()
	found := must.Get(filepath.Glob(reference + pattern))(t)
	if len(found) == 0 {
		t.Fatalf("no reference case matches %s", pattern)
	}
	return found
}

// inputs writes files, given as names and contents by turns, and returns their folder.
func inputs(t *testing.T, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		if err := os.WriteFile(filepath.Join(dir, files[i]), []byte(files[i+1]), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// store runs the inputs in a folder, and saves the run.
func store(t *testing.T, dir string, registry policies.Registry, options scenario.Options) *folder.Folder {
	t.Helper()
	files := func(pattern string) []string { return must.Get(filepath.Glob(filepath.Join(dir, pattern)))(t) }
	source := scenario.Source{Sources: traces.Sources{Fleet: files("nodes.*"), Trace: files("jobs.*"), Queues: files("queues.*")}}
	run := scenario.Run{
		Workload: must.Get(scenario.Load(t.Context(), source))(t),
		Config:   must.Get(builtin.Formats.Load(cmp.Or(files("scheduler.conf")...), registry))(t),
		Options:  options,
	}
	out := filepath.Join(t.TempDir(), "run")
	draft := must.Get(folder.Create(out, false))(t)
	defer draft.Close()
	must.Get(run.Save(t.Context(), draft, must.Get(run.Simulate(t.Context(), nil))(t)))(t)
	return must.Get(folder.Open(out))(t)
}

func replayWith(t *testing.T, dir string, registry policies.Registry, seed *uint64) *Replay {
	t.Helper()
	return must.Get(Open(t.Context(), store(t, dir, registry, scenario.Options{Grace: 30 * sim.Second, Seed: seed}), registry))(t)
}

func replay(t *testing.T, dir string) *Replay {
	t.Helper()
	return replayWith(t, dir, builtin.Registry(), nil)
}
