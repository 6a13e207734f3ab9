package cli

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/cmd/internal/console"
	"github.com/scoria-sim/scoria/cmd/internal/flagset"
	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/study/explain"
	"github.com/scoria-sim/scoria/study/explain/terminal"
)

type explainCommand struct {
	registry policies.Registry
	inputs   movedInputs
	pod      explain.PodQuestion
	job      string
	top      int
	exact    bool
	format   *table.Format
}

func newExplain(registry policies.Registry) *cobra.Command {
	c := &explainCommand{registry: registry}
	cmd := &cobra.Command{
		Use:   "explain DIR [--pod POD | --job JOB]",
		Short: "Say why a pod went where it did, why a job waited, or which weights mattered",
		Long: `Replay a saved run, and show what the scheduler saw as it decided.

With --pod: the nodes that each filter rejected, the best candidates' scores,
what chose the node, and who evicted the pod. With --job: its wait by cause, and
the jobs that went ahead. With neither: the whole run's waits by cause and by
queue, and how often each scoring term changed a decision.

` + movedInputsHelp,
		Example: `  scoria explain first
  scoria explain first --pod train-main-0
  scoria explain first --pod train-main-0 --node gpu-7
  scoria explain first --pod train-main-0 --format csv
  scoria explain first --job train`,
		Args:              flagset.Arguments(1, 1),
		ValidArgsFunction: completeFolder,
		RunE:              func(cmd *cobra.Command, args []string) error { return c.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&c.pod.Pod, "pod", "", "explain where the `POD` went")
	flags.StringVar(&c.pod.Node, "node", "", "with --pod: why not this `NODE`, and which weight would change that")
	flags.IntVar(&c.pod.Stay, "stay", 0, "with --pod: its `N`th placement, if it was evicted (default the last)")
	flags.IntVar(&c.top, "top", 3, "with --pod: show the scores of the best `N` nodes")
	flags.StringVar(&c.job, "job", "", "explain why the `JOB` waited")
	flags.BoolVar(&c.exact, "exact", false, "take no samples, however long a large run then takes")
	c.format = formatFlag(cmd)
	c.inputs.register(cmd)
	return cmd
}

func completeFolder(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}

func (c *explainCommand) check(cmd *cobra.Command) error {
	switch {
	case c.pod.Pod != "" && c.job != "":
		return flagset.Usagef("give --pod or --job, not both")
	case c.pod.Pod == "" && (c.pod.Node != "" || c.pod.Stay != 0):
		return flagset.Usagef("--node and --stay need --pod")
	case c.top < 1, c.pod.Stay < 1 && cmd.Flags().Changed("stay"):
		return flagset.Usagef("--top and --stay count from 1")
	}
	return nil
}

func (c *explainCommand) run(cmd *cobra.Command, path string) error {
	if err := c.check(cmd); err != nil {
		return err
	}
	replay, err := openReplay(cmd, path, c.inputs, c.registry)
	if err != nil {
		return err
	}
	bar := console.StartProgress(cmd, "replaying", replay.Jobs())
	replay.Exact, replay.Progress = c.exact, bar.Set
	var report explain.Report
	switch {
	case c.pod.Pod != "":
		report, err = replay.Pod(cmd.Context(), c.pod)
	case c.job != "":
		report, err = replay.Job(cmd.Context(), c.job)
	default:
		report, err = replay.Overview(cmd.Context())
	}
	bar.Clear()
	if err != nil {
		return err
	}
	return printExplanation(cmd, report, *c.format, c.top)
}

func openReplay(cmd *cobra.Command, path string, inputs movedInputs, registry policies.Registry) (*explain.Replay, error) {
	f, err := inputs.open(path)
	if err != nil {
		return nil, err
	}
	bar := console.StartProgress(cmd, "reading", console.UnknownTotal)
	replay, err := explain.Open(cmd.Context(), f, registry)
	bar.Clear()
	if err != nil {
		return nil, err
	}
	// A mistake in the configuration is often the answer.
	for _, finding := range replay.Findings {
		if finding.Severity > config.Note {
			console.Warn(cmd, "%s", finding)
		}
	}
	return replay, nil
}

func printExplanation(cmd *cobra.Command, report explain.Report, format table.Format, top int) error {
	var output string
	switch format {
	case table.CSV:
		return report.Table().Print(cmd.OutOrStdout(), format)
	case table.JSON:
		encoded, err := json.MarshalIndent(report, "", "  ")
		if err != nil {
			return err
		}
		output = console.EscapeJSON(string(encoded)) + "\n"
	default:
		output = terminal.Text(report, top)
	}
	_, err := fmt.Fprint(cmd.OutOrStdout(), output)
	return err
}
