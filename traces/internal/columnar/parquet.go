package columnar

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"io"
	"math"
	"math/big"
	"strconv"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/file"
	"github.com/apache/arrow/go/v15/parquet/schema"
)

const batchRows = 4096

// A parquetFile is read by its columns' own readers. The library's bridge to
// Arrow would link gRPC, and slow the start of every command.
type parquetFile struct {
	*file.Reader
	durations map[string]arrow.TimeUnit

	group  int   // the next row group
	left   int64 // the rows still to come from this one
	chunks []file.ColumnChunkReader
}

func openParquet(stored *io.SectionReader) (header []string, more func() (batch, error), err error) {
	properties := parquet.NewReaderProperties(&boundedAllocator{})
	properties.BufferedStreamEnabled = true
	reader, err := file.NewParquetReader(stored, file.WithReadProps(properties))
	if err != nil {
		return nil, nil, err
	}
	f := &parquetFile{Reader: reader}
	if f.durations, err = durationsOf(reader); err != nil {
		return nil, nil, err
	}
	for i := range reader.MetaData().Schema.NumColumns() {
		header = append(header, reader.MetaData().Schema.Column(i).Path())
	}
	return header, f.nextBatch, nil
}

// durationsOf finds the columns of lengths of time. Parquet has no such type,
// so Arrow writes them as integers, and its own schema beside them.
func durationsOf(reader *file.Reader) (map[string]arrow.TimeUnit, error) {
	encoded := reader.MetaData().KeyValueMetadata().FindValue("ARROW:schema")
	units := map[string]arrow.TimeUnit{}
	if encoded == nil {
		return units, nil
	}
	message, undecodable := base64.StdEncoding.DecodeString(*encoded)
	stream, err := openStream(io.NewSectionReader(bytes.NewReader(message), 0, int64(len(message))))
	if err = cmp.Or(undecodable, err); err != nil {
		return nil, err // to go on would be to take nanoseconds for seconds
	}
	for _, field := range stream.Schema().Fields() {
		if duration, ok := field.Type.(*arrow.DurationType); ok {
			units[field.Name] = duration.Unit
		}
	}
	return units, nil
}

func (f *parquetFile) nextBatch() (batch, error) {
	for f.left <= 0 {
		if f.group == f.NumRowGroups() {
			return batch{}, io.EOF
		}
		group := f.RowGroup(f.group)
		f.group, f.left, f.chunks = f.group+1, group.NumRows(), nil
		for i := range f.MetaData().Schema.NumColumns() {
			chunk, err := group.Column(i)
			if err != nil {
				return batch{}, err
			}
			f.chunks = append(f.chunks, chunk)
		}
	}
	b := batch{rows: int(min(f.left, batchRows))}
	f.left -= int64(b.rows)
	for _, chunk := range f.chunks {
		cells, err := f.readCells(chunk, b.rows)
		if err != nil {
			return batch{}, err
		}
		b.columns = append(b.columns, func(row int) string { return cells[row] })
	}
	return b, nil
}

func (f *parquetFile) readCells(chunk file.ColumnChunkReader, rows int) ([]string, error) {
	column := chunk.Descriptor()
	if column.MaxRepetitionLevel() > 0 {
		return make([]string, rows), nil // a list, whose path names no column of Scoria's
	}
	switch typed := chunk.(type) {
	case *file.BooleanColumnChunkReader:
		return readChunk(typed, rows, strconv.FormatBool)
	case *file.Int32ColumnChunkReader:
		text := f.integerText(column)
		return readChunk(typed, rows, func(value int32) string { return text(int64(value)) })
	case *file.Int64ColumnChunkReader:
		return readChunk(typed, rows, f.integerText(column))
	case *file.Int96ColumnChunkReader:
		return readChunk(typed, rows, func(value parquet.Int96) string { return dateText(value.ToTime()) })
	case *file.Float32ColumnChunkReader:
		return readChunk(typed, rows, func(value float32) string { return floatText(float64(value), 32) })
	case *file.Float64ColumnChunkReader:
		return readChunk(typed, rows, func(value float64) string { return floatText(value, 64) })
	case *file.FixedLenByteArrayColumnChunkReader:
		return readChunk(typed, rows, func(value parquet.FixedLenByteArray) string { return bytesText(column, value) })
	}
	return readChunk(chunk.(*file.ByteArrayColumnChunkReader), rows, func(value parquet.ByteArray) string { return bytesText(column, value) })
}

type typedChunk[T any] interface {
	file.ColumnChunkReader
	ReadBatch(size int64, values []T, definitions, repetitions []int16) (total int64, valuesRead int, err error)
}

func readChunk[T any](chunk typedChunk[T], rows int, text func(T) string) ([]string, error) {
	values, levels, cells := make([]T, rows), make([]int16, rows), make([]string, rows)
	total, _, err := chunk.ReadBatch(int64(rows), values, levels, nil)
	if err != nil || total != int64(rows) {
		return nil, cmp.Or(err, chunk.Err(), io.ErrUnexpectedEOF)
	}
	for row, level := range levels {
		if level == chunk.Descriptor().MaxDefinitionLevel() {
			cells[row], values = text(values[0]), values[1:]
		}
	}
	return cells, nil
}

func (f *parquetFile) integerText(column *schema.Column) func(int64) string {
	if unit, isDuration := f.durations[column.Path()]; isDuration {
		return func(value int64) string { return secondsText(value, unit) }
	}
	switch logical := column.LogicalType().(type) {
	case *schema.TimestampLogicalType:
		unit := map[schema.TimeUnitType]arrow.TimeUnit{
			schema.TimeUnitMillis: arrow.Millisecond, schema.TimeUnitMicros: arrow.Microsecond, schema.TimeUnitNanos: arrow.Nanosecond,
		}[logical.TimeUnit()]
		return func(value int64) string { return dateText(arrow.Timestamp(value).ToTime(unit)) }
	case schema.DateLogicalType:
		return func(value int64) string { return dateText(arrow.Date32(value).ToTime()) }
	case *schema.DecimalLogicalType:
		return func(value int64) string { return floatText(float64(value)/math.Pow10(int(logical.Scale())), 64) }
	case *schema.IntLogicalType:
		if !logical.IsSigned() {
			return func(value int64) string { return strconv.FormatUint(uint64(value)&(1<<logical.BitWidth()-1), 10) }
		}
	}
	return func(value int64) string { return strconv.FormatInt(value, 10) }
}

func bytesText(column *schema.Column, value []byte) string {
	decimal, isDecimal := column.LogicalType().(*schema.DecimalLogicalType)
	if !isDecimal {
		return string(value)
	}
	whole := new(big.Int).SetBytes(value)
	if len(value) > 0 && value[0] >= 0x80 { // two's complement
		whole.Sub(whole, new(big.Int).Lsh(big.NewInt(1), uint(8*len(value))))
	}
	approximate, _ := whole.Float64()
	return floatText(approximate/math.Pow10(int(decimal.Scale())), 64)
}
