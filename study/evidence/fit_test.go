package evidence

import (
	"testing"

	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/sim"
)

func TestTheThresholdsOfAFit(t *testing.T) {
	// Jobs of 200 s make a pad of 100 s.
	w := &sim.World{Jobs: []sim.JobSpec{{Roles: []sim.RoleSpec{{Replicas: 1, Duration: 200 * sim.Second}}}}}
	recorded := results.Waits{Count: 1000, Mean: 900, P95: 1800, P99: 3600}
	replay := func(edit func(*results.Waits)) *results.Summary {
		s := &results.Summary{Group: results.Group{RecordedWait: recorded, ReplayedWait: recorded}}
		edit(&s.ReplayedWait)
		return s
	}
	mean := func(seconds float64) *results.Summary { return replay(func(w *results.Waits) { w.Mean = seconds }) }
	swapped := mean(900)
	for _, pair := range [][2]float64{{100, 1700}, {1700, 100}} {
		swapped.Queues = append(swapped.Queues, results.Group{RecordedWait: results.Waits{Count: 500, Mean: pair[0]}, ReplayedWait: results.Waits{Count: 500, Mean: pair[1]}})
	}
	for name, c := range map[string]struct {
		want    Verdict
		replays []*results.Summary
	}{
		"a quarter more":          {Good, []*results.Summary{mean(1149)}},
		"just over":               {Rough, []*results.Summary{mean(1151)}},
		"just under half":         {Poor, []*results.Summary{mean(399)}},
		"just over half":          {Rough, []*results.Summary{mean(401)}},
		"within the seeds' range": {Good, []*results.Summary{mean(300), mean(5000)}},
		"p95 by half":             {Rough, []*results.Summary{replay(func(w *results.Waits) { w.P95 = 2801 })}},
		"p99 by three":            {Poor, []*results.Summary{replay(func(w *results.Waits) { w.P99 = 11_601 })}},
		"1% never start":          {Good, []*results.Summary{replay(func(w *results.Waits) { w.Count = 990 })}},
		"over 5% never start":     {Poor, []*results.Summary{replay(func(w *results.Waits) { w.Count = 949 })}},
		"errors that cancel out":  {Rough, []*results.Summary{swapped}},
	} {
		if fit := FitOf(w, "c", c.replays...); fit.Verdict != c.want {
			t.Errorf("%s: %s", name, fit.Sentence())
		}
	}
}
