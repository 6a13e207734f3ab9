package build

import (
	"cmp"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/input"
)

// EarliestUnixTime (March 1973) is the number from which on, beside dates, a
// time is taken to be Unix time.
const EarliestUnixTime = 100_000_000 * sim.Second

// A calendar notices inputs that mix dates with offsets from time 0, which
// would put decades between their events.
type calendar struct {
	firstDate, firstOffset input.Place
	earliest               sim.Time // of the dates, or 0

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

// Origin returns the time at which to submit a job that states none: the
// earliest date, or 0 if there are no dates.
func (c *calendar) Origin() sim.Time { return c.earliest }

// NoteInstant records how a submit, join or leave time was written.
func (c *calendar) NoteInstant(at input.Place, instant sim.Time, isDate bool) {
	if instant > c.latest {
		c.latest, c.latestAt = instant, at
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

// WarnOfDayNumbers checks the jobs that a file has added, from the given index on.
func (s *Set) WarnOfDayNumbers(file *input.File, firstJob int) {
	if looksLikeDayNumbers(s.Jobs[firstJob:]) {
		file.At(0).Warnf("day numbers", "the submit times are read as seconds, but look like a spreadsheet's day numbers; if they are dates, format them so")
	}
}

// looksLikeDayNumbers reports whether the submit times, some of them fractional,
// are all what a spreadsheet counts for the years 2000 to 2049.
func looksLikeDayNumbers(jobs []sim.JobSpec) bool {
	fractional := false
	for i := range jobs {
		if jobs[i].Submit < 36526*sim.Second || jobs[i].Submit > 54788*sim.Second {
			return false
		}
		fractional = fractional || jobs[i].Submit%sim.Second != 0
	}
	return fractional
}
