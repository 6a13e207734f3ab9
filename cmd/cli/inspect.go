package cli

import (
	"cmp"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/cmd/internal/console"
	"github.com/scoria-sim/scoria/cmd/internal/flagset"
	"github.com/scoria-sim/scoria/study/inspect"
	"github.com/scoria-sim/scoria/traces"
)

func newInspect() *cobra.Command {
	var sources traces.Sources
	cmd := &cobra.Command{
		Use:   "inspect FILE...",
		Short: "Say what a trace, a fleet or a file of queues holds",
		Long: `Say what was recognised in a trace, a fleet or a file of queues: its format, the
rows that were used or skipped, and the span, sizes, durations and queues of its
jobs. With a fleet, also give the offered load: the jobs' work as a share of what
the fleet can do between the first arrival and the last.`,
		Example: `  scoria inspect KTH-SP2.swf.gz
  scoria inspect sacct.txt --fleet nodes.txt
  scoria inspect runs.csv --map submit=created:ms,duration=minutes:m,gpu=gpus`,
		Args: flagset.Arguments(0, math.MaxInt),
		RunE: func(cmd *cobra.Command, paths []string) error {
			sources.DefaultDuration = cmp.Or(sources.DefaultDuration, inspect.Untimed)
			in, err := loadFiles(cmd, &sources, paths)
			if err != nil {
				return err
			}
			console.WarnOf(cmd, in.Warnings)
			description, err := inspect.Text(in, sources.DefaultDuration)
			if err == nil {
				_, err = fmt.Fprint(cmd.OutOrStdout(), description)
			}
			return err
		},
	}
	registerSources(cmd, &sources)
	return cmd
}
