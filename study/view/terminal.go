package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/text"
)

// Text draws the table for a terminal. One with no rows is "".
func (t *Table) Text() string {
	if len(t.Rows) == 0 {
		return ""
	}
	t = t.With(func(c Column) string { return c.Name })
	var headings []string
	for _, c := range t.Columns {
		heading := strings.TrimSpace(c.Name)
		if c.Numeric {
			heading = ">" + heading
		}
		headings = append(headings, heading)
	}
	grid := text.NewGrid(headings...)
	for _, row := range list.First(t.Rows, t.Shown) {
		grid.Add(row...)
	}
	rest := ""
	if all := len(t.Rows) + t.Omitted; all > t.Shown {
		rest = fmt.Sprintf("These are %d of %s.", t.Shown, text.Plural(all, t.Noun))
		if t.Pick != "" {
			rest = fmt.Sprintf("These are the %d %s of %s.", t.Shown, t.Pick, text.Plural(all, t.Noun))
		}
		if t.Source != "" {
			rest += " The table " + t.Source + " has them all."
		}
	}
	return Paragraphs(t.Above) + grid.String() + Paragraphs(append(strings.Split(t.Below, "\n"), rest)...)
}

// Text draws a study's page for a terminal, which has its tables and no charts.
// The finding comes last, after the lines that are given, so that it stays on the screen.
func (p *Page) Text(lines string) string {
	blocks := []string{Paragraphs(append([]string{p.Subject}, p.Notes...)...)}
	for _, s := range p.Sections {
		for _, t := range s.Tables {
			blocks = append(blocks, t.Text())
		}
	}
	return Blocks(append(blocks, Paragraphs(p.Method), lines, p.FindingText())...)
}

// FindingText draws the finding and its caveats for a terminal.
func (p *Page) FindingText() string {
	var blocks []string
	for _, paragraph := range p.Finding.Paragraphs() {
		blocks = append(blocks, text.Wrap(paragraph))
	}
	return Blocks(blocks...)
}

// Paragraphs wraps each of the sentences, which may quote a user's files.
func Paragraphs(sentences ...string) string {
	var lines strings.Builder
	for _, sentence := range sentences {
		lines.WriteString(text.Wrap(sentence))
	}
	return lines.String()
}

// Blocks puts a blank line between those that are not empty.
func Blocks(blocks ...string) string {
	return strings.Join(slices.DeleteFunc(blocks, func(block string) bool { return block == "" }), "\n")
}
