package table

import (
	"fmt"
	"math"
	"sort"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
)

// ReadArrow reads into memory a file that [Table.WriteArrow] wrote.
func ReadArrow(name string, r ipc.ReadAtSeeker) (Table, error) {
	file, err := ipc.NewFileReader(r)
	if err != nil {
		return Table{}, err
	}
	t := Table{Name: name}
	var all batches
	for i := range file.NumRecords() {
		record, err := file.RecordAt(i)
		if err != nil {
			return Table{}, err
		}
		all = append(all, batch{record, t.Rows})
		t.Rows += int(record.NumRows())
	}
	for i, field := range file.Schema().Fields() {
		column := Column{Name: field.Name}
		switch field.Type.ID() {
		case arrow.STRING:
			column.Text = cells[*array.String](all, i, "")
		case arrow.FLOAT64:
			column.Float = cells[*array.Float64](all, i, math.NaN())
		case arrow.INT64:
			column.Int = cells[*array.Int64](all, i, int64(0))
		case arrow.BOOL:
			column.Bool = cells[*array.Boolean](all, i, false)
		default:
			return Table{}, fmt.Errorf("column %q has the unknown type %s", field.Name, field.Type)
		}
		t.Columns = append(t.Columns, column)
	}
	return t, file.Close()
}

type batch struct {
	record   arrow.Record
	firstRow int
}

type batches []batch

type typedArray[T any] interface {
	arrow.Array
	Value(int) T
}

func cells[A typedArray[T], T any](all batches, column int, missing T) func(int) T {
	return func(row int) T {
		b := all[sort.Search(len(all), func(i int) bool { return all[i].firstRow > row })-1]
		values := b.record.Column(column).(A)
		if values.IsNull(row - b.firstRow) {
			return missing
		}
		return values.Value(row - b.firstRow)
	}
}
