package vec

import (
	"encoding/binary"
	"math"
)

// MaxCapacity is the largest for which a [Program] gives what whole numbers would.
const MaxCapacity = 1 << 44

// AVX-512 scores a block of rows at a time, and AVX2 half a block.
const blockRows, halfRows = 16, 8

// A Table has a row of numbers for each of some nodes. It is stored in blocks of
// sixteen rows, column after column, so that a program reads memory straight through.
type Table struct {
	values []float64
	stride int // the values in a block
}

// A Column is where a column begins in each block of a table.
type Column int

// ColumnAt returns the nth column.
func ColumnAt(n int) Column { return Column(n * blockRows) }

// Next returns the column after c.
func (c Column) Next() Column { return c + blockRows }

// NewTable returns a table of zeros.
func NewTable(rows, columns int) Table {
	return Table{make([]float64, Padded(rows)*columns), blockRows * columns}
}

// Padded returns the rows in as many whole blocks as that many take.
func Padded(rows int) int { return (rows + blockRows - 1) &^ (blockRows - 1) }

// Row returns a slice in which the row's values are at their columns.
func (t *Table) Row(row int) []float64 {
	return t.values[int(uint(row)/blockRows)*t.stride+int(uint(row)%blockRows):]
}

// between is Row up to the end of another row's block.
func (t *Table) between(from, to int) []float64 {
	return t.values[:uint(Padded(to))/blockRows*uint(t.stride)][uint(from)/blockRows*uint(t.stride)+uint(from)%blockRows:]
}

// A Program works out one pod's total on each node of a table. All its columns must
// be the table's, and what they hold must be whole and no capacity above MaxCapacity.
type Program struct {
	// Needs rule nodes out. On all others, every load's capacity must be above 0.
	Needs []Need
	// Fullness is the weighted mean of used ÷ capacity over any number of loads.
	// None of them may be overfull on a node that meets the needs.
	Fullness Measure
	// Free and Used are the mean percentage of two loads, each rounded down and the mean too.
	Free, Used Measure
	// Balance is the [Balance] of two or three loads.
	Balance Measure
	// Base and the last three measures are summed first, and then added to Fullness.
	Base float64
}

// A Need is the least that a column must hold.
type Need struct {
	Room   Column
	Amount float64
}

// A Measure adds a score × Factor to the total, unless it has no loads.
type Measure struct {
	Loads  []Load
	Factor float64
}

// A Load is one resource of the nodes, with what the pod would add to each.
type Load struct {
	// Capacity is followed by a column of its reciprocal.
	Used, Capacity Column
	Request        float64
	// Weight and Free are for Fullness. Free counts what is left, not what is used.
	Weight float64
	Free   bool
}

// Reset empties the program, and keeps its memory.
func (p *Program) Reset() {
	p.Needs, p.Base = p.Needs[:0], 0
	for _, m := range [...]*Measure{&p.Fullness, &p.Free, &p.Used, &p.Balance} {
		m.Loads = m.Loads[:0]
	}
}

// AppendKey appends bytes that two programs share only if they are the same.
func (p *Program) AppendKey(key []byte) []byte {
	put := func(values ...float64) {
		for _, value := range values {
			key = binary.LittleEndian.AppendUint64(key, math.Float64bits(value))
		}
	}
	put(p.Base, float64(len(p.Needs)))
	for _, need := range p.Needs {
		put(float64(need.Room), need.Amount)
	}
	for _, m := range [...]*Measure{&p.Fullness, &p.Free, &p.Used, &p.Balance} {
		put(float64(len(m.Loads)))
		for _, load := range m.Loads {
			put(m.Factor, float64(load.Used), float64(load.Capacity), load.Request, load.Weight)
			if key = append(key, 0); load.Free {
				key[len(key)-1] = 1
			}
		}
	}
	return key
}

// Run returns the totals of the rows from one up to another, with −Inf for a node
// that fails a need. They are in scratch, which must hold all the table's padded rows.
func (p *Program) Run(t *Table, from, to int, scratch []float64) []float64 {
	var weights float64
	for l := range p.Fullness.Loads {
		weights += p.Fullness.Loads[l].Weight
	}
	first := from &^ (halfRows - 1)
	switch {
	case !hasTwins || from == to:
		for row := from; row < to; row++ {
			scratch[row-first] = p.total(t.Row(row), weights)
		}
	case hasWider:
		first = from &^ (blockRows - 1)
		runWider(p, t.between(first, to), [2]int{t.stride}, scratch[:Padded(to)-first], &[2]float64{weights, 1 / weights})
	default:
		steps := [2]int{halfRows, t.stride - halfRows}
		if first%blockRows > 0 {
			steps[0], steps[1] = steps[1], steps[0]
		}
		runWide(p, t.between(first, to), steps, scratch[:(to+halfRows-1)&^(halfRows-1)-first], &[2]float64{weights, 1 / weights})
	}
	return scratch[from-first : to-first]
}

func (p *Program) total(row []float64, weights float64) float64 {
	for _, need := range p.Needs {
		if row[need.Room] < need.Amount {
			return math.Inf(-1)
		}
	}
	total := p.Base
	if m := &p.Free; len(m.Loads) > 0 {
		total += float64(float64((m.Loads[0].percent(row, true)+m.Loads[1].percent(row, true))/2) * m.Factor)
	}
	if m := &p.Used; len(m.Loads) > 0 {
		total += float64(float64((m.Loads[0].percent(row, false)+m.Loads[1].percent(row, false))/2) * m.Factor)
	}
	if m := &p.Balance; len(m.Loads) > 0 {
		var fractions [3]float64
		for l := range m.Loads {
			fractions[l] = m.Loads[l].taken(row) / row[m.Loads[l].Capacity]
		}
		total += float64(Balance(fractions[:len(m.Loads)]) * m.Factor)
	}
	if m := &p.Fullness; len(m.Loads) > 0 {
		var sum float64
		for l := range m.Loads {
			load := &m.Loads[l]
			sum += float64(load.part(row, load.Free)*load.Weight) / row[load.Capacity]
		}
		total += float64(sum / weights * m.Factor)
	}
	return total
}

// taken returns what is used once the pod is on the node, up to its capacity.
func (l *Load) taken(row []float64) float64 {
	if taken := row[l.Used] + l.Request; taken < row[l.Capacity] {
		return taken
	}
	return row[l.Capacity]
}

func (l *Load) part(row []float64, free bool) float64 {
	if free {
		return row[l.Capacity] - l.taken(row)
	}
	return l.taken(row)
}

func (l *Load) percent(row []float64, free bool) int {
	return int(l.part(row, free) * 100 / row[l.Capacity])
}

// Balance returns ⌊(1 − σ) × 100⌋ for the standard deviation σ of the fractions.
func Balance(fractions []float64) float64 {
	var deviation float64
	switch n := float64(len(fractions)); {
	case n == 2:
		deviation = math.Abs((fractions[0] - fractions[1]) / 2)
	case n > 2:
		var sum, squares float64
		for _, fraction := range fractions {
			sum += fraction
		}
		mean := sum / n
		for _, fraction := range fractions {
			squares += float64((fraction - mean) * (fraction - mean))
		}
		deviation = math.Sqrt(squares / n)
	}
	return math.Floor((1 - deviation) * 100)
}
