package results

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/sim"
)

func seconds(n int) sim.Time { return sim.Time(n) * sim.Second }

func amounts(cpus, gpus int64) sim.Amounts {
	return sim.Amounts{{Resource: "cpu", Value: 1000 * cpus}, {Resource: sim.GPU, Value: 1000 * gpus}}
}

func node(name string, cpus, gpus int64) sim.NodeSpec {
	return sim.NodeSpec{Name: name, Capacity: append(amounts(cpus, gpus), sim.Amount{Resource: "pods", Value: 1000})}
}

func job(name, queue string, submit, duration int, replicas int32, cpus, gpus int64) sim.JobSpec {
	return sim.JobSpec{Name: name, Queue: queue, Submit: seconds(submit), Roles: []sim.RoleSpec{
		{Name: "main", Replicas: replicas, Duration: seconds(duration), Template: &sim.Template{Requests: amounts(cpus, gpus)}},
	}}
}

func stay(job, pod, node int32, start, end int) sim.Stay {
	return sim.Stay{Job: job, Pod: pod, Node: node, Start: seconds(start), End: seconds(end)}
}

// record completes what the engine would have recorded beside the stays. The
// jobs must be in the world's order.
func record(t testing.TB, nodes []sim.NodeSpec, jobs []sim.JobSpec, queues []sim.QueueSpec, stays ...sim.Stay) *sim.Record {
	t.Helper()
	world, err := sim.NewWorld(nodes, jobs, queues)
	if err != nil {
		t.Fatal(err)
	}
	slices.SortStableFunc(stays, func(a, b sim.Stay) int { return cmp.Compare(a.Start, b.Start) })
	r := &sim.Record{World: world, Stays: stays}
	for range jobs {
		r.Jobs = append(r.Jobs, sim.JobRecord{Start: sim.Never, End: sim.Never, Blocker: &sim.Blocker{Cause: sim.NoRoom, Detail: "cpu"}})
	}
	for i := range stays {
		r.Ends = append(r.Ends, int32(i))
	}
	slices.SortStableFunc(r.Ends, func(a, b int32) int { return cmp.Compare(stays[a].End, stays[b].End) })
	completed := make([]int32, len(jobs))
	for _, i := range r.Ends {
		s, j := stays[i], &r.Jobs[stays[i].Job]
		j.Start = min(j.Start, s.Start)
		if s.Outcome == sim.Completed {
			if completed[s.Job]++; completed[s.Job] == jobs[s.Job].Roles[0].Replicas {
				j.End, j.Blocker = s.End, nil
			}
		}
	}
	return r
}

func near(a, b float64) bool {
	return math.Abs(a-b) <= 1e-9*max(1, math.Abs(b)) || math.IsNaN(a) && math.IsNaN(b)
}

func wantMetrics(t *testing.T, s *Summary, want map[string]float64) {
	t.Helper()
	metrics := s.Metrics()
	for name, value := range want {
		i := slices.IndexFunc(metrics, func(m Metric) bool { return m.Name == name })
		if i < 0 {
			t.Errorf("%s is missing", name)
		} else if !near(metrics[i].Value, value) {
			t.Errorf("%s = %v, want %v", name, metrics[i].Value, value)
		}
	}
}

// wantTable compares the columns that the first line of want names.
func wantTable(t *testing.T, tables []table.Table, name, want string) {
	t.Helper()
	whole := tables[slices.IndexFunc(tables, func(t table.Table) bool { return t.Name == name })]
	lines := strings.Split(strings.TrimSpace(want), "\n")
	part := table.Table{Rows: whole.Rows}
	for _, heading := range strings.Fields(lines[0]) {
		column, ok := whole.Column(heading)
		if !ok {
			t.Fatalf("%s has no column %s", name, heading)
		}
		part.Columns = append(part.Columns, column)
	}
	var got strings.Builder
	if err := part.Print(&got, table.Aligned); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(strings.Fields(got.String()), strings.Fields(want)) {
		t.Errorf("%s is\n%swant%s", name, got.String(), want)
	}
}

// tabulate gives the results with the tables' contents.
func tabulate(record *sim.Record, options Options) (*Summary, []table.Table, error) {
	summary, tables, err := NewMeter(NewIndex(record.World), options, true).Results(record)
	if err != nil {
		return nil, nil, err
	}
	views := make([]table.Table, len(tables))
	for i, t := range tables {
		views[i] = t.view()
		views[i].Name = t.name
	}
	return summary(), views, nil
}
