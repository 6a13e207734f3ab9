package google

import (
	"cmp"
	"math"
	"strconv"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/input"
)

// The columns of task_events, after the time.
const (
	jobID, taskIndex, taskEvent, taskUser, taskPriority = 2, 3, 5, 6, 8
	taskSize, differentMachines, taskColumns            = 9, 12, 13
)

// The types of event. Those between scheduled and updatedPending (evicted,
// failed, finished, killed and lost) all end a run.
const submitted, scheduled, updatedPending, updatedRunning = 0, 1, 7, 8

const neverRan, noRequest = "events of tasks that did not start", "events of tasks with no request"

// RecogniseTasks reports whether a file is a part of task_events.
func RecogniseTasks(head []byte) bool {
	return startsWithEvent(head, taskColumns, taskUser, 0, jobID, taskIndex, taskEvent, taskPriority)
}

type taskID struct{ job, index int64 }

type task struct {
	// submittedIn is the file of the event since which the task waits, or nil.
	submittedIn *input.File
	since       sim.Time // when it was submitted or scheduled
	// running is 1 + the index of its job while it runs, or -1 if it has none.
	running int32
	runs    int32
}

// A TaskReader reads the parts of task_events, in order. Each run of a task
// becomes a job of one pod, since Borg starts a job's tasks one by one.
type TaskReader struct {
	clock
	set      *build.Set
	tasks    map[taskID]task
	requests sim.Amounts
	at       input.Place // of the latest event
}

// NewTaskReader returns a reader into set.
func NewTaskReader(set *build.Set) *TaskReader {
	return &TaskReader{set: set, tasks: map[taskID]task{}}
}

// Read reads one part.
func (r *TaskReader) Read(file *input.File) error {
	r.set.Numbered = true
	return r.each(file, taskColumns, func(at input.Place, row *row) (err error) {
		r.at = at
		id := taskID{row.whole(jobID, math.MaxInt64), row.whole(taskIndex, math.MaxInt64)}
		event, t := row.whole(taskEvent, updatedRunning), r.tasks[id]
		switch {
		case event >= updatedPending:
			file.Skip("updates of a task, which keeps the request that it started with")
		case event == scheduled:
			r.end(&t)
			err = r.start(at, row, id, &t)
		case event == submitted:
			r.end(&t)
			t.stopWaiting(neverRan)
			t.submittedIn, t.since = file, r.now
		case t.running > 0:
			file.Used++
			r.end(&t)
		case t.running < 0:
			file.Skip(noRequest)
			r.end(&t)
		default:
			file.Skip(neverRan)
			t.stopWaiting(neverRan)
		}
		r.tasks[id] = t
		return cmp.Or(row.err, err)
	})
}

func (t *task) stopWaiting(reason string) {
	if t.submittedIn != nil {
		t.submittedIn.Skip(reason)
		t.submittedIn = nil
	}
}

func (r *TaskReader) start(at input.Place, row *row, id taskID, t *task) error {
	var known bool
	r.requests, known = row.size(r.requests[:0], taskSize)
	if !known {
		at.File.Skip(noRequest)
		at.NoteGap(input.LeftOut, "tasks with no request", "")
		t.stopWaiting(noRequest)
		t.running = -1
		return nil
	}
	t.runs++
	job := sim.JobSpec{
		Name:   build.RunName(strconv.FormatInt(id.job, 10)+"-"+strconv.FormatInt(id.index, 10), int(t.runs)),
		Submit: r.now, Priority: int32(row.whole(taskPriority, math.MaxInt32)), CutOff: true,
	}
	job.User = r.set.Intern(row.cells[taskUser])
	if job.User != "" && !cell.IsPlainName(job.User) {
		row.fail(taskUser, "the digest of a user's name")
	}
	if t.submittedIn != nil {
		t.submittedIn.Used++
		// Time 0 stands for any time before the trace's window, so no wait is known.
		job.Submit = t.since
		if t.since > 0 {
			job.RecordedWait, job.HasRecordedWait = r.now-t.since, true
		}
	}
	if row.cells[differentMachines] == "1" {
		at.NoteGap(input.Unmodelled, "keeping a job's tasks on different machines", "")
	}
	at.File.Used++
	r.set.NoteInstant(at, job.Submit, false)
	t.submittedIn, t.since, t.running = nil, r.now, int32(len(r.set.Jobs)+1)
	return r.set.AddGang(job, build.Gang{Total: r.requests, Pods: 1})
}

func (r *TaskReader) end(t *task) {
	if t.running > 0 {
		r.runUntilNow(t)
		r.set.Jobs[t.running-1].CutOff = false
	}
	t.running = 0
}

func (r *TaskReader) runUntilNow(t *task) {
	r.set.SetDuration(int(t.running-1), r.now-t.since)
	r.set.NoteDuration(r.at, r.now-t.since)
}

// Finish lets the tasks that are still running run until the last event.
func (r *TaskReader) Finish() error {
	for _, t := range r.tasks {
		t.stopWaiting(neverRan)
		if t.running > 0 {
			r.runUntilNow(&t)
		}
	}
	return nil
}
