package build

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/input"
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

// CompareNumbers orders jobs' numbers, as text, so that 9 comes before 10.
func CompareNumbers(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }

// CountRanges counts the processors in a list such as 0-3,8.
func CountRanges(text string) (count int64, _ error) {
	for item := range strings.SplitSeq(text, ",") {
		from, to, _ := strings.Cut(item, "-")
		low, badLow := cell.Int(from, 0, math.MaxInt32)
		high, badHigh := cell.Int(cmp.Or(to, from), low, math.MaxInt32)
		if badLow != nil || badHigh != nil {
			return 0, errors.New("expected a list of processors such as 0-3,8")
		}
		count += high - low + 1
	}
	return count, nil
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

// LeaveOut skips a record of work that took room on the cluster.
func LeaveOut(at input.Place, reason string) {
	at.File.Skip(reason)
	at.NoteGap(input.LeftOut, reason, "")
}

// Unreadable is the reason for skipping the records that [OddRecords] counts.
const Unreadable = "records that cannot be read"

// OddRecords counts the records of a cluster's dump that cannot be read. A few
// must not fail the file, but if most are odd then it has been misunderstood.
type OddRecords struct {
	read, odd int
	first     error
}

// Note takes the error of one record, or nil, and reports whether there is one.
func (o *OddRecords) Note(at input.Place, err error) bool {
	if err == nil {
		o.read++
		return false
	}
	o.odd++
	if o.first == nil {
		o.first = at.Wrap(err)
	}
	at.Warnf(Unreadable, "skipped: %v", err)
	return true
}

// Err returns the first error, if most of the records had one.
func (o *OddRecords) Err() error {
	if o.odd > o.read {
		return o.first
	}
	return nil
}

// Hopeless reports whether so many records are odd that the rest are not worth trying.
func (o *OddRecords) Hopeless() bool { return o.odd > o.read+100 }
