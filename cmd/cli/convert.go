package cli

import (
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/scenario"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces"
)

func newConvert(registry policies.Registry) *cobra.Command {
	var sources traces.Sources
	var output inputsOutput
	cmd := &cobra.Command{
		Use:   "convert FILE... | DIR",
		Short: "Write a trace or a fleet in Scoria's own format, or a run as SWF",
		Long: `Write any trace, fleet or queues in Scoria's own format, or the run that DIR
holds in the Standard Workload Format, with its simulated waits.

` + inputsOutputHelp + `

With --fleet, a trace's wide jobs are divided over that fleet's nodes, as in a run.`,
		Example: `  scoria convert sacct.txt --fleet nodes.txt --out inputs
  scoria convert nodes.txt > nodes.csv
  scoria convert first --out first.swf`,
		Args: arguments(0, math.MaxInt),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 1 && holdsResults(paths[0]) {
				return convertRun(cmd, paths[0], output, registry)
			}
			in, err := loadFiles(cmd, &sources, paths)
			if err != nil {
				return err
			}
			fmt.Fprint(cmd.ErrOrStderr(), inspectFiles(in.Files))
			warnOf(cmd, in.Warnings)
			return output.write(cmd, sources, ownFiles(in))
		},
	}
	registerSources(cmd, &sources)
	output.register(cmd)
	return cmd
}

func holdsResults(path string) bool {
	_, err := os.Stat(filepath.Join(path, "manifest.json"))
	return err == nil
}

func convertRun(cmd *cobra.Command, path string, output inputsOutput, registry policies.Registry) error {
	f, err := folder.Open(path)
	if err != nil {
		return err
	}
	spec, err := scenario.ReadSpec(f)
	if err != nil {
		return err
	}
	run, err := spec.Reopen(cmd.Context(), registry)
	if err != nil {
		return err
	}
	world := run.Workload.World
	ran, err := storedSpans(f, world)
	if err != nil {
		return err
	}
	return output.write(cmd, spec.Source.Sources, []inputsFile{{"run.swf", text.Plural(len(ran), "job"), func(w io.Writer) ([]string, error) {
		return nil, traces.WriteSWF(w, world.Nodes, world.Jobs, ran)
	}}})
}

// storedSpans returns when each job ran, from the run's own table.
func storedSpans(f *folder.Folder, world *sim.World) ([]sim.Span, error) {
	jobs, err := f.Table("jobs")
	if err != nil {
		return nil, err
	}
	start, _ := jobs.Column("start")
	end, _ := jobs.Column("end")
	if start.Float == nil || end.Float == nil || jobs.Rows != len(world.Jobs) {
		return nil, fmt.Errorf("the table jobs of %s does not match its inputs: repeat the run", f.Path)
	}
	instant := func(seconds float64) sim.Time {
		if math.IsNaN(seconds) {
			return sim.Never
		}
		return sim.Time(math.Round(seconds * float64(sim.Second)))
	}
	ran := make([]sim.Span, jobs.Rows)
	for j := range ran {
		ran[j] = sim.Span{Start: instant(start.Float(j)), End: instant(end.Float(j))}
	}
	return ran, nil
}
