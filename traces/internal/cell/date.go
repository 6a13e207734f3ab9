package cell

import (
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/scoria-sim/scoria/sim"
)

var (
	dayLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "2.1.2006", "2/1/2006", "1/2/2006", "2-1-2006", "1-2-2006",
		"2 Jan 2006", "2 January 2006", "2-Jan-2006", "Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "Mon, 2 Jan 2006",
	}
	clockLayouts = []string{"T15:04:05", " 15:04:05", "T15:04", " 15:04", " 3:04:05 PM", " 3:04 PM", ", 15:04:05", ", 3:04:05 PM", ""}
	// Named zones other than UTC are left out, since Go would take them for UTC.
	zoneLayouts = []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " UTC", " GMT", " -0700 UTC"}

	yearLast = regexp.MustCompile(`^0?(\d\d?)[/-]0?(\d\d?)[/-]\d{4}`)
	hasYear  = regexp.MustCompile(`\d{4}\D|\D\d{4}`)
)

// A Clock parses instants. It remembers the last layout of date, since the next
// is likely to be the same. Its zero value is ready to use.
type Clock struct{ layout string }

// Instant parses an offset from time 0, as [Duration] does, or a date, which
// becomes Unix time. A date without a zone is in UTC.
func (c *Clock) Instant(text string) (t sim.Time, isDate bool, err error) {
	date, isDate := c.parse(text)
	if !isDate {
		if t, err = Duration(text); err == nil || !errors.Is(err, errDuration) {
			return t, false, err
		}
		if date, isDate = c.findLayout(text); !isDate {
			return 0, false, errInstant
		}
	}
	if !strings.HasPrefix(c.layout, "2006") && date.Day() <= 12 && date.Day() != int(date.Month()) && yearLast.MatchString(text) {
		return 0, true, errors.New("the day or the month could come first; write dates as 2025-03-01")
	}
	t, err = Unix(date)
	return t, true, err
}

func (c *Clock) parse(text string) (time.Time, bool) {
	if c.layout == "" {
		return time.Time{}, false
	}
	date, err := time.Parse(c.layout, text)
	return date, err == nil
}

func (c *Clock) findLayout(text string) (time.Time, bool) {
	if len(text) > 64 || !hasYear.MatchString(text) {
		return time.Time{}, false
	}
	for _, day := range dayLayouts {
		for _, clock := range clockLayouts {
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
