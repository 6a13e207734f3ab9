package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/sim"
)

func TestIdleEndsAreSuggestedAfterTheFirstSubmit(t *testing.T) {
	const first = 1_700_000_000 * sim.Second
	span := sim.Span{Start: first, End: first + 100*sim.Day}
	s := &results.Summary{Span: span, Window: span, Busy: sim.Span{Start: first + 30*sim.Day + sim.Hour, End: first + 60*sim.Day + sim.Hour}}
	if got := describeIdleEnds(s); !strings.Contains(got, "--from 30d.") || !strings.Contains(got, "--until 61d.") {
		t.Errorf("got %q", got)
	}
	s.Window.Start, s.Busy.End = s.Busy.Start, span.End
	if got := describeIdleEnds(s); got != "" {
		t.Errorf("after a warm-up that covers the idle start, got %q", got)
	}
}

func TestOnlyTheWorstServedOfManyAreListed(t *testing.T) {
	var groups []results.Group
	for i := range 5 {
		groups = append(groups, results.Group{Name: fmt.Sprint("q\x1b", i), Wait: results.Waits{Mean: float64(i)}})
	}
	groups[1].NeverRan = 1
	lines := strings.Split(describeGroups("queue", groups, 2), "\n")
	if len(lines) != 5 || !strings.HasPrefix(lines[1], `q\x1b1`) || !strings.HasPrefix(lines[2], `q\x1b4`) {
		t.Errorf("got %q", lines)
	}
}
