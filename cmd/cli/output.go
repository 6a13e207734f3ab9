package cli

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/cmd/internal/console"
	"github.com/scoria-sim/scoria/cmd/internal/flagset"
	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/study/convert"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/traces"
)

// outputFlags are shared by every command that writes a folder.
type outputFlags struct {
	path  string
	force bool
}

func (f *outputFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.path, "out", "", "save the results in the folder `DIR`")
	cmd.Flags().BoolVar(&f.force, "force", false, "let --out replace earlier results")
	_ = cmd.MarkFlagDirname("out")
}

// create claims the folder, unless replacing it would delete the given inputs.
// Without --out, the draft is nil.
func (f *outputFlags) create(source scenario.Source, others ...string) (*folder.Draft, error) {
	if f.path == "" {
		return nil, nil
	}
	for _, input := range append(source.Paths(), others...) {
		if err := refuseOutOver(input, f.path); err != nil {
			return nil, err
		}
	}
	return folder.Create(f.path, f.force)
}

// refuseOutOver refuses an --out that holds an input. Either may be empty.
func refuseOutOver(input, out string) error {
	if input != "" && out != "" && folder.Within(out, input) {
		return fmt.Errorf("replacing %s would delete the input %s: choose another --out", out, input)
	}
	return nil
}

const inputsOutputHelp = `--out DIR gets jobs.csv, nodes.csv and queues.yaml, or those of them that there
are. The first of them alone goes to a file such as --out jobs.csv or
jobs.csv.gz, or without --out to the standard output.`

// inputsOutput is where convert and generate write.
type inputsOutput struct{ outputFlags }

func (o *inputsOutput) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.path, "out", "", "write to `PATH`: a folder, or a file ending in .csv, .yaml or .swf, or those and .gz")
	cmd.Flags().BoolVar(&o.force, "force", false, "let --out replace a file, or a folder that Scoria wrote")
}

// checkWritable refuses, before the work, a place in which nothing could be saved.
func (o *inputsOutput) checkWritable() error {
	if convert.IsFolder(o.path) {
		return folder.CheckClaimable(o.path)
	}
	if o.path != "" {
		return folder.CheckWritable(o.path)
	}
	return nil
}

// write replaces none of the sources, and none of the stored folders that the files were made from.
func (o *inputsOutput) write(cmd *cobra.Command, sources traces.Sources, files []convert.File, from ...string) (err error) {
	var lost []string
	switch first := files[0]; {
	case convert.IsFolder(o.path):
		return o.writeFolder(cmd, sources, files, from)
	case o.path == "" && console.IsTerminal(cmd.OutOrStdout()):
		lost, err = first.Escaped().Write(cmd.OutOrStdout())
	case o.path == "":
		lost, err = first.Write(cmd.OutOrStdout())
	case !first.Suits(o.path):
		return flagset.Usagef("what would be written is %s, so --out must be a folder or end in %s; SWF is for a finished run", first.Name, filepath.Ext(first.Name))
	default:
		lost, err = first.Save(cmd.Context(), o.path, o.force, sources)
	}
	console.WarnOf(cmd, lost)
	if err != nil {
		return err
	}
	if o.path != "" {
		fmt.Fprintln(cmd.OutOrStdout(), text.Safe(o.path+"  "+files[0].Holds))
	}
	if len(files) > 1 {
		console.Warn(cmd, "This is %s alone. For %s as well, give --out a folder.", files[0].Name, files[1].Name)
	}
	return nil
}

func (o *inputsOutput) writeFolder(cmd *cobra.Command, sources traces.Sources, files []convert.File, from []string) error {
	draft, err := o.create(scenario.Source{Sources: sources}, from...)
	if err != nil {
		return err
	}
	defer draft.Close()
	lost, err := convert.SaveFolder(cmd.Context(), draft, sources, files)
	console.WarnOf(cmd, lost)
	if err != nil {
		return err
	}
	written := text.NewGrid("", "")
	for _, file := range files {
		written.Add(filepath.Join(o.path, file.Name), file.Holds)
	}
	return written.Print(cmd.OutOrStdout())
}
