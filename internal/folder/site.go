package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// A site is the hidden folder beside a target in which its draft is built:
//
//	.NAME.scoria/lock     held by the one command that may write NAME
//	.NAME.scoria/draft    the new folder, or rubbish
//	.NAME.scoria/earlier  the folder being replaced, for the instant between two renames
//	.NAME.scoria/kept     work in progress, which stays until a draft is published
//
// The system drops the lock of a process that is killed, so the next command
// knows that what it finds there is left over.
type site struct {
	target, dir string
	lock        *flock.Flock
}

func (s *site) draft() string   { return filepath.Join(s.dir, "draft") }
func (s *site) earlier() string { return filepath.Join(s.dir, "earlier") }
func (s *site) kept() string    { return filepath.Join(s.dir, "kept") }

func claim(path string) (*site, error) {
	target, err := resolve(path)
	if err != nil {
		return nil, err
	}
	s := &site{target: target, dir: filepath.Join(filepath.Dir(target), "."+filepath.Base(target)+".scoria")}
	s.lock = flock.New(filepath.Join(s.dir, "lock"))
	locked, err := s.tryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot create %s: %w", path, err)
	}
	if !locked {
		return nil, fmt.Errorf("another scoria command is writing %s: wait for it, or choose another --out", path)
	}
	if err := s.tidy(); err != nil {
		s.release()
		return nil, fmt.Errorf("cannot clear up after an interrupted command: %w", err)
	}
	return s, nil
}

func (s *site) tryLock() (bool, error) {
	if err := os.MkdirAll(s.dir, 0o777); err != nil {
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

// tidy discards the draft. An earlier result that was moved aside goes back, or
// is discarded too if its replacement arrived.
func (s *site) tidy() error {
	if err := os.RemoveAll(s.draft()); err != nil || !exists(s.earlier()) {
		return err
	}
	if !exists(s.target) {
		return os.Rename(s.earlier(), s.target)
	}
	// Renamed first, so that a half-deleted folder is never put back.
	if err := os.Rename(s.earlier(), s.draft()); err != nil {
		return err
	}
	return os.RemoveAll(s.draft())
}

func (s *site) publish() error {
	if err := os.Rename(s.target, s.earlier()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(s.draft(), s.target); err != nil {
		return err
	}
	_ = os.RemoveAll(s.kept()) // the result is in place, whatever becomes of this
	return nil
}

// release reports nothing, since the next claim clears up whatever is left.
func (s *site) release() {
	if !s.lock.Locked() {
		return
	}
	_ = s.tidy()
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

// resolve returns an absolute path, with no symbolic link if it exists.
func resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if resolved, linkErr := filepath.EvalSymlinks(path); linkErr == nil {
		path = resolved
	}
	return path, err
}

func within(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}
