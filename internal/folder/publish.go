package folder

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// publish puts the draft in its place. A new folder takes one rename, and is not
// forced to disk, since a power cut could lose nothing that was there before.
func (s *site) publish() error {
	if !exists(s.target) {
		if err := os.Rename(s.draft(), s.target); err != nil {
			return err
		}
	} else if err := s.fill(); err != nil {
		return err
	}
	_ = os.RemoveAll(s.kept()) // the result is in place, whatever becomes of this
	return nil
}

// fill touches nothing in the target until the whole draft is on the disk.
func (s *site) fill() error {
	names, err := filesIn(s.draft())
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := syncFile(filepath.Join(s.draft(), name)); err != nil {
			return err
		}
	}
	syncDirs(s.draft(), names)
	if err := os.Rename(s.draft(), s.ready()); err != nil {
		return err
	}
	syncDir(s.dir)
	syncDir(s.target)
	if err := s.moveIn(); err != nil {
		return fmt.Errorf("%w; the new results wait in %s", err, s.ready())
	}
	return nil
}

// moveIn replaces the target's results with those that are ready. Wherever it is
// cut short, calling it again finishes the job: each manifest is the last of its
// folder's files to go, and tells by its place how far the work has come.
func (s *site) moveIn() error {
	if exists(filepath.Join(s.ready(), manifestName)) {
		if err := s.removeEarlier(); err != nil {
			return err
		}
		names, err := filesIn(s.ready())
		if err != nil {
			return err
		}
		if err := s.manifestLast(names, func(name string) error {
			to := filepath.Join(s.target, name)
			return errors.Join(os.MkdirAll(filepath.Dir(to), 0o777), os.Rename(filepath.Join(s.ready(), name), to))
		}); err != nil {
			return err
		}
	}
	return os.RemoveAll(s.ready())
}

// removeEarlier deletes what the target's manifest accounts for, and nothing else.
func (s *site) removeEarlier() error {
	if !exists(filepath.Join(s.target, manifestName)) {
		return nil
	}
	earlier, err := readManifest(s.target)
	if err != nil {
		return err
	}
	names, err := filesIn(s.target)
	if err != nil {
		return err
	}
	return s.manifestLast(names, func(name string) error {
		if !earlier.owns(name) {
			return nil
		}
		err := os.Remove(filepath.Join(s.target, name))
		if dir := filepath.Dir(name); dir != "." {
			_ = os.Remove(filepath.Join(s.target, dir)) // it stays unless it is empty
		}
		return err
	})
}

// manifestLast changes each of the target's files, so that the disk too sees the manifest change last.
func (s *site) manifestLast(names []string, change func(name string) error) error {
	for _, name := range names {
		if name == manifestName {
			continue
		}
		if err := change(name); err != nil {
			return err
		}
	}
	syncDirs(s.target, names)
	defer syncDir(s.target)
	return change(manifestName)
}

// finishInterrupted completes a replacement that was cut short. If it cannot,
// reading the folder fails by itself.
func finishInterrupted(path string) {
	if !isDir(filepath.Join(path, siteName, "ready")) {
		return
	}
	if s, err := claim(path); err == nil {
		s.release()
	}
}

func syncFile(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// syncDirs syncs each folder that has one of the named files.
func syncDirs(root string, names []string) {
	synced := map[string]bool{}
	for _, name := range names {
		if dir := filepath.Dir(name); !synced[dir] {
			synced[dir] = true
			syncDir(filepath.Join(root, dir))
		}
	}
}

// syncDir reports nothing, since Windows and some network file systems cannot do it.
func syncDir(path string) {
	if dir, err := os.Open(path); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
}
