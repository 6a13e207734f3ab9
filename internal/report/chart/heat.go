package chart

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// ramp has one hue from light to dark, which also prints in grey.
func ramp() color.Palette {
	const steps = 16
	light, dark := [3]float64{0xF2, 0xF6, 0xFA}, [3]float64{0x04, 0x3A, 0x6B}
	var shades color.Palette
	for i := range steps + 1 {
		mix := func(c int) uint8 { return uint8(light[c] + (dark[c]-light[c])*float64(i)/steps) }
		shades = append(shades, color.RGBA{mix(0), mix(1), mix(2), 0xFF})
	}
	return shades
}

// Heat draws shares from 0 to 1, with the first of the named rows at the top.
// The columns have names, or else divide the values that X includes evenly.
func (f Frame) Heat(cells [][]float64, rows, columns []string) Chart {
	// A cell has several pixels, so that it stays sharp in a viewer that smooths images.
	const pixels, namedRows = 720, 9
	shades := ramp()
	shade := func(share float64) uint8 {
		if share <= 0 {
			return 0
		}
		return max(1, uint8(math.Round(min(share, 1)*float64(len(shades)-1)))) // any use shows
	}
	wide, high := max(1, pixels/len(cells[0])), max(1, pixels/2/len(cells))
	picture := image.NewPaletted(image.Rect(0, 0, wide*len(cells[0]), high*len(cells)), append(shades, paper))
	for i := range picture.Pix {
		if share := cells[i/picture.Stride/high][i%picture.Stride/wide]; finite(share) {
			picture.Pix[i] = shade(share)
		} else {
			picture.Pix[i] = uint8(len(shades))
		}
	}
	names := make([]string, len(rows))
	for i := 0; i < len(rows); i += (len(rows) + namedRows - 1) / namedRows {
		names[i] = fit(rows[i], fontSize, f.width()/4)
	}
	f.nameRows(names)
	if f.X.cover(nil, 0); columns != nil {
		f.X.name(columns, f.width()*0.7/vg.Length(len(columns)))
	}
	var legend []key
	for i, name := range []string{"idle", "25%", "50%", "75%", "full"} {
		legend = append(legend, key{name, func(c draw.Canvas, at vg.Point) {
			half := vg.Point{X: 7, Y: 4}
			fill(c, shades[shade(float64(i)/4)], vg.Rectangle{Min: at.Sub(half), Max: at.Add(half)})
		}})
	}
	return f.draw(f.plotHeight()+30, legend, func(c draw.Canvas, _, _ func(float64) vg.Length) { c.DrawImage(c.Rectangle, picture) })
}
