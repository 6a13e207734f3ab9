package generate

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// A jobShape is one kind of job.
type jobShape struct {
	name              string
	share             float64
	template          *sim.Template
	priority          int32
	together          bool
	replicas          []int32 // each as likely as the next
	duration          distribution
	shortest, longest float64
	overestimate      float64 // 0 for no estimates
}

func (g *generator) readShapes(shapes []shape) {
	var names []string
	for _, written := range shapes {
		s := jobShape{
			name:     g.entry(written.Name, names),
			share:    g.share("share", written.Share),
			template: g.readTemplate(written),
			priority: int32(g.whole("priority", written.Priority, "0", math.MinInt32, math.MaxInt32)),
			together: parsed(&g.checker, "together", written.Together, "false", cell.Bool),
			duration: g.readDuration(written),
			shortest: g.seconds("min", written.Duration.Min, "1s"),
			longest:  g.seconds("max", written.Duration.Max, "365d"),
		}
		if s.longest < max(s.shortest, 1) {
			g.check("max", written.Duration.Max, errors.New("expected at least min, and at least 1s"))
		}
		if written.Overestimate.given() {
			s.overestimate = g.number("overestimate", written.Overestimate, "", 1, 1000)
		}
		for _, replicas := range written.Replicas {
			s.replicas = append(s.replicas, int32(g.whole("replicas", replicas, "", 1, limit.Replicas)))
		}
		if s.replicas == nil {
			s.replicas = []int32{1}
		}
		g.shapes, names = append(g.shapes, s), append(names, s.name)
	}
}

func (g *generator) readTemplate(written shape) *sim.Template {
	if pods, listed := written.Requests["pods"]; listed {
		g.check("pods", pods, errors.New("every pod takes one; to have more, give replicas"))
	}
	template, err := g.set.Template(sim.Template{
		Requests: g.amounts(written.Requests),
		Constraints: g.set.Constraints(sim.Constraints{
			NodeSelector: parsed(&g.checker, "node_selector", written.NodeSelector, "", cell.Selector),
			Tolerations:  parsed(&g.checker, "tolerations", written.Tolerations, "", cell.Tolerations),
		}),
	})
	g.check("name", written.Name, err)
	return template
}

type distribution interface {
	distuv.Rander
	Mean() float64
}

func (g *generator) readDuration(written shape) distribution {
	d := written.Duration
	name := cmp.Or(d.Distribution.text, "lognormal")
	unused := func(values ...scalar) {
		if stray := cmp.Or(values...); stray.given() {
			g.check("a value of duration", stray, fmt.Errorf("the %s distribution does not take it", name))
		}
	}
	switch name {
	case "lognormal":
		unused(d.Mean, d.Alpha)
		median := g.seconds("duration's median", d.Median, "")
		return distuv.LogNormal{Mu: math.Log(median), Sigma: g.number("sigma", d.Sigma, "1", 0, 10), Src: g.random}
	case "exponential":
		unused(d.Median, d.Sigma, d.Alpha)
		return distuv.Exponential{Rate: 1 / g.seconds("duration's mean", d.Mean, ""), Src: g.random}
	case "pareto":
		unused(d.Median, d.Mean, d.Sigma)
		return distuv.Pareto{Xm: max(g.seconds("duration's min", d.Min, ""), 1), Alpha: g.number("alpha", d.Alpha, "1.5", 0.1, 100), Src: g.random}
	}
	g.check("distribution", d.Distribution, errors.New("expected lognormal, exponential or pareto"))
	return nil
}

func wholeSeconds(seconds float64) sim.Time {
	return sim.Time(math.Round(min(seconds, limit.Time.Seconds()))) * sim.Second
}
