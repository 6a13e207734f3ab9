package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
)

const siteName = ".scoria"

// A site is the hidden folder in which a target's draft is built. It holds:
//
//	lock   held by the one command that may write the target
//	draft  the new folder, or rubbish
//	ready  the new folder once it is whole, while its files move into the target
//	kept   work in progress, which stays until a draft is published
//
// A folder that exists is never itself replaced, since it may be a mount point,
// and its mode and group are the user's choice. Its site is inside it, as
// NAME/.scoria, and so is as private as it is. The site of a new folder is
// beside it, as .NAME.scoria.
//
// The system drops the lock of a process that is killed, so the next command
// knows that what it finds there is left over.
type site struct {
	target, dir string
	lock        *flock.Flock
}

func (s *site) draft() string { return filepath.Join(s.dir, "draft") }
func (s *site) ready() string { return filepath.Join(s.dir, "ready") }
func (s *site) kept() string  { return filepath.Join(s.dir, "kept") }

func siteOf(target string) string {
	if isDir(target) {
		return filepath.Join(target, siteName)
	}
	return filepath.Join(filepath.Dir(target), "."+filepath.Base(target)+siteName)
}

func claim(path string) (*site, error) {
	target, err := resolve(path)
	if err != nil {
		return nil, err
	}
	s := &site{target: target, dir: siteOf(target)}
	s.lock = flock.New(filepath.Join(s.dir, "lock"))
	locked, err := s.tryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, Cause(err))
	}
	// The site moves when another command creates the target.
	if !locked || s.dir != siteOf(target) {
		s.release()
		return nil, fmt.Errorf("another scoria command is writing %s: wait for it, or choose another --out", path)
	}
	err = os.RemoveAll(s.draft())
	if err == nil && exists(s.ready()) {
		err = s.moveIn()
	}
	if err != nil {
		s.release()
		return nil, fmt.Errorf("cannot clear up after an interrupted command: %w", err)
	}
	return s, nil
}

func (s *site) tryLock() (bool, error) {
	if err := os.MkdirAll(s.dir, 0o777); errors.Is(err, fs.ErrExist) && !exists(s.dir) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	// A command that is just finishing removes the site, with the lock in it.
	locked, err := s.lock.TryLock()
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if !locked {
		return false, err
	}
	held, err := s.lock.Stat()
	if current, _ := os.Stat(s.lock.Path()); err != nil || !os.SameFile(held, current) {
		return false, errors.Join(err, s.lock.Unlock())
	}
	return true, nil
}

// release reports nothing, since the next claim clears up whatever is left.
func (s *site) release() {
	if !s.lock.Locked() {
		return
	}
	_ = os.RemoveAll(s.draft())
	stillThere := os.Remove(s.lock.Path()) != nil // Windows keeps a file that is open
	_ = s.lock.Unlock()
	if stillThere {
		_ = os.Remove(s.lock.Path())
	}
	_ = os.Remove(s.dir)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// resolve returns an absolute path, with no symbolic link if it exists.
func resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if resolved, linkErr := filepath.EvalSymlinks(path); linkErr == nil {
		path = resolved
	}
	return path, err
}

// Within reports whether a path is an existing folder, or is inside it.
func Within(dir, path string) bool {
	outer, err := os.Stat(dir)
	path, pathErr := resolve(path)
	// Names are not enough: a disk may ignore case, or be mounted twice.
	return err == nil && pathErr == nil && slices.ContainsFunc(ancestors(path), func(above string) bool {
		info, err := os.Stat(above)
		return err == nil && os.SameFile(info, outer)
	})
}

// Cause drops an error's path, for one that is hidden and means nothing to the user.
func Cause(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	if failed, ok := errors.AsType[*os.LinkError](err); ok {
		return failed.Err
	}
	return err
}
