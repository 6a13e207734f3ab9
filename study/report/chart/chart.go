// Package chart draws a report's charts as SVG, with gonum/plot. Each has its
// title, units and legend in it, so that it stands alone when it is saved.
package chart

import (
	"fmt"
	"html/template"
	"image/color"
	"math"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/scoria-sim/scoria/study/view"
)

// The widths at which charts are drawn, in points. On a phone, a point of a
// narrow chart is about a pixel.
const (
	Narrow vg.Length = 360
	Wide   vg.Length = 740
)

const (
	margin = 2

	faint view.Color = 0xE4E7EB
	paper view.Color = 0xFFFFFF
)

// A Drawing is a chart at one width.
type Drawing struct {
	SVG     template.HTML
	Readout Readout
}

// A Readout has what a reader is told on pointing at a drawing. Its places are in
// the SVG's units, from the top left.
type Readout struct {
	// Area is the left, top, right and bottom of the data.
	Area  [4]float64 `json:"area"`
	Spots []Spot     `json:"spots,omitempty"`
	Grid  *Grid      `json:"grid,omitempty"`
}

// A Spot is a point or, if it lacks X or Y, a whole row or column.
type Spot struct {
	X    float64 `json:"x,omitzero"`
	Y    float64 `json:"y,omitzero"`
	Text string  `json:"text"`
}

// Draw draws a chart at a width.
func Draw(c view.Chart, width vg.Length) Drawing {
	frame := c.Outline()
	s := &sheet{title: frame.Title, width: width, x: axis{Axis: frame.X}, y: axis{Axis: frame.Y}}
	switch c := c.(type) {
	case view.Plot:
		return s.plot(c)
	case view.Bars:
		return s.bars(c)
	case view.Intervals:
		return s.intervals(c)
	case view.Map:
		return s.shade(c)
	}
	panic(fmt.Sprintf("chart: cannot draw a %T", c))
}

// A sheet is a chart that is being drawn.
type sheet struct {
	title  string
	width  vg.Length
	x, y   axis
	legend []key

	// These are set by begin. The data goes into area.
	svg     *vgsvg.Canvas
	area    draw.Canvas
	readout Readout
}

// A key is an entry of a legend.
type key struct {
	name   string
	sample func(c draw.Canvas, at vg.Point)
}

// begin draws the title, the legend and the axes, around an area of the given height.
func (s *sheet) begin(height vg.Length) {
	const titleSize, titleHeight = 13, 17
	inner := s.width - 2*margin
	title := wrap(s.title, titleSize, inner)
	places, legendHeight := s.layOutLegend()
	head := titleHeight*vg.Length(len(title)) + legendHeight + lineHeight/2

	p := plot.New()
	p.BackgroundColor = nil
	s.x.apply(&p.X, inner, int(inner/80))
	s.y.apply(&p.Y, height, 5)
	if s.y.hidden {
		p.HideY()
		p.Y.Padding = 12 // for the first tick's label
	}
	trial := draw.Canvas{Rectangle: vg.Rectangle{Max: vg.Point{X: inner, Y: height}}}
	axes := height - p.DataCanvas(trial).Size().Y

	s.svg = vgsvg.New(s.width, head+height+axes+margin)
	whole := draw.New(s.svg)
	fill(whole, paper, whole.Rectangle)
	at := vg.Point{X: margin, Y: whole.Max.Y}
	for _, line := range title {
		whole.FillText(lettering(titleSize), at.Sub(vg.Point{Y: titleHeight / 2.0}), line)
		at.Y -= titleHeight
	}
	for i, entry := range s.legend {
		entry.sample(whole, at.Add(places[i]).Add(vg.Point{X: 7, Y: -1}))
		whole.FillText(lettering(fontSize), at.Add(places[i]).Add(vg.Point{X: sampleWidth}), entry.name)
	}
	body := draw.Crop(whole, margin, -2*margin, margin, -head)
	p.Draw(body)
	s.area = p.DataCanvas(body)
	s.readout.Area = [4]float64{tenths(s.area.Min.X), s.fromTop(s.area.Max.Y), tenths(s.area.Max.X), s.fromTop(s.area.Min.Y)}
}

const sampleWidth = 18

// layOutLegend sets the keys in lines, since gonum's legend is one column that covers the data.
func (s *sheet) layOutLegend() (places []vg.Point, height vg.Length) {
	const gap = 11
	inner, x := s.width-2*margin, vg.Length(0)
	for i := range s.legend {
		s.legend[i].name = fit(s.legend[i].name, inner-sampleWidth)
		width := sampleWidth + lettering(fontSize).Width(s.legend[i].name)
		if i == 0 || x+width > inner {
			x, height = 0, height+lineHeight
		}
		places = append(places, vg.Point{X: x, Y: lineHeight/2.0 - height - 2})
		x += width + gap
	}
	return places, height
}

func (s *sheet) atX(v float64) vg.Length { return s.area.X(s.x.place(v)) }

func (s *sheet) atY(v float64) vg.Length { return s.area.Y(s.y.place(v)) }

// fromTop turns a height, which gonum counts from the bottom, into the SVG's.
func (s *sheet) fromTop(y vg.Length) float64 {
	_, height := s.svg.Size()
	return tenths(height - y)
}

func tenths(length vg.Length) float64 { return math.Round(10*float64(length)) / 10 }

// finish returns the drawing as an element of a page. vgsvg has escaped all its
// text, so the patterns below, which have a quote or a bracket, match no name.
func (s *sheet) finish() Drawing {
	var file strings.Builder
	_, _ = s.svg.WriteTo(&file) // a Builder never fails
	_, element, _ := strings.Cut(file.String(), "<svg ")
	element = strings.NewReplacer(
		`"font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;`, `"`,
		`<image `, `<image preserveAspectRatio="none" style="image-rendering:pixelated" `,
		`"data:image/jpg;`, `"data:image/png;`,
	).Replace(element)
	return Drawing{template.HTML(`<svg font-family="Liberation Sans,Arial,Helvetica,sans-serif" stroke-linejoin="round" ` + element), s.readout}
}

func rgb(c view.Color) color.NRGBA { return color.NRGBA{uint8(c >> 16), uint8(c >> 8), uint8(c), 0xFF} }

func stroke(c view.Color, width vg.Length) draw.LineStyle {
	return draw.LineStyle{Color: rgb(c), Width: width}
}

func fill(c draw.Canvas, with view.Color, area vg.Rectangle) {
	c.SetColor(rgb(with))
	c.Fill(area.Path())
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }
