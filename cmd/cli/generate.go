package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/cmd/internal/console"
	"github.com/scoria-sim/scoria/cmd/internal/flagset"
	"github.com/scoria-sim/scoria/study/convert"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/traces"
)

// descriptionLimit is past the generator's own, so that it is what refuses a long file.
const descriptionLimit = 1 << 20

func newGenerate() *cobra.Command {
	var output inputsOutput
	var seed uint64
	var example bool
	cmd := &cobra.Command{
		Use:   "generate [DESCRIPTION]",
		Short: "Draw a fleet, queues and jobs from a short description",
		Long: `Draw a workload from a description in YAML: arrivals with a daily cycle,
heavy-tailed durations, gangs, a mix of shapes, teams and a target load. The same
description and seed give the same files. Without a description, draw the demo's,
which --example prints for you to edit.

` + inputsOutputHelp,
		Example: `  scoria generate --example > week.yaml
  scoria generate week.yaml --seed 7 --out week
  scoria run --fleet week/nodes.csv --trace week/jobs.csv --queues week/queues.yaml`,
		Args: flagset.Arguments(0, 1),
		RunE: func(cmd *cobra.Command, paths []string) (err error) {
			if example {
				_, err = fmt.Fprint(cmd.OutOrStdout(), scenario.DemoDescription())
				return err
			}
			if err := output.checkWritable(); err != nil {
				return err
			}
			name, description := "demo", []byte(scenario.DemoDescription())
			if len(paths) > 0 {
				name = paths[0]
				if description, err = readDescription(name); err != nil {
					return err
				}
			}
			in, err := traces.Generate(name, description, seed)
			if err != nil {
				return err
			}
			console.WarnOf(cmd, in.Warnings)
			return output.write(cmd, traces.Sources{Trace: paths}, convert.Files(in))
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().Uint64Var(&seed, "seed", 1, "which of the description's workloads to draw: any number `N`")
	output.register(cmd)
	cmd.Flags().BoolVar(&example, "example", false, "print the demo's description, and draw nothing")
	return cmd
}

func readDescription(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	description, err := io.ReadAll(io.LimitReader(file, descriptionLimit))
	return description, errors.Join(err, file.Close())
}
