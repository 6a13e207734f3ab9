package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/cmd/internal/flagset"
	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/view"
)

const (
	demoFolder = "scoria-demo"
	demoSeeds  = 10
)

func newDemo(registry policies.Registry) *cobra.Command {
	c := newStudyCommand(registry, experiment.Compare)
	c.input = inputFlags{source: scenario.Source{Demo: true}, options: scenario.Options{Grace: sim.DefaultGrace}}
	c.design.Seeds = demoSeeds
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Compare three configurations on a built-in week of a busy GPU cluster",
		Long: `Compare the recipes default, spread and gpu-pack on a built-in, generated week of
a busy GPU cluster that several teams share. It needs no files.

The results, their report and the inputs, as examples to edit, are saved in
` + demoFolder + ` or in --out. An earlier demo there is replaced, unless you have
changed something in it.`,
		Example: `  scoria demo
  scoria demo --out demo
  scoria reopen demo 1 --out first`,
		Args: flagset.Arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			output := demoOutput(c.output)
			s, err := conductDemo(cmd, c, output)
			if err != nil {
				return err
			}
			if _, _, err := writeReport(cmd, output.path, "", nil, registry); err != nil {
				return err
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), view.Demo(s, output.path))
			return err
		},
	}
	c.output.register(cmd)
	return cmd
}

// demoOutput lets a demo replace an untouched one. Without --out, it passes over
// every name that is taken by anything else.
func demoOutput(given outputFlags) outputFlags {
	if given.path != "" {
		return outputFlags{given.path, given.force || isUntouchedDemo(given.path)}
	}
	for n, path := 2, demoFolder; ; n, path = n+1, fmt.Sprintf("%s-%d", demoFolder, n) {
		if _, err := os.Lstat(path); err != nil || isUntouchedDemo(path) {
			return outputFlags{path, err == nil}
		}
	}
}

func isUntouchedDemo(path string) bool {
	f, err := folder.Open(path)
	if err != nil {
		return false
	}
	s, err := experiment.Read(f)
	return err == nil && s.Source.Demo && len(s.Stored) == 0 && f.Untouched()
}

func conductDemo(cmd *cobra.Command, c *studyCommand, output outputFlags) (*experiment.Study, error) {
	runner, draft, err := c.prepare(cmd, []string{"default", "spread", "gpu-pack"}, output)
	if err != nil {
		return nil, err
	}
	defer draft.Close()
	s, _, err := conduct(cmd, runner, c.design)
	if err != nil {
		return nil, err
	}
	if err := runner.Workload.SaveExamples(draft); err != nil {
		return nil, err
	}
	return s, s.Save(cmd.Context(), draft)
}
