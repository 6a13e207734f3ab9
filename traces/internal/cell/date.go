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
	if c.layout == "" || !c.matches(text) {
		if t, err = Duration(text); !errors.Is(err, errDuration) {
			return t, false, err
		}
	}
	t, err = c.Date(text)
	return t, true, err
}

// Date parses a date into Unix time.
func (c *Clock) Date(text string) (sim.Time, error) {
	date, err := time.Parse(c.layout, text)
	if err != nil || c.layout == "" {
		if !c.findLayout(text) {
			return 0, ErrNotDate
		}
		date, _ = time.Parse(c.layout, text)
	}
	if !strings.HasPrefix(c.layout, "2006") && date.Day() <= 12 && date.Day() != int(date.Month()) && yearLast.MatchString(text) {
		return 0, errors.New("the day or the month could come first; write dates as 2025-03-01")
	}
	return Unix(date)
}

func (c *Clock) matches(text string) bool {
	_, err := time.Parse(c.layout, text)
	return err == nil
}

func (c *Clock) findLayout(text string) bool {
	if len(text) > 64 || !hasYear.MatchString(text) {
		return false
	}
	for _, day := range dayLayouts {
		for _, clock := range clockLayouts {
			for _, zone := range zoneLayouts {
				if c.layout = day + clock + zone; c.matches(text) {
					return true
				}
			}
		}
	}
	c.layout = ""
	return false
}
