package search

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/traces"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("got %q, want %q in it", got, part)
		}
	}
}

// lines repeats a format that takes the line's number.
func lines(count int, format string) (all string) {
	for i := range count {
		all += fmt.Sprintf(format+"\n", i)
	}
	return all
}

// unscored leaves every choice of node to the lots.
const unscored = "actions: enqueue, allocate\ntiers:\n- plugins:\n  - name: gang\n  - name: predicates\n"

// newRunner takes the text of a fleet and a trace, and recipes or the text of configurations.
func newRunner(t *testing.T, nodes, jobs string, configs ...string) Runner {
	t.Helper()
	write := func(name, text string) []string {
		path := filepath.Join(t.TempDir(), name)
		must(t, os.WriteFile(path, []byte(text), 0o666))
		return []string{path}
	}
	workload, err := scenario.Load(t.Context(), scenario.Source{Sources: traces.Sources{Fleet: write("nodes.csv", nodes), Trace: write("jobs.csv", jobs)}})
	must(t, err)
	r := Runner{Workload: workload, Workers: 2}
	for _, name := range configs {
		if strings.Contains(name, "\n") {
			name = write("mine.conf", name)[0]
		}
		c, err := builtin.Formats.Load(name, builtin.Registry())
		must(t, err)
		r.Loaded = append(r.Loaded, c)
	}
	return r
}

func conduct(t *testing.T, r Runner, d experiment.Design) *experiment.Study {
	t.Helper()
	s, err := r.Conduct(t.Context(), d)
	must(t, err)
	return s
}

func limits(t *testing.T, written ...string) (all []experiment.Limit) {
	t.Helper()
	for _, one := range written {
		limit, err := experiment.ParseLimit(one)
		must(t, err)
		all = append(all, limit)
	}
	return all
}

func save(t *testing.T, s *experiment.Study) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out")
	draft, err := folder.Create(path, false)
	must(t, err)
	defer draft.Close()
	must(t, s.Save(t.Context(), draft))
	return path
}

func read(t *testing.T, path string) *experiment.Study {
	t.Helper()
	f, err := folder.Open(path)
	must(t, err)
	s, err := experiment.Read(f)
	must(t, err)
	return s
}

// dump has all that a study says, with every digit.
func dump(t *testing.T, s *experiment.Study) string {
	t.Helper()
	return fmt.Sprintln(s.Finding, s.IntervalText, s.Changes, s.Notes, s.Best, s.Metrics, s.Runs, s.Comparison, s.Breakdown, s.Points, s.Importance)
}

const gpuNodes = "name,cpu,memory,nvidia.com/gpu\nn0,64,256Gi,8\nn1,64,256Gi,8\nn2,64,256Gi,8\nn3,64,256Gi,8\n"

// gpuRounds is a trace on which packing wins. In each round, four jobs of one GPU
// run for 1000 s, and at 100 s a job needs a whole node. Spread out, they leave
// it none for 900 s; packed, they leave three.
func gpuRounds(rounds int, spacing int, wholeNodeIn func(round int) bool) string {
	jobs := "job,queue,submit,duration,cpu,memory,nvidia.com/gpu\n"
	for round := range rounds {
		for i := range 4 {
			jobs += fmt.Sprintf("s%d-%d,small,%d,1000,14,1Gi,1\n", round, i, round*spacing)
		}
		gpus := 1
		if wholeNodeIn(round) {
			gpus = 8
		}
		jobs += fmt.Sprintf("w%d,large,%d,500,8,32Gi,%d\n", round, round*spacing+100, gpus)
	}
	return jobs
}

func always(int) bool { return true }
