package results

import (
	"testing"

	"github.com/scoria-sim/scoria/sim"
)

func ended(s sim.Stay, outcome sim.Outcome) sim.Stay {
	s.Outcome = outcome
	return s
}

func TestCompletionAndSuspension(t *testing.T) {
	jobs := []sim.JobSpec{
		job("a", "", 0, 100, 1, 1, 0), job("b", "", 0, 100, 2, 1, 0), job("c", "", 10, 100, 1, 1, 0), job("d", "", 10, 100, 1, 9, 0),
	}
	summary, tables, _ := tabulate(record(t, []sim.NodeSpec{node("n", 4, 0)}, jobs, nil,
		// a is away from 20 to 50, and from 60 to 100.
		ended(stay(0, 0, 0, 5, 20), sim.Preempted), ended(stay(0, 0, 0, 50, 60), sim.Reclaimed), stay(0, 0, 0, 100, 200),
		// One of b's pods is away from 30 to 110, but the other runs until 100.
		stay(1, 0, 0, 0, 100), ended(stay(1, 1, 0, 0, 30), sim.Preempted), stay(1, 1, 0, 110, 210),
		// c never comes back.
		ended(stay(2, 0, 0, 10, 40), sim.Preempted)), Options{})
	wantTable(t, tables, "jobs", `
		job wait jct suspended
		a   5    200 70
		b   0    210 10
		c   0    -   170
		d   -    -   -`)
	wantMetrics(t, summary, map[string]float64{"jct.mean": 205, "jct.p50": 200, "jct.max": 210, "jobs.suspended": 3, "jobs.ran_short": 0})
	if summary.SuspendedTime != 250 {
		t.Errorf("suspended for %v s in all, want 250", summary.SuspendedTime)
	}
}

func TestGangsThatRanShort(t *testing.T) {
	lost := func(pod int32, start, end int) sim.Stay { return ended(stay(0, pod, 0, start, end), sim.NodeLost) }
	ran := func(pod int32, start, end int) sim.Stay { return stay(0, pod, 0, start, end) }
	for name, c := range map[string]struct {
		minimum int32
		stays   []sim.Stay
		want    float64
	}{
		"two run on":            {3, []sim.Stay{ran(0, 0, 100), ran(1, 0, 100), lost(2, 0, 90), ran(2, 95, 195)}, 1},
		"two are enough":        {2, []sim.Stay{ran(0, 0, 100), ran(1, 0, 100), lost(2, 0, 90), ran(2, 95, 195)}, 0},
		"replaced at once":      {3, []sim.Stay{ran(0, 0, 100), ran(1, 0, 100), lost(2, 0, 90), ran(2, 90, 190)}, 0},
		"the others had ended":  {3, []sim.Stay{ran(0, 0, 50), ran(1, 0, 50), lost(2, 0, 90), ran(2, 95, 195)}, 0},
		"all restart together":  {3, []sim.Stay{lost(0, 0, 9), lost(1, 0, 9), lost(2, 0, 9), ran(0, 20, 99), ran(1, 20, 99), ran(2, 20, 99)}, 0},
		"one restarts late":     {3, []sim.Stay{lost(0, 0, 9), lost(1, 0, 9), lost(2, 0, 9), ran(0, 20, 99), ran(1, 20, 99), ran(2, 30, 99)}, 1},
		"short only by a start": {3, []sim.Stay{ran(0, 0, 100), lost(1, 0, 10), ran(1, 10, 110), ran(2, 50, 150)}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			gang := job("gang", "", 0, 100, 3, 1, 0)
			gang.MinAvailable = c.minimum
			r := record(t, []sim.NodeSpec{node("n", 4, 0)}, []sim.JobSpec{gang}, nil, c.stays...)
			wantMetrics(t, Summarize(r, Options{}), map[string]float64{"jobs.ran_short": c.want})
		})
	}
}
