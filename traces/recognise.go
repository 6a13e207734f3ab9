package traces

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/scoria-sim/scoria/traces/internal/input"
)

func (l *loader) named(name string, p part) (format, bool) {
	i := slices.IndexFunc(l.formats, func(f format) bool { return f.name == name && f.part == p })
	return l.formats[max(i, 0)], i >= 0
}

func (l *loader) recognised(file *input.File) (format, bool) {
	i := slices.IndexFunc(l.formats, func(f format) bool { return f.recognise(file.Head) })
	return l.formats[max(i, 0)], i >= 0
}

// imposed returns the format that the user gave a part's files. A mapping that
// could stand alone gives one; any other amends the format that is recognised.
func (l *loader) imposed(p part) (format, bool) {
	if p == trace && l.sources.TraceFormat != "" {
		return l.named(l.sources.TraceFormat, p)
	}
	if p == trace && l.jobColumns.Has("submit") || p == fleet && len(l.nodeColumns.Sources) > 0 {
		return l.named(anyTable, p)
	}
	return format{}, false
}

// formatOf returns the format of a file that was given for a part.
func (l *loader) formatOf(p part, file *input.File) (format, error) {
	first, _, _ := bytes.Cut(bytes.TrimSpace(file.Head), []byte{'\n'})
	switch {
	case len(first) == 0:
		return format{}, file.At(0).Errorf("the file is empty")
	case bytes.HasPrefix(first, []byte("PK\x03\x04")):
		return format{}, file.At(0).Errorf("this is a workbook or a zip archive; save the sheet as CSV, or unpack the archive")
	}
	f, known := l.imposed(p)
	if !known {
		found, recognised := l.recognised(file)
		if !recognised {
			unknown := fmt.Sprintf("unknown format, starting with %.80q; %s", bytes.TrimSpace(first), l.expected(p))
			return f, file.At(0).Errorf("%s", cmp.Or(foreignAdvice(file.Head), unknown))
		}
		f, known = l.named(found.name, p)
		if !known {
			return f, file.At(0).Errorf("this looks like %s, which --%s reads, but %s", found.looks, found.part, l.expected(p))
		}
	}
	if p == trace && len(l.jobColumns.Sources) > 0 && !f.mapped {
		return f, file.At(0).Errorf("this is read as %s, whose columns are fixed; to read it as any table, map every field, with submit among them", f.looks)
	}
	return f, nil
}

func (l *loader) expected(p part) string {
	list := "--" + string(p) + " takes:"
	for _, f := range slices.Backward(l.formats) {
		if f.part == p {
			list += "\n  " + f.looks
		}
	}
	if p == trace {
		list += "\nTo learn why a file is not taken for one of these, name it with --trace-format."
	}
	return list
}

// Assign puts files and folders in the lists in which their contents belong, in
// place of what those had. One that is not recognised goes to the trace, so that
// [Load] says what is wrong with it.
func (s *Sources) Assign(ctx context.Context, paths ...string) error {
	l, err := newLoader(ctx, *s)
	if err != nil {
		return err
	}
	assigned := map[part][]string{}
	for _, path := range paths {
		parts, err := l.partsOf(ctx, path)
		if err != nil {
			return err
		}
		for _, p := range parts {
			assigned[p] = append(assigned[p], path)
			*s.list(p) = assigned[p]
		}
	}
	return nil
}

func (l *loader) partsOf(ctx context.Context, path string) ([]part, error) {
	// A pipe can be read only once.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() && !info.IsDir() {
		return []part{trace}, err
	}
	files, err := trace.expand(path)
	if err != nil {
		return nil, err
	}
	file, err := open(ctx, files[0])
	if err != nil {
		return nil, err
	}
	parts := l.partsOfFile(ctx, file)
	return parts, file.Close()
}

func (l *loader) partsOfFile(ctx context.Context, file *input.File) []part {
	f, known := l.recognised(file)
	_, traceImposed := l.imposed(trace)
	_, fleetImposed := l.imposed(fleet)
	switch {
	case traceImposed && len(l.jobColumns.Sources) > 0 && l.jobColumns.Header().Matches(file.Head):
		return []part{trace}
	case fleetImposed && (l.nodeColumns.Header().Matches(file.Head) || !known && !traceImposed):
		return []part{fleet}
	case !known:
		return []part{trace}
	case f.name == Recording:
		return []part{trace} // which implies the others
	case f.name == "kubernetes":
		return l.manifestParts(ctx, file.Name)
	}
	return []part{f.part}
}

// manifestParts tries each part, since a file of manifests may hold any mixture.
func (l *loader) manifestParts(ctx context.Context, path string) (parts []part) {
	for _, p := range []part{fleet, queues, trace} {
		alone := Sources{DefaultDuration: l.sources.DefaultDuration}
		*alone.list(p) = []string{path}
		if _, err := Load(ctx, alone); !errors.Is(err, errNothingFound) || p == trace && parts == nil {
			parts = append(parts, p)
		}
	}
	return parts
}
