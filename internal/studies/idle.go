package studies

import (
	"fmt"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/internal/whatif"
	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/sim"
)

// IdleEnds points out a long idle start or tail, and suggests the flag that cuts
// it. The times are rounded outwards, and allow for the changes already made.
func IdleEnds(s *results.Summary, changed whatif.Account) []string {
	timeText := func(t sim.Time) string { return text.Duration(t.Seconds()) }
	length := s.Span.End - s.Span.Start
	unit := sim.Second
	for _, larger := range []sim.Time{sim.Minute, sim.Hour, sim.Day} {
		// A suggestion is written in two units, so it can be no finer than the second.
		if length > 24*larger || changed.Offset(s.Span.End) > 60*larger {
			unit = larger
		}
	}
	var notes []string
	if s.Busy.Start-s.Window.Start > unit {
		notes = append(notes, fmt.Sprintf(
			"Idle start: only 1%% of the jobs arrive in the first %s, which dilutes the averages. To leave that time out, add --from %s.",
			timeText(s.Busy.Start-s.Span.Start), timeText(changed.Offset(s.Busy.Start)/unit*unit)))
	}
	if s.Busy.End < s.Span.End {
		notes = append(notes, fmt.Sprintf(
			"Idle tail: only 1%% of the pods end in the last %s, which dilutes the averages. To leave that time out, add --until %s.",
			timeText(s.Span.End-s.Busy.End), timeText((changed.Offset(s.Busy.End)+unit-1)/unit*unit)))
	}
	return notes
}

// noteIdleEnds speaks of a sample's first run, unless its days were redrawn.
func (s *Study) noteIdleEnds(of sample) {
	if !s.Resample {
		s.Notes = append(s.Notes, of.outcomes[0].Idle...)
	}
}
