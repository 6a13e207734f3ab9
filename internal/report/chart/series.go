package chart

import (
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Mark is how a series is drawn.
type Mark int

// The marks. Those after Dashed are symbols, so that no meaning rests on colour alone.
const (
	Line Mark = iota
	Dashed
	Dot
	Ring
	Cross
	Square
	Triangle
	// Halo and Box go around another symbol.
	Halo
	Box
)

// A Style is the look of a series, and its name in the legend.
type Style struct {
	Name  string
	Color Color
	Mark  Mark
}

// A Series is points in a style. Those that are not finite are left out.
type Series struct {
	Style
	X, Y []float64
}

// Add appends a point.
func (s *Series) Add(x, y float64) { s.X, s.Y = append(s.X, x), append(s.Y, y) }

func (s Style) paint(c draw.Canvas, points ...vg.Point) {
	if s.Mark <= Dashed {
		line := draw.LineStyle{Color: s.Color, Width: 1.4}
		if s.Mark == Dashed {
			line.Width, line.Dashes = 1.1, []vg.Length{4, 2}
		}
		c.StrokeLines(line, points)
		return
	}
	c.SetLineStyle(draw.LineStyle{Color: s.Color, Width: 1.1})
	for _, at := range points {
		if s.Mark == Dot || s.Mark == Square || s.Mark == Triangle {
			c.Fill(s.Mark.outline(at))
		} else {
			c.Stroke(s.Mark.outline(at))
		}
	}
}

// outline is in place of gonum's glyphs, whose strokes are too faint to print.
func (m Mark) outline(at vg.Point) (path vg.Path) {
	r := vg.Length(3)
	if m >= Halo {
		r = 6
	}
	corner := func(x, y vg.Length) vg.Point { return at.Add(vg.Point{X: x * r, Y: y * r}) }
	switch m {
	case Square, Box:
		return vg.Rectangle{Min: corner(-1, -1), Max: corner(1, 1)}.Path()
	case Cross:
		for _, side := range []vg.Length{-0.8, 0.8} {
			path.Move(corner(side, -0.8))
			path.Line(corner(-side, 0.8))
		}
	case Triangle:
		path.Move(corner(-1.3, -1))
		path.Line(corner(1.3, -1))
		path.Line(corner(0, 1.3))
	default:
		path.Move(corner(1, 0))
		path.Arc(at, r, 0, 2*math.Pi)
	}
	return path
}

func (s Style) key() key {
	return key{s.Name, func(c draw.Canvas, at vg.Point) {
		if s.Mark <= Dashed {
			s.paint(c, at.Sub(vg.Point{X: 7}), at.Add(vg.Point{X: 7}))
		} else {
			s.paint(c, at)
		}
	}}
}

// Plot draws lines and symbols. A series with no name is not in the legend.
func (f Frame) Plot(all ...Series) Chart {
	var xs, ys []float64
	var legend []key
	for _, s := range all {
		xs, ys = append(xs, s.X...), append(ys, s.Y...)
		if s.Name != "" && len(s.X) > 0 {
			legend = append(legend, s.key())
		}
	}
	f.X.cover(xs, 0.03)
	f.Y.cover(ys, 0.06)
	return f.draw(f.plotHeight(), legend, func(c draw.Canvas, x, y func(float64) vg.Length) {
		for _, s := range all {
			var points []vg.Point
			for i := range s.X {
				if finite(s.X[i]) && finite(s.Y[i]) {
					points = append(points, vg.Point{X: x(s.X[i]), Y: y(s.Y[i])})
				}
			}
			if s.Mark > Dashed {
				points = thin(points)
			}
			s.paint(c, points...)
		}
	})
}

// thin keeps one symbol in each cell of a grid, which grows until few enough are left.
func thin(points []vg.Point) []vg.Point {
	const most = 300
	for size := vg.Length(1); ; size *= 1.5 {
		var kept []vg.Point
		taken := map[[2]int]bool{}
		for _, p := range points {
			if cell := [2]int{int(p.X / size), int(p.Y / size)}; !taken[cell] {
				taken[cell], kept = true, append(kept, p)
			}
		}
		if len(kept) <= most {
			return kept
		}
	}
}
