package cli

import (
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/cmd/internal/console"
	"github.com/scoria-sim/scoria/cmd/internal/flagset"
	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/search"
)

func newMerge(registry policies.Registry) *cobra.Command {
	var output outputFlags
	cmd := &cobra.Command{
		Use:   "merge DIR ... [-- {compare|sweep} FLAG ...]",
		Short: "Join the shards of a compare or a sweep",
		Long: `Join the folders that --shard made into the study that one command would have
made, or name the shards that are missing. It needs none of their input files.

After --, give the study's own command, without --shard and --out, to take only
the shards of that study, on its inputs as they are now. A script should, since
an earlier study's shards may still be in the same place.`,
		Example: `  scoria sweep --fleet nodes.csv --trace jobs.csv --vary binpack.weight=0..20 --shard 1/2 --out part-1
  scoria sweep --fleet nodes.csv --trace jobs.csv --vary binpack.weight=0..20 --shard 2/2 --out part-2
  scoria merge part-* --out whole
  scoria merge part-* --out checked -- sweep --fleet nodes.csv --trace jobs.csv --vary binpack.weight=0..20`,
		Args: flagset.Arguments(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, args []string) error {
			paths, command := args, []string(nil)
			if dash := cmd.ArgsLenAtDash(); dash > 0 && dash < len(args) && isStudyCommand(args[dash]) {
				paths, command = args[:dash], args[dash:]
			}
			return merge(cmd, paths, command, output, registry)
		},
	}
	output.register(cmd)
	return cmd
}

func isStudyCommand(word string) bool { return word == experiment.Compare || word == experiment.Sweep }

func merge(cmd *cobra.Command, paths, command []string, output outputFlags, registry policies.Registry) error {
	draft, err := output.create(scenario.Source{}, paths...)
	if err != nil {
		return err
	}
	defer draft.Close()
	if command != nil {
		if paths, err = shardsOf(cmd, command, paths, registry); err != nil {
			return err
		}
	}
	s, err := search.Merge(cmd.Context(), paths)
	if err != nil {
		return err
	}
	if draft != nil {
		first, err := folder.Open(paths[0])
		if err != nil {
			return err
		}
		draft.Inherit(first)
	}
	return deliver(cmd, s, draft, output.path)
}

// shardsOf keeps the paths that hold shards of the study that a command would make.
// Only that command can say which study that is, so it is asked for the last of the
// most shards that there can be, which has the whole design and at most one run.
func shardsOf(cmd *cobra.Command, command, paths []string, registry policies.Registry) ([]string, error) {
	scratch, err := os.MkdirTemp("", "scoria-merge-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	model, last := filepath.Join(scratch, "shard"), experiment.Shard{Index: experiment.MaxRuns, Count: experiment.MaxRuns}
	root := newRoot(registry)
	root.SetArgs(slices.Concat(command, []string{"--shard", last.String(), "--out", model}))
	root.SetOut(io.Discard)
	root.SetErr(cmd.ErrOrStderr())
	if err := root.ExecuteContext(cmd.Context()); err != nil {
		return nil, fmt.Errorf("the command after --: %w", err)
	}
	own, others, err := search.SameStudy(model, paths)
	if err != nil {
		return nil, err
	}
	if len(own) == 0 {
		return nil, fmt.Errorf("no shard of this %s has finished: those given are of another study, with other inputs, configurations, flags or version of Scoria", command[0])
	}
	if len(others) > 0 {
		console.Warn(cmd, "warning: left out, as made for another study: %s", text.List(others))
	}
	return own, nil
}
