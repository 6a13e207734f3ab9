package results

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/scoria-sim/scoria/sim"
)

// plainFairShares is progressive filling as DRF describes it: raise the level
// to the next demand that is met or resource that runs out, and repeat.
func plainFairShares(demands []sim.Vector, weights []float64, capacity sim.Vector) []float64 {
	fair, wanted := make([]float64, len(demands)), make([]float64, len(demands))
	var rising []int
	for q, demand := range demands {
		if wanted[q], _ = demand.DominantShare(capacity); wanted[q] > 0 {
			rising = append(rising, q)
		}
	}
	left := func(r int) float64 {
		room := float64(capacity[r])
		for q := range demands {
			if wanted[q] > 0 {
				room -= fair[q] / wanted[q] * float64(demands[q][r])
			}
		}
		return room
	}
	for len(rising) > 0 {
		step := math.Inf(1)
		for r := range capacity {
			rate := 0.0
			for _, q := range rising {
				rate += weights[q] / wanted[q] * float64(demands[q][r])
				step = min(step, (wanted[q]-fair[q])/weights[q])
			}
			if rate > 0 && capacity[r] > 0 {
				step = min(step, left(r)/rate)
			}
		}
		for _, q := range rising {
			fair[q] += step * weights[q]
		}
		rising = slices.DeleteFunc(rising, func(q int) bool {
			for r := range capacity {
				if demands[q][r] > 0 && capacity[r] > 0 && left(r) < 1e-7 {
					return true
				}
			}
			return wanted[q]-fair[q] < 1e-12
		})
	}
	return fair
}

func randomRecord(t *testing.T, random *rand.Rand) *sim.Record {
	nodes := []sim.NodeSpec{node("a", 30, 0), node("b", 10, 6)}
	nodes[1].Outages = []sim.Span{{Start: seconds(20), End: seconds(25)}}
	var (
		queues []sim.QueueSpec
		jobs   []sim.JobSpec
		stays  []sim.Stay
	)
	for q := range 6 {
		queues = append(queues, sim.QueueSpec{Name: fmt.Sprint("q", q), Weight: 1 + random.Int32N(3)})
	}
	for j := range 30 {
		duration := random.IntN(15)
		jobs = append(jobs, job(fmt.Sprintf("j%02d", j), queues[random.IntN(6)].Name, j, duration, 1, random.Int64N(12), random.Int64N(5)/3*3))
		if start := j + random.IntN(2)*random.IntN(20); j == 0 || random.IntN(10) > 0 {
			stays = append(stays, stay(int32(j), 0, 0, start, start+duration))
		}
	}
	return record(t, nodes, jobs, queues, stays...)
}

func TestSweepAgreesWithWorkingOutEachSecondAfresh(t *testing.T) {
	for seed := range uint64(60) {
		whole := randomRecord(t, rand.New(rand.NewPCG(seed, 0)))
		r := NewMeter(NewIndex(whole.World), Options{}, false).newRun(whole)
		w, queues := r.World, len(r.queues.names)
		meanShare, meanFair := make([]float64, queues), make([]float64, queues)
		var jain, activeSeconds float64
		length := r.span.End.Seconds()
		for now := sim.Time(0); now < r.span.End; now += sim.Second {
			capacity := slices.Clone(w.Capacity(0))
			if now < seconds(20) || now >= seconds(25) {
				capacity.Add(w.Capacity(1), 1)
			}
			held, demands := make([]sim.Vector, queues), make([]sim.Vector, queues)
			for q := range queues {
				held[q], demands[q] = w.Vector(nil), w.Vector(nil)
			}
			for j, job := range r.Jobs {
				if w.Jobs[j].Submit <= now && now < job.End {
					demands[r.queues.of[j]].Add(w.ShapeOf(j, 0).Requests, 1)
				}
				if job.Start <= now && now < job.End {
					held[r.queues.of[j]].Add(w.ShapeOf(j, 0).Requests, 1)
				}
			}
			var n, sum, squares float64
			for q, fair := range plainFairShares(demands, r.queues.weights, capacity) {
				share, _ := held[q].DominantShare(capacity)
				meanShare[q] += share / length
				meanFair[q] += fair / length
				if served := share / fair; fair > 0 {
					if slices.Equal(held[q], demands[q]) {
						served = 1
					}
					n, sum, squares = n+1, sum+served, squares+served*served
				}
			}
			if n > 0 {
				activeSeconds++
				if jain++; squares > 0 {
					jain += sum*sum/(n*squares) - 1
				}
			}
		}
		tabulated, _, _ := tabulate(r.Record, Options{Interval: seconds(7)})
		for _, summary := range []*Summary{Summarize(r.Record, Options{}), tabulated} {
			if !near(summary.Fairness, jain/activeSeconds) {
				t.Errorf("seed %d: fairness = %v, want %v", seed, summary.Fairness, jain/activeSeconds)
			}
			for q, queue := range summary.Queues {
				if !near(queue.Share.Dominant, meanShare[q]) || !near(queue.Share.Fair, meanFair[q]) {
					t.Errorf("seed %d: %s has %v, want %v and %v", seed, queue.Name, queue.Share, meanShare[q], meanFair[q])
				}
			}
		}
	}
}
