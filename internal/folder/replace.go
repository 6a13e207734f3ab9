package folder

import (
	"errors"
	"fmt"
	"io"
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
	if err := replaceFile(filepath.Join(s.target, Report), s.draft(), write); err != nil {
		return fmt.Errorf("cannot write the report of %s: %w", f.Path, Cause(err))
	}
	return nil
}

// ReplaceFile writes a file that is in no folder of results, whole or not at all.
// One that exists keeps its mode and group, and a symbolic link stays a link.
func ReplaceFile(path string, write func(io.Writer) error) error {
	target, err := resolve(path)
	if err == nil {
		err = replaceFile(target, partialName(target), write)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, Cause(err))
	}
	return nil
}

// CheckWritable fails if [ReplaceFile] could not even begin. Call it before the work.
func CheckWritable(path string) error {
	target, err := resolve(path)
	if err != nil {
		return err
	}
	out, err := createLike(target, partialName(target))
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, Cause(err))
	}
	return errors.Join(out.Close(), os.Remove(out.Name()))
}

func partialName(target string) string { return fmt.Sprintf("%s.%d.partial", target, os.Getpid()) }

func replaceFile(target, partial string, write func(io.Writer) error) error {
	out, err := createLike(target, partial)
	if err != nil {
		return err
	}
	_, err = writeTo(out, write)
	err = errors.Join(err, out.Sync(), out.Close())
	if err == nil {
		err = os.Rename(partial, target)
	}
	if err != nil {
		_ = os.Remove(partial) // the first failure is the one to report
	}
	return err
}

// createLike creates a file that nobody can open who could not open the model, if that exists.
func createLike(model, path string) (*os.File, error) {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	info, err := os.Stat(model)
	if err != nil {
		return os.OpenFile(path, flags, 0o666)
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not an ordinary file")
	}
	out, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return nil, err
	}
	mode := info.Mode().Perm()
	if copyGroup(out, info) != nil {
		mode &^= 0o070 // those rights were meant for another group
	}
	_ = out.Chmod(mode) // some file systems have no modes, and the file is private without it
	return out, nil
}
