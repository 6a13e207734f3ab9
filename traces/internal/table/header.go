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

// A Signature recognises a table by its header, which must have at least Need
// of the Columns.
type Signature struct {
	Columns []string
	Need    int
	// Unquoted is set if, between bars, a quote is a character like any other.
	Unquoted bool
}

// Matches reports whether the start of a file has such a header.
func (s Signature) Matches(head []byte) bool {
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
	for line := range bytes.SplitAfterSeq(head, []byte{l.newline}) {
		for _, l.separator = range []byte(",;\t|") {
			if bytes.IndexByte(line, l.separator) < 0 {
				continue
			}
			if names, err := newCSV(bytes.NewReader(line), l.separator).Read(); err == nil && s.accepts(names) {
				return l, true
			}
		}
		if l.preamble = append(l.preamble, line); len(l.preamble) > maxPreamble {
			break
		}
	}
	return l, false
}

func (s Signature) accepts(names []string) bool {
	for i, name := range names {
		names[i] = fold(name)
	}
	found := 0
	for _, column := range s.Columns {
		if slices.Contains(names, fold(column)) {
			found++
		}
	}
	return found >= s.Need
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
