package chart

import (
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/scoria-sim/scoria/study/view"
)

// A Grid is the readout of a map.
type Grid struct {
	Rows    []string `json:"rows"`
	Columns []string `json:"columns"`
	// Percents has the cells, row by row. One that is over 100 is blank.
	Percents []byte `json:"percents"`
	Quantity string `json:"quantity"`
	Blank    string `json:"blank"`
}

const darkest = 16

// ramp has one hue from light to dark, which also prints in grey.
func ramp(hue view.Color) (shades color.Palette) {
	light, dark := rgb(0xF3F5F7), rgb(hue)
	for i := range darkest + 1 {
		mix := func(light, dark uint8) uint8 {
			return uint8((int(light)*(darkest-i) + int(dark)*3/4*i) / darkest)
		}
		shades = append(shades, color.RGBA{mix(light.R, dark.R), mix(light.G, dark.G), mix(light.B, dark.B), 0xFF})
	}
	return shades
}

// steps rounds a share to a number of steps. Any share above 0 gets at least one.
func steps(share float64, full int) uint8 {
	if share < 1e-9 {
		return 0
	}
	return max(1, uint8(math.Round(min(share, 1)*float64(full))))
}

// picture gives each cell several pixels, so that it stays sharp in a viewer that
// smooths images. Blank cells are hatched, so that they differ from idle ones in grey too.
func picture(cells [][]float64, hue view.Color, size image.Point) image.Image {
	wide, high := max(1, size.X/len(cells[0])), max(1, size.Y/len(cells))
	p := image.NewPaletted(image.Rect(0, 0, wide*len(cells[0]), high*len(cells)), append(ramp(hue), rgb(paper), rgb(view.Ink)))
	for i := range p.Pix {
		x, y := i%p.Stride, i/p.Stride
		switch share := cells[y/high][x/wide]; {
		case finite(share):
			p.Pix[i] = steps(share, darkest)
		case (x+y)%8 > 1:
			p.Pix[i] = darkest + 1
		default:
			p.Pix[i] = darkest + 2
		}
	}
	return p
}

func (s *sheet) shade(m view.Map) Drawing {
	height := min(max(4*vg.Length(len(m.Cells)), lineHeight*vg.Length(min(len(m.Cells), 8)), 40), 240)
	s.nameRows(int(height / lineHeight))
	s.x.fitNames(s.width * 0.7 / vg.Length(len(m.Columns)))
	s.x.cover(nil, 0)
	addKey := func(name string, share float64) {
		s.legend = append(s.legend, key{name, func(c draw.Canvas, at vg.Point) {
			half := vg.Point{X: 7, Y: 4}
			c.DrawImage(vg.Rectangle{Min: at.Sub(half), Max: at.Add(half)}, picture([][]float64{{share}}, m.Color, image.Pt(28, 16)))
		}})
	}
	addKey("0%", 0)
	addKey("50%", 0.5)
	addKey("100% "+m.Quantity, 1)
	grid := &Grid{Columns: m.Columns, Quantity: m.Quantity, Blank: m.Blank}
	for i, cells := range m.Cells {
		grid.Rows = append(grid.Rows, legible(m.Rows[i]))
		for _, share := range cells {
			percent := uint8(math.MaxUint8)
			if finite(share) {
				percent = steps(share, 100)
			}
			grid.Percents = append(grid.Percents, percent)
		}
	}
	if slices.Contains(grid.Percents, math.MaxUint8) {
		addKey(m.Blank, math.NaN())
	}
	s.begin(height)
	s.area.DrawImage(s.area.Rectangle, picture(m.Cells, m.Color, image.Pt(600, 2*int(height))))
	s.readout.Grid = grid
	return s.finish()
}

// nameRows keeps as many of the rows' names as there is room for, and puts the first at the top.
func (s *sheet) nameRows(room int) {
	s.y.fitNames(s.width / 4)
	every := (len(s.y.Names) + room - 1) / room
	for i := range s.y.Names {
		if i%every > 0 {
			s.y.Names[i] = ""
		}
	}
	slices.Reverse(s.y.Names)
	s.y.cover(nil, 0)
}
