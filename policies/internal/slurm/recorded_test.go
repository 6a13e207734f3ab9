package slurm_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/policies/internal/slurm"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// rows reads a table with a header, which may be absent.
func rows(path, separator string) (all []map[string]string) {
	text, _ := os.ReadFile(path)
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	for _, line := range lines[1:] {
		row := map[string]string{}
		for i, cell := range strings.Split(line, separator) {
			row[strings.Split(lines[0], separator)[i]] = cell
		}
		all = append(all, row)
	}
	return all
}

// TestRecordedCases also takes those of ../shared, if that is there.
func TestRecordedCases(t *testing.T) {
	cases := slices.Concat(must(filepath.Glob("testdata/*/*/slurm.conf")), must(filepath.Glob("../../../../shared/reference/slurm/*/*/slurm.conf")))
	figures := 0
	for _, conf := range cases {
		t.Run(filepath.Base(filepath.Dir(filepath.Dir(conf)))+filepath.Base(filepath.Dir(conf)), func(t *testing.T) {
			in := func(name string) string { return filepath.Join(filepath.Dir(conf), name) }
			sources := traces.Sources{Fleet: []string{in("nodes.txt")}, Trace: []string{in("sacct.txt")}}
			sources.Queues = slices.Concat(must(filepath.Glob(in("assoc.txt"))), must(filepath.Glob(in("qos.txt"))))
			inputs := must(traces.Load(t.Context(), sources))
			world := must(sim.NewWorld(inputs.Nodes, inputs.Jobs, inputs.Queues))
			c := must(builtin.Formats.Load(conf, builtin.Registry()))
			for _, exhaustive := range []bool{false, true} {
				checkPlacements(t, must(sim.Run(t.Context(), world, must(c.Scheduler()), sim.Options{Exhaustive: exhaustive})), rows(in("expected.csv"), ","))
			}
			views := map[string]slurm.View{}
			watched := c.Document.(interface {
				Watched(func(sim.Time, slurm.View)) sim.Scheduler
			}).Watched(func(now sim.Time, v slurm.View) {
				views[time.UnixMicro(int64(now)).UTC().Format("2006-01-02T15:04:05")] = v
			})
			must(sim.Run(t.Context(), world, watched, sim.Options{}))
			figures += checkPriorities(t, views, rows(in("sprio.txt"), "|")) + checkShares(t, views, rows(in("sshare.txt"), "|"))
		})
	}
	t.Logf("%d figures of sprio and sshare were compared, in %d cases", figures, len(cases))
	if figures == 0 {
		t.Error("that is none")
	}
}

func checkPlacements(t *testing.T, record *sim.Record, expected []map[string]string) {
	var got, want []string
	for _, stay := range record.Stays {
		job := strings.TrimLeft(record.World.Jobs[stay.Job].Name, "0")
		got = append(got, fmt.Sprint(stay.Start/sim.Second, " ", job, " ", record.World.Nodes[stay.Node].Name, " ", stay.End/sim.Second))
	}
	for _, row := range expected {
		want = append(want, strings.Join([]string{row["start"], row["job"], row["node"], row["end"]}, " "))
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

// agrees compares a figure with what Slurm printed, which it rounded or truncated.
func agrees(t *testing.T, row map[string]string, name, printed string, got, slack float64) int {
	t.Helper()
	if want := must(strconv.ParseFloat(printed, 64)); math.Abs(got-want) > slack {
		t.Errorf("%s is %g in %v", name, got, row)
	}
	return 1
}

func checkPriorities(t *testing.T, views map[string]slurm.View, printed []map[string]string) (figures int) {
	for _, row := range printed {
		jobs := views[row["Time"]].Jobs
		job, found := jobs[row["JobID"]]
		if !found {
			job = jobs["0"+row["JobID"]]
		}
		figures += agrees(t, row, "Priority", row["Priority"], job["Priority"], 0)
		for _, name := range []string{"Age", "FairShare", "JobSize", "Partition", "QOS"} {
			figures += agrees(t, row, name, row[name], job[name], 0.501)
		}
		for item := range strings.SplitSeq(row["TRES"], ",") {
			if name, value, found := strings.Cut(item, "="); found {
				figures += agrees(t, row, name, value, job[name], 0.501)
			}
		}
	}
	return figures
}

func checkShares(t *testing.T, views map[string]slurm.View, printed []map[string]string) (figures int) {
	for _, row := range printed {
		share := views[row["Time"]].Shares[row["Account"]+"/"+row["User"]]
		figures += agrees(t, row, "RawUsage", row["RawUsage"], share["RawUsage"], 1)
		if row["User"] != "" {
			figures += agrees(t, row, "FairShare", row["FairShare"], share["FairShare"], 1e-6)
		}
	}
	return figures
}
