// Package columnar reads Arrow and Parquet files as rows of text, so that every
// reader of tables takes them, under the rules that it has for CSV.
package columnar

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// Kind returns "Arrow" or "Parquet" for the start of such a file, and else "".
func Kind(head []byte) string {
	switch {
	case bytes.HasPrefix(head, []byte("ARROW1")), bytes.HasPrefix(head, []byte(arrowStream)):
		return "Arrow"
	case bytes.HasPrefix(head, []byte("PAR1")):
		return "Parquet"
	}
	return ""
}

// A batch is some rows of a table: a function from row to text for each column.
type batch struct {
	rows    int
	columns []func(row int) string
}

// Rows gives the header as row 0, and then the rows from 1.
type Rows struct {
	// Header has the names of the columns.
	Header []string

	kind   string
	more   func() (batch, error) // io.EOF after the last
	batch  batch
	inside int // the next row of the batch
	next   int
	cells  []string
}

// Open reads the names of the columns of a file that has a [Kind].
func Open(file *input.File) (rows *Rows, err error) {
	stored, err := file.RandomAccess()
	if err != nil {
		return nil, file.At(0).Wrap(err)
	}
	rows = &Rows{kind: Kind(file.Head)}
	err = rows.guard(func() (err error) {
		if rows.kind == "Arrow" {
			rows.Header, rows.more, err = openArrow(stored, bytes.HasPrefix(file.Head, []byte(arrowStream)))
		} else {
			rows.Header, rows.more, err = openParquet(stored)
		}
		return err
	})
	return rows, file.At(0).Wrap(err)
}

// guard turns the libraries' panics over a damaged file into an error.
func (r *Rows) guard(read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a file cut short
			err = fmt.Errorf("cannot read this %s file, which may be damaged or cut off: %w", r.kind, err)
		}
	}()
	return read()
}

// Next returns a row and its number, or io.EOF. It reuses the slice.
func (r *Rows) Next() (cells []string, row int, err error) {
	r.next++
	if r.next == 1 {
		return append(r.cells, r.Header...), 0, nil
	}
	err = r.guard(func() (err error) {
		for r.inside >= r.batch.rows {
			if r.batch, err = r.more(); err != nil {
				return err
			}
			r.inside = 0
		}
		r.cells = r.cells[:0]
		for _, text := range r.batch.columns {
			r.cells = append(r.cells, text(r.inside))
		}
		r.inside++
		return nil
	})
	return r.cells, r.next - 1, err
}

// A boundedAllocator keeps a length in a damaged file from taking the memory.
type boundedAllocator struct{ memory.GoAllocator }

var errHuge = fmt.Errorf("a block may have at most %d bytes; write smaller batches of rows", limit.BlockBytes)

func (a *boundedAllocator) Allocate(size int) []byte {
	if size > limit.BlockBytes {
		panic(errHuge) // an allocator has no other way to fail
	}
	return a.GoAllocator.Allocate(size)
}

func (a *boundedAllocator) Reallocate(size int, old []byte) []byte {
	grown := a.Allocate(size)
	copy(grown, old)
	return grown
}

// floatText takes NaN for a missing value, as pandas does.
func floatText(value float64, bits int) string {
	if math.IsNaN(value) {
		return ""
	}
	return strconv.FormatFloat(value, 'f', -1, bits)
}

func secondsText(count int64, unit arrow.TimeUnit) string {
	return floatText(float64(count)/float64(time.Second/unit.Multiplier()), 64)
}

func dateText(date time.Time) string { return date.UTC().Format("2006-01-02T15:04:05.999999") }
