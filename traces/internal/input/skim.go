package input

import (
	"bytes"
	"iter"
)

// Found is told of each item that a file is skimmed for, and returns whether to go on. The name is
// nil if the format cannot repeat an item.
type Found func(name []byte, line int) bool

// Expected returns a guess at how often some text occurs in the file, or 0. A newline stands for the file's own.
func (f *File) Expected(text string) int { return f.expectedIn(max(f.size, f.statedSize), text) }

func (f *File) expectedIn(size int64, text string) int {
	if text == "\n" {
		text = string(Newline(f.Head))
	}
	return int(size * int64(bytes.Count(f.Head, []byte(text))) / int64(max(len(f.Head), 1)))
}

// Lines yields each line's number and its text, which is valid until the next. It stops silently at an error.
func (f *File) Lines() iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		lines := newLineRows(f)
		for line := 1; lines.Scan() && yield(line, lines.Bytes()); {
			line++
		}
	}
}
