package cli

import (
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/cmd/internal/console"
	"github.com/scoria-sim/scoria/cmd/internal/flagset"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/study/convert"
	"github.com/scoria-sim/scoria/study/inspect"
	"github.com/scoria-sim/scoria/traces"
)

func newConvert(registry policies.Registry) *cobra.Command {
	var sources traces.Sources
	var output inputsOutput
	var inputs movedInputs
	cmd := &cobra.Command{
		Use:   "convert FILE... | DIR",
		Short: "Write a trace or a fleet in Scoria's own format, or a run as SWF",
		Long: `Write any trace, fleet or queues in Scoria's own format, or the run that DIR
holds in the Standard Workload Format, with its simulated waits.

` + inputsOutputHelp + `

With --fleet, a trace's wide jobs are divided over that fleet's nodes, as in a run.`,
		Example: `  scoria convert sacct.txt --fleet nodes.txt --out inputs
  scoria convert nodes.txt --out fleet.csv
  scoria convert first --out first.swf`,
		Args: flagset.Arguments(0, math.MaxInt),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := output.checkWritable(); err != nil {
				return err
			}
			if len(paths) == 1 && holdsResults(paths[0]) {
				return convertRun(cmd, paths[0], inputs, output, registry)
			}
			in, err := loadFiles(cmd, &sources, paths)
			if err != nil {
				return err
			}
			fmt.Fprint(cmd.ErrOrStderr(), inspect.Files(in.Files))
			console.WarnOf(cmd, in.Warnings)
			return output.write(cmd, sources, convert.Files(in))
		},
	}
	registerSources(cmd, &sources)
	output.register(cmd)
	inputs.register(cmd)
	return cmd
}

func holdsResults(path string) bool {
	_, err := os.Stat(filepath.Join(path, "manifest.json"))
	return err == nil
}

func convertRun(cmd *cobra.Command, path string, inputs movedInputs, output inputsOutput, registry policies.Registry) error {
	f, err := inputs.open(path)
	if err != nil {
		return err
	}
	file, sources, err := convert.SWF(cmd.Context(), f, registry)
	if err != nil {
		return err
	}
	return output.write(cmd, sources, []convert.File{file}, path)
}
