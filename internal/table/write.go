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

// batchRows keeps the source of a batch in the processor's cache from its first
// column to its last.
const batchRows = 8192

// usualTextBytes is the room that a cell of text is given at first.
const usualTextBytes = 24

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
		for i, column := range t.Columns {
			arrays[i] = buffers[i].fill(column, first, rows)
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

func (b *buffer) fill(c Column, first, rows int) arrow.Array {
	b.valid, b.nulls = allSet(b.valid, rows), 0
	var parts [][]byte
	switch {
	case c.Text != nil:
		// Arrow's readers refuse a string that is not UTF-8.
		b.fillText(c, first, rows)
		if !utf8.Valid(b.bytes) {
			b.fillText(Text(c.Name, func(row int) string { return Stored(c.Text(row)) }), first, rows)
		}
		parts = [][]byte{b.valid, arrow.Int32Traits.CastToBytes(b.offsets), b.bytes}
	case c.Float != nil:
		b.floats = resized(b.floats, rows)
		for i := range b.floats {
			b.floats[i] = c.Float(first + i)
			if math.IsNaN(b.floats[i]) {
				b.setNull(i)
			}
		}
		parts = [][]byte{b.valid, arrow.Float64Traits.CastToBytes(b.floats)}
	case c.Int != nil:
		b.ints = resized(b.ints, rows)
		for i := range b.ints {
			b.ints[i] = c.Int(first + i)
		}
		parts = [][]byte{b.valid, arrow.Int64Traits.CastToBytes(b.ints)}
	default:
		b.bytes = allSet(b.bytes, rows)
		for i := range rows {
			bitutil.SetBitTo(b.bytes, i, c.Bool(first+i))
		}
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

func (b *buffer) fillText(c Column, first, rows int) {
	bytes, offsets := slices.Grow(b.bytes[:0], rows*usualTextBytes), resized(b.offsets, rows+1)
	b.nulls = 0
	for i := range rows {
		if c.appendText != nil {
			bytes = c.appendText(bytes, first+i)
		} else {
			bytes = append(bytes, c.Text(first+i)...)
		}
		offsets[i+1] = int32(len(bytes))
		if offsets[i+1] == offsets[i] {
			b.setNull(i)
		}
	}
	b.bytes, b.offsets = bytes, offsets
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
