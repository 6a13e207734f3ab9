package view

import (
	"fmt"
	"path/filepath"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/scenario"
)

// Demo is the text of the demo, which was saved in out.
func Demo(s *experiment.Study, out string) string {
	intro := text.Wrap(fmt.Sprintf("Scoria replayed a generated week of a busy GPU cluster, %s on %s, under three scheduler configurations: "+
		"Volcano's default, one that spreads pods over the nodes, and one that packs GPUs. Each ran on %d seeds, and is marked "+
		"where it differs from the default by more than luck.", text.Plural(s.Jobs, "job"), text.Plural(s.Nodes, "node"), s.Seeds))
	in := func(name string) string { return text.ShellPath(filepath.Join(out, name)) }
	next := fmt.Sprintf(`For the charts, open %s in a browser.

To see why jobs waited in one of the runs:
  scoria reopen %s 1 --out first
  scoria explain first
To try your own jobs, edit the examples in %s, and replay them:
  scoria run --fleet %s --trace %s \
             --queues %s --config gpu-pack
`, in(folder.Report), text.ShellPath(out), in(filepath.Dir(scenario.ExampleFleet)), in(scenario.ExampleFleet), in(scenario.ExampleTrace), in(scenario.ExampleQueues))
	shown := NewStudy(s)
	return Blocks(intro, shown.SideBySide().Text(), shown.Page().FindingText(), next)
}
