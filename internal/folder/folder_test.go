package folder

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/scoria-sim/scoria/internal/table"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}

func labelled(label string) table.Table {
	return table.Table{Name: "t", Rows: 1, Columns: []table.Column{table.Text("label", func(int) string { return label })}}
}

func save(ctx context.Context, path, label string, force bool) error {
	draft, err := Create(path, force)
	if err != nil {
		return err
	}
	defer draft.Close()
	if err := draft.WriteTables(ctx, labelled(label)); err != nil {
		return err
	}
	return draft.Commit(ctx, "test", label)
}

func saved(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "parent", "out")
	must(t, save(t.Context(), path, "first", false))
	return path
}

// wantWhole checks that a folder is from one save and has nothing beside it.
func wantWhole(t *testing.T, path, label string) {
	t.Helper()
	f, err := Open(path)
	must(t, err)
	read, err := f.Table("t")
	must(t, err)
	var details string
	must(t, f.Details(&details))
	if got := read.Columns[0].Text(0); got != label || details != label {
		t.Errorf("the table is from %q and the manifest from %q, want %q", got, details, label)
	}
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 || exists(filepath.Join(path, siteName)) {
		t.Errorf("left behind: %v", entries)
	}
}

func TestReplacesOnlyWithForce(t *testing.T) {
	path := saved(t)
	wantError(t, save(t.Context(), path, "second", false), "--force")
	wantWhole(t, path, "first")
	must(t, os.WriteFile(filepath.Join(path, Report), nil, 0o666))
	must(t, save(t.Context(), path+string(filepath.Separator), "second", true))
	wantWhole(t, path, "second")
}

func TestNeverReplacesWhatIsNotScorias(t *testing.T) {
	for name, want := range map[string]string{"notes.txt": "has no manifest.json", manifestName: "another program's"} {
		path := t.TempDir()
		must(t, os.WriteFile(filepath.Join(path, name), []byte(`{"format": "1.0"}`), 0o666))
		wantError(t, save(t.Context(), path, "x", true), want)
		wantError(t, save(t.Context(), filepath.Join(path, name), "x", true), "is a file")
	}
	path := saved(t)
	must(t, os.WriteFile(filepath.Join(path, "notes.txt"), nil, 0o666))
	wantError(t, save(t.Context(), path, "second", true), "notes.txt, which Scoria did not write")
	wantWhole(t, path, "first")
}

func TestTakesAnEmptyFolderUnlessItFillsMeanwhile(t *testing.T) {
	path := t.TempDir()
	must(t, save(t.Context(), path, "first", false))
	wantWhole(t, path, "first")

	path = t.TempDir()
	draft, err := Create(path, true)
	must(t, err)
	defer draft.Close()
	must(t, os.WriteFile(filepath.Join(path, "notes.txt"), nil, 0o666))
	wantError(t, draft.Commit(t.Context(), "test", nil), "will not be replaced")
}

func TestInterruptionAndFullDiskKeepTheEarlierResult(t *testing.T) {
	path := saved(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := save(ctx, path, "second", true); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantWhole(t, path, "first")

	draft, err := Create(path, true)
	must(t, err)
	_, err = draft.write("f", func(io.Writer) error { return syscall.ENOSPC })
	wantError(t, err, "nothing was saved")
	draft.Close()
	wantWhole(t, path, "first")
}

func TestForceDeletesNoFileThatWasEdited(t *testing.T) {
	for _, name := range []string{"t.arrow", "inputs/jobs.csv"} {
		path := filepath.Join(t.TempDir(), "out")
		draft := drafted(t, path, "first", "inputs/jobs.csv")
		must(t, draft.Commit(t.Context(), "test", "first"))
		draft.Close()

		// The edit comes once during the work, and is then there before it.
		draft = drafted(t, path, "second")
		must(t, os.WriteFile(filepath.Join(path, name), []byte("FIRST"), 0o666))
		wantError(t, draft.Commit(t.Context(), "test", "second"), "has changed since Scoria wrote it")
		draft.Close()
		_, err := Create(path, true)
		wantError(t, err, filepath.FromSlash(name)+" has changed")

		must(t, os.Remove(filepath.Join(path, name)))
		must(t, save(t.Context(), path, "third", true))
		wantWhole(t, path, "third")
		if exists(filepath.Join(path, "inputs", "jobs.csv")) {
			t.Error("a file of the earlier results is left")
		}
	}
}

// drafted returns a draft with a table and the named files, all of which hold the label.
func drafted(t *testing.T, path, label string, names ...string) *Draft {
	t.Helper()
	draft, err := Create(path, true)
	must(t, err)
	t.Cleanup(draft.Close)
	must(t, draft.WriteTables(t.Context(), labelled(label)))
	for _, name := range names {
		must(t, draft.WriteFile(name, []byte(label)))
	}
	return draft
}

func TestAReplacementThatIsCutShortAnywhereLeavesAWholeFolder(t *testing.T) {
	const ready = siteName + "/ready"
	// Each step is a rename, or a removal if it has nowhere to go.
	steps := [][2]string{
		{siteName + "/draft", ready}, {"old.conf"}, {"t.arrow"}, {manifestName},
		{ready + "/new.conf", "new.conf"}, {ready + "/t.arrow", "t.arrow"}, {ready + "/" + manifestName, manifestName},
	}
	for done := range len(steps) + 1 {
		path, next := filepath.Join(t.TempDir(), "out"), filepath.Join(t.TempDir(), "next")
		for dir, names := range map[string][2]string{path: {"first", "old.conf"}, next: {"second", "new.conf"}} {
			draft := drafted(t, dir, names[0], names[1])
			must(t, draft.Commit(t.Context(), "test", names[0]))
			draft.Close()
		}
		must(t, os.CopyFS(filepath.Join(path, siteName, "draft"), os.DirFS(next)))
		for _, step := range steps[:done] {
			if step[1] == "" {
				must(t, os.Remove(filepath.Join(path, step[0])))
			} else {
				must(t, os.Rename(filepath.Join(path, step[0]), filepath.Join(path, step[1])))
			}
		}
		if done == 0 {
			wantError(t, save(t.Context(), path, "third", false), "--force")
			wantWhole(t, path, "first")
			continue
		}
		wantWhole(t, path, "second")
		if exists(filepath.Join(path, "old.conf")) || !exists(filepath.Join(path, "new.conf")) {
			t.Errorf("after %d steps, the files of the two results are mixed", done)
		}
	}
}

func TestOneWriterAtATime(t *testing.T) {
	path := saved(t)
	draft, err := Create(path, true)
	must(t, err)
	wantError(t, save(t.Context(), path, "second", true), "another scoria command")
	draft.Close()

	var writers sync.WaitGroup
	var inside atomic.Int32
	for range 4 {
		writers.Go(func() {
			for range 100 {
				draft, err := Create(path, true)
				if err != nil {
					wantError(t, err, "another scoria command")
					continue
				}
				if inside.Add(1) > 1 {
					t.Error("two drafts at once")
				}
				if err := errors.Join(draft.WriteTables(t.Context(), labelled("first")), draft.Commit(t.Context(), "test", "first")); err != nil {
					t.Error(err)
				}
				inside.Add(-1)
				draft.Close()
			}
		})
	}
	writers.Wait()
	must(t, save(t.Context(), path, "last", true))
	wantWhole(t, path, "last")
}

func TestDamageIsNamed(t *testing.T) {
	replace := func(old, new string) func(string) string {
		return func(s string) string { return strings.Replace(s, old, new, 1) }
	}
	halve := func(s string) string { return s[:len(s)/2] }
	for _, c := range []struct {
		file   string
		damage func(string) string
		want   string
	}{
		{"t.arrow", halve, "is damaged: t.arrow has"},
		{"t.arrow", replace("first", "fIrst"), "t.arrow has changed"},
		{manifestName, replace("t.arrow", "u.arrow"), "u.arrow is missing"},
		{manifestName, halve, "is damaged"},
		{manifestName, replace(`"format": 1`, `"format": 2, "files": 7`), "newer Scoria, in format 2"},
	} {
		path := saved(t)
		data, err := os.ReadFile(filepath.Join(path, c.file))
		must(t, err)
		must(t, os.WriteFile(filepath.Join(path, c.file), []byte(c.damage(string(data))), 0o666))
		f, err := Open(path)
		if err == nil {
			_, err = f.Table("t")
		}
		wantError(t, err, c.want)
	}
}
