package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"

	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// Open finds the header of a delimited file and returns the table below it.
func Open(file *input.File, signature Signature) (*Table, error) {
	l, found := signature.find(file.Head)
	if !found {
		return nil, file.At(0).Errorf("found no header with the columns %v", signature.Columns)
	}
	for _, line := range l.preamble {
		if _, err := file.Discard(len(line)); err != nil {
			return nil, file.At(0).Wrap(err)
		}
		if len(bytes.Trim(line, ",;|\" \t\r\n")) > 0 {
			file.Skip("above the header")
		}
	}
	rows := &csvRows{source: file, newline: l.newline, above: len(l.preamble)}
	rows.csv = newCSV(rows, l.separator)
	t, err := New(file, rows)
	if err != nil {
		return nil, err
	}
	t.decimalComma = l.separator == ';'
	t.ExpectedRows = int(file.Size) * bytes.Count(file.Head, []byte{l.newline}) / len(file.Head)
	return t, nil
}

// csvRows stands on both sides of a CSV reader, so that it can stop a row that
// never ends before it fills the memory.
type csvRows struct {
	source  io.Reader
	csv     *csv.Reader
	newline byte
	above   int // lines before the first that csv sees
	line    int
	pending int // bytes read since the last row
}

func (r *csvRows) Read(p []byte) (int, error) {
	if r.pending > limit.RowBytes {
		return 0, fmt.Errorf("a row may have at most %d bytes; is a quote left open?", limit.RowBytes)
	}
	n, err := r.source.Read(p)
	r.pending += n
	if r.newline != '\n' {
		copy(p, bytes.ReplaceAll(p[:n], []byte{r.newline}, []byte{'\n'}))
	}
	return n, err
}

func (r *csvRows) Next() ([]string, int, error) {
	r.pending = 0
	cells, err := r.csv.Read()
	if err == nil {
		line, _ := r.csv.FieldPos(0)
		r.line = r.above + line
		return cells, r.line, nil
	}
	if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
		return nil, r.above + syntax.StartLine, fmt.Errorf("cell %d: %w", len(cells)+1, syntax.Err)
	}
	return nil, r.line + 1, err
}
