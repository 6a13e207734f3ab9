package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/scoria-sim/scoria/study/view"
)

func (s *sheet) plot(p view.Plot) Drawing {
	var xs, ys []float64
	for _, series := range p.Series {
		xs, ys = append(xs, series.X...), slices.Concat(ys, series.Y, series.High)
		if len(series.X) > 0 {
			s.addKey(series.Style)
		}
	}
	s.x.fitNames(s.width * 0.8 / vg.Length(max(1, len(s.x.Names))))
	s.x.cover(xs, 0.04)
	s.y.cover(ys, 0.06)
	s.begin(130 + s.width/12)
	for _, tick := range s.y.ticks(5) {
		s.area.StrokeLine2(stroke(faint, 0.6), s.area.Min.X, s.area.Y(tick.Value), s.area.Max.X, s.area.Y(tick.Value))
	}
	for _, series := range p.Series {
		if series.High != nil {
			pale, floor := rgb(series.Color), s.points(series.X, series.Y)
			pale.A = 0x38
			slices.Reverse(floor)
			s.area.FillPolygon(pale, append(s.points(series.X, series.High), floor...))
		}
	}
	for _, series := range p.Series {
		points := s.points(series.X, series.Y)
		if series.Mark > view.Dashed {
			points = thin(points, func(p vg.Point) vg.Point { return p })
		}
		paint(s.area, series.Style, points...)
	}
	s.addTips(p.Tips)
	return s.finish()
}

func (s *sheet) points(xs, ys []float64) (points []vg.Point) {
	for i := range xs {
		if finite(xs[i]) && finite(ys[i]) {
			points = append(points, vg.Point{X: s.atX(xs[i]), Y: s.atY(ys[i])})
		}
	}
	return points
}

func (s *sheet) addTips(tips []view.Tip) {
	place := func(tip view.Tip) vg.Point {
		if math.IsNaN(tip.Y) {
			return vg.Point{X: s.atX(tip.X)}
		}
		return vg.Point{X: s.atX(tip.X), Y: s.atY(tip.Y)}
	}
	for _, tip := range thin(tips, place) {
		spot := Spot{X: tenths(place(tip).X), Text: tipText(tip.Lines)}
		if !math.IsNaN(tip.Y) {
			spot.Y = s.fromTop(place(tip).Y)
		}
		s.readout.Spots = append(s.readout.Spots, spot)
	}
}

// addKey puts a style into the legend, once.
func (s *sheet) addKey(style view.Style) {
	if style.Name == "" || slices.ContainsFunc(s.legend, func(k key) bool { return k.name == style.Name }) {
		return
	}
	s.legend = append(s.legend, key{style.Name, func(c draw.Canvas, at vg.Point) {
		if style.Mark <= view.Dashed {
			paint(c, style, at.Sub(vg.Point{X: 7}), at.Add(vg.Point{X: 7}))
		} else {
			paint(c, style, at)
		}
	}})
}

func paint(c draw.Canvas, style view.Style, points ...vg.Point) {
	switch style.Mark {
	case view.Line:
		c.StrokeLines(stroke(style.Color, 1.4), points)
	case view.Dashed:
		line := stroke(style.Color, 1.1)
		line.Dashes = []vg.Length{4, 2}
		c.StrokeLines(line, points)
	default:
		glyph := draw.GlyphStyle{Color: rgb(style.Color), Radius: 3.5, Shape: glyphs[style.Mark]}
		if style.Mark >= view.Halo {
			glyph.Radius = 6.5
		}
		c.Canvas = boldCanvas{c.Canvas}
		for _, at := range points {
			c.DrawGlyphNoClip(glyph, at)
		}
	}
}

var glyphs = map[view.Mark]draw.GlyphDrawer{
	view.Dot: draw.CircleGlyph{}, view.Ring: draw.RingGlyph{}, view.Cross: draw.CrossGlyph{}, view.Square: draw.BoxGlyph{},
	view.Triangle: draw.PyramidGlyph{}, view.Halo: draw.RingGlyph{}, view.Box: draw.SquareGlyph{},
}

// A boldCanvas thickens the strokes of gonum's glyphs, which are too faint to print.
type boldCanvas struct{ vg.Canvas }

func (c boldCanvas) SetLineWidth(vg.Length) { c.Canvas.SetLineWidth(1.2) }

// thin keeps the first item in each cell of a grid, which grows until few enough are left.
func thin[T any](items []T, place func(T) vg.Point) []T {
	const most = 300
	for size := vg.Length(0.5); ; size *= 1.5 {
		var kept []T
		taken := map[[2]int]bool{}
		for _, item := range items {
			at := place(item)
			if cell := [2]int{int(at.X / size), int(at.Y / size)}; !taken[cell] {
				taken[cell], kept = true, append(kept, item)
			}
		}
		if len(kept) <= most {
			return kept
		}
	}
}
