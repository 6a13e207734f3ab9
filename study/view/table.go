package view

import (
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
)

// A Table has a row for each of some things. The first are shown, and on a page
// the others can be looked up.
type Table struct {
	// Title heads it on a page. A table that has none is left out there, where a chart says the same.
	Title string
	// Above and Below are lines around it on a terminal, where headings are short.
	Above, Below string
	Columns      []Column
	Rows         [][]string
	// Noun says what a row stands for, such as "node".
	Noun string
	// Shown is the most rows that are shown. Pick says which those are, such as
	// "worst served", and Source names the stored table that has them all.
	Shown        int
	Pick, Source string
	// Most is the most rows that are kept, and Omitted counts those past it.
	Most, Omitted int
}

// A Column has a Name on a terminal, where it is the word that flags and stored
// tables use, and a Title in plain words on a page. It is left out where it has none.
type Column struct {
	Name, Title string
	Numeric     bool
	// Verdicts is set if cells such as "better" are judgements, and not names.
	Verdicts bool
}

// NewTable returns a table with columns as [Table.AddColumns] takes them.
func NewTable(title, noun string, columns ...string) *Table {
	t := &Table{Title: title, Noun: noun, Shown: 16, Most: 1_000}
	t.AddColumns(columns...)
	return t
}

// AddColumns takes each as "name|Title", or as one word for both. A ">" before it
// is for numbers, and a "!" for verdicts.
func (t *Table) AddColumns(columns ...string) {
	for _, column := range columns {
		name, title, both := strings.Cut(strings.TrimLeft(column, ">!"), "|")
		if !both {
			title = text.Capital(name)
		}
		t.Columns = append(t.Columns, Column{name, title, column[0] == '>', column[0] == '!'})
	}
}

// AddFigures adds a column of numbers for each metric, or for each name that a user chose.
func (t *Table) AddFigures(names ...string) {
	for _, name := range names {
		t.Columns = append(t.Columns, Column{Name: name, Title: Title(name), Numeric: true})
	}
}

// Add appends a row.
func (t *Table) Add(cells ...string) {
	if len(t.Rows) == t.Most {
		t.Omitted++
		return
	}
	t.Rows = append(t.Rows, cells)
}

// Extend adds a column to a table that has its rows, by the first cell of each.
func (t *Table) Extend(column string, cell func(name string) string) {
	t.AddColumns(column)
	for i, row := range t.Rows {
		t.Rows[i] = append(row, cell(row[0]))
	}
}

// With returns the table with only the columns that have a heading, and a cell that is not empty.
func (t *Table) With(heading func(Column) string) *Table {
	kept := *t
	kept.Columns, kept.Rows = nil, make([][]string, len(t.Rows))
	for c, column := range t.Columns {
		if heading(column) != "" && slices.ContainsFunc(t.Rows, func(row []string) bool { return row[c] != "" }) {
			kept.Columns = append(kept.Columns, column)
			for i, row := range t.Rows {
				kept.Rows[i] = append(kept.Rows[i], row[c])
			}
		}
	}
	return &kept
}
