package scenario_test

import (
	"flag"
	"path/filepath"
	"testing"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/must"
	"github.com/scoria-sim/scoria/study/whatif"
	"github.com/scoria-sim/scoria/traces"
)

// These are not named as in the command, since go test takes -trace for a file to overwrite.
var (
	floorFleet = flag.String("nodes", sharedData+"openb/openb_node_list_all_node.csv", "the nodes of BenchmarkFloor")
	floorTrace = flag.String("jobs", sharedData+"openb/openb_pod_list_default.csv", "the jobs of BenchmarkFloor")
)

// BenchmarkFloor is a run without its engine: it reads the inputs, works out the metrics and writes every table.
func BenchmarkFloor(b *testing.B) {
	sources := traces.Sources{Fleet: []string{*floorFleet}, Trace: []string{*floorTrace}}
	record, out := replayed(b, published(b, "default", sources, whatif.Changes{})), filepath.Join(b.TempDir(), "out")
	for b.Loop() {
		run, draft := published(b, "default", sources, whatif.Changes{}), must.Get(folder.Create(out, true))(b)
		must.Get(run.Save(b.Context(), draft, record))(b)
		draft.Close()
	}
}
