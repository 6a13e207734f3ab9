package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/traces/internal/columnar"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// ExposeHeader makes the head of an Arrow or Parquet file its header as a line
// of CSV, so that it is recognised as that table would be.
func ExposeHeader(file *input.File) error {
	if columnar.Kind(file.Head) == "" {
		return nil
	}
	rows, err := columnar.Open(file)
	if err != nil {
		return err
	}
	var head bytes.Buffer
	err = csv.NewWriter(&head).WriteAll([][]string{append(slices.Clip(rows.Header), "")})
	file.Head, file.Rows = head.Bytes(), rows
	return err
}

// Open finds the header of a file and returns the table below it.
func Open(file *input.File, signature Signature) (t *Table, err error) {
	switch l, found := signature.find(file.Head); {
	case !found && signature.Width > 0:
		err = file.At(0).Errorf("found no row with %d cells", signature.Width)
	case !found:
		err = file.At(0).Errorf("%w with the columns %v", ErrNoHeader, signature.Columns)
	case file.Rows != nil:
		t, err = New(file, file.Rows)
	default:
		t, err = openText(file, signature, l)
	}
	if err == nil && signature.Width > 0 {
		t.numberColumns()
	}
	return t, err
}

// ErrNoHeader is for a file in which no line has the columns of a signature.
var ErrNoHeader = errors.New("found no header")

func openText(file *input.File, signature Signature, l layout) (*Table, error) {
	for _, line := range l.preamble {
		if _, err := file.Discard(len(line)); err != nil {
			return nil, file.At(0).Wrap(err)
		}
		if len(bytes.Trim(line, ",;|\" \t\r\n")) > 0 {
			file.Skip("above the header")
		}
	}
	rows := &csvRows{layout: l, source: file, line: len(l.preamble), buffer: make([]byte, blockBytes)}
	rows.quote = `"`
	if first, _ := file.Peek(1); signature.Unquoted && l.separator == '|' && string(first) != rows.quote {
		rows.quote = string(l.newline) // which no row has
	}
	rows.csv = newCSV(&rows.quoted, l.separator)
	t, err := New(file, file.Ahead(rows))
	if err != nil {
		return nil, err
	}
	t.text, t.decimalComma = rows, l.separator == ';'
	t.ExpectedRows = file.ExpectedLines()
	return t, nil
}

const blockBytes = 64 << 10

var errLongRow = fmt.Errorf("a row may have at most %d bytes; is a quote left open?", limit.RowBytes)

// csvRows cuts rows out of large blocks of text, so that a row costs no
// allocation, and leaves those that have quotes to encoding/csv.
type csvRows struct {
	layout
	quote  string
	source io.Reader
	buffer []byte
	text   string // read, but not yet cut
	err    error  // what follows the text
	line   int    // the last that was cut
	// unended is the last line if no line break follows it, and else 0.
	unended int
	cells   []string
	quoted  strings.Reader
	csv     *csv.Reader
}

func (r *csvRows) Next() ([]string, int, error) {
	line := r.line + 1
	row, quotes, err := r.cutRow()
	if err != nil {
		return nil, line, err
	}
	if quotes > 0 {
		r.quoted.Reset(row)
		cells, err := r.csv.Read()
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			err = fmt.Errorf("cell %d: %w", len(cells)+1, syntax.Err)
		}
		return cells, line, err
	}
	cells, start := r.cells[:0], 0
	for i := range len(row) {
		if row[i] == r.separator {
			cells, start = append(cells, row[start:i]), i+1
		}
	}
	cells = append(cells, row[start:])
	r.cells = cells
	return cells, line, nil
}

// cutRow takes the text up to the first end of a line that is not in quotes.
func (r *csvRows) cutRow() (row string, quotes int, err error) {
	for end := 0; end <= limit.RowBytes; {
		length := strings.IndexByte(r.text[end:], r.newline)
		switch {
		case length >= 0:
			quotes += strings.Count(r.text[end:end+length], r.quote)
			r.line++
			end += length + 1
			if quotes%2 == 0 {
				row, r.text = r.text[:end-1], r.text[end:]
				return row, quotes, nil
			}
		case len(r.text) > limit.RowBytes:
			return "", 0, errLongRow
		case r.err == nil:
			r.buffer = slices.Grow(append(r.buffer[:0], r.text...), blockBytes/2)
			var n int
			n, r.err = io.ReadFull(r.source, r.buffer[len(r.text):min(cap(r.buffer), len(r.text)+blockBytes)])
			if errors.Is(r.err, io.ErrUnexpectedEOF) {
				r.err = io.EOF
			}
			r.text = string(r.buffer[:len(r.text)+n])
		case errors.Is(r.err, io.EOF) && r.text != "":
			row, r.text, r.unended = r.text, "", r.line+1
			return row, strings.Count(row, r.quote), nil
		default:
			return "", 0, r.err
		}
	}
	return "", 0, errLongRow
}
