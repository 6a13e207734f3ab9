package mapping

import (
	"errors"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/input"
)

// readTimes fills in when the job came and how long it waited, and returns how
// long it ran. If the row cannot be replayed, it counts the reason.
func (r *jobReader) readTimes(job *sim.JobSpec) (duration sim.Time, usable bool) {
	if !r.known(r.submit) {
		r.skipUnsubmitted()
		return 0, false
	}
	job.Submit = r.instant(r.submit)
	var end sim.Time
	if r.known(r.end) {
		end = r.instant(r.end)
	}
	r.latest = max(r.latest, job.Submit, end)
	switch {
	case r.known(r.start):
		job.RecordedWait, job.HasRecordedWait = r.instant(r.start)-job.Submit, true
	case r.known(r.wait):
		job.RecordedWait, job.HasRecordedWait = r.length(r.wait), true
	case r.start.Present() || r.wait.Present() && !r.known(r.duration):
		r.Place().File.Skip(neverStarted)
		return 0, false
	}
	start := job.Submit + job.RecordedWait
	if start < job.Submit {
		r.Place().Warnf("early start", "the job starts before it is submitted; it is taken not to have waited")
		job.RecordedWait = 0
	}
	switch {
	case r.known(r.duration):
		duration = r.length(r.duration)
	case job.HasRecordedWait && r.known(r.end):
		duration = end - start
		if duration < 0 {
			r.leaveOut("ending before they start", "an end before the start", "Correct their times.")
			return 0, false
		}
	case job.HasRecordedWait && (r.end.Present() || r.duration.Present()):
		job.CutOff = true
	case r.set.DefaultDuration > 0:
		return r.set.AssumeDuration(r.Place(), r.indexOf(job.Name)), true
	default:
		r.CheckCell(r.duration.Column, errors.New("fill it in, or give --default-duration"))
	}
	r.latest = max(r.latest, start+duration)
	r.set.NoteDuration(r.Place(), duration)
	return duration, true
}

const neverStarted = "never started"

// skipUnsubmitted counts a row with no submit time, which traces have for work
// that was running when they began.
func (r *jobReader) skipUnsubmitted() {
	if r.waitsUnknown && !r.known(r.end) && !r.known(r.duration) {
		r.Place().File.Skip(neverStarted)
		return
	}
	r.leaveOut("with no submit time", "no submit time", "If they began before the trace, give them its first time.")
}

// leaveOut counts a row whose job took room on the cluster.
func (r *jobReader) leaveOut(reason, what, remedy string) {
	r.Place().File.Skip(reason)
	r.Place().NoteGap(input.LeftOut, what, remedy)
}
