package columnar

import (
	"encoding/binary"
	"errors"
	"io"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// The library allocates whatever a schema's counts say, and running out of memory
// cannot be recovered from. So those counts are checked first.

// Where Arrow's flatbuffer tables have the members that lead to counts.
const (
	footerSchema, messageHeader  = 1, 2
	schemaFields, schemaMetadata = 1, 2
	fieldChildren, fieldMetadata = 5, 6
)

var errSchema = errors.New("its schema has impossible counts")

// checkFooter checks the schema of a file, which ends with it, its length and "ARROW1".
func checkFooter(stored *io.SectionReader) error {
	lengthAt := stored.Size() - 10
	return checkSchema(stored, lengthAt, footerSchema, func(length int64) int64 { return lengthAt - length })
}

// checkStream checks the schema of a stream, which follows a marker and its length.
func checkStream(stored *io.SectionReader) error {
	return checkSchema(stored, 4, messageHeader, func(int64) int64 { return 8 })
}

func checkSchema(stored *io.SectionReader, lengthAt int64, member int, start func(length int64) int64) error {
	var length uint32
	if err := binary.Read(io.NewSectionReader(stored, lengthAt, 4), binary.LittleEndian, &length); err != nil || int64(length) > stored.Size() {
		return io.ErrUnexpectedEOF
	}
	encoded := make([]byte, length)
	if _, err := stored.ReadAt(encoded, start(int64(length))); err != nil {
		return io.ErrUnexpectedEOF
	}
	schema := flatbuffers.Table{Bytes: encoded, Pos: flatbuffers.GetUOffsetT(encoded)}
	schema.Pos = schema.Indirect(schema.Pos + offset(schema, member))
	budget := limit.Columns * limit.Nesting
	if !plausible(schema, schemaFields, schemaMetadata, &budget) {
		return errSchema
	}
	return nil
}

func offset(t flatbuffers.Table, member int) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(t.Offset(flatbuffers.VOffsetT(4 + 2*member)))
}

// plausible takes a table's fields and notes, and theirs, out of a budget.
func plausible(t flatbuffers.Table, fields, metadata int, budget *int) bool {
	count := func(member int) int {
		if at := offset(t, member); at != 0 {
			return t.VectorLen(at)
		}
		return 0
	}
	*budget -= count(fields) + count(metadata)
	if *budget < 0 {
		return false
	}
	for i := range count(fields) {
		field := flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(t.Vector(offset(t, fields)) + flatbuffers.UOffsetT(4*i))}
		if !plausible(field, fieldChildren, fieldMetadata, budget) {
			return false
		}
	}
	return true
}
