package cli

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/internal/scenario"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/traces"
)

const inputsOutputHelp = `--out DIR gets jobs.csv, nodes.csv and queues.yaml, or those of them that there
are. The first of them alone goes to a file such as --out jobs.csv or
jobs.csv.gz, or without --out to the standard output.`

// An inputsFile is one file that convert or generate writes.
type inputsFile struct {
	name, holds string
	write       func(io.Writer) (lost []string, err error)
}

func ownFiles(in *traces.Inputs) (files []inputsFile) {
	add := func(name, noun string, count int, write func(io.Writer) ([]string, error)) {
		if count > 0 {
			files = append(files, inputsFile{name, text.Plural(count, noun), write})
		}
	}
	add("jobs.csv", "job", len(in.Jobs), func(w io.Writer) ([]string, error) { return traces.WriteJobs(w, in.Jobs) })
	add("nodes.csv", "node", len(in.Nodes), func(w io.Writer) ([]string, error) { return traces.WriteNodes(w, in.Nodes) })
	add("queues.yaml", "queue", len(in.Queues), func(w io.Writer) ([]string, error) { return nil, traces.WriteQueues(w, in.Queues) })
	return files
}

func (f inputsFile) writeTo(cmd *cobra.Command, w io.Writer) error {
	lost, err := f.write(w)
	warnOf(cmd, lost)
	return err
}

// escaped returns the file as a terminal may show it. Anywhere else, its names
// must read back unchanged.
func (f inputsFile) escaped() inputsFile {
	return inputsFile{f.name, f.holds, func(w io.Writer) ([]string, error) {
		var contents strings.Builder
		lost, err := f.write(&contents)
		if err == nil {
			_, err = io.WriteString(w, text.SafeLines(contents.String()))
		}
		return lost, err
	}}
}

// inputsOutput is where such files go.
type inputsOutput struct{ outputFlags }

func (o *inputsOutput) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.path, "out", "", "write to `PATH`: a folder, or a file ending in .csv, .yaml or .swf, or those and .gz")
	cmd.Flags().BoolVar(&o.force, "force", false, "let --out replace a file, or a folder that Scoria wrote")
}

func (o *inputsOutput) extension() string {
	return strings.ToLower(filepath.Ext(strings.TrimSuffix(o.path, ".gz")))
}

func (o *inputsOutput) isFolder() bool {
	return o.path != "" && !slices.Contains(
		[]string{".csv", ".yaml", ".yml", ".swf", ".txt", ".tsv", ".json", ".arrow", ".feather", ".parquet", ".gz"}, strings.ToLower(filepath.Ext(o.path)))
}

func (o *inputsOutput) write(cmd *cobra.Command, sources traces.Sources, files []inputsFile) (err error) {
	switch {
	case o.isFolder():
		return o.writeFolder(cmd, sources, files)
	case o.path == "" && isTerminal(cmd.OutOrStdout()):
		err = files[0].escaped().writeTo(cmd, cmd.OutOrStdout())
	case o.path == "":
		err = files[0].writeTo(cmd, cmd.OutOrStdout())
	default:
		err = o.writeFile(cmd, sources, files[0])
	}
	if err == nil && len(files) > 1 {
		warn(cmd, "This is %s alone. For %s as well, give --out a folder.", files[0].name, files[1].name)
	}
	return err
}

func (o *inputsOutput) writeFolder(cmd *cobra.Command, sources traces.Sources, files []inputsFile) error {
	draft, err := o.create(scenario.Source{Sources: sources})
	if err != nil {
		return err
	}
	defer draft.Close()
	written := text.NewGrid("", "")
	for _, file := range files {
		var contents bytes.Buffer
		if err := errors.Join(file.writeTo(cmd, &contents), draft.WriteFile(file.name, contents.Bytes())); err != nil {
			return err
		}
		written.Add(filepath.Join(o.path, file.name), file.holds)
	}
	if err := draft.Commit(cmd.Context(), "set of inputs", sources); err != nil {
		return err
	}
	return written.Print(cmd.OutOrStdout())
}

func (o *inputsOutput) checkFile(sources traces.Sources, file inputsFile) error {
	if want := filepath.Ext(file.name); strings.Replace(o.extension(), ".yml", ".yaml", 1) != want {
		return usagef("what would be written is %s, so --out must be a folder or end in %s; SWF is for a finished run", file.name, want)
	}
	existing, err := os.Stat(o.path)
	if err != nil {
		return nil //nolint:nilerr // if more is wrong than that it is absent, writing will say so
	}
	for _, path := range slices.Concat(sources.Fleet, sources.Trace, sources.Queues, []string{sources.Mapping}) {
		if input, err := os.Stat(path); err == nil && os.SameFile(input, existing) {
			return fmt.Errorf("%s is an input: choose another --out", o.path)
		}
	}
	if !o.force {
		return fmt.Errorf("%s already exists: add --force to replace it, or choose another --out", o.path)
	}
	return nil
}

// writeFile makes the file appear whole or not at all.
func (o *inputsOutput) writeFile(cmd *cobra.Command, sources traces.Sources, file inputsFile) error {
	if err := o.checkFile(sources, file); err != nil {
		return err
	}
	partial := fmt.Sprintf("%s.%d.partial", o.path, os.Getpid())
	out, err := os.Create(partial)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", o.path, errors.Unwrap(err))
	}
	if strings.HasSuffix(o.path, ".gz") {
		zipped := gzip.NewWriter(out)
		err = errors.Join(file.writeTo(cmd, zipped), zipped.Close())
	} else {
		err = file.writeTo(cmd, out)
	}
	if err = errors.Join(err, out.Close(), cmd.Context().Err()); err == nil {
		err = os.Rename(partial, o.path)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("cannot write %s: %w", o.path, err), os.Remove(partial))
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), text.Safe(o.path+"  "+file.holds))
	return err
}
