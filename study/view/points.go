package view

import (
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/study/experiment"
)

// A layer is the points of a study that are drawn in one style.
type layer struct {
	Style
	has func(experiment.Point) bool
}

func crosses(name string, has func(experiment.Point) bool) layer {
	return layer{Style{Name: name, Color: Vermilion, Mark: Cross}, has}
}

func dots(name string, has func(experiment.Point) bool) layer {
	return layer{Style{Name: name, Color: Blue, Mark: Dot}, has}
}

func halos(name string, has func(experiment.Point) bool) layer {
	return layer{Style{Name: name, Color: Ink, Mark: Halo}, has}
}

func (s Study) asNow() layer {
	return layer{Style{Name: "as now", Color: Ink, Mark: Box}, s.Unchanged}
}

func meets(p experiment.Point) bool { return p.Meets }

func misses(p experiment.Point) bool { return !p.Meets }

// A scatter draws a figure of every point of a study.
type scatter struct {
	Study
	layers []layer
	// describe heads the tip of the point with an index.
	describe func(i int) []string
}

// plot draws a metric, or a key, against x.
func (s scatter) plot(frame Frame, x func(i int) float64, name string) Plot {
	frame.Y = axisOf(name, Title(name))
	p := Plot{Frame: frame, Series: make([]Series, len(s.layers))}
	var xs, ys []float64
	for i, point := range s.Points {
		x, y := x(i), s.Value(point, name)
		if math.IsNaN(x + y) {
			continue
		}
		tip := Tip{X: x, Y: y, Lines: s.describe(i)}
		for _, shown := range s.pointMetrics() {
			tip.Lines = append(tip.Lines, Title(shown)+": "+metric.Format(shown, s.Value(point, shown)))
		}
		for l, layer := range s.layers {
			if layer.has(point) {
				p.Series[l].Style = layer.Style
				p.Series[l].Add(x, y)
			}
		}
		xs, ys, p.Tips = append(xs, x), append(ys, y), append(p.Tips, tip)
	}
	if len(xs) == 0 {
		return p
	}
	for _, limit := range s.Limits {
		if limit.Metric == name {
			bound := "at most "
			if limit.AtLeast {
				bound = "at least "
			}
			p.Series = append(p.Series, Series{
				Style: Style{Name: "target: " + bound + metric.Format(name, limit.Value), Color: Ink, Mark: Dashed},
				X:     []float64{slices.Min(xs), slices.Max(xs)}, Y: []float64{limit.Value, limit.Value},
			})
		}
	}
	// A few very long waits would flatten the rest.
	if p.Y.Unit == Time && slices.Max(ys) > 100*max(slices.Min(ys), 6) {
		p.Y.Unit, p.Y.Label = LogTime, "Logarithmic scale"
	}
	return p
}

// pointMetrics lists the metrics that are given for each point, the deciding one first.
func (s Study) pointMetrics() []string {
	names := list.Unique(append([]string{s.Lead().Metric}, s.NamedMetrics()...))
	return list.Keep(names, func(name string) bool { return slices.Contains(s.Metrics, name) })
}

// pointsTable has a row for each of the points, with its keys, cost and metrics, and then the cells of more.
func (s Study) pointsTable(t *Table, points []experiment.Point, more func(experiment.Point) []string, columns ...string) *Table {
	for _, key := range s.Keys {
		t.AddFigures(key.Name)
		if s.Kind == experiment.Plan {
			t.Columns[len(t.Columns)-1].Title = text.Capital(counted(key))
		}
	}
	if len(s.Prices) > 0 {
		t.AddColumns(">per hour|" + s.costTitle())
	}
	t.AddFigures(s.pointMetrics()...)
	t.AddColumns(append([]string{">jobs unrun|Jobs not finished"}, columns...)...)
	for _, p := range list.First(points, t.Most) {
		cells := slices.Clone(p.Values)
		if len(s.Prices) > 0 {
			cells = append(cells, experiment.Price(p.Cost))
		}
		for _, name := range s.pointMetrics() {
			cells = append(cells, metric.Format(name, s.Value(p, name)))
		}
		t.Add(slices.Concat(cells, []string{text.Number(p.Unrun)}, more(p))...)
	}
	t.Omitted = len(points) - len(t.Rows)
	return t
}
