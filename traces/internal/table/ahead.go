package table

import (
	"iter"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/traces/internal/cell"
)

// A row is one that was read before its turn, or the error that came in its place.
type row struct {
	cells []string
	line  int
	err   error
}

func (t *Table) nextRow() ([]string, int, error) {
	if len(t.ahead) == 0 {
		return t.rows.Next()
	}
	next := t.ahead[0]
	t.ahead[0], t.ahead = row{}, t.ahead[1:]
	return next.cells, next.line, next.err
}

// cellsFromHere gives a column's cells from the current row on, for a cell whose
// meaning depends on the others. It holds the rows that it passes until their
// turn, since a pipe cannot be read twice.
func (t *Table) cellsFromHere(c Column) iter.Seq[string] {
	return func(yield func(string) bool) {
		give := func(text string) bool {
			plain, _ := cell.Plain(strings.TrimSpace(text), t.decimalComma)
			return yield(plain)
		}
		if !give(t.Text(c)) || c.index < 0 {
			return
		}
		t.cells = slices.Clone(t.cells) // the source reuses them
		for i := 0; ; i++ {
			if i == len(t.ahead) {
				cells, line, err := t.rows.Next()
				t.ahead = append(t.ahead, row{slices.Clone(cells), line, err})
			}
			if next := t.ahead[i]; next.err != nil || c.index < len(next.cells) && !give(next.cells[c.index]) {
				return
			}
		}
	}
}
