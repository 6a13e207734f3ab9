// Package traces turns files into the fleet, jobs and queues that a simulation
// replays. It also writes them in Scoria's own format, and generates them.
package traces

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/input"
)

// Sources names the files to read, and how. Any list may be empty.
type Sources struct {
	Fleet  []string `json:"fleet,omitempty"`
	Trace  []string `json:"trace,omitempty"`
	Queues []string `json:"queues,omitempty"`
	// DefaultDuration is the run time of jobs whose file gives none. If it is 0,
	// such a job is an error.
	DefaultDuration sim.Time `json:"default_duration_us,omitempty"`
}

// Inputs is what a simulation replays, with an account of where it came from.
type Inputs struct {
	// Nodes are in the order of their files.
	Nodes []sim.NodeSpec
	// Jobs are in order of submit time, then name.
	Jobs   []sim.JobSpec
	Queues []sim.QueueSpec
	// Files has the fleet's files, then the queues', then the trace's.
	Files []File
	// Warnings tell of what was read but may not be what the user meant.
	Warnings []string
}

// A File is the account of one file that was read.
type File struct {
	// Path is absolute.
	Path string `json:"path"`
	// SHA256 is the hash of the file as stored, in hexadecimal.
	SHA256 string `json:"sha256"`
	Format string `json:"format"`
	// Used counts the rows or objects that went into the inputs.
	Used    int    `json:"used"`
	Skipped []Skip `json:"skipped,omitempty"`
}

// A Skip counts the rows or objects that were left out for one reason.
type Skip struct {
	Reason string `json:"reason"`
	Count  int    `json:"count"`
}

// ParseDuration parses a length of time as files may write it: seconds, or such
// as 90s, 1h30m, 2d or 01:30:00.
func ParseDuration(text string) (sim.Time, error) { return cell.Duration(strings.TrimSpace(text)) }

// Load reads the sources, recognising the format of each file by its contents.
func Load(ctx context.Context, sources Sources) (*Inputs, error) {
	l := loader{set: build.NewSet()}
	l.set.DefaultDuration = sources.DefaultDuration
	l.formats = formats(l.set)
	parts := []struct {
		part
		paths []string
	}{{fleet, sources.Fleet}, {queues, sources.Queues}, {trace, sources.Trace}}
	for _, p := range parts {
		for _, path := range p.paths {
			if err := l.read(ctx, p.part, path); err != nil {
				return nil, err
			}
		}
	}
	if err := l.finish(); err != nil {
		return nil, err
	}
	for _, p := range parts {
		if len(p.paths) > 0 && p.count(l.set) == 0 {
			return nil, l.nothingFound(p.part)
		}
	}
	return l.inputs(), nil
}

type loader struct {
	set     *build.Set
	formats []format
	files   []loadedFile
}

type loadedFile struct {
	*input.File
	part                 part
	path, sha256, format string
}

func (l *loader) read(ctx context.Context, p part, path string) (err error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	file, err := input.Open(ctx, path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	f, err := recognise(l.formats, p, file)
	if err != nil {
		return err
	}
	if err := f.read(file); err != nil {
		return err
	}
	hash, err := file.SHA256()
	l.files = append(l.files, loadedFile{file, p, absolute, hash, f.name})
	return err
}

func (l *loader) finish() error {
	for _, f := range l.formats {
		if f.finish != nil {
			if err := f.finish(); err != nil {
				return err
			}
		}
	}
	return l.set.Finish()
}

// nothingFound says what the files of a part held in place of it.
func (l *loader) nothingFound(p part) error {
	var names []string
	skipped := ""
	for _, file := range l.files {
		if file.part == p {
			names = append(names, file.Name)
			for _, skip := range file.Skipped {
				skipped += fmt.Sprintf("; skipped %d: %s", skip.Count, skip.Reason)
			}
		}
	}
	return fmt.Errorf("%s: found no %s%s", strings.Join(names, ", "), p.items(), skipped)
}

func (l *loader) inputs() *Inputs {
	in := inputsOf(l.set)
	var warnings []string
	for _, loaded := range l.files {
		file := File{Path: loaded.path, SHA256: loaded.sha256, Format: loaded.format, Used: loaded.Used}
		for _, skip := range loaded.Skipped {
			file.Skipped = append(file.Skipped, Skip(skip))
		}
		in.Files = append(in.Files, file)
		warnings = append(warnings, loaded.Warnings()...)
	}
	in.Warnings = append(warnings, in.Warnings...)
	return in
}

func inputsOf(set *build.Set) *Inputs {
	return &Inputs{Nodes: set.Nodes, Jobs: set.Jobs, Queues: set.Queues, Warnings: set.Warnings}
}
