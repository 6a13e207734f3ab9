package columnar

import (
	"io"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
)

// arrowStream starts each message, and so the form that has no footer.
const arrowStream = "\xff\xff\xff\xff"

func openArrow(stored *io.SectionReader, isStream bool) (header []string, more func() (batch, error), err error) {
	var reader interface {
		Schema() *arrow.Schema
		Read() (arrow.Record, error)
	}
	if isStream {
		reader, err = openStream(stored)
	} else {
		reader, err = openFile(stored)
	}
	if err != nil {
		return nil, nil, err
	}
	for _, field := range reader.Schema().Fields() {
		header = append(header, field.Name)
	}
	return header, func() (batch, error) {
		record, err := reader.Read()
		if err != nil {
			return batch{}, err
		}
		b := batch{rows: int(record.NumRows())}
		for _, values := range record.Columns() {
			b.columns = append(b.columns, func(row int) string { return arrowText(values, row) })
		}
		return b, nil
	}, nil
}

func openFile(stored *io.SectionReader) (*ipc.FileReader, error) {
	if err := checkFooter(stored); err != nil {
		return nil, err
	}
	return ipc.NewFileReader(stored, ipc.WithAllocator(&boundedAllocator{}))
}

func openStream(stored *io.SectionReader) (*ipc.Reader, error) {
	if err := checkStream(stored); err != nil {
		return nil, err
	}
	return ipc.NewReader(stored, ipc.WithAllocator(&boundedAllocator{}))
}

func arrowText(values arrow.Array, row int) string {
	if values.IsNull(row) {
		return ""
	}
	switch typed := values.(type) {
	case *array.Null:
		return ""
	case *array.Dictionary:
		return arrowText(typed.Dictionary(), typed.GetValueIndex(row))
	case *array.Float64:
		return floatText(typed.Value(row), 64)
	case *array.Float32:
		return floatText(float64(typed.Value(row)), 32)
	case *array.Timestamp:
		return dateText(typed.Value(row).ToTime(typed.DataType().(*arrow.TimestampType).Unit))
	case *array.Duration:
		return secondsText(int64(typed.Value(row)), typed.DataType().(*arrow.DurationType).Unit)
	}
	return strings.Clone(values.ValueStr(row)) // which would otherwise point into the batch
}
