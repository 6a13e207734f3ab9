package traces

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/mapping"
	"github.com/scoria-sim/scoria/traces/internal/recording"
	"github.com/scoria-sim/scoria/traces/internal/table"
)

// Load reads the sources, recognising the format of each file by its contents.
func Load(ctx context.Context, sources Sources) (*Inputs, error) {
	if len(sources.Fleet) > 0 {
		sources.FleetText = ""
	} else if sources.FleetText == "" {
		sources.Fleet = impliedFleet(sources.Trace)
	}
	// A recording is turned into jobs as it is read, so it comes after the files whose selectors bear on it.
	files, recordings := slices.DeleteFunc(slices.Clone(sources.Trace), recording.Is), recordingsIn(sources.Trace)
	sources.Trace = slices.Concat(files, recordings)
	if len(recordings) > 1 {
		return nil, fmt.Errorf("%s and %s are both recordings, and a trace can have only one", recordings[0], recordings[1])
	}
	if len(sources.Queues) == 0 {
		sources.Queues = recordings
	}
	l, err := newLoader(ctx, sources)
	if err != nil {
		return nil, err
	}
	if err := l.readFleetText(ctx); err != nil {
		return nil, err
	}
	// The fleet comes first, since it decides how a wide job is divided.
	parts := []part{fleet, queues, speeds, trace}
	for _, p := range parts {
		if err := l.readPart(ctx, p); err != nil {
			return nil, err
		}
	}
	if err := l.set.Finish(); err != nil {
		return nil, err
	}
	for _, p := range parts {
		if err := l.checkFound(p); err != nil {
			return nil, err
		}
	}
	return l.inputs(), nil
}

type loader struct {
	sources                 Sources
	jobColumns, nodeColumns mapping.Mapping
	set                     *build.Set
	formats                 []format
	files                   []loadedFile
}

type loadedFile struct {
	*input.File
	part                 part
	path, sha256, format string
}

func newLoader(ctx context.Context, sources Sources) (*loader, error) {
	l := &loader{sources: sources, set: build.NewSet(), jobColumns: mapping.ForJobs(), nodeColumns: mapping.ForNodes()}
	l.set.DefaultDuration, l.set.GPUSharing, l.set.IgnoreTimes = sources.DefaultDuration, sources.GPUSharing, sources.IgnoreTimes
	l.set.Attributes = sources.Attributes
	if sources.IgnoreTimes {
		l.set.DefaultDuration = sim.Second
	}
	l.formats = formats(ctx, l.set, l.jobColumns, l.nodeColumns, sources.FleetText)
	if _, known := l.named(sources.TraceFormat, trace); !known && sources.TraceFormat != "" {
		return nil, fmt.Errorf("--trace-format %.80q is not one of %s", sources.TraceFormat, strings.Join(Formats(), ", "))
	}
	if sources.Mapping != "" {
		if err := l.read(ctx, "", sources.Mapping, func(file *input.File) (string, error) {
			return "mapping", mapping.Read(file, l.jobColumns, l.nodeColumns)
		}); err != nil {
			return nil, err
		}
	}
	return l, errors.Join(l.jobColumns.Add(sources.Map), l.nodeColumns.Add(sources.FleetMap))
}

func (l *loader) readPart(ctx context.Context, p part) error {
	if err := l.checkCount(ctx, p); err != nil {
		return err
	}
	for _, given := range *l.sources.list(p) {
		paths, err := p.expand(given)
		if err != nil {
			return err
		}
		for _, path := range paths {
			if err := l.read(ctx, p, path, func(file *input.File) (string, error) {
				f, err := l.formatOf(p, file)
				if err != nil {
					return "", err
				}
				return f.name, f.read(file)
			}); err != nil {
				return err
			}
		}
	}
	for _, f := range l.formats {
		if f.part == p && f.finish != nil {
			if err := f.finish(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *loader) readFleetText(ctx context.Context) error {
	if l.sources.FleetText == "" {
		return nil
	}
	const name = "the configuration's nodes"
	file, err := input.New(ctx, name, strings.NewReader(""))
	if err != nil {
		return err
	}
	f, _ := l.named(slurmConf, fleet)
	l.files = append(l.files, loadedFile{file, fleet, name, hashOfText(l.sources.FleetText), slurmConf})
	return f.read(file)
}

func hashOfText(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func open(ctx context.Context, path string) (*input.File, error) {
	file, err := input.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	file.Converted = sync.OnceValue(func() bool { return folder.Wrote(path) })
	if err := table.ExposeHeader(file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// read opens a file for a reader, which returns its format, and records its hash.
func (l *loader) read(ctx context.Context, p part, path string, reader func(*input.File) (string, error)) (err error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	file, err := open(ctx, path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	format, err := reader(file)
	if err != nil {
		return err
	}
	hash, err := file.SHA256()
	l.files = append(l.files, loadedFile{file, p, absolute, hash, format})
	return err
}

var errNothingFound = errors.New("found no")

// checkFound refuses files that give a part nothing, and also any one of them of
// which nothing was used, since a result would pass for one that includes it.
// A file of only PriorityClasses, or of the pods of another file's jobs, is used.
func (l *loader) checkFound(p part) error {
	// A recorded cluster need have no queues.
	files := list.Keep(l.files, func(f loadedFile) bool { return f.part == p && (p != queues || f.format != Recording) })
	if len(files) > 0 && p.count(l.set) == 0 {
		return nothingFound(p, files)
	}
	used := map[string]int{}
	for _, file := range files {
		used[wholeOf(file.path)] += file.Used
	}
	for _, file := range files {
		if whole := wholeOf(file.path); used[whole] == 0 {
			unused := slices.DeleteFunc(files, func(f loadedFile) bool { return wholeOf(f.path) != whole })
			return fmt.Errorf("%w; to go on without it, leave it out of --%s", nothingFound(p, unused), p)
		}
	}
	return nil
}

// nothingFound says what files held in place of a part.
func nothingFound(p part, files []loadedFile) error {
	var names, warnings []string
	skipped := ""
	for _, file := range files {
		names = append(names, file.Name)
		for _, skip := range file.Skipped {
			skipped += fmt.Sprintf("; skipped %d: %s", skip.Count, skip.Reason)
		}
		warnings = append(warnings, file.Warnings()...)
	}
	if len(warnings) > 0 {
		skipped += " (" + strings.Join(warnings, "; ") + ")"
	}
	return fmt.Errorf("%s: %w %s%s", strings.Join(names, ", "), errNothingFound, p.items(), skipped)
}

func (l *loader) inputs() *Inputs {
	in := inputsOf(l.set)
	var warnings []string
	for _, loaded := range l.files {
		file := File{Path: loaded.path, SHA256: loaded.sha256, Format: loaded.format, Used: loaded.Used, Gaps: loaded.Gaps}
		for _, skip := range loaded.Skipped {
			file.Skipped = append(file.Skipped, Skip(skip))
		}
		in.Files = append(in.Files, file)
		for _, included := range loaded.Included {
			in.Files = append(in.Files, File{Path: included[0], SHA256: hashOfText(included[1]), Format: loaded.format})
		}
		warnings = append(warnings, loaded.Warnings()...)
	}
	in.Warnings = append(warnings, in.Warnings...)
	return in
}

func inputsOf(set *build.Set) *Inputs {
	return &Inputs{Nodes: set.Nodes, Jobs: set.Jobs, Queues: set.Queues, Speeds: set.Speeds, Warnings: set.Warnings, Longest: set.Longest(), Dated: set.Dated()}
}
