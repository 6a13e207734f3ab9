package text

import (
	"io"
	"strings"

	"github.com/rivo/uniseg"
)

// A Grid lines cells up in columns, and makes each of them [Safe].
type Grid struct {
	// Indent begins every line.
	Indent string

	right []bool
	rows  [][]string
}

// NewGrid returns a grid with a column for each heading. A heading that begins
// with ">" aligns its column to the right. If all are blank, none is printed.
func NewGrid(headings ...string) *Grid {
	g := &Grid{right: make([]bool, len(headings))}
	names := make([]string, len(headings))
	for i, heading := range headings {
		names[i], g.right[i] = strings.CutPrefix(heading, ">")
	}
	if strings.Join(names, "") != "" {
		g.Add(names...)
	}
	return g
}

// Add appends a row, which may be short.
func (g *Grid) Add(cells ...string) {
	row := make([]string, len(g.right))
	for i, cell := range cells {
		row[i] = Safe(cell)
	}
	g.rows = append(g.rows, row)
}

// Print writes the grid, and returns the first error.
func (g *Grid) Print(w io.Writer) error {
	widths := make([]int, len(g.right))
	for _, row := range g.rows {
		for i, cell := range row {
			widths[i] = max(widths[i], uniseg.StringWidth(cell))
		}
	}
	for _, row := range g.rows {
		line := g.Indent
		for i, cell := range row {
			padding := strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell))
			if g.right[i] {
				line += padding + cell + "  "
			} else {
				line += cell + padding + "  "
			}
		}
		if _, err := io.WriteString(w, strings.TrimRight(line, " ")+"\n"); err != nil {
			return err
		}
	}
	return nil
}

// String returns the grid's lines.
func (g *Grid) String() string {
	var lines strings.Builder
	_ = g.Print(&lines) // a Builder never fails
	return lines.String()
}
