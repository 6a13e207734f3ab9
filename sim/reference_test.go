package sim_test

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/internal/must"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces"
)

func loadCase(t *testing.T, folder string) (*sim.World, sim.Scheduler) {
	t.Helper()
	files := func(pattern string) []string { return must.Get(filepath.Glob(filepath.Join(folder, pattern)))(t) }
	inputs := must.Get(traces.Load(t.Context(), traces.Sources{Fleet: files("nodes.*"), Trace: files("jobs.*"), Queues: files("queues.*")}))(t)
	conf := must.Get(builtin.Formats.Load(cmp.Or(files("scheduler.conf")...), builtin.Registry()))(t)
	return must.Get(sim.NewWorld(inputs.Nodes, inputs.Jobs, inputs.Queues))(t), must.Get(conf.Scheduler())(t)
}

func byStart(a, b string) int {
	start := func(line string) float64 {
		seconds, _ := strconv.ParseFloat(strings.Split(line, ",")[2], 64)
		return seconds
	}
	return cmp.Or(cmp.Compare(start(a), start(b)), strings.Compare(a, b))
}

func TestDecisionsAreTheRecordedOnes(t *testing.T) {
	cases := must.Get(filepath.Glob("testdata/reference/*/*/expected.csv"))(t)
	if len(cases) == 0 {
		t.Fatal("found no recorded cases")
	}
	for _, expected := range cases {
		folder := filepath.Dir(expected)
		t.Run(strings.TrimPrefix(filepath.ToSlash(folder), "testdata/reference/"), func(t *testing.T) {
			t.Parallel()
			world, scheduler := loadCase(t, folder)
			want := strings.Fields(string(must.Get(os.ReadFile(expected))(t)))[1:]
			slices.SortFunc(want, byStart)
			for _, exhaustive := range []bool{true, false} {
				options := sim.Options{Exhaustive: exhaustive, Grace: 30 * sim.Second}
				got := transcript(must.Get(sim.Run(t.Context(), world, scheduler, options))(t))
				slices.SortFunc(got, byStart)
				requireSame(t, "exhaustive="+strconv.FormatBool(exhaustive), got, want)
			}
		})
	}
}
