package cell

import (
	"cmp"
	"errors"
	"iter"
	"math"
	"strings"
	"time"

	"github.com/scoria-sim/scoria/internal/lazy"
	"github.com/scoria-sim/scoria/sim"
)

// A Counting is what the plain numbers in a column of times stand for. No one
// cell can tell: 20250314 is a date, and also a moment in a log's eighth month.
type Counting uint8

// The ways of counting.
const (
	InSeconds Counting = iota + 1
	// InCompactDates is 20250314, or with the hour 2025031409.
	InCompactDates
	// InDayNumbers is how a spreadsheet keeps dates: 45730.375 is 2025-03-14 09:00.
	InDayNumbers
	// InSecondsOrDays is for whole numbers that could as well be day numbers.
	InSecondsOrDays
)

// CountingOf looks at a column's cells until one shows that they are seconds,
// which the first usually does.
func CountingOf(cells iter.Seq[string]) Counting {
	compact, days, fractional, varied, first := true, true, false, false, ""
	for text := range cells {
		length, err := Duration(text)
		if err != nil {
			continue // a date, a word for none, or an error that is still to come
		}
		_, isCompact := CompactDate(text)
		compact, days = compact && isCompact, days && isDayNumber(text)
		if !compact && !days {
			return InSeconds
		}
		first = cmp.Or(first, text)
		fractional, varied = fractional || length%sim.Second != 0, varied || text != first
	}
	switch {
	case first != "" && compact:
		return InCompactDates
	case fractional:
		return InDayNumbers
	case varied:
		return InSecondsOrDays
	}
	return InSeconds
}

// CompactDate parses a number that could be a date from 1990 to 2049.
func CompactDate(text string) (sim.Time, bool) {
	const layout = "2006010215"
	text = strings.TrimSuffix(text, ".0") // as pandas writes a column that has gaps
	if len(text) != 8 && len(text) != len(layout) {
		return 0, false
	}
	date, err := time.Parse(layout[:len(text)], text)
	return sim.Time(date.UnixMicro()), err == nil && date.Year() >= 1990 && date.Year() < 2050
}

const (
	secondsPerDay = 86400
	// These are the day numbers of the first of January.
	day1970, day2000, day2050 = 25569, 36526, 54789
)

// isDayNumber reports whether a spreadsheet could have written a date from 2000 to
// 2049 so. The fractions of a trace in milliseconds or microseconds mostly could not.
func isDayNumber(text string) bool {
	days, err := Float(text)
	if err != nil || days < day2000 || days >= day2050 {
		return false
	}
	_, decimals, _ := strings.Cut(text, ".")
	// The shown digits are within half of their last place of a whole second.
	step, slack := 1.0, 0.51*math.Pow10(-len(decimals))*secondsPerDay
	switch {
	case len(decimals) > 6:
		return true // no trace is finer than a microsecond
	case len(decimals) == 3 || len(decimals) == 4:
		step, slack = 60, 0.5 // so few are shown only if the rest are zeros, at a whole minute
	}
	return math.Abs(math.Remainder(days*secondsPerDay, step)) <= slack
}

// DayNumber converts a spreadsheet's day number to Unix time, to the second.
func DayNumber(days float64) (sim.Time, error) {
	if days < day1970 {
		return 0, errors.New("expected a spreadsheet's day number, such as 45730.375")
	}
	return Seconds(math.Round((days - day1970) * secondsPerDay))
}

// Spreadsheets write a capital E, and awk six digits. R's 1.5e+09 is exact.
var rounded = lazy.Regexp(`^\d(([.,]\d{1,5})?E|[.,]\d{4,5}e)\+(0?[7-9]|1\d)$`)

// CheckExact refuses an instant such as 1.74194E+09, which could be hours out.
func CheckExact(text string) error {
	if strings.IndexByte(text, '+') >= 0 && rounded().MatchString(text) {
		return errors.New("a spreadsheet has rounded this time to a few digits; export it again from the source, with the column formatted as a whole number or as text")
	}
	return nil
}
