// Package google reads the task and machine events of Google's 2011 cluster trace.
package google

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// The trace gives sizes as parts of the largest machine. Making that 100 CPUs
// and 100 GiB keeps small requests apart, and lets them read as percentages.
const (
	largestCPU    = 100 * 1000
	largestMemory = 100 << 30
)

// afterTheEnd is the time of events that came after the trace's window.
const afterTheEnd = math.MaxInt64

// A row is one event. It keeps its first error.
type row struct {
	cells []string
	err   error
}

func (r *row) split(line string, width int) {
	r.cells, r.err = r.cells[:0], nil
	separator := ","
	if i := strings.IndexAny(line, ",;\t"); i >= 0 {
		separator = line[i : i+1]
	}
	if separator != "," {
		line = strings.ReplaceAll(line, ",", ".")
	}
	for text := range strings.SplitSeq(line, separator) {
		if text != "" && (text[0] == '"' || text[0] == ' ') { // no cell of this trace needs its quotes
			text = strings.Trim(text, `" `)
		}
		if text != "" || len(r.cells) < width {
			r.cells = append(r.cells, text)
		}
	}
	if separator == "\t" && len(r.cells) < width { // tabs at the end went as space
		r.cells = append(r.cells, make([]string, width-len(r.cells))...)
	}
	if len(r.cells) != width {
		r.err = fmt.Errorf("an event has %d cells, and this one has %d", width, len(r.cells))
		r.cells = make([]string, width)
	}
}

func (r *row) fail(index int, expected string) {
	r.err = cmp.Or(r.err, fmt.Errorf("column %d has %.80q: expected %s", index+1, r.cells[index], expected))
}

func (r *row) whole(index int, most int64) int64 {
	value, err := strconv.ParseInt(r.cells[index], 10, 64)
	if err != nil || value < 0 || value > most {
		r.fail(index, fmt.Sprintf("a whole number from 0 to %d", most))
		return 0
	}
	return value
}

// size appends the CPU and memory that start at the index, if the row has them.
func (r *row) size(amounts sim.Amounts, index int) (_ sim.Amounts, known bool) {
	if r.cells[index] == "" || r.cells[index+1] == "" {
		return amounts, false
	}
	for i, largest := range []sim.Amount{{Resource: "cpu", Value: largestCPU}, {Resource: "memory", Value: largestMemory}} {
		part, err := cell.Float(r.cells[index+i])
		if err != nil || part < 0 || part > 1 {
			r.fail(index+i, "a part of the largest machine, from 0 to 1")
		} else if value := int64(math.Round(part * float64(largest.Value))); value > 0 {
			amounts = append(amounts, sim.Amount{Resource: largest.Resource, Value: value})
		}
	}
	return amounts, true
}

// A clock follows the events of one table through its parts.
type clock struct{ now sim.Time }

// each calls read with every event inside the trace's window, having moved the clock to it.
func (c *clock) each(file *input.File, width int, read func(input.Place, *row) error) error {
	var r row
	return file.EachLine(func(at input.Place, line string) error {
		if strings.TrimLeft(line, ",;") == "" {
			return nil
		}
		if isHeading(line) {
			file.Skip("headers and comments")
			return nil
		}
		r.split(line, width)
		if r.whole(0, afterTheEnd) == afterTheEnd {
			file.Skip("events after the end of the trace")
			return nil
		}
		now := sim.Time(r.whole(0, int64(limit.Time)))
		if r.err == nil && now < c.now {
			r.fail(0, "events in order of time; give the parts in order, and each once")
		}
		if r.err != nil {
			return r.err
		}
		c.now = now
		return read(at, &r)
	})
}

// isHeading reports whether a line is a comment, or a header that someone has
// added. The schema calls the first column "time", and its documentation "timestamp".
func isHeading(line string) bool {
	line = strings.TrimPrefix(line, `"`)
	return strings.HasPrefix(line, "#") || len(line) >= 4 && strings.EqualFold(line[:4], "time")
}

// startsWithEvent reports whether the first line below any headings has so many cells,
// whole numbers at the given places, and nothing or a digest at the next given place.
func startsWithEvent(head []byte, width, digest int, numbers ...int) bool {
	first := ""
	for line := range bytes.SplitSeq(head, []byte{input.Newline(head)}) {
		first = string(bytes.TrimSpace(line))
		if first != "" && !isHeading(first) {
			break
		}
	}
	var r row
	r.split(first, width)
	for _, index := range numbers {
		r.whole(index, math.MaxInt64)
	}
	return r.err == nil && (r.cells[digest] == "" || strings.HasSuffix(r.cells[digest], "="))
}
