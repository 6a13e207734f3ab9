package cli

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/study"
)

func newDemo(registry policies.Registry) *cobra.Command {
	c := &runCommand{registry: registry, input: inputFlags{source: study.Source{Demo: true}, options: study.Options{Grace: defaultGrace}}}
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Replay a built-in week of a busy GPU cluster",
		Long: `Replay a built-in, generated week of a busy GPU cluster that several teams
share. It needs no files. With --out, its inputs are saved beside the results,
as examples to edit.`,
		Example: `  scoria demo
  scoria demo --out demo`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := c.run(cmd); err != nil {
				return err
			}
			_, err := fmt.Fprint(cmd.OutOrStdout(), afterDemo(c.output.path))
			return err
		},
	}
	c.register(cmd)
	return cmd
}

func afterDemo(out string) string {
	if out == "" {
		return "\nTo save the tables, and the inputs as examples to edit, add --out demo.\n"
	}
	example := func(name string) string { return shellWord(filepath.Join(out, name)) }
	return fmt.Sprintf("Its inputs are there too, as examples to edit. To replay them:\n  scoria run --fleet %s --trace %s --queues %s\n",
		example(study.ExampleFleet), example(study.ExampleTrace), example(study.ExampleQueues))
}
