package input

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"strings"

	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// Newline returns the byte that ends the lines of a file, given its start.
func Newline(head []byte) byte {
	if !bytes.Contains(head, []byte{'\n'}) && bytes.Contains(head, []byte{'\r'}) {
		return '\r'
	}
	return '\n'
}

// ExpectedLines returns a guess at the number of lines, or 0.
func (f *File) ExpectedLines() int {
	return int(f.size * int64(bytes.Count(f.Head, []byte{Newline(f.Head)})) / int64(max(len(f.Head), 1)))
}

// EachLine calls read with every line that is not blank, without surrounding
// space. It puts the place before the error that ends the reading.
func (f *File) EachLine(read func(at Place, line string) error) error {
	lines := bufio.NewScanner(f)
	lines.Buffer(make([]byte, headBytes), limit.RowBytes)
	if newline := Newline(f.Head); newline != '\n' {
		lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
			if end := bytes.IndexByte(data, newline); end >= 0 {
				return end + 1, data[:end], nil
			}
			return bufio.ScanLines(data, atEOF)
		})
	}
	at := f.At(1)
	for ; lines.Scan(); at.Line++ {
		if line := strings.TrimSpace(lines.Text()); line != "" {
			if err := read(at, line); err != nil {
				// What a damaged file leaves of its last line is not the cause.
				return at.Wrap(cmp.Or(lines.Err(), err))
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return at.Errorf("a line may have at most %d bytes", limit.RowBytes)
	}
	return at.Wrap(lines.Err())
}
