package evidence

import (
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/whatif"
	"github.com/scoria-sim/scoria/traces"
)

func TestIdleEndsAreSuggestedAfterTheFirstSubmit(t *testing.T) {
	const first = 1_700_000_000 * sim.Second
	suggest := func(s *results.Summary, changes whatif.Changes) string {
		_, account, err := changes.Apply(traces.Inputs{Jobs: []sim.JobSpec{{Submit: first - changes.From}, {Submit: first}}})
		if err != nil {
			t.Fatal(err)
		}
		return strings.Join(Sentences(Run{Summary: s, Account: account}.idleEnds(Question{})), " ")
	}
	span := sim.Span{Start: first, End: first + 100*sim.Day}
	s := &results.Summary{Span: span, Window: span, Busy: sim.Span{Start: first + 30*sim.Day + sim.Hour, End: first + 60*sim.Day + sim.Hour}}
	if got := suggest(s, whatif.Changes{}); !strings.Contains(got, "--from 30d.") || !strings.Contains(got, "--until 61d.") {
		t.Errorf("got %q", got)
	}
	if got := suggest(s, whatif.Changes{From: 5 * sim.Day, Load: 2}); !strings.Contains(got, "--from 65d.") || !strings.Contains(got, "--until 126d.") {
		t.Errorf("on the clock of the files, got %q", got)
	}
	s.Window.Start, s.Busy.End = s.Busy.Start, span.End
	if got := suggest(s, whatif.Changes{}); got != "" {
		t.Errorf("after a warm-up that covers the idle start, got %q", got)
	}
}
