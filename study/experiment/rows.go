package experiment

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/internal/table"
)

// Loose is a value, such as a key's, whose column has the narrowest type that
// holds all its rows: integers, floats or text.
type Loose string

func (l Loose) Number() float64 {
	if x, ok := parseNumber(string(l)); ok {
		return x
	}
	return math.NaN()
}

// columnNames returns the columns that a field of a row stands for.
func (s *Study) columnNames(field reflect.StructField) (names []string, optional bool) {
	name, optional := strings.CutPrefix(field.Tag.Get("column"), "*")
	switch name {
	case "keys":
		for _, key := range s.Keys {
			names = append(names, key.Name)
		}
		return names, false
	case "metrics":
		return s.Metrics, false
	}
	return []string{name}, optional
}

// tabulate makes a table of structs, by the tags of their fields.
func tabulate[T any](s *Study, name string, rows []T) table.Table {
	t, all := table.Table{Name: name, Rows: len(rows)}, reflect.ValueOf(rows)
	for field := range reflect.TypeFor[T]().Fields() {
		names, optional := s.columnNames(field)
		if optional && !slices.ContainsFunc(rows, func(row T) bool { return !reflect.ValueOf(row).FieldByIndex(field.Index).IsZero() }) {
			continue
		}
		for i, name := range names {
			if _, listed := t.Column(name); listed {
				continue // the key config has the same values as the column of that name
			}
			of := func(row int) reflect.Value { return all.Index(row).FieldByIndex(field.Index) }
			var column table.Column
			switch reflect.Zero(field.Type).Interface().(type) {
			case string:
				column.Text = func(row int) string { return of(row).String() }
			case int:
				column.Int = func(row int) int64 { return of(row).Int() }
			case bool:
				column.Bool = func(row int) bool { return of(row).Bool() }
			case float64:
				column.Float = func(row int) float64 { return of(row).Float() }
			case []float64:
				column.Float = func(row int) float64 { return of(row).Index(i).Float() }
			case Loose:
				column = looseColumn(len(rows), func(row int) string { return of(row).String() })
			case []string:
				column = looseColumn(len(rows), func(row int) string { return of(row).Index(i).String() })
			}
			column.Name = name
			t.Columns = append(t.Columns, column)
		}
	}
	return t
}

func looseColumn(rows int, cell func(row int) string) table.Column {
	whole, numeric := true, true
	for row := range rows {
		_, err := strconv.ParseInt(cell(row), 10, 64)
		whole = whole && err == nil
		numeric = numeric && (cell(row) == "" || formatNumber(Loose(cell(row)).Number()) == cell(row))
	}
	switch {
	case whole:
		return table.Column{Int: func(row int) int64 { n, _ := strconv.ParseInt(cell(row), 10, 64); return n }}
	case numeric:
		return table.Column{Float: func(row int) float64 { return Loose(cell(row)).Number() }}
	}
	return table.Column{Text: cell}
}

// untabulate undoes [tabulate]. A column that the table lacks has no values.
func untabulate[T any](s *Study, t table.Table) []T {
	rows := make([]T, t.Rows)
	for field := range reflect.TypeFor[T]().Fields() {
		names, optional := s.columnNames(field)
		for _, name := range names {
			column, found := t.Column(name)
			for row := 0; row < t.Rows && (found || !optional); row++ {
				cell := column.Plain(row)
				switch target := reflect.ValueOf(&rows[row]).Elem().FieldByIndex(field.Index).Addr().Interface().(type) {
				case *string:
					*target = cell
				case *int:
					*target, _ = strconv.Atoi(cell)
				case *bool:
					*target = cell == "true"
				case *float64:
					*target = Loose(cell).Number()
				case *[]float64:
					*target = append(*target, Loose(cell).Number())
				case *Loose:
					*target = Loose(cell)
				case *[]string:
					*target = append(*target, cell)
				}
			}
		}
	}
	return rows
}
