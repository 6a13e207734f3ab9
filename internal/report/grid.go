package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/scoria-sim/scoria/internal/studies"
	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/internal/text"
)

// shownRows bounds a table or a list.
const shownRows = 24

// A grid is a table of the page.
type grid struct {
	Title    string
	Headings []cell
	Rows     [][]cell
	// More counts the rows that are left out.
	More int
}

type cell struct{ Text, Class string }

// newGrid takes headings as [text.NewGrid] does: ">" before one aligns its column to the right.
func newGrid(title string, headings ...string) *grid {
	g := &grid{Title: title}
	for _, heading := range headings {
		c := cell{Text: heading}
		if name, right := strings.CutPrefix(heading, ">"); right {
			c = cell{name, "number"}
		}
		g.Headings = append(g.Headings, c)
	}
	return g
}

func (g *grid) add(texts ...string) {
	if len(g.Rows) == shownRows {
		g.More++
		return
	}
	row := make([]cell, len(texts))
	for i, written := range texts {
		row[i] = cell{written, g.Headings[i].Class}
		if g.Headings[i].Text == "Verdict" && (written == studies.Better || written == studies.Worse) {
			row[i].Class = written
		}
	}
	g.Rows = append(g.Rows, row)
}

func first[T any](all []T, most int) []T { return all[:min(len(all), most)] }

// bounded returns a list with a count in place of its end, if it is long.
func bounded(lines []string) []string {
	if len(lines) <= shownRows {
		return lines
	}
	return append(lines[:shownRows:shownRows], fmt.Sprintf("And %s more.", text.Count(len(lines)-shownRows)))
}

// A stored table has no values in a column that it lacks.
type stored struct{ table.Table }

func (t stored) text(name string) func(row int) string {
	if column, _ := t.Column(name); column.Text != nil {
		return column.Text
	}
	return func(int) string { return "" }
}

func (t stored) number(name string) func(row int) float64 {
	switch column, _ := t.Column(name); {
	case column.Float != nil:
		return column.Float
	case column.Int != nil:
		return func(row int) float64 { return float64(column.Int(row)) }
	}
	return func(int) float64 { return math.NaN() }
}
