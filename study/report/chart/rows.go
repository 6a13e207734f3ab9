package chart

import (
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/scoria-sim/scoria/study/view"
)

// A row is a name, whole, over some marks. A name beside them would have to be cut short on a phone.
type row struct {
	name   string
	tip    []string
	height vg.Length
}

// beginRows draws all but the rows' marks, and returns the height at which those of each row begin.
func (s *sheet) beginRows(rows []row) (tops []vg.Length) {
	const between = 6
	names, height := make([][]string, len(rows)), vg.Length(0)
	for i, r := range rows {
		names[i] = wrap(r.name, fontSize, s.width-40)
		height += lineHeight*vg.Length(len(names[i])) + r.height + between
	}
	s.y.hidden = true
	s.begin(height)
	at := s.area.Max.Y
	for i, r := range rows {
		top := at
		for _, line := range names[i] {
			s.area.FillText(lettering(fontSize), vg.Point{X: s.area.Min.X, Y: at - lineHeight/2.0}, line)
			at -= lineHeight
		}
		tops = append(tops, at)
		fill(s.area, 0xF3F5F7, vg.Rectangle{Min: vg.Point{X: s.area.Min.X, Y: at - r.height}, Max: vg.Point{X: s.area.Max.X, Y: at}})
		s.readout.Spots = append(s.readout.Spots, Spot{Y: s.fromTop((top + at - r.height) / 2), Text: tipText(r.tip)})
		at -= r.height + between
	}
	return tops
}

func (s *sheet) bars(b view.Bars) Drawing {
	const thickness = 13
	var rows []row
	ends, widest := slices.Clone(b.X.Include), vg.Length(0)
	for _, r := range b.Rows {
		rows = append(rows, row{r.Name, r.Tip, thickness * vg.Length(len(r.Bars))})
		for _, bar := range r.Bars {
			end := 0.0
			for _, part := range bar.Parts {
				end += part.Value
				s.addKey(view.Style{Name: part.Name, Color: part.Color, Mark: view.Square})
			}
			ends, widest = append(ends, end), max(widest, lettering(fontSize).Width(bar.Text))
		}
	}
	// The longest bar leaves room for its text.
	s.x.cover(append(ends, 0), 0)
	s.x.max /= float64(1 - (widest+10)/s.width)
	for i, top := range s.beginRows(rows) {
		for _, bar := range b.Rows[i].Bars {
			end := 0.0
			for _, part := range bar.Parts {
				if part.Value > 0 {
					fill(s.area, part.Color, vg.Rectangle{Min: vg.Point{X: s.atX(end), Y: top - thickness + 0.5}, Max: vg.Point{X: s.atX(end + part.Value), Y: top - 0.5}})
					end += part.Value
				}
			}
			s.area.FillText(lettering(fontSize), vg.Point{X: s.atX(end) + 3, Y: top - thickness/2.0 + 1}, bar.Text)
			top -= thickness
		}
	}
	return s.finish()
}

func (s *sheet) intervals(in view.Intervals) Drawing {
	const height, whisker = 14, 3.5
	var rows []row
	values := []float64{0}
	for _, r := range in.Rows {
		rows, values = append(rows, row{r.Name, r.Tip, height}), append(values, r.Value, r.Low, r.High)
		s.addKey(r.Style)
	}
	if !slices.ContainsFunc(values, func(v float64) bool { return v != 0 && finite(v) }) {
		values = []float64{-1, 1}
	}
	s.x.signed = true
	s.x.cover(values, 0.08)
	for i, top := range s.beginRows(rows) {
		r, level := in.Rows[i], top-height/2
		s.area.StrokeLine2(stroke(view.Ink, 1), s.atX(0), top, s.atX(0), top-height)
		if line := stroke(r.Style.Color, 1.4); finite(r.Low) && finite(r.High) {
			s.area.StrokeLine2(line, s.atX(r.Low), level, s.atX(r.High), level)
			for _, end := range []float64{r.Low, r.High} {
				s.area.StrokeLine2(line, s.atX(end), level-whisker, s.atX(end), level+whisker)
			}
		}
		if finite(r.Value) {
			paint(s.area, r.Style, vg.Point{X: s.atX(r.Value), Y: level})
		}
	}
	return s.finish()
}
