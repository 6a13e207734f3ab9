package scenario

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/traces"
)

const movedAdvice = "give --inputs the folder or the file where it is now"

// Paths lists the files and folders that the source names.
func (s Source) Paths() []string {
	paths := slices.Concat(s.Fleet, s.Trace, s.Queues, s.Speeds)
	if s.Mapping != "" {
		paths = append(paths, s.Mapping)
	}
	return paths
}

// withPaths returns the source with each of its paths replaced.
func (s Source) withPaths(replace func(path string) (string, error)) (_ Source, err error) {
	s.Fleet, s.Trace, s.Queues, s.Speeds = slices.Clone(s.Fleet), slices.Clone(s.Trace), slices.Clone(s.Queues), slices.Clone(s.Speeds)
	for _, paths := range [][]string{s.Fleet, s.Trace, s.Queues, s.Speeds} {
		for i, path := range paths {
			if paths[i], err = replace(path); err != nil {
				return s, err
			}
		}
	}
	if s.Mapping != "" {
		s.Mapping, err = replace(s.Mapping)
	}
	return s, err
}

// find returns a place that holds what a file, or a folder of parts, held in the run.
func (s Spec) find(ctx context.Context, stored string) (string, error) {
	problem := fmt.Errorf("the input %s is no longer there: %s", stored, movedAdvice)
	explained := false
	for _, place := range s.Home.Places(stored) {
		if _, err := os.Stat(place); err != nil {
			continue
		}
		mismatch := s.compare(ctx, stored, place)
		switch {
		case mismatch == nil || ctx.Err() != nil:
			return place, ctx.Err()
		case place == stored:
			problem, explained = fmt.Errorf("%w: restore it, give --inputs a copy of it as it was, or repeat the run", mismatch), true
		case !explained && filepath.Base(place) == filepath.Base(stored):
			problem, explained = fmt.Errorf("the input %s is no longer there, and %s has other contents: %s", stored, place, movedAdvice), true
		}
	}
	if isPipe(stored) {
		return stored, nil // It can be read only once, so its hash is checked afterwards.
	}
	return "", problem
}

// compare names the first of the files read from a stored path that is not the same under another.
func (s Spec) compare(ctx context.Context, stored, place string) error {
	for _, file := range s.Inputs {
		part, under := strings.CutPrefix(file.Path, stored)
		if !under || part != "" && !strings.ContainsAny(part[:1], `/\`) {
			continue
		}
		hash, err := hashOf(ctx, place+part)
		if err != nil {
			return err
		}
		if hash != file.SHA256 {
			return fmt.Errorf("%s has changed since the run", place+part)
		}
	}
	return nil
}

func hashOf(ctx context.Context, path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a file that can be read again", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	// Closing the file is what ends the copy, if the user interrupts it.
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}

func isPipe(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&fs.ModeNamedPipe != 0
}

// newInput returns a file that was read now and not in the run, such as a part added to a folder.
func newInput(before, after []traces.File) (string, bool) {
	known := map[string]int{}
	for _, file := range before {
		known[file.SHA256]++
	}
	for _, file := range after {
		if known[file.SHA256] == 0 {
			return file.Path, true
		}
		known[file.SHA256]--
	}
	return "", false
}
