package table

import (
	"strings"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/cell"
)

// Text returns a cell of the current row, without surrounding space.
func (t *Table) Text(c Column) string {
	if c.index < 0 || c.index >= len(t.cells) {
		return ""
	}
	return t.cells[c.index]
}

// Has reports whether a cell is filled.
func (t *Table) Has(c Column) bool { return t.Text(c) != "" }

// Parse returns a cell as parse reads it, or the zero value if it is empty.
func Parse[T any](t *Table, c Column, parse func(string) (T, error)) (value T) {
	if t.Has(c) {
		var err error
		value, err = parse(t.Text(c))
		t.CheckCell(c, err)
	}
	return value
}

// Name returns a cell that names something. If it is empty the name is
// fallback, and if that is empty too it is an error.
func (t *Table) Name(c Column, fallback string) string {
	name := t.Text(c)
	if name == "" && fallback != "" {
		return fallback
	}
	if rest, guarded := strings.CutPrefix(name, "'"); guarded && Guard(rest) == name {
		name = rest
	}
	t.CheckCell(c, cell.CheckName(name))
	return name
}

// Guard puts an apostrophe before a name that a spreadsheet would run as a
// formula, or a reader take for a comment. [Table.Name] takes it off again.
func Guard(name string) string {
	if bare := strings.TrimLeft(name, "'"); bare != "" && strings.ContainsAny(bare[:1], "=+-@#") {
		return "'" + name
	}
	return name
}

func (t *Table) number(c Column) string {
	text, err := cell.Plain(t.Text(c), t.decimalComma)
	t.CheckCell(c, err)
	return text
}

// Int returns a whole number from low to high. The cell must not be empty.
func (t *Table) Int(c Column, low, high int64) int64 {
	value, err := cell.Int(t.number(c), low, high)
	t.CheckCell(c, err)
	return value
}

// IntOr is like [Table.Int], but returns fallback for an empty cell.
func (t *Table) IntOr(c Column, fallback, low, high int64) int64 {
	if !t.Has(c) {
		return fallback
	}
	return t.Int(c, low, high)
}

// Duration returns a length of time. The cell must not be empty.
func (t *Table) Duration(c Column) sim.Time {
	value, err := cell.Duration(t.number(c))
	t.CheckCell(c, err)
	return value
}

// Instant returns an offset or a date. The cell must not be empty.
func (t *Table) Instant(c Column) (instant sim.Time, isDate bool) {
	instant, isDate, err := t.clock.Instant(t.Text(c))
	if !isDate || err != nil {
		if plain := t.number(c); plain != t.Text(c) {
			instant, isDate, err = t.clock.Instant(plain)
		}
	}
	t.CheckCell(c, err)
	return instant, isDate
}

// Amounts appends the quantities, other than 0, in the columns that
// [Table.Resources] gave.
func (t *Table) Amounts(amounts sim.Amounts, resources []Column) sim.Amounts {
	for _, c := range resources {
		if !t.Has(c) {
			continue
		}
		value, err := cell.Quantity(t.number(c), c.Name)
		t.CheckCell(c, err)
		amount := sim.Amount{Resource: c.Name, Value: value}
		if cell.TinyMemory(amount) {
			t.Place().Warnf("tiny memory", cell.TinyMemoryWarning, value)
		}
		if value > 0 {
			amounts = append(amounts, amount)
		}
	}
	return amounts
}
