package folder

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Untouched reports whether the folder holds only what Scoria wrote, as it wrote it.
func (f *Folder) Untouched() bool { return f.checkUntouched() == nil }

// Wrote reports whether Scoria wrote a file into its folder, and it has not been edited since.
func Wrote(path string) bool {
	f, err := readManifest(filepath.Dir(path))
	if err != nil {
		return false
	}
	i := f.index(filepath.Base(path))
	if i < 0 {
		return false
	}
	intact, _ := f.intact(f.manifest.Files[i]) // one that cannot be read is not
	return intact
}

// checkUntouched names a file that could not be had again if it were deleted.
func (f *Folder) checkUntouched() error {
	names, err := filesIn(f.Path)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", f.Path, err)
	}
	for _, name := range names {
		if !f.owns(name) {
			return fmt.Errorf("%s holds %s, which Scoria did not write and will not delete: move it, or choose another --out", f.Path, name)
		}
		i := f.index(name)
		if i < 0 {
			continue
		}
		intact, err := f.intact(f.manifest.Files[i])
		if err != nil {
			return err
		}
		if !intact {
			return fmt.Errorf("%s has changed since Scoria wrote it, so it will not be replaced: move or delete it, or choose another --out",
				filepath.Join(f.Path, name))
		}
	}
	return nil
}

// owns reports whether a file is one that Scoria writes in this folder.
func (f *Folder) owns(name string) bool {
	return name == manifestName || name == Report || f.index(name) >= 0
}

func (f *Folder) intact(listed file) (bool, error) {
	in, err := os.Open(filepath.Join(f.Path, listed.Name))
	if err != nil {
		return false, err
	}
	defer func() { _ = in.Close() }()
	sum := newChecksum()
	size, err := io.Copy(sum, in)
	return size == listed.Size && sum.Sum32() == listed.CRC32C, err
}

// filesIn lists the files under a folder, with slashes in their names.
func filesIn(dir string) (names []string, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && incidental(entry):
			return fs.SkipDir
		case !entry.IsDir() && !incidental(entry):
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

// incidental reports whether an entry is a site, or something that a system
// leaves in a folder unasked. It is neither counted nor deleted.
func incidental(entry fs.DirEntry) bool {
	name := entry.Name()
	return name == siteName || name == "lost+found" || name == ".DS_Store"
}
