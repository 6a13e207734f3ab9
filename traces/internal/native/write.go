package native

import (
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/cell"
)

// A column is one that a writer may write.
type column[Row any] struct {
	name string
	// usual is the text that the column stands for when it is left out, which it
	// is if no row has any other.
	usual string
	text  func(Row) string
}

// always is a usual text that no cell has.
const always = "\x00"

func writeTable[Row any](w io.Writer, rows []Row, columns []column[Row]) error {
	columns = slices.DeleteFunc(columns, func(c column[Row]) bool {
		return c.usual != always && !slices.ContainsFunc(rows, func(row Row) bool { return c.text(row) != c.usual })
	})
	out := csv.NewWriter(w)
	cells := make([]string, len(columns))
	for i, c := range columns {
		cells[i] = c.name
	}
	if err := out.Write(cells); err != nil {
		return err
	}
	for _, row := range rows {
		for i, c := range columns {
			cells[i] = c.text(row)
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// resourceColumns returns a column for CPU, memory, and each other resource
// that some row has, "pods" aside. None gives the text for none of a resource.
func resourceColumns[Row any](rows []Row, amounts func(Row) sim.Amounts, none map[string]string) []column[Row] {
	others := map[string]bool{}
	for _, row := range rows {
		for _, amount := range amounts(row) {
			others[amount.Resource] = true
		}
	}
	maps.DeleteFunc(others, func(name string, _ bool) bool { return name == "cpu" || name == "memory" || name == "pods" })
	var columns []column[Row]
	for _, name := range append([]string{"cpu", "memory"}, slices.Sorted(maps.Keys(others))...) {
		columns = append(columns, column[Row]{name, always, func(row Row) string {
			if value, listed := amounts(row).Of(name); listed {
				return quantityText(sim.Amount{Resource: name, Value: value})
			}
			return none[name]
		}})
	}
	return columns
}

// quantityText gives a unit to memory that would be refused without one.
func quantityText(amount sim.Amount) string {
	if text := cell.FormatQuantity(amount); !cell.TinyMemory(amount) || cell.HasUnit(text) {
		return text
	}
	return fmt.Sprintf("%d.%03dk", amount.Value/1000, amount.Value%1000)
}

func optionalTime(t sim.Time) string {
	if t == 0 {
		return ""
	}
	return cell.FormatSeconds(t)
}

// A loss is something that a format cannot hold.
type loss[Row any] struct {
	what string
	has  func(Row) bool
}

func describeLosses[Row any](file, rowsAre string, rows []Row, losses []loss[Row]) []string {
	var lines []string
	for _, l := range losses {
		count := 0
		for _, row := range rows {
			if l.has(row) {
				count++
			}
		}
		if count > 0 {
			lines = append(lines, fmt.Sprintf("%s cannot hold %s (%d of %d %s)", file, l.what, count, len(rows), rowsAre))
		}
	}
	return lines
}
