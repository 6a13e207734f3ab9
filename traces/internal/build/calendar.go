package build

import (
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/input"
)

// Beside dates, a number from here on (March 1973) is taken to be Unix time.
const earliestUnixTime = 100_000_000 * sim.Second

// A calendar notices inputs that mix dates with offsets from time 0, which
// would put decades between their events.
type calendar struct{ firstDate, firstOffset input.Place }

// NoteInstant records how a submit, join or leave time was written.
func (c *calendar) NoteInstant(at input.Place, instant sim.Time, isDate bool) {
	switch {
	case instant < earliestUnixTime:
		// A date in 1970 is an offset that some program has formatted.
		if c.firstOffset.File == nil {
			c.firstOffset = at
		}
	case isDate && c.firstDate.File == nil:
		c.firstDate = at
	}
}

func (c *calendar) checkCalendar() error {
	if c.firstDate.File == nil || c.firstOffset.File == nil {
		return nil
	}
	return c.firstOffset.Errorf("this time counts from 0, but %v has a date; write all times as dates or none", c.firstDate)
}
