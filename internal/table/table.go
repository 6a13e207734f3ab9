// Package table holds typed tables, stores them as Arrow IPC files, and prints
// them as text, CSV or JSON.
//
// A column is a function of the row, so a table of millions of rows is a view
// of its source and takes no memory of its own.
package table

import "math"

// A Table is a named list of columns of equal length.
type Table struct {
	Name    string
	Rows    int
	Columns []Column
}

// A Column has exactly one of its functions set, which gives its type. NaN and
// the empty string are missing values, and are stored as nulls.
type Column struct {
	Name  string
	Text  func(row int) string
	Float func(row int) float64
	Int   func(row int) int64
	Bool  func(row int) bool

	appendText func(text []byte, row int) []byte // if not nil, a quicker Text
}

// Text returns a column of strings.
func Text(name string, cell func(row int) string) Column { return Column{Name: name, Text: cell} }

// Joined returns a column of strings that are put together from parts, which
// cell appends to text.
func Joined(name string, cell func(text []byte, row int) []byte) Column {
	return Column{Name: name, Text: func(row int) string { return string(cell(nil, row)) }, appendText: cell}
}

// Float returns a column of 64-bit floats.
func Float(name string, cell func(row int) float64) Column { return Column{Name: name, Float: cell} }

// Int returns a column of 64-bit integers.
func Int(name string, cell func(row int) int64) Column { return Column{Name: name, Int: cell} }

// Bool returns a column of booleans.
func Bool(name string, cell func(row int) bool) Column { return Column{Name: name, Bool: cell} }

// Column returns the column of the given name, and whether there is one.
func (t Table) Column(name string) (Column, bool) {
	for _, column := range t.Columns {
		if column.Name == name {
			return column, true
		}
	}
	return Column{}, false
}

// Texts returns the cells of the named column of text. If there is none, all are missing.
func (t Table) Texts(name string) func(row int) string {
	if column, _ := t.Column(name); column.Text != nil {
		return column.Text
	}
	return func(int) string { return "" }
}

// Numbers is like [Table.Texts] for floats or integers.
func (t Table) Numbers(name string) func(row int) float64 {
	switch column, _ := t.Column(name); {
	case column.Float != nil:
		return column.Float
	case column.Int != nil:
		return func(row int) float64 { return float64(column.Int(row)) }
	}
	return func(int) float64 { return math.NaN() }
}
