package generate

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// arrivals is a Poisson process whose rate follows the day and the week. Time 0
// is midnight at the start of a Monday.
type arrivals struct {
	span    int64   // seconds
	daily   float64 // how far the rate swings about its mean
	peak    float64 // seconds after midnight
	weekend float64 // the rate on the sixth and seventh days, against the others
}

func (g *generator) readArrivals(d description) arrivals {
	a := arrivals{
		span:    int64(g.seconds("span", d.Span, "")),
		daily:   g.number("daily", d.Arrivals.Daily, "0", 0, 1),
		peak:    g.seconds("peak", d.Arrivals.Peak, "14h"),
		weekend: g.number("weekend", d.Arrivals.Weekend, "1", 0, 1),
	}
	if a.span < 1 || a.daily > 0 && a.span < int64(sim.Day/sim.Second) {
		g.check("span", d.Span, errors.New("expected at least 1s, or with a daily cycle 1d"))
	}
	return a
}

// draw returns one arrival. Given their number, those of a Poisson process are
// independent, so each can be drawn by rejection.
func (a arrivals) draw(random *rand.Rand) sim.Time {
	for {
		t := sim.Time(random.Int64N(a.span)) * sim.Second
		phase := 2 * math.Pi * ((t % sim.Day).Seconds() - a.peak) / sim.Day.Seconds()
		rate := (1 + float64(a.daily*math.Cos(phase))) / (1 + a.daily)
		if t/sim.Day%7 >= 5 {
			rate *= a.weekend
		}
		if random.Float64() < rate {
			return t
		}
	}
}

// A loadMeter adds up the work drawn, until some resource has its target load.
type loadMeter struct {
	perPodSecond [][]float64 // by shape and resource, as parts of the target
	reached      []float64   // by resource
}

func (g *generator) newLoadMeter(written scalar) *loadMeter {
	load := g.number("load", written, "", 1e-6, 100)
	if len(g.set.Nodes) == 0 {
		g.check("load", written, errors.New("a load needs nodes; list some, or give jobs in its place"))
	}
	if g.err != nil {
		return nil
	}
	var resources []string
	capacity := map[string]float64{}
	for i := range g.set.Nodes {
		for _, amount := range g.set.Nodes[i].Capacity {
			if !slices.Contains(resources, amount.Resource) {
				resources = append(resources, amount.Resource)
			}
			capacity[amount.Resource] += float64(amount.Value)
		}
	}
	m := &loadMeter{reached: make([]float64, len(resources))}
	for _, s := range g.shapes {
		parts := make([]float64, len(resources))
		for r, name := range resources {
			request, _ := s.template.Requests.Of(name)
			if name == "pods" {
				request = 1
			}
			parts[r] = float64(request) / (capacity[name] * load * float64(g.arrivals.span))
		}
		m.perPodSecond = append(m.perPodSecond, parts)
	}
	return m
}

// add counts a job, and reports whether the target is reached.
func (m *loadMeter) add(job draw) bool {
	for r, part := range m.perPodSecond[job.shape] {
		m.reached[r] += float64(part * float64(job.replicas) * job.duration.Seconds())
	}
	return slices.Max(m.reached) >= 1
}
