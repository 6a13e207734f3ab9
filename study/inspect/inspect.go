// Package inspect says what traces, fleets and files of queues hold, before any run.
package inspect

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/view"
	"github.com/scoria-sim/scoria/study/whatif"
	"github.com/scoria-sim/scoria/traces"
)

// Untimed is a default duration that marks the jobs that have no run time, so that they too can be read.
const Untimed sim.Time = 987_654_321_987

// Text describes inputs for a terminal. They were read with a default duration, which may be [Untimed].
func Text(in *traces.Inputs, defaultDuration sim.Time) (string, error) {
	world, err := sim.NewWorld(in.Nodes, in.Jobs, in.Queues)
	if err != nil {
		return "", err
	}
	files := in.Files
	for i := 0; defaultDuration == Untimed && i < len(files); i++ { // the jobs' own section says that they need a default
		files[i].Gaps = slices.DeleteFunc(files[i].Gaps, func(gap traces.Gap) bool { return gap.Kind == traces.Assumed })
	}
	blocks := []string{Files(files), inspectFleet(world), inspectQueues(in.Queues)}
	if len(world.Jobs) > 0 {
		w := measureWork(world, in.Dated)
		blocks = append(blocks, w.describeJobs(), w.describeSizes(), w.describeLoad(), w.describeQueues())
	}
	return view.Blocks(blocks...), nil
}

// Files gives the account of each file, or of each folder of parts.
func Files(files []traces.File) (lines string) {
	for _, file := range joinParts(files) {
		skipped, grid := 0, text.NewGrid(">", "")
		grid.Indent = "  "
		for _, skip := range file.Skipped {
			skipped += skip.Count
			grid.Add(text.Count(skip.Count), skip.Reason)
		}
		lines += text.Safe(fmt.Sprintf("%s: %s, %s used, %s skipped", filepath.Base(file.Path), file.Format, text.Plural(file.Used, "row"), text.Count(skipped)))
		lines += "\n" + grid.String()
		for _, gap := range file.Gaps {
			lines += "  " + text.Safe(gapText(gap)) + "\n"
		}
	}
	return lines
}

func gapText(gap traces.Gap) string {
	jobs := fmt.Sprintf("%s, the first at %s", text.Plural(gap.Jobs, "job"), gap.First)
	if gap.Jobs == 1 {
		jobs = "1 job, at " + gap.First
	}
	var line string
	switch gap.Kind {
	case traces.LeftOut:
		line = fmt.Sprintf("Work left out: %s (%s).", gap.What, jobs)
	case traces.Assumed:
		line = fmt.Sprintf("Run time assumed: %s (%s).", gap.What, jobs)
	case traces.Unmodelled:
		line = fmt.Sprintf("Not modelled: %s (%s).", gap.What, jobs)
	default:
		line = fmt.Sprintf("Use not recorded: %s.", gap.What)
	}
	return strings.TrimSpace(line + " " + gap.Remedy)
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
		sum.Gaps = traces.SumGaps(*sum, file)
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
			totals = append(totals, sim.Quantity(name, total)+" "+name)
		}
	}
	lines := text.Safe(text.Plural(len(w.Nodes), "node")+", with "+strings.Join(totals, ", ")) + "\n"
	if len(w.Nodes) == 1 {
		return lines
	}
	slices.SortStableFunc(kinds, func(a, b whatif.Kind) int { return cmp.Compare(b.Count, a.Count) })
	t := view.NewTable("", "kind", "kind", ">nodes")
	t.Shown, t.Pick = 20, "commonest"
	for _, kind := range kinds {
		t.Add(kind.Name, text.Count(kind.Count))
	}
	return lines + t.Text()
}

func inspectQueues(queues []sim.QueueSpec) string {
	t := view.NewTable("", "queue", "defined queue", "parent", ">weight")
	t.Shown = view.ShownQueues
	for _, queue := range queues {
		t.Add(queue.Name, cmp.Or(queue.Parent, "root"), text.Count(int(cmp.Or(queue.Weight, 1))))
	}
	return t.Text()
}
