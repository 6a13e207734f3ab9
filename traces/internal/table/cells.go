package table

import (
	"encoding/binary"
	"errors"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/cell"
)

// Text returns a cell of the current row, without surrounding space. It keeps
// a block of the file alive, so clone what is kept from rows far wider than it.
func (t *Table) Text(c Column) string {
	if uint(c.index) < uint(len(t.cells)) {
		return t.cells[c.index]
	}
	if c.constant != nil {
		return *c.constant
	}
	return ""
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

// Cached is like [Parse] for a column in which texts repeat. It returns a function
// that reads the current row, and rows with the same text share its result.
func Cached[T any](t *Table, c Column, parse func(string) (T, error)) func() T {
	const most = 4096
	values := map[string]T{}
	return func() T {
		value, known := values[t.Text(c)]
		if !known {
			if len(values) == most {
				clear(values)
			}
			value = Parse(t, c, parse)
			values[t.Text(c)] = value
		}
		return value
	}
}

// Name returns a cell that names something. If it is empty the name is
// fallback, and if that is empty too it is an error.
func (t *Table) Name(c Column, fallback string) string {
	name := t.Text(c)
	if name == "" && fallback != "" {
		return fallback
	}
	name = Unguard(name)
	if !cell.IsPlainName(name) {
		t.CheckCell(c, cell.CheckName(name))
		name = norm.NFC.String(name) // accents have two encodings, which look the same
	}
	return name
}

// OptionalName is [Table.Name] for a cell that may be empty.
func (t *Table) OptionalName(c Column) string {
	if !t.Has(c) {
		return ""
	}
	return t.Name(c, "")
}

// Names returns the distinct names in a cell, which has a separator between them.
func (t *Table) Names(c Column, separator string) (names []string) {
	if !t.Has(c) {
		return nil
	}
	for name := range strings.SplitSeq(Unguard(t.Text(c)), separator) {
		if name = strings.TrimSpace(name); name != "" {
			t.CheckCell(c, cell.CheckName(name))
			names = append(names, strings.Clone(norm.NFC.String(name)))
		}
	}
	return list.Unique(names)
}

// RowName is like [Table.Name] for a row of amounts, which a spreadsheet's row of
// totals would pass for.
func (t *Table) RowName(c Column) string {
	name := t.Name(c, "")
	if strings.EqualFold(name, "total") {
		t.CheckCell(c, errors.New("this looks like a row of totals; remove it"))
	}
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

// Unguard undoes [Guard].
func Unguard(name string) string {
	if rest, guarded := strings.CutPrefix(name, "'"); guarded && Guard(rest) == name {
		return rest
	}
	return name
}

// number parses a cell that a spreadsheet may have written in its own way.
func number[T any](t *Table, c Column, parse func(string) (T, error)) T {
	text := t.Text(c)
	value, err := parse(text)
	if err != nil || t.decimalComma {
		if plain, ambiguous := cell.Plain(text, t.decimalComma); ambiguous != nil {
			err = ambiguous
		} else if plain != text {
			value, err = parse(plain)
		}
		t.CheckCell(c, err)
	}
	return value
}

// Int returns a whole number from low to high. The cell must not be empty.
func (t *Table) Int(c Column, low, high int64) int64 {
	if whole, plain := cell.Whole(t.Text(c)); plain && whole >= low && whole <= high {
		return whole
	}
	return number(t, c, func(text string) (int64, error) { return cell.Int(text, low, high) })
}

// IntOr is like [Table.Int], but returns fallback for an empty cell.
func (t *Table) IntOr(c Column, fallback, low, high int64) int64 {
	if c.index < 0 && c.constant == nil {
		return fallback
	}
	return t.intOr(c, fallback, low, high)
}

func (t *Table) intOr(c Column, fallback, low, high int64) int64 {
	if !t.Has(c) {
		return fallback
	}
	return t.Int(c, low, high)
}

// Float returns a number. The cell must not be empty.
func (t *Table) Float(c Column) float64 { return number(t, c, cell.Float) }

// Scaled returns a time that is written as a number of units of so many seconds.
func (t *Table) Scaled(c Column, unit float64) sim.Time {
	scaled, err := cell.Seconds(t.Float(c) * unit)
	t.CheckCell(c, err)
	return scaled
}

// Duration returns a length of time. The cell must not be empty.
func (t *Table) Duration(c Column) sim.Time {
	if length, plain := cell.WholeSeconds(t.Text(c)); plain {
		return length
	}
	return number(t, c, cell.Duration)
}

// Bool returns a truth value, or false for an empty cell.
func (t *Table) Bool(c Column) bool { return (c.index >= 0 || c.constant != nil) && t.bool(c) }

func (t *Table) bool(c Column) bool { return Parse(t, c, cell.Bool) }

// AppendCells appends a key that is equal only for rows that have the same text in the columns.
func (t *Table) AppendCells(key []byte, columns ...Column) []byte {
	for _, c := range columns {
		text := t.Text(c)
		key = append(binary.AppendUvarint(key, uint64(len(text))), text...)
	}
	return key
}
