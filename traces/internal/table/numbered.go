package table

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
)

// findNumbered finds the first row of a table whose columns are known by number.
// Its separator is the one that gives that row the most cells.
func (s Signature) findNumbered(head []byte, l layout) (_ layout, first []string) {
	for line := range bytes.SplitAfterSeq(head, []byte{l.newline}) {
		for _, separator := range []byte(separators) {
			if cells := cellsOf(line, separator); len(cells) > len(first) {
				l.separator, first = separator, cells
			}
		}
		// A spreadsheet pads a title with empty cells.
		if len(first) >= s.Width && line[0] != '#' && strings.TrimSpace(strings.Join(first[1:], "")) != "" {
			return l, first
		}
		l.preamble, first = append(l.preamble, line), nil
		if len(l.preamble) > maxPreamble {
			break
		}
	}
	return l, nil
}

// isHeader reports whether a row has no number or date, and so cannot be a job or a node.
func isHeader(cells []string) bool {
	return !slices.ContainsFunc(cells, func(text string) bool { return text != "" && text[0] >= '0' && text[0] <= '9' })
}

// numberColumns names the columns 1, 2 and so on. What was taken for the header
// becomes the first row, unless it is one.
func (t *Table) numberColumns() {
	numbers := make([]string, len(t.Header)+1)
	for i := range numbers {
		numbers[i] = strconv.Itoa(i)
	}
	// Pandas writes a header of such numbers, from 0, and those are then the names.
	names := slices.DeleteFunc(slices.Clone(t.Header), func(name string) bool { return name == "" })
	if slices.Equal(names, numbers[:len(names)]) || slices.Equal(names, numbers[1:]) {
		return
	}
	if t.text != nil && !isHeader(t.Header) {
		t.ahead = []row{{cells: t.Header, line: t.line}}
	}
	t.Header = numbers[1:]
}
