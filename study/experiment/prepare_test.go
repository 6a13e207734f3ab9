package experiment

import (
	"testing"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/whatif"
)

func TestHalvesAreByNumberOfJobs(t *testing.T) {
	var jobs []sim.JobSpec
	for _, submit := range []sim.Time{0, 1, 100, 101, 102, 103, 104, 900} {
		jobs = append(jobs, sim.JobSpec{Submit: submit})
	}
	for _, c := range []struct {
		part           string
		warmup, leaves sim.Time
		want           whatif.Part
	}{
		{SearchPart, 0, 0, whatif.Part{End: 4}},
		{TestPart, 0, 0, whatif.Part{First: 4, End: 8}},
		{SearchPart, 2, 2, whatif.Part{End: 5}},
		{TestPart, 2, 2, whatif.Part{First: 3, End: 8}},
	} {
		if got, warmup, err := halve(jobs, c.part, c.warmup); err != nil || got != c.want || warmup != c.leaves {
			t.Errorf("%+v gives %+v, %d, %v", c, got, warmup, err)
		}
	}
}
