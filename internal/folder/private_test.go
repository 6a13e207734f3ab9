//go:build unix

package folder

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// restrict gives a path a mode and, if the test may, another group.
func restrict(t *testing.T, path string, mode os.FileMode) os.FileInfo {
	t.Helper()
	if os.Geteuid() == 0 {
		must(t, os.Chown(path, -1, 4321))
	}
	must(t, os.Chmod(path, mode))
	info, err := os.Stat(path)
	must(t, err)
	return info
}

func wantAccess(t *testing.T, path string, want os.FileInfo) os.FileInfo {
	t.Helper()
	got, err := os.Stat(path)
	must(t, err)
	if got.Mode() != want.Mode() || got.Sys().(*syscall.Stat_t).Gid != want.Sys().(*syscall.Stat_t).Gid {
		t.Errorf("%s has the mode %v, want %v in the same group", path, got.Mode(), want.Mode())
	}
	return got
}

// That is also what a mount point needs, and a folder under one that is read-only.
func TestAFolderThatExistsIsFilledWithNothingWrittenOutsideIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "private")
	must(t, os.MkdirAll(filepath.Join(path, "lost+found"), 0o700))
	before := restrict(t, path, 0o710|os.ModeSetgid)
	for _, label := range []string{"first", "second"} {
		draft := drafted(t, path, label)
		if beside, _ := os.ReadDir(filepath.Dir(path)); len(beside) != 1 || !Within(path, draft.Kept()) {
			t.Errorf("work in progress is outside the folder: %v, %s", beside, draft.Kept())
		}
		must(t, draft.Commit(t.Context(), "test", label))
		draft.Close()
		wantWhole(t, path, label)
		if !os.SameFile(wantAccess(t, path, before), before) || !isDir(filepath.Join(path, "lost+found")) {
			t.Error("the folder was replaced")
		}
	}
}

func TestAFileThatIsReplacedStaysPrivateAndLinked(t *testing.T) {
	dir := t.TempDir()
	path, link := filepath.Join(dir, "jobs.csv"), filepath.Join(dir, "link.csv")
	must(t, errors.Join(os.WriteFile(path, []byte("old"), 0o666), os.Symlink(path, link)))
	before := restrict(t, path, 0o640)
	for _, c := range []struct {
		failure error
		want    string
	}{{syscall.ENOSPC, "old"}, {nil, "new"}} {
		err := ReplaceFile(link, func(w io.Writer) error {
			wantAccess(t, partialName(path), before)
			_, err := io.Copy(w, strings.NewReader("new"))
			return errors.Join(err, c.failure)
		})
		got, _ := os.ReadFile(path)
		if left, _ := os.ReadDir(dir); !errors.Is(err, c.failure) || string(got) != c.want || len(left) != 2 {
			t.Errorf("got %q among %v, and %v; want %q", got, left, err, c.want)
		}
		wantAccess(t, path, before)
	}
}
