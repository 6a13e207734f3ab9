package input

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/scoria-sim/scoria/internal/yamltree"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// Newline returns the byte that ends the lines of a file, given its start.
func Newline(head []byte) byte {
	if !bytes.Contains(head, []byte{'\n'}) && bytes.Contains(head, []byte{'\r'}) {
		return '\r'
	}
	return '\n'
}

// Fences is the reason for skipping the lines that [IsFence] finds.
const Fences = "Markdown code fences"

// IsFence reports whether a line opens or closes a block of code in Markdown.
func IsFence(line string) bool {
	return strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")
}

// ExpectedLines returns a guess at the number of lines, or 0.
func (f *File) ExpectedLines() int { return f.expectedIn(f.size, "\n") }

// EachLine calls read with every line that is not blank or a fence, without
// surrounding space. It puts the place before the error that ends the reading.
func (f *File) EachLine(read func(at Place, line string) error) error {
	lines := f.Ahead(newLineRows(f))
	for {
		cells, line, err := lines.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case IsFence(cells[0]):
			f.Skip(Fences)
		default:
			err = read(f.At(line), cells[0])
		}
		if err != nil {
			return f.At(line).Wrap(err)
		}
	}
}

// lineRows gives each line that is not blank as a row of one cell.
type lineRows struct {
	*bufio.Scanner
	line int
	cell [1]string
}

func newLineRows(f *File) *lineRows {
	lines := bufio.NewScanner(f)
	lines.Buffer(make([]byte, headBytes), limit.RowBytes)
	newline := Newline(f.Head)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if end := bytes.IndexByte(data, newline); end >= 0 {
			return end + 1, data[:end], nil
		}
		// What a damaged file leaves of its last line is not to be read.
		if atEOF && len(data) > 0 && lines.Err() == nil {
			return len(data), data, nil
		}
		return 0, nil, nil
	})
	return &lineRows{Scanner: lines}
}

func (r *lineRows) Next() ([]string, int, error) {
	for r.line++; r.Scan(); r.line++ {
		r.cell[0] = string(bytes.TrimSpace(r.Bytes()))
		if r.cell[0] != "" {
			return r.cell[:], r.line, nil
		}
	}
	if errors.Is(r.Err(), bufio.ErrTooLong) {
		return nil, r.line, fmt.Errorf("a line may have at most %d bytes", limit.RowBytes)
	}
	return nil, r.line, cmp.Or(r.Err(), io.EOF)
}

// InvalidYAML rewords the parser's error for a part of the file, which has so many lines above it.
func (f *File) InvalidYAML(text []byte, above int, err error) error {
	line, cause := yamltree.Explain(string(text), err)
	return f.At(above+max(line, 1)).Errorf("invalid YAML: %s", cause)
}
