package cli

import (
	"math"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/internal/studies"
)

func newMerge() *cobra.Command {
	var output outputFlags
	cmd := &cobra.Command{
		Use:   "merge DIR ...",
		Short: "Join the shards of a compare or a sweep",
		Long: `Join the folders that --shard made into the study that one command would have
made, or name the shards that are missing. It needs none of their input files.`,
		Example: `  scoria sweep --fleet nodes.csv --trace jobs.csv --vary binpack.weight=0..20 --shard 1/2 --out part-1
  scoria sweep --fleet nodes.csv --trace jobs.csv --vary binpack.weight=0..20 --shard 2/2 --out part-2
  scoria merge part-* --out whole`,
		Args: arguments(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, args []string) error {
			return output.derive(cmd, args, func() (*studies.Study, error) { return studies.Merge(cmd.Context(), args) })
		},
	}
	output.register(cmd)
	return cmd
}
