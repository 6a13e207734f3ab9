package table

import (
	"fmt"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/cell"
)

// Amounts appends the quantities, other than 0, in the columns that
// [Table.Resources] gave.
func (t *Table) Amounts(amounts sim.Amounts, resources []Column) sim.Amounts {
	for _, c := range resources {
		if t.Has(c) {
			amounts = t.Amount(amounts, c, c.Name)
		}
	}
	return amounts
}

// Amount appends a cell's quantity of a resource, unless it is 0.
func (t *Table) Amount(amounts sim.Amounts, c Column, resource string) sim.Amounts {
	value := number(t, c, func(text string) (int64, error) { return cell.Quantity(text, resource) })
	amount := sim.Amount{Resource: resource, Value: value}
	if cell.TinyMemory(amount) {
		t.checkTinyMemory(c, value)
	} else if resource == "memory" {
		t.mostMemory = max(t.mostMemory, value)
	}
	if value > 0 {
		amounts = append(amounts, amount)
	}
	return amounts
}

// checkTinyMemory refuses a number that must be in some unit other than bytes. An
// odd number among far larger ones is bytes, as in a conversion of Google's trace.
func (t *Table) checkTinyMemory(c Column, bytes int64) {
	switch round := bytes < 1024 || bytes%1000 == 0 || bytes%1024 == 0; {
	case cell.HasUnit(t.Text(c)) || t.Place().File.Converted():
		t.Place().Warnf("tiny memory", cell.TinyMemoryWarning, bytes)
	case round || !t.hasLargeMemory(c):
		t.CheckCell(c, fmt.Errorf("%w, or in a mapping memory=COLUMN:Mi", cell.ErrNoUnit))
	}
}

func (t *Table) hasLargeMemory(c Column) bool {
	// No node has this many megabytes, which is the smallest unit that a tiny number is likely to be in.
	const large = 16 << 20
	if t.mostMemory >= large {
		return true
	}
	for text := range t.cellsFromHere(c) {
		if bytes, _ := cell.Quantity(text, "memory"); bytes >= large {
			t.mostMemory = bytes
			return true
		}
	}
	return false
}
