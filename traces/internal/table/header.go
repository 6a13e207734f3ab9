package table

import (
	"bytes"
	"encoding/csv"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/scoria-sim/scoria/traces/internal/input"
)

// A title, notes and empty rows may take up this many lines above the header.
const maxPreamble = 50

const separators = ",;\t|"

// A Signature recognises a table by its header, which must have at least Need
// of the Columns.
type Signature struct {
	Columns []string
	Need    int
	// Width, unless 0, is for a table that needs no header, since its columns are
	// known by their numbers up to this.
	Width int
	// Unquoted is set if, between bars, a quote is a character like any other.
	Unquoted bool
}

// Matches reports whether the start of a file has such a header.
func (s Signature) Matches(head []byte) bool {
	if s.Width > 0 {
		_, first := s.findNumbered(head, layout{newline: input.Newline(head)})
		return !isHeader(first)
	}
	_, found := s.find(head)
	return found
}

// A layout is how a file sets out its table.
type layout struct {
	newline   byte
	separator byte
	preamble  [][]byte // the lines above the header
}

func (s Signature) find(head []byte) (layout, bool) {
	l := layout{newline: input.Newline(head)}
	if s.Width > 0 {
		numbered, first := s.findNumbered(head, l)
		return numbered, first != nil
	}
	columns := foldAll(slices.Clone(s.Columns))
	for line := range bytes.SplitAfterSeq(head, []byte{l.newline}) {
		// Every format looks at these lines, and few are worth parsing.
		if folded := fold(string(line)); count(columns, func(c string) bool { return strings.Contains(folded, c) }) >= s.Need {
			for _, l.separator = range []byte(separators) {
				if names := foldAll(cellsOf(line, l.separator)); count(columns, func(c string) bool { return slices.Contains(names, c) }) >= s.Need {
					return l, true
				}
			}
		}
		l.preamble = append(l.preamble, line)
		if len(l.preamble) > maxPreamble {
			break
		}
	}
	return l, false
}

// cellsOf returns nil unless the line is a row with that separator.
func cellsOf(line []byte, separator byte) []string {
	cells, err := newCSV(bytes.NewReader(line), separator).Read()
	if err != nil || bytes.IndexByte(line, separator) < 0 {
		return nil
	}
	return cells
}

func count(columns []string, present func(string) bool) (found int) {
	for _, column := range columns {
		if present(column) {
			found++
		}
	}
	return found
}

func foldAll(names []string) []string {
	for i, name := range names {
		names[i] = fold(name)
	}
	return names
}

func newCSV(r io.Reader, separator byte) *csv.Reader {
	reader := csv.NewReader(r)
	reader.Comma = rune(separator)
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

// fold makes "Min Available", "minAvailable" and "min_available" one name.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == '#' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}
