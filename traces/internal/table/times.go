package table

import (
	"errors"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/cell"
)

var errDayNumbers = errors.New("the column could hold seconds or a spreadsheet's day numbers; format it as dates, or put s after a number of seconds. In a mapping, give the unit spreadsheet or s")

// Instant returns an offset or a date. The cell must not be empty. The first
// column to have a plain number settles what such numbers stand for.
func (t *Table) Instant(c Column) (instant sim.Time, isDate bool) {
	if offset, plain := cell.WholeSeconds(t.Text(c)); plain && t.counting == cell.InSeconds && !t.clock.HasDates() {
		return offset, false
	}
	instant, isDate = t.SecondsOrDate(c)
	if !isDate && t.counting == 0 && t.err == nil {
		t.settleCounting(c)
	}
	// Each row fails, since a reader may pass over one that does.
	if !isDate && t.counting == cell.InDayNumbers {
		t.CheckCell(c, errDayNumbers)
	}
	if !isDate && t.counting == cell.InCompactDates {
		if date, isCompact := cell.CompactDate(t.Text(c)); isCompact {
			return date, true
		}
	}
	return instant, isDate
}

func (t *Table) settleCounting(c Column) {
	t.counting = cell.CountingOf(t.cellsFromHere(c))
	switch {
	case t.counting == cell.InDayNumbers && t.Place().File.Converted():
		t.counting = cell.InSeconds
	case t.counting == cell.InSecondsOrDays:
		t.Place().Warnf("day numbers", "the column %q is read as seconds, but could be a spreadsheet's day numbers; if they are dates, format them so", c.Name)
	}
}

// SecondsOrDate is like [Table.Instant] for a column with too few times to judge by.
func (t *Table) SecondsOrDate(c Column) (instant sim.Time, isDate bool) {
	instant = number(t, c, func(text string) (instant sim.Time, err error) {
		instant, isDate, err = t.clock.Instant(text)
		if errors.Is(err, cell.ErrDayOrMonth) && t.clock.Learn(t.cellsFromHere(c)) {
			instant, isDate, err = t.clock.Instant(text)
		}
		return instant, err
	})
	return instant, isDate
}
