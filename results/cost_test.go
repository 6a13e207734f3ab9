package results

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/internal/must"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/sim"
)

const hour = 3600

// Two nodes for four hours: one owned at 10 an hour, and one at 4 that a pool has in the second and third.
func pricedRecord(t *testing.T) *sim.Record {
	nodes := []sim.NodeSpec{node("owned", 8, 4), node("rented", 8, 0)}
	nodes[0].Price, nodes[1].Price, nodes[1].Pool = 10, 4, &sim.Pool{Name: "spot"}
	jobs := []sim.JobSpec{job("a", "ads", 0, 4*hour, 1, 1, 2), job("b", "llm", 0, hour, 1, 6, 0), job("c", "llm", hour, hour, 1, 2, 0)}
	lost := stay(2, 0, 1, hour, 3*hour/2)
	lost.Outcome, lost.Lost = sim.Drained, seconds(hour/2)
	r := record(t, nodes, jobs, nil, stay(0, 0, 0, 0, 4*hour), stay(1, 0, 0, 0, hour), lost, stay(2, 0, 0, 2*hour, 3*hour))
	r.Scaled = [][]sim.Span{nil, {{Start: seconds(hour), End: seconds(3 * hour)}}}
	return r
}

func TestCostOnPaper(t *testing.T) {
	// a has half the owned node by its GPUs. In the first hour b has three quarters by its CPUs, so they
	// share its 10 as 4 and 6. c has a quarter of the rented node for a lost half hour, and then of the owned one.
	s, tables, err := tabulate(pricedRecord(t), Options{})
	if err != nil {
		t.Fatal(err)
	}
	wantMetrics(t, s, map[string]float64{
		"cost.total": 48, "cost.per_hour": 12, "cost.lost": 0.5, "cost.idle": 5 + 2.5 + 5 + 7.5, "pods.node_lost": 1,
		"pool_mean.spot": 0.5, "pool_peak.spot": 1, "pool_added.spot": 1, "utilization.cpu": (4 + 6 + 1 + 2) / 48.0,
	})
	wantTable(t, tables, "pools", "pool node start end\nspot rented 3600 10800")
	for name, want := range map[string]float64{"queue.ads.cost": 4 + 15, "queue.llm.cost": 6 + 2.5, "queue.llm.cost.lost": 0.5, "queue.*.cost": 19} {
		of, _ := metric.ParseGroup(name)
		if got := must.Get(GroupFigure(s.GroupTable("queue"), of))(t); !near(got, want) {
			t.Errorf("%s = %v, want %v", name, got, want)
		}
	}
	// A warm-up of an hour leaves out the owned node's first, and all of b.
	wantMetrics(t, Summarize(pricedRecord(t), Options{Warmup: sim.Hour}), map[string]float64{"cost.total": 38, "cost.idle": 20, "cost.lost": 0.5})
}

func TestCostsAddUp(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		nodes := []sim.NodeSpec{node("a", 8, 4), node("b", 8, 0), node("c", 16, 8)}
		for n := range nodes {
			nodes[n].Price = float64(random.IntN(4)) * 1.7
		}
		nodes[0].Price, nodes[1].Join = 3, seconds(random.IntN(50))
		var jobs []sim.JobSpec
		var stays []sim.Stay
		for j := range 12 {
			jobs = append(jobs, job(string(rune('a'+j)), []string{"x", "y", "z"}[random.IntN(3)], 10*j, 1, 1, random.Int64N(5), random.Int64N(3)))
			s := stay(int32(j), 0, random.Int32N(3), 50+10*j, 50+10*j+random.IntN(100))
			if random.IntN(3) == 0 {
				s.Outcome, s.Lost = sim.Preempted, sim.Time(random.Int64N(int64(s.End-s.Start)+1))
			}
			stays = append(stays, s)
		}
		s := Summarize(record(t, nodes, jobs, nil, stays...), Options{Warmup: seconds(random.IntN(2) * random.IntN(100))})
		total := 0.0
		for _, n := range nodes {
			total += n.Price * (s.Window.End - max(s.Window.Start, n.Join)).Seconds() / hour
		}
		for _, groups := range [][]Group{s.Queues, s.Sizes} {
			parts, lost := s.Bill.Idle+s.Bill.Lost, 0.0
			for _, g := range groups {
				parts, lost = parts+g.Cost, lost+g.LostCost
				if g.Cost < -1e-12 {
					t.Errorf("seed %d: %s costs %v", seed, g.Name, g.Cost)
				}
			}
			if !near(s.Bill.Total, total) || !near(parts, total) || !near(lost, s.Bill.Lost) {
				t.Fatalf("seed %d: the nodes cost %v and the parts %v, with %v lost, but the bill is %+v", seed, total, parts, lost, s.Bill)
			}
		}
	}
}

func TestMetricsOfGroups(t *testing.T) {
	jobs := []sim.JobSpec{job("a", "team.a", 0, 10, 1, 1, 1), job("b", "b", 0, 10, 1, 1, 4), job("c", "b", 0, 10, 1, 1, 0)}
	s := Summarize(record(t, []sim.NodeSpec{node("n", 8, 8)}, jobs, nil, stay(0, 0, 0, 5, 15), stay(1, 0, 0, 20, 30), stay(2, 0, 0, 40, 50)), Options{})
	figure := func(s *Summary, name string) (float64, error) {
		of, ok := metric.ParseGroup(name)
		if !ok {
			t.Fatalf("%s is no group's metric", name)
		}
		return GroupFigure(s.GroupTable(of.By), of)
	}
	for name, want := range map[string]float64{
		"queue.team.a.wait.max": 5, "queue.b.wait.mean": 30, "queue.b.wait_mean": 30, "queue.*.wait.mean": 30, "queue.*min.wait.mean": 5,
		"queue.*.jobs.completed": 1, "queue.*max.completed": 2, "size.2-4.jct.p99": 30, "size.up to 1 GPU.wait.p95": 5, "size.0.wait.p50": 40,
		"queue.b.lost_hours.nvidia.com/gpu": 0,
	} {
		if got, err := figure(s, name); err != nil || got != want {
			t.Errorf("%s = %v (%v), want %v", name, got, err, want)
		}
	}
	for name, want := range map[string]string{
		"queue.c.wait.max": "there are b and team.a", "size.8.wait.max": "there are 0, 1 and 2-4", "user.*.wait.max": "names no user",
		"queue.b.makespan": "a queue has no makespan", "size.*.fair_share": "a size has no fair_share",
	} {
		if _, err := figure(s, name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
	// A queue none of whose jobs ran has no wait, and must not pass for one that waited little.
	starved := Summarize(record(t, []sim.NodeSpec{node("n", 8, 8)}, jobs, nil, stay(0, 0, 0, 5, 15)), Options{})
	if got, _ := figure(starved, "queue.*.wait.max"); !math.IsNaN(got) {
		t.Errorf("with a starved queue, the worst wait is %v", got)
	}
}
