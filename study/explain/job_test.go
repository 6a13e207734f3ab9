package explain

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/internal/must"
)

func TestSpansOnPaper(t *testing.T) {
	var got []string
	for _, span := range must.Get(replay(t, paperCase(t)).Job(t.Context(), "b"))(t).Spans {
		got = append(got, fmt.Sprint(span.Start, "-", span.End, " ", span.Cause))
	}
	if want := []string{"10-100 too little free", "100-250 fragmented", "250-400 constraints"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSpansCoverTheWait(t *testing.T) {
	r := replay(t, crowded(t))
	for job := 0; job < r.Jobs(); job += 23 {
		for _, r.effort = range []int{defaultEffort, 100} {
			j := must.Get(r.Job(t.Context(), r.world.Jobs[job].Name))(t)
			at := j.Submit
			for i, span := range j.Spans {
				if span.Start != at || span.End <= at || i > 0 && span.Blocker == j.Spans[i-1].Blocker {
					t.Fatalf("job %s has the spans %+v", j.Job, j.Spans)
				}
				at = span.End
			}
			if at != *j.Start || (j.Every > 1) != strings.Contains(Text(j, 0), "--exact") {
				t.Fatalf("the spans end at %v:\n%s", at, Text(j, 0))
			}
		}
	}
}

// One of two nodes is taken. Short jobs come and go on the other, so that a gang
// of two finds room for one pod and for none by turns.
func TestAFlickeringCauseFitsOnAScreen(t *testing.T) {
	jobs := "job,submit,duration,cpu,replicas\nlong,0,4000,1,1\ngang,1,1,1,2\n"
	for i := range 1000 {
		jobs += fmt.Sprintf("s%d,%d,1,1,1\n", i, 2+3*i)
	}
	r := replay(t, inputs(t, "scheduler.conf", noQueueLimits, "nodes.csv", "name,cpu,memory\na,1,1Gi\nb,1,1Gi\n", "jobs.csv", jobs))
	j := must.Get(r.Job(t.Context(), "gang"))(t)
	if lines := strings.Count(Text(j, 0), "\n"); len(j.Spans) != 2001 || lines > 24 {
		t.Errorf("%d spans in %d lines", len(j.Spans), lines)
	}
	requireText(t, Text(j, 0), "49m59s 75.0% gang minimum: cpu", "16m40s 25.0% too little free: cpu", "The cause changed 2,000 times",
		"3000s 16m40s gang minimum: cpu", "1,000 later in order, but could start s0, s1")
}

// The gang is overdue from 61, and from then on holds the node that is free.
func TestRoomHeldForAnotherJobIsNamed(t *testing.T) {
	r := replay(t, inputs(t, "nodes.csv", "name,cpu,memory\na,1,1Gi\nb,1,1Gi\n",
		"jobs.csv", "job,submit,duration,cpu,replicas\nlong,0,100,1,1\ngang,1,10,1,2\nsmall,70,1,1,1\n",
		"scheduler.conf", "actions: allocate\ntiers:\n- plugins:\n  - {name: sla, arguments: {sla-waiting-time: 1m}}\n- plugins:\n  - name: gang\n"))
	requireText(t, Text(must.Get(r.Job(t.Context(), "small"))(t), 0), "70s 30s passed over: room is held for the overdue job gang")
}
