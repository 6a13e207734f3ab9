package pbs

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/input"
)

// A run is one stretch for which a job held nodes. Its start and its end may be
// in different days' files.
type run struct {
	at input.Place
	// id is the job's number and its server, as in 7.head or 8[3].head.
	id, queue, user     string
	submit, start, end  sim.Time // end is sim.Never until it is known
	walltime            sim.Time
	parts               []build.Gang
	reserved, exclusive bool
	// startWritten is when the entry of its start was written, unless its own
	// entry of its end has been read.
	startWritten time.Time
}

// A Reader reads accounting logs into a set whose fleet is complete.
type Reader struct {
	set    *build.Set
	runs   map[runKey]*run
	newest map[string]*run // of each job
	latest sim.Time        // when the logs end
}

type runKey struct {
	id    string
	start sim.Time
}

// NewReader returns a reader into set.
func NewReader(set *build.Set) *Reader {
	return &Reader{set: set, runs: map[runKey]*run{}, newest: map[string]*run{}}
}

// Read reads one file.
func (r *Reader) Read(file *input.File) error {
	var odd build.OddRecords
	e := entry{attributes: map[string]string{}}
	err := file.EachLine(func(at input.Place, line string) error {
		skipped := ""
		e.parse(line)
		if e.err == nil {
			skipped = r.readEntry(at, &e)
		}
		switch {
		case odd.Note(at, e.err):
			build.LeaveOut(at, build.Unreadable)
		case skipped != "":
			file.Skip(skipped)
		default:
			file.Used++
		}
		return nil
	})
	return cmp.Or(err, odd.Err())
}

// readEntry starts or ends a run, or returns why the entry does neither.
func (r *Reader) readEntry(at input.Place, e *entry) (skipped string) {
	const otherEntries = "entries that neither start nor end a run"
	switch {
	case !slices.Contains([]string{started, ended, rerun, checkpointed, deleted, aborted}, e.kind):
		return otherEntries
	case strings.Contains(e.id, "[]"):
		return "entries of a whole array, whose jobs have their own"
	case e.time("start") > 0:
		return r.readRun(at, e)
	case e.kind != started && r.interrupt(e):
		return ""
	case e.kind == ended:
		return "ended without starting"
	}
	return otherEntries
}

// interrupt ends a job's run at an entry that has no times but its own. If the
// run has an entry of its end after all, that takes over.
func (r *Reader) interrupt(e *entry) bool {
	running := r.newest[e.id]
	if running == nil || running.end != sim.Never {
		return false
	}
	running.end = running.start + sim.Time(max(e.written.Sub(running.startWritten), 0).Microseconds())
	r.latest = max(r.latest, running.end)
	return true
}

func (r *Reader) readRun(at input.Place, e *entry) (skipped string) {
	place := e.attributes["Resource_List.place"]
	this := &run{
		at: at, id: strings.Clone(e.id), queue: r.set.Intern(e.name("queue")), user: r.set.Intern(e.name("user")),
		start: e.time("start"), end: e.time("end"), walltime: e.time("Resource_List.walltime"), parts: e.parts(),
		reserved:  e.attributes["resvID"] != "" || e.attributes["Resource_List.advres"] != "",
		exclusive: strings.Contains(place, "excl") || strings.EqualFold(e.attributes["Resource_List.naccesspolicy"], "singlejob"),
	}
	// A job that is held, or waits for another, is not yet the scheduler's to start.
	this.submit = e.time("etime")
	if this.submit == 0 || this.submit > this.start {
		this.submit = min(cmp.Or(e.time("qtime"), e.time("ctime")), this.start)
	}
	switch {
	case cell.CheckName(this.name()) != nil:
		e.err = errors.New("expected a job's number after the second semicolon")
	case this.submit == 0:
		e.err = cmp.Or(e.err, errors.New("the job has no qtime"))
	case e.kind != ended && this.end == 0:
		this.end, this.startWritten = sim.Never, e.written
	case this.end < this.start:
		e.err = cmp.Or(e.err, errors.New("the job's end is missing, or before its start"))
	}
	if e.err != nil {
		return ""
	}
	key := runKey{this.id, this.start}
	if known := r.runs[key]; known != nil && this.end == sim.Never {
		if e.kind != started && r.interrupt(e) {
			return ""
		}
		return "repeats of a run"
	} else if known != nil && known.startWritten.IsZero() {
		return "repeats of a run"
	}
	r.runs[key], r.newest[this.id] = this, this
	r.latest = max(r.latest, this.start)
	if this.end != sim.Never {
		r.latest = max(r.latest, this.end)
	}
	return ""
}

func (r *run) name() string {
	number, _, _ := strings.Cut(r.id, ".")
	return number
}

// Finish adds a job for each run.
func (r *Reader) Finish() error {
	runs := slices.SortedFunc(maps.Values(r.runs), func(a, b *run) int {
		return cmp.Or(build.CompareNumbers(a.name(), b.name()), cmp.Compare(a.start, b.start), strings.Compare(a.id, b.id))
	})
	count := 0
	for i, this := range runs {
		count++
		if i == 0 || runs[i-1].name() != this.name() {
			count = 1
		}
		if i+1 < len(runs) && runs[i+1].id == this.id {
			// A job that is run again keeps its times, though it could not start before it had stopped.
			next := runs[i+1]
			this.end = min(this.end, next.start)
			next.submit = max(next.submit, this.end)
		}
		if err := r.add(this, build.RunName(this.name(), count)); err != nil {
			return this.at.Wrap(err)
		}
	}
	return nil
}

func (r *Reader) add(this *run, name string) error {
	duration := min(this.end, r.latest) - this.start
	for i := range this.parts {
		this.parts[i].Duration = duration
	}
	if this.reserved {
		this.at.NoteGap(input.Unmodelled, "a reservation", "")
	}
	// A job that takes all its nodes' CPUs keeps others off them anyway.
	if first := this.parts[0]; this.exclusive && first.Total[0].Value/max(first.Pods, 1) < r.set.UsualCPUs() {
		this.at.NoteGap(input.Unmodelled, "exclusive use of a node that the job does not fill", "")
	}
	r.set.Numbered = true
	r.set.NoteInstant(this.at, this.submit, true)
	r.set.NoteDuration(this.at, duration)
	return r.set.AddGang(sim.JobSpec{
		Name: name, Queue: this.queue, User: this.user, Submit: this.submit, Estimate: this.walltime,
		RecordedWait: this.start - this.submit, HasRecordedWait: true, CutOff: this.end == sim.Never,
	}, this.parts...)
}
