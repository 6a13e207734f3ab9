package folder

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// WriteReport adds the file [Report] or replaces it, whole or not at all.
func (f *Folder) WriteReport(write func(io.Writer) error) error {
	s, err := claim(f.Path)
	if err != nil {
		return err
	}
	defer s.release()
	draft := filepath.Join(s.draft(), Report)
	if _, err := writeFile(draft, write); err != nil {
		return fmt.Errorf("cannot write the report of %s: %w", f.Path, err)
	}
	return os.Rename(draft, filepath.Join(s.target, Report))
}

// Untouched reports whether the folder holds only what Scoria wrote, as it wrote it.
func (f *Folder) Untouched() bool {
	touched := errors.New("touched")
	return nil == fs.WalkDir(os.DirFS(f.Path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || unlisted(name) {
			return err
		}
		i := f.index(name)
		if i < 0 {
			return touched
		}
		data, err := os.ReadFile(filepath.Join(f.Path, name))
		sum := newChecksum()
		if sum.Write(data); sum.Sum32() != f.manifest.Files[i].CRC32C {
			return touched
		}
		return err
	})
}

// unlisted reports whether a file may be in a folder without being in its manifest.
func unlisted(name string) bool {
	return name == manifestName || name == Report || filepath.Base(name) == ".DS_Store"
}
