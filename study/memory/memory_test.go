package memory

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/sim"
)

func TestRunsThatFit(t *testing.T) {
	const million = 1_000_000
	for _, c := range []struct {
		name         string
		jobs         int
		apart        sim.Time
		slots        int64
		runs         int
		refusalHolds string
	}{
		{"one job", 1, 0, million, 4, ""},
		{"some at once", 4, 0, 4 * million, 2, ""},
		{"many, one after another", 20, sim.Hour, million, 1, ""},
		{"as many that never leave", 20, sim.Hour, 110, 0, "needs about 4.1GiB"},
		{"too many", 99, 0, 110, 0, "99 jobs with 99,000,000 pods needs about 20.3GiB of memory or more, but ulimit -d allows 3GiB"},
	} {
		jobs, template := make([]sim.JobSpec, c.jobs), &sim.Template{}
		for j := range jobs {
			jobs[j] = sim.JobSpec{Name: strconv.Itoa(j), Submit: sim.Time(j) * c.apart, MinAvailable: million,
				Roles: []sim.RoleSpec{{Name: "main", Replicas: million, MinAvailable: million, Duration: sim.Minute, Template: template}}}
		}
		w, err := sim.NewWorld([]sim.NodeSpec{{Name: "n", Capacity: sim.Amounts{{Resource: "pods", Value: c.slots}}}}, jobs, nil)
		if err != nil {
			t.Fatal(err)
		}
		runs, err := ceiling{3 << 30, "ulimit -d"}.runs(w, 4)
		if runs != c.runs || (err == nil) != (c.runs > 0) || !strings.Contains(fmt.Sprint(err), c.refusalHolds) {
			t.Errorf("%s: %d runs, %v; want %d, %q", c.name, runs, err, c.runs, c.refusalHolds)
		}
	}
}
