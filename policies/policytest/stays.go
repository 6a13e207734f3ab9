package policytest

import (
	"fmt"
	"strings"
	"testing"
)

// WantStays runs the scenario and compares its stays, as in "a x 0-10 suspended, b x 10-15, a y 10-30".
func (s Scenario) WantStays(t testing.TB, want string) {
	t.Helper()
	record := s.Run(t)
	var stays []string
	for _, stay := range record.Stays {
		text := fmt.Sprintf("%s %s %g-%g %s", record.World.Jobs[stay.Job].Name, s.Nodes[stay.Node].Name, stay.Start.Seconds(), stay.End.Seconds(), stay.Outcome)
		stays = append(stays, strings.TrimSuffix(text, " completed"))
	}
	if got := strings.Join(stays, ", "); got != want {
		t.Errorf("stays:\n got %s\nwant %s", got, want)
	}
}

// MeanCompletion returns the mean of the jobs' seconds from submit to end, in one run.
func (s Scenario) MeanCompletion(t testing.TB) (mean float64) {
	t.Helper()
	record, err := s.Try(t)
	if err != nil {
		t.Fatal(err)
	}
	for j, job := range record.Jobs {
		mean += (job.End - record.World.Jobs[j].Submit).Seconds() / float64(len(record.Jobs))
	}
	return mean
}
