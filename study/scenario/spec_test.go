package scenario

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// store saves a seeded run under a configuration whose file is then deleted.
func store(t *testing.T, source Source) (Spec, *sim.Record) {
	t.Helper()
	conf, out := filepath.Join(t.TempDir(), "mine.conf"), filepath.Join(t.TempDir(), "out")
	must(t, os.WriteFile(conf, []byte("actions: allocate\ntiers:\n- plugins:\n  - name: gang\n  - name: binpack\n"), 0o666))
	c, err := builtin.Formats.Load(conf, builtin.Registry())
	must(t, err)
	must(t, os.Remove(conf))
	workload, err := Load(t.Context(), source)
	must(t, err)
	run := Run{Workload: workload, Config: c, Options: Options{Seed: new(uint64(1<<64 - 1))}}
	record, err := run.Simulate(t.Context(), nil)
	must(t, err)
	draft, err := folder.Create(out, false)
	must(t, err)
	defer draft.Close()
	_, err = run.Save(t.Context(), draft, record)
	must(t, err)
	f, err := folder.Open(out)
	must(t, err)
	spec, err := ReadSpec(f)
	must(t, err)
	return spec, record
}

func wantSameReplay(t *testing.T, spec Spec, record *sim.Record) {
	t.Helper()
	run, err := spec.Reopen(t.Context(), builtin.Registry())
	must(t, err)
	replay, err := run.Simulate(t.Context(), nil)
	must(t, err)
	if len(record.Stays) == 0 || !slices.Equal(replay.Stays, record.Stays) || run.Config.Name != "mine" {
		t.Errorf("the replay of %q departs from the %d stored stays", run.Config.Name, len(record.Stays))
	}
}

func TestReopenFromAnotherDirectoryUntilAnInputChanges(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("nodes.csv", []byte("name,cpu,memory\na,4,8Gi\nb,4,8Gi\nc,4,8Gi\n"), 0o666))
	must(t, os.WriteFile("jobs.csv", []byte("job,submit,duration,replicas,cpu\nj,0,10,3,3\n"), 0o666))
	spec, record := store(t, Source{Sources: traces.Sources{Fleet: []string{"nodes.csv"}, Trace: []string{"jobs.csv"}}})
	t.Chdir(t.TempDir())
	wantSameReplay(t, spec, record)

	jobs := spec.Source.Trace[0]
	for _, change := range []func() error{
		func() error {
			return os.WriteFile(jobs, []byte("job,submit,duration,replicas,cpu\nj,0,11,3,3\n"), 0o666)
		},
		func() error { return os.Remove(jobs) },
	} {
		must(t, change())
		if _, err := spec.Reopen(t.Context(), builtin.Registry()); err == nil || !strings.Contains(err.Error(), jobs) {
			t.Errorf("got %v, want an error that names %s", err, jobs)
		}
	}
}

func TestReopenDemo(t *testing.T) {
	spec, record := store(t, Source{Demo: true})
	wantSameReplay(t, spec, record)
}

func TestStoredDefaultsOutliveTheProgramsOwn(t *testing.T) {
	const text = "actions: allocate\ntiers:\n- plugins:\n  - name: binpack\n"
	stored := DescribeConfig(builtin.Formats.Parse("old", []byte(text+"    arguments: {binpack.weight: 7}\n"), builtin.Registry()))
	stored.Text = text // as if 7 had been the default
	c, err := stored.Parse(builtin.Registry())
	must(t, err)
	if c.Resolved() != stored.Resolved {
		t.Errorf("got\n%swant\n%s", c.Resolved(), stored.Resolved)
	}
}
