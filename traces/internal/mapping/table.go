package mapping

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
	"github.com/scoria-sim/scoria/traces/internal/table"
)

// A field is a mapped column of an open table.
type field struct {
	table.Column
	unit     float64
	epoch    Epoch
	levels   map[string]int32
	resource string
}

// A mapped table is read by its fields.
type mapped struct {
	*table.Table
	set       *build.Set
	fields    map[string]field
	resources []field // in order of name
}

func (m Mapping) open(file *input.File, set *build.Set) (*mapped, error) {
	// Half of the columns find the header, so that a misspelt one can be named.
	header := m.Header()
	header.Need = (header.Need + 1) / 2
	if !header.Matches(file.Head) {
		header.Need = 1
	}
	opened, err := table.Open(file, header)
	if errors.Is(err, table.ErrNoHeader) {
		err = fmt.Errorf("%w; if the table has none, give every column by its number from 1, as in %s cpu=3", err, m.Flag)
	}
	if err != nil {
		return nil, err
	}
	t := &mapped{Table: opened, set: set, fields: map[string]field{}}
	for _, name := range slices.Sorted(maps.Keys(m.Sources)) {
		if !m.Has(name) {
			continue
		}
		source := m.Sources[name]
		f := field{unit: source.Unit, epoch: source.Epoch, levels: source.Levels, resource: name}
		if value, isConstant := source.constant(); isConstant {
			f.Column = table.Constant(name, strings.TrimSpace(value))
		} else {
			f.Column = t.Column(source.Column)
		}
		if !f.Present() {
			t.Check(t.lacks(name, f.Name))
		}
		t.fields[name] = f
		if cell.IsResource(name) {
			t.resources = append(t.resources, f)
		}
	}
	for i, written := range t.Header {
		name := cmp.Or(table.UsualName(written), strings.ToLower(written))
		_, mentioned := m.Sources[name]
		if !t.Claimed(i) && !mentioned && cell.IsResource(name) {
			t.Place().Warnf("unmapped "+name, "the column %q is not mapped, and is ignored; to use it, add %s %s=%[1]s", written, m.Flag, name)
		}
	}
	return t, t.Err()
}

func (t *mapped) lacks(field, column string) error {
	if near := text.Nearest(column, t.Header); near != "" {
		return fmt.Errorf("%s is mapped to %.80q, which the header lacks; did you mean %q?", field, column, near)
	}
	return fmt.Errorf("%s is mapped to %.80q, but the columns are %.400s", field, column, strings.Join(t.Header, ", "))
}

func (t *mapped) field(name string) field {
	if f, known := t.fields[name]; known {
		return f
	}
	return field{Column: table.Absent(name)}
}

// known reports whether a cell has a value, rather than one of the words for none.
func (t *mapped) known(f field) bool {
	switch t.Text(f.Column) {
	case "", "None", "NULL", "null", "NA", "N/A", "NaT", "Unknown":
		return false
	}
	return true
}

func (t *mapped) length(f field) sim.Time {
	if f.unit == 0 {
		return t.Duration(f.Column)
	}
	return t.Scaled(f.Column, f.unit)
}

func (t *mapped) instant(f field) (instant sim.Time) {
	isDate := f.epoch != traceEpoch
	switch {
	case f.unit == 0:
		instant, isDate = t.Instant(f.Column)
	case f.epoch == spreadsheetEpoch:
		var err error
		instant, err = cell.DayNumber(t.Float(f.Column))
		t.CheckCell(f.Column, err)
	default:
		t.CheckCell(f.Column, cell.CheckExact(t.Text(f.Column)))
		instant = t.Scaled(f.Column, f.unit)
	}
	t.set.NoteInstant(t.Place(), instant, isDate)
	return instant
}

// amounts appends the row's resources, other than those of which it has none.
func (t *mapped) amounts(amounts sim.Amounts) sim.Amounts {
	for _, f := range t.resources {
		if !t.known(f) {
			continue
		}
		if f.unit == 0 {
			amounts = t.Amount(amounts, f.Column, f.resource)
		} else if value := math.Round(t.Float(f.Column) * f.unit); value < 0 || value > limit.Amount {
			t.CheckCell(f.Column, errors.New("the quantity is negative or too large"))
		} else if value > 0 {
			amounts = append(amounts, sim.Amount{Resource: f.resource, Value: int64(value)})
		}
	}
	return amounts
}
