package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// axisHeight is what the ticks and the label take under a chart of rows.
const axisHeight = 42

// nameRows puts the names on the vertical axis. Row i, from the top, stands at the value that it returns.
func (f *Frame) nameRows(names []string) (at func(i int) float64) {
	names = slices.Clone(names)
	slices.Reverse(names)
	f.Y.name(names, f.width()*0.42)
	return func(i int) float64 { return float64(len(names) - 1 - i) }
}

// A BarSet has a bar for each row of a chart, with a text at its end.
type BarSet struct {
	Name   string
	Color  Color
	Values []float64
	Texts  []string
}

// Add appends a bar.
func (b *BarSet) Add(value float64, text string) {
	b.Values, b.Texts = append(b.Values, value), append(b.Texts, text)
}

// Bars draws a row for each name, with a bar from each set.
func (f Frame) Bars(names []string, sets ...BarSet) Chart {
	const thickness, between = 11, 9
	row := f.nameRows(names)
	var values []float64
	var legend []key
	for _, set := range sets {
		values = append(values, set.Values...)
		if set.Name != "" {
			legend = append(legend, Style{set.Name, set.Color, Square}.key())
		}
	}
	for _, v := range slices.Concat(values, f.X.Include) {
		values = append(values, v*float64(1+75/f.width())) // room for the text
	}
	f.X.cover(append(values, 0), 0)
	group := thickness * vg.Length(len(sets))
	return f.draw(axisHeight+vg.Length(len(names))*(group+between), legend, func(c draw.Canvas, x, y func(float64) vg.Length) {
		for s, set := range sets {
			for i, value := range set.Values {
				if finite(value) {
					top := y(row(i)) + group/2 - thickness*vg.Length(s)
					fill(c, set.Color, vg.Rectangle{Min: vg.Point{X: x(0), Y: top - thickness + 1}, Max: vg.Point{X: x(value), Y: top}})
					c.FillText(lettering(fontSize-1), vg.Point{X: x(value) + 3, Y: top - thickness/2.0 + 1}, set.Texts[i])
				}
			}
		}
	})
}

// An Interval is an estimate with its range, which may be NaN.
type Interval struct {
	Name             string
	Value, Low, High float64
	Style            Style
}

// Intervals draws a row for each, against a line at 0.
func (f Frame) Intervals(rows []Interval) Chart {
	const rowHeight, whisker = 18, 3
	var names []string
	var styles []Style
	var legend []key
	reach := 0.0
	values := []float64{0}
	for _, r := range rows {
		names, values = append(names, r.Name), append(values, r.Value, r.Low, r.High)
		if finite(r.Value) {
			reach = max(reach, math.Abs(r.Value))
		}
		if !slices.Contains(styles, r.Style) {
			styles, legend = append(styles, r.Style), append(legend, r.Style.key())
		}
	}
	if reach == 0 {
		values = append(values, -1, 1)
	}
	row := f.nameRows(names)
	f.X.Signed = true
	f.X.cover(values, 0.08)
	return f.draw(axisHeight+rowHeight*vg.Length(len(rows)), legend, func(c draw.Canvas, x, y func(float64) vg.Length) {
		c.StrokeLine2(draw.LineStyle{Color: Ink, Width: 0.8}, x(0), c.Min.Y, x(0), c.Max.Y)
		for i, r := range rows {
			level := y(row(i))
			if line := (draw.LineStyle{Color: r.Style.Color, Width: 1.4}); finite(r.Low) && finite(r.High) {
				c.StrokeLine2(line, x(r.Low), level, x(r.High), level)
				for _, end := range []float64{r.Low, r.High} {
					c.StrokeLine2(line, x(end), level-whisker, x(end), level+whisker)
				}
			}
			if finite(r.Value) {
				r.Style.paint(c, vg.Point{X: x(r.Value), Y: level})
			}
		}
	})
}
