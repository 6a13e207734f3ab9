package slurm

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// unusualDelimiter returns what sacct was given as --delimiter, unless it is a
// separator that any table may have.
func unusualDelimiter(head []byte) string {
	line, _, _ := bytes.Cut(head, []byte{'\n'})
	first := strings.TrimSpace(string(line))
	between := strings.FieldsFunc(first, unicode.IsLetter)
	if len(between) == 0 || !strings.Contains(first, "JobID") {
		return ""
	}
	delimiter := between[0]
	if bare := strings.Trim(delimiter, `" `); slices.Contains([]string{"", ",", ";", "\t", "|"}, bare) {
		return ""
	}
	if !anyHeader().Matches([]byte(strings.ReplaceAll(first, delimiter, "|"))) {
		return ""
	}
	return delimiter
}

type delimitedRows struct {
	lines     *bufio.Scanner
	line      int
	delimiter string
}

func newDelimitedRows(file *input.File, delimiter string) *delimitedRows {
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, limit.RowBytes)
	return &delimitedRows{lines: lines, delimiter: delimiter}
}

func (r *delimitedRows) Next() ([]string, int, error) {
	r.line++
	switch {
	case r.lines.Scan():
		return strings.Split(r.lines.Text(), r.delimiter), r.line, nil
	case errors.Is(r.lines.Err(), bufio.ErrTooLong):
		return nil, r.line, fmt.Errorf("a row may have at most %d bytes", limit.RowBytes)
	}
	return nil, r.line, cmp.Or(r.lines.Err(), io.EOF)
}
