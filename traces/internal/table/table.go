// Package table reads tables as people save them: with any common separator, a
// title above the header, empty rows, and headers in any case and order.
//
// A [Table] keeps its first error, so a reader takes the cells of a row without
// checking each, and looks at [Table.Err] before it uses them.
package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// A Table is a header and a current row.
type Table struct {
	// Header has the columns' names as written.
	Header []string
	// ExpectedRows is a guess at the number of rows, or 0.
	ExpectedRows int
	// OnComment, if not nil, is given the cells of each comment below the header.
	OnComment func(at input.Place, cells []string) error

	file         *input.File
	rows         input.Rows
	ahead        []row
	cells        []string
	line         int
	claimed      []bool
	absent       []string // the names asked for in vain
	unnamed      []int    // the columns with an empty header
	decimalComma bool
	clock        cell.Clock
	counting     cell.Counting
	mostMemory   int64
	// leftEmpty has the columns that some row has not filled.
	leftEmpty []bool
	// short is the latest row if it has too few cells.
	short shortRow
	// text is nil unless the rows are cut from text.
	text *csvRows
	err  error
}

// New reads the header from rows and returns the table.
func New(file *input.File, rows input.Rows) (*Table, error) {
	header, line, err := rows.Next()
	if err != nil {
		return nil, file.At(line).Wrap(err)
	}
	if len(header) > limit.Columns {
		return nil, file.At(line).Errorf("a table may have at most %d columns", limit.Columns)
	}
	t := &Table{file: file, rows: rows, line: line, claimed: make([]bool, len(header)), leftEmpty: make([]bool, len(header))}
	for _, name := range header {
		t.Header = append(t.Header, strings.TrimSpace(name))
	}
	return t, nil
}

// Mend puts a filter between the table and the rest of its rows.
func (t *Table) Mend(filter func(*Table, input.Rows) input.Rows) { t.rows = filter(t, t.rows) }

// Next moves to the next row that has data. It returns false at the end, or
// after an error.
func (t *Table) Next() bool {
	for t.err == nil {
		var err error
		if t.cells, t.line, err = t.nextRow(); err != nil {
			if errors.Is(err, io.EOF) {
				t.checkLastRow()
			} else {
				t.Check(err)
			}
			return false
		}
		if t.isData() {
			t.checkWidth()
			return t.err == nil
		}
	}
	return false
}

func (t *Table) isData() bool {
	filled := 0
	for i, text := range t.cells {
		if text != "" && (!visible(text[0]) || !visible(text[len(text)-1])) {
			text = strings.TrimSpace(text)
			t.cells[i] = text
		}
		if text != "" {
			filled++
		}
	}
	switch {
	case filled == 0:
	case strings.HasPrefix(t.cells[0], "#") && (filled == 1 || strings.HasPrefix(t.cells[0], "# ")):
		t.file.Skip("comments")
		if t.OnComment != nil {
			t.Check(t.OnComment(t.Place(), t.cells))
		}
	case filled == 1 && input.IsFence(t.cells[0]):
		t.file.Skip(input.Fences)
	case slices.Equal(t.cells, t.Header):
		t.file.Skip("repeats of the header")
	default:
		return true
	}
	return false
}

func visible(b byte) bool { return b > ' ' && b <= '~' }

func (t *Table) checkWidth() {
	width := len(t.Header)
	if len(t.cells) > width && strings.Join(t.cells[width:], "") != "" {
		t.Check(fmt.Errorf("the row has %d cells and the header %d; put quotes around a cell that holds the separator", len(t.cells), width))
	}
	if len(t.cells) == 1 && width > 1 && t.Header[1] != "" {
		t.Check(fmt.Errorf(`%.80q is not a row of this table, since it has no separator; remove it, or put "# " before it`, t.cells[0]))
	}
	for _, i := range t.unnamed {
		// A nameless first column is the index that pandas and R write.
		if i > 0 && i < len(t.cells) && t.cells[i] != "" {
			t.Place().Warnf("unnamed", "column %d has no name in the header, and is ignored", i+1)
		}
	}
	t.short = shortRow{}
	if len(t.cells) < width && t.Header[len(t.cells)] != "" {
		t.Place().Warnf("short row", "the row ends before the column %.80q; the missing cells are taken as empty", t.Header[len(t.cells)])
		t.short = shortRow{t.line, len(t.cells), slices.Contains(t.leftEmpty[len(t.cells):], false)}
	}
	for i := range t.leftEmpty {
		if i >= len(t.cells) || t.cells[i] == "" {
			t.leftEmpty[i] = true
		}
	}
}

type shortRow struct {
	line, cells int
	// unlike is set if it lacks a cell that all earlier rows have filled.
	unlike bool
}

// checkLastRow refuses a file that was cut off in its last row. People do leave
// out a row's last separators, but only where its cells are empty at times.
func (t *Table) checkLastRow() {
	last := t.short
	if last.line > 0 && (last.unlike || t.text != nil && t.text.unended == last.line) {
		t.err = t.file.At(last.line).Errorf(
			"the last row ends before the column %.80q, so the file looks cut off; copy it again, or give the row all its %d cells", t.Header[last.cells], len(t.Header))
	}
}

// Place returns the place of the current row, or at first of the header.
func (t *Table) Place() input.Place { return t.file.At(t.line) }

// Err returns the first error.
func (t *Table) Err() error { return t.err }

// TakeErr returns the error of the current row, without its place, and lets reading go on.
func (t *Table) TakeErr() error {
	err := errors.Unwrap(t.err)
	t.err = nil
	return err
}

// Check records an error, unless it is nil, against the current row.
func (t *Table) Check(err error) {
	if err != nil && t.err == nil {
		t.err = t.Place().Wrap(err)
	}
}

// CheckCell records an error, unless it is nil, against a cell.
func (t *Table) CheckCell(c Column, err error) {
	if err != nil {
		t.Check(cellError(c, t.Text(c), err))
	}
}

func cellError(c Column, text string, err error) error {
	if text == "" {
		return fmt.Errorf("column %q is empty: %w", c.Name, err)
	}
	return fmt.Errorf("column %q has %.80q: %w", c.Name, text, err)
}
