package build

import (
	"cmp"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/input"
)

// EarliestUnixTime (March 1973) is the number from which on, beside dates, a
// time is taken to be Unix time.
const EarliestUnixTime = 100_000_000 * sim.Second

// No log has counted for 20 years, so times that all lie between 1990 and 2080
// are Unix times, however they were written.
const surelyUnixFrom, surelyUnixUntil = 631_152_000 * sim.Second, 3_471_292_800 * sim.Second

// A calendar notices inputs that mix dates with offsets from time 0, which
// would put decades between their events.
type calendar struct {
	firstDate, firstOffset input.Place
	earliest               sim.Time // of the dates, or 0
	unix, otherwise        bool     // whether some time is surely Unix time, and whether some is not

	latest, longest     sim.Time
	latestAt, longestAt input.Place
}

// NoteDuration records where a run time was written.
func (c *calendar) NoteDuration(at input.Place, duration sim.Time) {
	if c.IsLongest(duration) {
		c.longest, c.longestAt = duration, at
	}
}

// IsLongest reports whether a run time is longer than all that were noted.
func (c *calendar) IsLongest(duration sim.Time) bool { return duration > c.longest }

// Longest returns the place of the longest run time, or "".
func (c *calendar) Longest() string {
	if c.longestAt.File == nil {
		return ""
	}
	return c.longestAt.String()
}

// Dated reports whether the times are Unix times: some were written as dates, or
// none can be anything else.
func (c *calendar) Dated() bool { return c.firstDate.File != nil || c.unix && !c.otherwise }

// Origin returns the time at which to submit a job that states none: the
// earliest date, or 0 if there are no dates.
func (c *calendar) Origin() sim.Time { return c.earliest }

// NoteInstant records how a submit, join or leave time was written. A number that
// its format or mapping declares to be Unix time counts as a date.
func (c *calendar) NoteInstant(at input.Place, instant sim.Time, isDate bool) {
	if instant > c.latest {
		c.latest, c.latestAt = instant, at
	}
	if instant >= surelyUnixFrom && instant < surelyUnixUntil {
		c.unix = true
	} else {
		c.otherwise = true
	}
	// A date in 1970 is an offset that some program has formatted.
	if instant < EarliestUnixTime {
		c.firstOffset = cmp.Or(c.firstOffset, at)
	} else if isDate {
		c.firstDate = cmp.Or(c.firstDate, at)
		c.earliest = min(cmp.Or(c.earliest, instant), instant)
	}
}

func (c *calendar) checkCalendar() error {
	if c.firstDate.File == nil || c.firstOffset.File == nil {
		return nil
	}
	return c.firstOffset.Errorf("this time counts from 0, but %v has a date; write all times as dates or none", c.firstDate)
}
