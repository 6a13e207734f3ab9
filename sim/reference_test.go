package sim_test

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/internal/config"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces"
)

func loadCase(t *testing.T, folder string) (*sim.World, sim.Scheduler) {
	t.Helper()
	files := func(pattern string) []string { return must(filepath.Glob(filepath.Join(folder, pattern)))(t) }
	inputs := must(traces.Load(t.Context(), traces.Sources{Fleet: files("nodes.*"), Trace: files("jobs.*"), Queues: files("queues.*")}))(t)
	conf := must(config.Load(cmp.Or(files("scheduler.conf")...), builtin.Registry()))(t)
	return must(sim.NewWorld(inputs.Nodes, inputs.Jobs, inputs.Queues))(t), must(conf.Scheduler())(t)
}

func byStart(a, b string) int {
	start := func(line string) float64 {
		seconds, _ := strconv.ParseFloat(strings.Split(line, ",")[2], 64)
		return seconds
	}
	return cmp.Or(cmp.Compare(start(a), start(b)), strings.Compare(a, b))
}

func TestDecisionsAreVolcanos(t *testing.T) {
	cases := must(filepath.Glob("testdata/reference/*/*/expected.csv"))(t)
	if len(cases) == 0 {
		t.Fatal("found no recorded cases")
	}
	for _, expected := range cases {
		folder := filepath.Dir(expected)
		t.Run(strings.TrimPrefix(filepath.ToSlash(folder), "testdata/reference/"), func(t *testing.T) {
			t.Parallel()
			world, scheduler := loadCase(t, folder)
			want := strings.Fields(string(must(os.ReadFile(expected))(t)))[1:]
			slices.SortFunc(want, byStart)
			for _, exhaustive := range []bool{true, false} {
				options := sim.Options{Exhaustive: exhaustive, Grace: 30 * sim.Second}
				got := transcript(must(sim.Run(t.Context(), world, scheduler, options))(t))
				slices.SortFunc(got, byStart)
				requireSame(t, "exhaustive="+strconv.FormatBool(exhaustive), got, want)
			}
		})
	}
}
