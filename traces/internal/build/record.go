package build

import (
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// AnyPods is the capacity for pods of a node whose scheduler has no such limit.
const AnyPods = limit.Pods

// RunName names one run of a job that ran several times, counting from 1.
func RunName(job string, run int) string {
	if run == 1 {
		return job
	}
	return job + "~" + strconv.Itoa(run)
}

// Intern returns the one copy of a name that many jobs have, such as a user's.
func (s *Set) Intern(name string) string {
	shared, known := s.names[name]
	if !known {
		shared = strings.Clone(name)
		s.names[shared] = shared
	}
	return shared
}

// SetDuration sets how long all the pods of the job of the given index run.
func (s *Set) SetDuration(index int, duration sim.Time) {
	for r := range s.Jobs[index].Roles {
		s.Jobs[index].Roles[r].Duration = duration
	}
}

// RunUntil makes those of the given jobs that are cut off run from their
// recorded starts to the end of their record.
func (s *Set) RunUntil(indexes []int, end sim.Time) {
	for _, index := range indexes {
		if job := &s.Jobs[index]; job.CutOff {
			duration := max(end-job.Submit-job.RecordedWait, 0)
			s.SetDuration(index, duration)
			s.NoteDuration(s.latestAt, duration)
		}
	}
}
