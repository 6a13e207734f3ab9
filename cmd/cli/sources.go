package cli

import (
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/cmd/internal/console"
	"github.com/scoria-sim/scoria/cmd/internal/flagset"
	"github.com/scoria-sim/scoria/traces"
)

// Every command is set up at every start, and to list the formats takes making their readers.
var traceFormats = sync.OnceValue(traces.Formats)

// registerSources adds the flags that say which files to read, and how.
func registerSources(cmd *cobra.Command, s *traces.Sources) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&s.Fleet, "fleet", nil, "`FILE` of nodes; may be repeated")
	flags.StringArrayVar(&s.Trace, "trace", nil, "`FILE` of jobs, or a folder of parts; may be repeated")
	flags.StringArrayVar(&s.Queues, "queues", nil, "`FILE` of Volcano's queues, or of Slurm's accounts, QOS or usage; may be repeated")
	flags.StringArrayVar(&s.Speeds, "speeds", nil, "`FILE` of the jobs' speeds by profile, GPU model and spread; may be repeated")
	flags.StringArrayVar(&s.Attributes, "attribute", nil, "`COLUMN` of the trace that the jobs carry, for policies and the table by_attribute; may be repeated")
	flags.StringVar(&s.TraceFormat, "trace-format", "", "read the trace as `FORMAT`, whatever it looks like: "+strings.Join(traceFormats(), ", "))
	flags.StringArrayVar(&s.Map, "map", nil, "take a field of the jobs from a column: `FIELD=COLUMN[:UNIT]`, such as submit=created:ms, or FIELD==VALUE for all; may be repeated")
	flags.StringArrayVar(&s.FleetMap, "fleet-map", nil, "likewise for the nodes: `FIELD=COLUMN[:UNIT]`, such as memory=ram:Gi")
	flags.StringVar(&s.Mapping, "mapping", "", "YAML `FILE` of such fields, under jobs and nodes")
	flags.Var((*flagset.Duration)(&s.DefaultDuration), "default-duration", "run time of jobs for which the trace gives none")
	flags.BoolVar(&s.GPUSharing, "gpu-sharing", false, "let a pod take part of one GPU, and track each device")
	_ = cmd.RegisterFlagCompletionFunc("trace-format", cobra.FixedCompletions(traceFormats(), cobra.ShellCompDirectiveNoFileComp))
}

// loadFiles reads the files that a command's arguments name, whatever they
// hold. They replace those of the same kind from flags, variables and scoria.yaml.
func loadFiles(cmd *cobra.Command, s *traces.Sources, paths []string) (*traces.Inputs, error) {
	if len(paths)+len(s.Fleet)+len(s.Trace)+len(s.Queues)+len(s.Speeds) == 0 {
		return nil, flagset.Usagef("name a file; the usage is: %s", cmd.UseLine())
	}
	defer console.StartProgress(cmd, "reading", console.UnknownTotal).Clear()
	if err := s.Assign(cmd.Context(), paths...); err != nil {
		return nil, err
	}
	return traces.Load(cmd.Context(), *s)
}

// missingFleet says where the nodes for a trace are to be had.
func missingFleet(files []traces.File) error {
	advice := "a fleet is a table with the columns name, cpu and memory"
	has := func(format string) bool {
		return slices.ContainsFunc(files, func(f traces.File) bool { return f.Format == format })
	}
	switch {
	case has("sacct"):
		advice = "on the cluster, run:\n  scontrol show node > nodes.txt\nand add --fleet nodes.txt"
	case has("swf"):
		advice = "or add a line such as '; MaxProcs: 128' to its header"
	case has("google2011"):
		advice = "give it the folder machine_events"
	case has("kubernetes"):
		advice = "give it the output of 'kubectl get nodes -o yaml'"
	}
	return flagset.Usagef("--fleet is required, since the trace does not describe its nodes; %s", advice)
}
