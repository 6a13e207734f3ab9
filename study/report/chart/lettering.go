package chart

import (
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/study/view"
)

const fontSize, lineHeight = 11.5, 15

func lettering(size vg.Length) draw.TextStyle {
	face := font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
	return draw.TextStyle{Color: rgb(view.Ink), Font: face, YAlign: draw.YCenter, Handler: plot.DefaultTextHandler}
}

// legible makes a name valid in XML, and bounds what it can add to a drawing.
func legible(name string) string {
	const longest = 400
	name = strings.NewReplacer("\uFFFE", "\uFFFD", "\uFFFF", "\uFFFD").Replace(text.Safe(name))
	if runes := []rune(name); len(runes) > longest {
		return elide(runes, longest/2)
	}
	return name
}

// elide drops the middle of a name, since names tend to differ at their ends.
func elide(name []rune, keep int) string {
	return string(name[:keep]) + "…" + string(name[len(name)-keep:])
}

// fit shortens a name to a width.
func fit(name string, width vg.Length) string {
	name = legible(name)
	runes := []rune(name)
	for keep := len(runes) / 2; keep > 0 && lettering(fontSize).Width(name) > width; keep-- {
		name = elide(runes, keep)
	}
	return name
}

// wrap breaks a text into lines of a width, at spaces where it can.
func wrap(words string, size, width vg.Length) (lines []string) {
	line := ""
	for _, r := range legible(words) {
		if line != "" && lettering(size).Width(line+string(r)) > width {
			end := strings.LastIndexByte(line, ' ') + 1
			if end == 0 {
				end = len(line)
			}
			lines, line = append(lines, line[:end]), line[end:]
		}
		line += string(r)
	}
	return append(lines, line)
}

func tipText(lines []string) string {
	safe := make([]string, len(lines))
	for i, line := range lines {
		safe[i] = legible(line)
	}
	return strings.Join(safe, "\n")
}
