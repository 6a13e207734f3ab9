package results

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"
	corev1 "k8s.io/api/core/v1"

	"github.com/scoria-sim/scoria/sim"
)

func TestImbalanceCountsNodesInService(t *testing.T) {
	nodes := []sim.NodeSpec{node("busy", 4, 0), node("reserved", 8, 0), node("late", 4, 0), node("cordoned", 4, 0), node("unready", 4, 0)}
	nodes[1].Reserved, nodes[2].Join, nodes[3].Cordoned = amounts(4, 0), seconds(60), true
	nodes[4].Taints = []corev1.Taint{{Key: corev1.TaintNodeNotReady, Effect: corev1.TaintEffectNoSchedule}}
	r := record(t, nodes, []sim.JobSpec{job("a", "", 0, 100, 1, 4, 0)}, nil, stay(0, 0, 0, 0, 100))
	// The shares are 1 and ½ for 60 s, and then 1, ½ and 0.
	wantMetrics(t, Summarize(r, Options{}), map[string]float64{"imbalance.cpu": 0.6*0.25 + 0.4*math.Sqrt(1.0/6)})
	wantMetrics(t, Summarize(r, Options{Warmup: seconds(60)}), map[string]float64{"imbalance.cpu": math.Sqrt(1.0 / 6)})
}

func TestEqualSharesHaveNoImbalance(t *testing.T) {
	jobs := []sim.JobSpec{job("a", "", 0, 10, 1, 1, 0), job("b", "", 0, 10, 1, 7, 0)}
	r := record(t, []sim.NodeSpec{node("small", 3, 0), node("large", 21, 0)}, jobs, nil, stay(0, 0, 0, 0, 10), stay(1, 0, 1, 0, 10))
	if got := Summarize(r, Options{}).Resources[sim.CPU].Imbalance; got != 0 {
		t.Errorf("got %v, want exactly 0", got)
	}
}

func TestImbalanceMatchesItsDefinition(t *testing.T) {
	const length = 200
	random := rand.New(rand.NewPCG(1, 0))
	var (
		nodes []sim.NodeSpec
		jobs  []sim.JobSpec
		stays []sim.Stay
	)
	for n := range 30 {
		nodes = append(nodes, node(fmt.Sprint("n", n), 100+random.Int64N(100), 0))
		nodes[n].Outages = []sim.Span{{Start: seconds(5 * n), End: seconds(5*n + 20)}}
	}
	for j := range int32(300) {
		start := random.IntN(length)
		jobs = append(jobs, job(fmt.Sprintf("j%03d", j), "", 0, 0, 1, 1+random.Int64N(9), 0))
		stays = append(stays, stay(j, 0, random.Int32N(30), start, min(length, start+random.IntN(80))))
	}
	r := record(t, nodes, jobs, nil, stays...)
	want := 0.0
	for now := sim.Time(0); now < seconds(length); now += sim.Second {
		var shares []float64
		for n, node := range nodes {
			if away := node.Outages[0]; away.Start <= now && now < away.End {
				continue
			}
			var used int64
			for _, s := range stays {
				if int(s.Node) == n && s.Start <= now && now < s.End {
					used += r.World.ShapeOf(int(s.Job), 0).Requests[sim.CPU]
				}
			}
			shares = append(shares, float64(used)/float64(r.World.Capacity(n)[sim.CPU]))
		}
		want += stat.PopStdDev(shares, nil) / length
	}
	wantMetrics(t, Summarize(r, Options{}), map[string]float64{"imbalance.cpu": want})
}
