package table

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
)

// A Format is a way to print a table. It can be the value of a flag.
type Format string

// The formats.
const (
	Aligned Format = "table"
	CSV     Format = "csv"
	JSON    Format = "json"
)

func (f *Format) String() string { return string(*f) }

// Type names the flag's value in help.
func (f *Format) Type() string { return "FORMAT" }

// Set accepts the name of a format.
func (f *Format) Set(name string) error {
	switch format := Format(strings.ToLower(name)); format {
	case Aligned, CSV, JSON:
		*f = format
		return nil
	}
	return fmt.Errorf("want %s, %s or %s", Aligned, CSV, JSON)
}

// Print writes the table. In every format, its text stays text: neither a
// terminal nor a spreadsheet will act on it.
func (t Table) Print(w io.Writer, format Format) error {
	// The buffer keeps its first error for Flush.
	out := bufio.NewWriterSize(w, 1<<16)
	switch format {
	case CSV:
		t.printCSV(out)
	case JSON:
		t.printJSON(out)
	default:
		_ = t.grid().Print(out)
	}
	return out.Flush()
}

// Plain returns a cell with every digit and no exponent, or "" if it or its column is missing.
func (c Column) Plain(row int) string {
	switch {
	case c.Text != nil:
		return c.Text(row)
	case c.Int != nil:
		return strconv.FormatInt(c.Int(row), 10)
	case c.Bool != nil:
		return strconv.FormatBool(c.Bool(row))
	case c.Float == nil:
		return ""
	}
	x := c.Float(row)
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return ""
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

func (t Table) grid() *text.Grid {
	cells := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		cells[i] = column.Name
		if column.Text == nil {
			cells[i] = ">" + column.Name
		}
	}
	grid := text.NewGrid(cells...)
	for row := range t.Rows {
		for i, column := range t.Columns {
			cells[i] = column.rounded(row)
		}
		grid.Add(cells...)
	}
	return grid
}

// rounded returns a cell as the aligned format has it.
func (c Column) rounded(row int) string {
	cell := cmp.Or(c.Plain(row), text.Missing)
	if c.Float != nil {
		return shorten(cell, c.Float(row))
	}
	return cell
}

// shorten rounds to three decimals, or to four significant digits below 1.
func shorten(plain string, x float64) string {
	if !strings.Contains(plain, ".") {
		return plain
	}
	decimals := max(3, 3-int(math.Floor(math.Log10(math.Abs(x)))))
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(x, 'f', decimals, 64), "0"), ".")
}

func (t Table) printCSV(w *bufio.Writer) {
	out := csv.NewWriter(w)
	defer out.Flush()
	cells := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		cells[i] = notFormula(column.Name)
	}
	for row := 0; out.Write(cells) == nil && row < t.Rows; row++ {
		for i, column := range t.Columns {
			cells[i] = column.Plain(row)
			if column.Text != nil {
				cells[i] = notFormula(cells[i])
			}
		}
	}
}

// notFormula puts an apostrophe before text that a spreadsheet would evaluate.
func notFormula(cell string) string {
	cell = text.Safe(cell)
	if rest := strings.TrimLeft(cell, " "); rest != "" && strings.IndexByte("=+-@", rest[0]) >= 0 {
		return "'" + cell
	}
	return cell
}

// printJSON writes an array with an object on each line.
func (t Table) printJSON(w *bufio.Writer) {
	line := []byte("[")
	for row := range t.Rows {
		if row > 0 {
			line = append(line, ',')
		}
		line = append(line, "\n{"...)
		for i, column := range t.Columns {
			if i > 0 {
				line = append(line, ',')
			}
			line = append(appendQuoted(line, column.Name), ':')
			if cell := column.Plain(row); cell != "" && column.Text != nil {
				line = appendQuoted(line, cell)
			} else {
				line = append(line, cmp.Or(cell, "null")...)
			}
		}
		if _, err := w.Write(append(line, '}')); err != nil {
			return
		}
		line = line[:0]
	}
	fmt.Fprintf(w, "%s\n]\n", line)
}

// appendQuoted appends a JSON string. Unlike encoding/json, it escapes all that
// a terminal would act on.
func appendQuoted(line []byte, s string) []byte {
	line = append(line, '"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			line = append(line, '\\', byte(r))
		case text.Unsafe(r):
			line = fmt.Appendf(line, `\u%04x`, r)
		default:
			line = append(line, string(r)...)
		}
	}
	return append(line, '"')
}
