package table

import (
	"context"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/bitutil"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"
)

// A batch is filled a stretch of rows at a time, which keeps their source in the
// processor's cache from the first column to the last.
const batchRows, stretchRows = 4096, 256

// usualTextBytes is the room that a cell of text is given at first.
const usualTextBytes = 12

// WriteArrow writes the table as an Arrow IPC file, a batch at a time.
func (t Table) WriteArrow(ctx context.Context, w io.Writer) error {
	fields := make([]arrow.Field, len(t.Columns))
	for i, column := range t.Columns {
		fields[i] = arrow.Field{Name: column.Name, Type: column.arrowType(), Nullable: true}
	}
	schema := arrow.NewSchema(fields, nil)
	file, err := ipc.NewFileWriter(&positioned{Writer: w}, ipc.WithSchema(schema))
	if err != nil {
		return err
	}
	buffers := make([]buffer, len(t.Columns))
	arrays := make([]arrow.Array, len(t.Columns))
	for first := 0; first < t.Rows; first += batchRows {
		if err := ctx.Err(); err != nil {
			return err
		}
		rows := min(batchRows, t.Rows-first)
		for i := range buffers {
			buffers[i].reset(&t.Columns[i], rows)
		}
		for from := 0; from < rows; from += stretchRows {
			for i := range buffers {
				buffers[i].fill(&t.Columns[i], first, from, min(from+stretchRows, rows))
			}
		}
		for i := range buffers {
			arrays[i] = buffers[i].array(&t.Columns[i], first, rows)
		}
		if err := file.Write(array.NewRecord(schema, arrays, int64(rows))); err != nil {
			return err
		}
	}
	return file.Close()
}

func (c Column) arrowType() arrow.DataType {
	switch {
	case c.Text != nil:
		return arrow.BinaryTypes.String
	case c.Float != nil:
		return arrow.PrimitiveTypes.Float64
	case c.Int != nil:
		return arrow.PrimitiveTypes.Int64
	}
	return arrow.FixedWidthTypes.Boolean
}

// A buffer is a column's memory, reused from batch to batch, which Arrow's own
// builders would allocate and clear each time.
type buffer struct {
	valid   []byte
	nulls   int
	bytes   []byte
	offsets []int32
	floats  []float64
	ints    []int64
}

func (b *buffer) reset(c *Column, rows int) {
	b.valid, b.nulls = allSet(b.valid, rows), 0
	switch {
	case c.Text != nil:
		b.bytes, b.offsets = slices.Grow(b.bytes[:0], rows*usualTextBytes), resized(b.offsets, rows+1)
	case c.Float != nil:
		b.floats = resized(b.floats, rows)
	case c.Int != nil:
		b.ints = resized(b.ints, rows)
	default:
		b.bytes = allSet(b.bytes, rows)
	}
}

// fill takes some rows of the batch that begins at the table's row first.
func (b *buffer) fill(c *Column, first, from, to int) {
	switch {
	case c.Text != nil:
		b.fillText(c, first, from, to)
	case c.Float != nil:
		floats, cell := b.floats[:to], c.Float
		for i := from; i < to; i++ {
			value := cell(first + i)
			if floats[i] = value; math.IsNaN(value) {
				b.setNull(i)
			}
		}
	case c.Int != nil:
		for i := from; i < to; i++ {
			b.ints[i] = c.Int(first + i)
		}
	default:
		for i := from; i < to; i++ {
			bitutil.SetBitTo(b.bytes, i, c.Bool(first+i))
		}
	}
}

func (b *buffer) array(c *Column, first, rows int) arrow.Array {
	var parts [][]byte
	switch {
	case c.Text != nil:
		// Arrow's readers refuse a string that is not UTF-8.
		if !utf8.Valid(b.bytes) {
			mended := Text(c.Name, func(row int) string { return Stored(c.Text(row)) })
			b.reset(&mended, rows)
			b.fillText(&mended, first, 0, rows)
		}
		parts = [][]byte{b.valid, arrow.Int32Traits.CastToBytes(b.offsets), b.bytes}
	case c.Float != nil:
		parts = [][]byte{b.valid, arrow.Float64Traits.CastToBytes(b.floats)}
	case c.Int != nil:
		parts = [][]byte{b.valid, arrow.Int64Traits.CastToBytes(b.ints)}
	default:
		parts = [][]byte{b.valid, b.bytes}
	}
	wrapped := make([]*memory.Buffer, len(parts))
	for i, part := range parts {
		wrapped[i] = memory.NewBufferBytes(part)
	}
	return array.MakeFromData(array.NewData(c.arrowType(), rows, wrapped, nil, b.nulls, 0))
}

// Stored returns a cell's text as it is read back from a file.
func Stored(cell string) string { return strings.ToValidUTF8(cell, "\uFFFD") }

func (b *buffer) fillText(c *Column, first, from, to int) {
	bytes, ends := b.bytes, b.offsets[1:to+1]
	for i := from; i < to; i++ {
		start := len(bytes)
		if c.appendText != nil {
			bytes = c.appendText(bytes, first+i)
		} else if text := c.Text(first + i); text != "" {
			bytes = append(bytes, text...)
		}
		if ends[i] = int32(len(bytes)); len(bytes) == start {
			b.setNull(i)
		}
	}
	b.bytes = bytes
}

func resized[T any](values []T, length int) []T { return slices.Grow(values[:0], length)[:length] }

func (b *buffer) setNull(i int) {
	bitutil.ClearBit(b.valid, i)
	b.nulls++
}

func allSet(bitmap []byte, bits int) []byte {
	bitmap = resized(bitmap, (bits+7)/8)
	memory.Set(bitmap, 0xff)
	return bitmap
}

// positioned lets Arrow write to a stream: it seeks only to learn its position.
type positioned struct {
	io.Writer
	position int64
}

func (p *positioned) Write(data []byte) (int, error) {
	n, err := p.Writer.Write(data)
	p.position += int64(n)
	return n, err
}

func (p *positioned) Seek(int64, int) (int64, error) { return p.position, nil }
