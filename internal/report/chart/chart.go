// Package chart draws the report's charts as SVG, with gonum/plot. Each has its
// title, units and legend in it, so that it stands alone when it is saved.
package chart

import (
	"html/template"
	"image/color"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/scoria-sim/scoria/internal/text"
)

// A Color is written 0xRRGGBB.
type Color uint32

// Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
const (
	Blue      Color = 0x0072B2
	Orange    Color = 0xE69F00
	Green     Color = 0x009E73
	Vermilion Color = 0xD55E00
	Sky       Color = 0x56B4E9
	Purple    Color = 0xCC79A7

	Ink   Color = 0x1F2933
	Grey  Color = 0x8A939D
	faint Color = 0xE4E7EB
	paper Color = 0xFFFFFF
)

// RGBA implements [color.Color].
func (c Color) RGBA() (r, g, b, a uint32) {
	return color.RGBA{uint8(c >> 16), uint8(c >> 8), uint8(c), 0xFF}.RGBA()
}

// Sizes are in points.
const (
	fullWidth  = 680
	halfWidth  = 332
	lineHeight = 15
	margin     = 4
	fontSize   = 9.5
)

// A Frame is what every chart has.
type Frame struct {
	Title string
	// Half makes it narrow enough for two to stand side by side.
	Half bool
	X, Y Axis
}

// A Chart is a finished drawing.
type Chart struct {
	Title string
	Half  bool
	SVG   template.HTML
}

// A key is an entry of a legend.
type key struct {
	name   string
	sample func(c draw.Canvas, at vg.Point)
}

// A painter draws data, given the positions of values on the two axes.
type painter func(c draw.Canvas, x, y func(float64) vg.Length)

// Plot implements [plot.Plotter].
func (paint painter) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	paint(c, x, y)
}

func lettering(size vg.Length) draw.TextStyle {
	face := font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
	return draw.TextStyle{Color: Ink, Font: face, YAlign: draw.YCenter, Handler: plot.DefaultTextHandler}
}

// fit makes a name valid in XML and shortens it to a width. It loses its middle,
// since names tend to differ at their ends.
func fit(name string, size, width vg.Length) string {
	const longest = 200
	name = strings.NewReplacer("\uFFFE", "\uFFFD", "\uFFFF", "\uFFFD").Replace(text.Safe(name))
	runes := []rune(name)
	for keep := min(len(runes), longest) / 2; keep > 0 && (len(name) > 4*longest || lettering(size).Width(name) > width); keep-- {
		name = string(runes[:keep]) + "…" + string(runes[len(runes)-keep:])
	}
	return name
}

func (f Frame) width() vg.Length {
	if f.Half {
		return halfWidth
	}
	return fullWidth
}

func (f Frame) plotHeight() vg.Length {
	if f.Half {
		return 170
	}
	return 195
}

// draw sets the title and the legend above a plot of the given height.
func (f Frame) draw(height vg.Length, legend []key, paint painter) Chart {
	const titleSize, sampleWidth, gap = 11.5, 18, 12
	inner := f.width() - 2*margin
	places, next := make([]vg.Point, len(legend)), vg.Point{}
	for i := range legend {
		legend[i].name = fit(legend[i].name, fontSize, inner-sampleWidth)
		width := sampleWidth + lettering(fontSize).Width(legend[i].name)
		if i == 0 || next.X+width > inner {
			next = vg.Point{Y: next.Y - lineHeight}
		}
		places[i], next.X = next, next.X+width+gap
	}
	head := 2*lineHeight - next.Y
	svg := vgsvg.New(f.width(), height+head)
	c := draw.New(svg)
	fill(c, paper, c.Rectangle)
	top := vg.Point{X: margin, Y: c.Max.Y - lineHeight + margin}
	c.FillText(lettering(titleSize), top, fit(f.Title, titleSize, inner))
	for i, entry := range legend {
		at := top.Add(places[i]).Sub(vg.Point{Y: 2})
		entry.sample(c, at.Add(vg.Point{X: 7}))
		c.FillText(lettering(fontSize), at.Add(vg.Point{X: sampleWidth}), entry.name)
	}
	p := plot.New()
	p.BackgroundColor = nil
	f.X.apply(&p.X, inner, int(inner/70))
	f.Y.apply(&p.Y, height, 5)
	p.Add(painter(func(c draw.Canvas, x, y func(float64) vg.Length) {
		f.rule(c, p, x, y)
		paint(c, func(v float64) vg.Length { return x(f.X.place(v)) }, func(v float64) vg.Length { return y(f.Y.place(v)) })
	}))
	p.Draw(draw.Crop(c, margin, -2*margin, margin, -head))
	return Chart{text.Safe(f.Title), f.Half, inline(svg)}
}

// rule draws faint lines across the axis on which values are read.
func (f Frame) rule(c draw.Canvas, p *plot.Plot, x, y func(float64) vg.Length) {
	style := draw.LineStyle{Color: faint, Width: 0.6}
	if f.Y.names == nil {
		for _, tick := range p.Y.Tick.Marker.Ticks(p.Y.Min, p.Y.Max) {
			c.StrokeLine2(style, c.Min.X, y(tick.Value), c.Max.X, y(tick.Value))
		}
		return
	}
	for _, tick := range p.X.Tick.Marker.Ticks(p.X.Min, p.X.Max) {
		c.StrokeLine2(style, x(tick.Value), c.Min.Y, x(tick.Value), c.Max.Y)
	}
}

func fill(c draw.Canvas, with color.Color, area vg.Rectangle) {
	c.SetColor(with)
	c.Fill(area.Path())
}

// inline returns a drawing as an element of a page. vgsvg has escaped all its
// text, so the patterns below, which have a quote or a bracket, match no name.
func inline(svg *vgsvg.Canvas) template.HTML {
	var file strings.Builder
	_, _ = svg.WriteTo(&file) // a Builder never fails
	_, element, _ := strings.Cut(file.String(), "<svg ")
	return template.HTML(`<svg font-family="Liberation Sans,Arial,Helvetica,sans-serif" stroke-linejoin="round" ` + strings.NewReplacer(
		`"font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;`, `"`,
		`<image `, `<image preserveAspectRatio="none" style="image-rendering:pixelated" `,
		`"data:image/jpg;`, `"data:image/png;`,
	).Replace(element))
}
