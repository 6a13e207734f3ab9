// Package terminal writes explanations as text for a terminal.
package terminal

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/diff"
	"github.com/scoria-sim/scoria/study/explain"
)

// Text returns a report's text, with the scores of the top candidates.
func Text(report explain.Report, top int) string {
	switch r := report.(type) {
	case *explain.Pod:
		return podText(r, top)
	case *explain.Job:
		return jobText(r)
	case *diff.Diff:
		return diffText(r, top)
	}
	return overviewText(report.(*explain.Overview))
}

// A page is a report for the terminal: sections with a blank line between them.
type page struct{ strings.Builder }

// section starts a section with a paragraph.
func (p *page) section(format string, args ...any) {
	p.gap()
	p.say(format, args...)
}

func (p *page) gap() {
	if p.Len() > 0 {
		p.WriteByte('\n')
	}
}

// say adds a paragraph. Names in it stay text.
func (p *page) say(format string, args ...any) {
	p.WriteString(text.Wrap(fmt.Sprintf(format, args...)))
}

// hint adds a line that ends in a name to paste into a shell, and so is not wrapped.
func (p *page) hint(words, name string) { p.WriteString(words + " " + text.ShellWord(name) + ".\n") }

// item adds an indented line.
func (p *page) item(format string, args ...any) {
	p.WriteString("  " + text.Safe(fmt.Sprintf(format, args...)) + "\n")
}

func (p *page) table(grid *text.Grid) {
	grid.Indent = "  "
	p.WriteString(grid.String())
}

// points writes a score to two decimals, unless that would make it 0.
func points(x float64) string {
	rounded := strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(x, 'f', 2, 64), "0"), ".")
	if x != 0 && strings.Trim(rounded, "-0") == "" {
		return strconv.FormatFloat(x, 'g', 2, 64)
	}
	return rounded
}

func weightText(weight float64) string { return strconv.FormatFloat(weight, 'f', -1, 64) }

// some lists as many names as fit in about so many columns, and at least one.
func some(names []string, columns int) string {
	for i, name := range names {
		columns -= len(name) + 2
		if columns < 0 && i > 0 {
			return strings.Join(names[:i], ", ") + " and " + text.Count(len(names)-i) + " more"
		}
	}
	return strings.Join(names, ", ")
}

func amountsText(amounts []explain.Amount) string {
	var words []string
	for _, a := range amounts {
		words = append(words, sim.Quantity(a.Resource, a.Amount)+" "+a.Resource)
	}
	return text.List(words)
}

// either picks the words that agree with a count.
func either(count int, one, many string) string {
	if count == 1 {
		return one
	}
	return many
}

// shownRows is how long a table may get on the terminal.
const shownRows = 8

// rest tells of the rows that a table left out.
func (p *page) rest(count int, noun string) {
	if count > 0 {
		p.item("… and %s, which --format json lists.", text.Plural(count, "more "+noun))
	}
}
