// Package convert writes inputs in Scoria's own formats, and a stored run as SWF.
package convert

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/traces"
)

// A File is ready to be written.
type File struct {
	// Holds is such as "12 jobs".
	Name, Holds string
	// Write returns a line for each thing that the format cannot hold.
	Write func(io.Writer) (lost []string, err error)
}

// Files returns those of jobs.csv, nodes.csv, speeds.csv and queues.yaml that the inputs have something for.
func Files(in *traces.Inputs) (files []File) {
	add := func(name, noun string, count int, write func(io.Writer) ([]string, error)) {
		if count > 0 {
			files = append(files, File{name, text.Plural(count, noun), write})
		}
	}
	add("jobs.csv", "job", len(in.Jobs), func(w io.Writer) ([]string, error) {
		lost, err := traces.WriteJobs(w, in.Jobs)
		return lost, errors.Join(err, traces.WriteGaps(w, in.Files))
	})
	add("nodes.csv", "node", len(in.Nodes), func(w io.Writer) ([]string, error) { return traces.WriteNodes(w, in.Nodes) })
	add("speeds.csv", "speed", len(in.Speeds), func(w io.Writer) ([]string, error) { return nil, traces.WriteSpeeds(w, in.Speeds) })
	add("queues.yaml", "queue", len(in.Queues), func(w io.Writer) (lost []string, _ error) {
		if slices.ContainsFunc(in.Queues, func(q sim.QueueSpec) bool { return q.Account != nil }) {
			lost = []string{"queues.yaml cannot hold the accounts' users, usage and limits, or the QOS"}
		}
		return lost, traces.WriteQueues(w, in.Queues)
	})
	return files
}

// Escaped returns the file as a terminal may show it. Anywhere else, its names
// must read back unchanged.
func (f File) Escaped() File {
	return File{f.Name, f.Holds, func(w io.Writer) ([]string, error) {
		var contents strings.Builder
		lost, err := f.Write(&contents)
		if err == nil {
			_, err = io.WriteString(w, text.SafeLines(contents.String()))
		}
		return lost, err
	}}
}

// SWF returns a stored run with its simulated waits, and the inputs that it read.
func SWF(ctx context.Context, f *folder.Folder, registry policies.Registry) (File, traces.Sources, error) {
	spec, err := scenario.ReadSpec(f)
	if err != nil {
		return File{}, traces.Sources{}, err
	}
	run, err := spec.Reopen(ctx, registry)
	if err != nil {
		return File{}, traces.Sources{}, err
	}
	rows, c, err := f.Columns("jobs", "start", "end")
	ran := make([]sim.Span, rows)
	for j := range ran {
		ran[j] = sim.Span{Start: scenario.Instant(c[0].Float(j)), End: scenario.Instant(c[1].Float(j))}
	}
	return File{"run.swf", text.Plural(rows, "job"), func(w io.Writer) ([]string, error) {
		return nil, traces.WriteSWF(w, run.Workload.World.Nodes, run.Workload.World.Jobs, ran)
	}}, run.Workload.Source.Sources, err
}

// IsFolder reports whether a path to write to stands for a folder, and not for one file.
func IsFolder(path string) bool {
	return path != "" && !slices.Contains(
		[]string{".csv", ".yaml", ".yml", ".swf", ".txt", ".tsv", ".json", ".arrow", ".feather", ".parquet", ".gz"}, strings.ToLower(filepath.Ext(path)))
}

// SaveFolder writes the files to a draft, and commits it.
func SaveFolder(ctx context.Context, draft *folder.Draft, sources traces.Sources, files []File) (lost []string, err error) {
	for _, file := range files {
		var contents bytes.Buffer
		more, err := file.Write(&contents)
		lost = append(lost, more...)
		if err := errors.Join(err, draft.WriteFile(file.Name, contents.Bytes())); err != nil {
			return lost, err
		}
	}
	return lost, draft.Commit(ctx, "set of inputs", sources)
}

// Suits reports whether a path has the file's extension, with or without .gz.
func (f File) Suits(path string) bool {
	extension := strings.ToLower(filepath.Ext(strings.TrimSuffix(path, ".gz")))
	return strings.Replace(extension, ".yml", ".yaml", 1) == filepath.Ext(f.Name)
}

// Save makes the file appear whole or not at all. It replaces a file only with force,
// and never one of the sources.
func (f File) Save(ctx context.Context, path string, force bool, sources traces.Sources) (lost []string, err error) {
	if existing, err := os.Stat(path); err == nil {
		for _, source := range (scenario.Source{Sources: sources}).Paths() {
			if input, err := os.Stat(source); err == nil && os.SameFile(input, existing) {
				return nil, fmt.Errorf("%s is an input: choose another --out", path)
			}
			if folder.Within(source, path) && strings.HasPrefix(filepath.Base(path), "part-") {
				return nil, fmt.Errorf("%s is a part of the input %s: choose another --out", path, source)
			}
		}
		if !force {
			return nil, fmt.Errorf("%s already exists: add --force to replace it, or choose another --out", path)
		}
	}
	err = folder.ReplaceFile(path, func(w io.Writer) (err error) {
		if !strings.HasSuffix(path, ".gz") {
			lost, err = f.Write(w)
			return errors.Join(err, ctx.Err())
		}
		zipped := gzip.NewWriter(w)
		lost, err = f.Write(zipped)
		return errors.Join(err, zipped.Close(), ctx.Err())
	})
	return lost, err
}
