package cell

import (
	"errors"
	"iter"
	"time"

	"github.com/scoria-sim/scoria/internal/lazy"
	"github.com/scoria-sim/scoria/sim"
)

var (
	dayLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "2.1.2006", "2/1/2006", "1/2/2006", "2-1-2006", "1-2-2006",
		"2 Jan 2006", "2 January 2006", "2-Jan-2006", "Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "Mon, 2 Jan 2006",
	}
	clockLayouts        = []string{"T15:04:05", " 15:04:05", "T15:04", " 15:04", " 3:04:05 PM", " 3:04 PM", ", 15:04:05", ", 3:04:05 PM", ""}
	compactClockLayouts = []string{"150405", "1504", "T150405", "T1504", " 150405", "T15:04:05", " 15:04:05", " 15:04"}
	// Named zones other than UTC are left out, since Go would take them for UTC.
	zoneLayouts = []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " UTC", " GMT", " -0700 UTC"}

	yearLast = lazy.Regexp(`^\d\d?[/-]\d\d?[/-]\d{4}`)
	hasYear  = lazy.Regexp(`\d{4}\D|\D\d{4}`)
	// With its minutes, a compact date is too large to be seconds.
	compactTime = lazy.Regexp(`^(19|20)\d{6}([T ]\d|\d{4}(\d\d)?Z?$)`)
)

// ErrDayOrMonth is for a date such as 04/03/2025, until [Clock.Learn] settles it.
var ErrDayOrMonth = errors.New("the day or the month could come first, and the other dates do not settle which; write dates as 2025-03-01")

// A dayOrder is a set of the orders of day and month in dates that end in the year.
type dayOrder uint8

const (
	dayFirst dayOrder = 1 << iota
	monthFirst
	bothOrders = dayFirst | monthFirst
)

// A Clock parses instants. It remembers the last layout of date, since the next
// is likely to be the same. Its zero value is ready to use.
type Clock struct {
	layout string
	// shown has the orders that dates have shown, and relied is set once another
	// date has been read by that.
	shown  dayOrder
	relied bool
}

// Instant parses an offset from time 0, as [Duration] does, or a date, which
// becomes Unix time. A date without a zone is in UTC.
func (c *Clock) Instant(text string) (t sim.Time, isDate bool, err error) {
	date, isDate := c.parse(text)
	if !isDate {
		t, err = Duration(text)
		if err == nil {
			return t, false, CheckExact(text)
		}
		date, isDate = c.findLayout(text)
		if !isDate && errors.Is(err, errDuration) {
			return 0, false, errInstant
		} else if !isDate {
			return 0, false, err
		}
	}
	if date, err = c.inOrder(date); err != nil {
		return 0, true, err
	}
	t, err = Unix(date)
	return t, true, err
}

// inOrder swaps the day and month of a date that was just parsed, if other dates
// show that its layout has them the wrong way round.
func (c *Clock) inOrder(date time.Time) (time.Time, error) {
	var parsed dayOrder
	switch c.layout[:3] {
	case "2/1", "2-1":
		parsed = dayFirst
	case "1/2", "1-2":
		parsed = monthFirst
	}
	switch {
	case parsed == 0 || date.Day() == int(date.Month()):
		return date, nil
	case date.Day() > 12:
		c.shown |= parsed
		if c.shown == bothOrders && c.relied {
			return date, errors.New("earlier dates have the day and the month in the other order; write dates as 2025-03-01")
		}
		return date, nil
	case c.shown == 0 || c.shown == bothOrders:
		return date, ErrDayOrMonth
	}
	c.relied = true
	if parsed == c.shown {
		return date, nil
	}
	return time.Date(date.Year(), time.Month(date.Day()), int(date.Month()),
		date.Hour(), date.Minute(), date.Second(), date.Nanosecond(), date.Location()), nil
}

// Learn looks through dates for one that shows the order of day and month, and
// reports whether that settles it.
func (c *Clock) Learn(dates iter.Seq[string]) bool {
	for text := range dates {
		if yearLast().MatchString(text) {
			_, _, _ = c.Instant(text) // a bad date is reported in its turn
		}
		if c.shown != 0 {
			break
		}
	}
	return c.shown == dayFirst || c.shown == monthFirst
}

// HasDates reports whether the clock has read a date.
func (c *Clock) HasDates() bool { return c.layout != "" }

func (c *Clock) parse(text string) (time.Time, bool) {
	if !c.HasDates() {
		return time.Time{}, false
	}
	date, err := time.Parse(c.layout, text)
	return date, err == nil
}

func (c *Clock) findLayout(text string) (time.Time, bool) {
	days, clocks := dayLayouts, clockLayouts
	switch {
	case len(text) > 64:
		return time.Time{}, false
	case compactTime().MatchString(text):
		days, clocks = []string{"20060102"}, compactClockLayouts
	case !hasYear().MatchString(text):
		return time.Time{}, false
	}
	for _, day := range days {
		for _, clock := range clocks {
			for _, zone := range zoneLayouts {
				c.layout = day + clock + zone
				if date, ok := c.parse(text); ok {
					return date, true
				}
			}
		}
	}
	c.layout = ""
	return time.Time{}, false
}
