package cli

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/internal/whatif"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces"
)

// untimed marks the jobs that have no run time, which inspect reads as well.
const untimed sim.Time = 987_654_321_987

const shownKinds = 20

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
		Args: arguments(0, math.MaxInt),
		RunE: func(cmd *cobra.Command, paths []string) error {
			sources.DefaultDuration = cmp.Or(sources.DefaultDuration, untimed)
			in, err := loadFiles(cmd, &sources, paths)
			if err != nil {
				return err
			}
			warnOf(cmd, in.Warnings)
			world, err := sim.NewWorld(in.Nodes, in.Jobs, in.Queues)
			if err != nil {
				return err
			}
			sections := []string{inspectFiles(in.Files), inspectFleet(world), inspectQueues(in.Queues)}
			if len(world.Jobs) > 0 {
				w := measureWork(world)
				sections = append(sections, w.describeJobs(), w.describeSizes(), w.describeLoad(), w.describeQueues())
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), strings.Join(slices.DeleteFunc(sections, func(s string) bool { return s == "" }), "\n"))
			return err
		},
	}
	registerSources(cmd, &sources)
	return cmd
}

func warnOf(cmd *cobra.Command, warnings []string) {
	for _, warning := range warnings {
		warn(cmd, "warning: %s", warning)
	}
}

// inspectFiles gives the account of each file, or of each folder of parts.
func inspectFiles(files []traces.File) (lines string) {
	for _, file := range joinParts(files) {
		skipped, grid := 0, text.NewGrid(">", "")
		grid.Indent = "  "
		for _, skip := range file.Skipped {
			skipped += skip.Count
			grid.Add(text.Count(skip.Count), skip.Reason)
		}
		lines += text.Safe(fmt.Sprintf("%s: %s, %s used, %s skipped", filepath.Base(file.Path), file.Format, text.Plural(file.Used, "row"), text.Count(skipped)))
		lines += "\n" + grid.String()
	}
	return lines
}

// joinParts adds up the accounts of the parts of one folder, under its path.
func joinParts(files []traces.File) (joined []traces.File) {
	for _, file := range files {
		if strings.HasPrefix(filepath.Base(file.Path), "part-") {
			file.Path = filepath.Dir(file.Path)
		}
		if len(joined) == 0 || joined[len(joined)-1].Path != file.Path || joined[len(joined)-1].Format == "kubernetes" {
			joined = append(joined, traces.File{Path: file.Path, Format: file.Format})
		}
		sum := &joined[len(joined)-1]
		sum.Used += file.Used
		for _, skip := range file.Skipped {
			if i := slices.IndexFunc(sum.Skipped, func(s traces.Skip) bool { return s.Reason == skip.Reason }); i >= 0 {
				sum.Skipped[i].Count += skip.Count
			} else {
				sum.Skipped = append(sum.Skipped, skip)
			}
		}
	}
	return joined
}

// inspectFleet lists the kinds of node, by the names that --nodes takes.
func inspectFleet(w *sim.World) string {
	kinds, err := whatif.Changes{}.Kinds(w.Nodes)
	if err != nil || len(kinds) == 0 {
		return ""
	}
	var totals []string
	for r, name := range w.Resources {
		total := 0.0
		for n := range w.Nodes {
			total += float64(w.Capacity(n)[r]) / float64(sim.Unit(name))
		}
		if total > 0 && sim.Resource(r) != sim.Pods {
			totals = append(totals, text.Quantity(name, total)+" "+name)
		}
	}
	lines := text.Safe(text.Plural(len(w.Nodes), "node")+", with "+strings.Join(totals, ", ")) + "\n"
	if len(w.Nodes) == 1 {
		return lines
	}
	slices.SortStableFunc(kinds, func(a, b whatif.Kind) int { return cmp.Compare(b.Count, a.Count) })
	grid := text.NewGrid("kind", ">nodes")
	for _, kind := range kinds[:min(len(kinds), shownKinds)] {
		grid.Add(kind.Name, text.Count(kind.Count))
	}
	return lines + grid.String() + andMore(len(kinds)-shownKinds, "kind")
}

func inspectQueues(queues []sim.QueueSpec) string {
	if len(queues) == 0 {
		return ""
	}
	grid := text.NewGrid("defined queue", "parent", ">weight")
	for _, queue := range queues[:min(len(queues), shownQueues)] {
		grid.Add(queue.Name, cmp.Or(queue.Parent, "root"), text.Count(int(cmp.Or(queue.Weight, 1))))
	}
	return grid.String() + andMore(len(queues)-shownQueues, "queue")
}

func andMore(count int, noun string) string {
	if count <= 0 {
		return ""
	}
	return "and " + text.Plural(count, "more "+noun) + "\n"
}
