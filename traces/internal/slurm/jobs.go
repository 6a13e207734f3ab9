package slurm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/internal/slurmconf"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
	"github.com/scoria-sim/scoria/traces/internal/table"
)

const steps = "job steps"

// A JobReader reads the output of sacct into a set whose fleet is complete. One job
// may have several records, in any of the files, so it adds the jobs at the end.
type JobReader struct {
	set     *build.Set
	tracked map[string]bool
	fleet   *fleet
	records []*record
	// hasTRES is set if any file has a column that would show what is tracked.
	hasTRES bool
	// clusters has the names in the column Cluster, in order of first occurrence.
	clusters []string
	// throttles has the limit on each array's running tasks, which shows while some still wait.
	throttles map[string]int32
}

// NewJobReader returns a reader into set. It learns from nodes what the accounting tracks.
func NewJobReader(set *build.Set, nodes *NodeReader) *JobReader {
	return &JobReader{set: set, tracked: nodes.tracked, throttles: map[string]int32{}}
}

// Read reads one file. Queue and user, unless empty, name the columns to take those from.
func (r *JobReader) Read(file *input.File, queue, user string) error {
	if !isJSON(file.Head) {
		t, err := openText(file)
		if err != nil {
			return err
		}
		return r.readTable(t, queue, user)
	}
	rows := newJSONRows(file)
	defer rows.stop()
	t, err := table.New(file, rows)
	if err != nil {
		return err
	}
	err = r.readTable(t, queue, user)
	return cmp.Or(rows.err(), err)
}

// A rowReader reads the rows of one file.
type rowReader struct {
	*JobReader
	*table.Table
	columns
	latest sim.Time // when the record ends
}

func (r *JobReader) readTable(t *table.Table, queue, user string) error {
	columns, err := findColumns(t, queue, user)
	if err != nil {
		return err
	}
	if queue == "" && columns.account.Present() && slices.ContainsFunc(r.set.Queues, func(q sim.QueueSpec) bool { return q.Account != nil && q.Name != "root" }) {
		columns.queue = columns.account
	}
	if r.fleet == nil {
		r.fleet = surveyFleet(r.set)
	}
	r.hasTRES = r.hasTRES || columns.allocated.Present() || columns.requested.Present()
	rows, first := rowReader{JobReader: r, Table: t, columns: columns}, len(r.records)
	var odd build.OddRecords
	for !odd.Hopeless() && t.Next() {
		if strings.Contains(t.Text(columns.id), ".") {
			t.Place().File.Skip(steps)
		} else {
			rows.readRow(&odd)
		}
	}
	for _, rec := range r.records[first:] {
		if rec.duration == untilTheEnd {
			rec.duration, rec.end = rows.latest-rec.start, rows.latest
		}
	}
	return cmp.Or(t.Err(), odd.Err())
}

// readRow keeps a job's record, or counts the row as skipped.
func (r *rowReader) readRow(odd *build.OddRecords) {
	at := r.Place()
	rec := &record{at: at}
	r.noteThrottle(r.Text(r.id))
	skipped, ran := r.readTimes(rec)
	if skipped == "" {
		r.readJob(rec)
	}
	switch {
	case odd.Note(at, r.TakeErr()):
		build.LeaveOut(at, build.Unreadable)
	case skipped != "" && ran:
		build.LeaveOut(at, skipped)
	case skipped != "":
		at.File.Skip(skipped)
	default:
		r.records = append(r.records, rec)
	}
}

// noteThrottle reads a number such as 123_[7-99%4].
func (r *JobReader) noteThrottle(id string) {
	if array, tasks, several := strings.Cut(id, "_["); several {
		_, most, _ := strings.Cut(strings.TrimSuffix(tasks, "]"), "%")
		if throttle, err := strconv.ParseInt(most, 10, 32); err == nil {
			r.throttles[strings.Clone(array)] = int32(throttle)
		}
	}
}

// untilTheEnd is the duration of a running job whose row gives none, until its file has been read.
const untilTheEnd = -1

// readTimes returns why the row cannot be replayed, if so, and whether its job ran.
func (r *rowReader) readTimes(rec *record) (skipped string, ran bool) {
	submit, _ := r.instant(r.submit)
	start, started := r.instant(r.start)
	end, ended := r.instant(r.end)
	duration, timed := r.length(r.elapsedRaw, sim.Second, r.elapsed)
	state, _, _ := strings.Cut(r.Text(r.state), " ")
	// With --truncate, a job that started after the window ends with the window, and takes no time.
	startedLater := timed && duration == 0 && ended && end < start
	if !timed && started && ended {
		duration, timed = end-start, true
	}
	switch {
	case state == "PENDING" || r.start.Present() && !started && !ended || startedLater:
		return "still waiting when the record ends", false
	case state == "REVOKED":
		return "copies of a job that another cluster ran", false
	case r.start.Present() && !started || timed && duration == 0 && r.hadNoNodes(state):
		return "ended without starting", false
	case submit == 0:
		return "jobs with no submit time", true
	case duration < 0:
		return "jobs that end before they start", true
	case !timed && !started:
		return "jobs with no run time", true
	}
	if !started && ended {
		start, started = end-duration, true
	}
	rec.submit, rec.eligible, rec.start, rec.started = submit, submit, start, started
	// A job that is held, or waits for another, is not yet the scheduler's to start.
	if eligible, known := r.instant(r.eligible); known && eligible > submit && (!started || eligible <= start) {
		rec.eligible = eligible
	}
	if !started {
		rec.start = rec.eligible
	}
	rec.duration, rec.end = duration, cmp.Or(end, rec.start+duration)
	if !timed {
		rec.duration = untilTheEnd
	}
	r.latest = max(r.latest, start+duration)
	rec.state = r.set.Intern(state)
	rec.cutOff = !ended && state == "" && r.end.Present() || !timed || state == "RUNNING" || state == "SUSPENDED" || state == resizing
	return "", true
}

// hadNoNodes tells a job that took no time from one that was cancelled while it
// waited, to which older versions of Slurm give its end as its start.
func (r *rowReader) hadNoNodes(state string) bool {
	if r.nodeList.Present() {
		return !r.Has(r.nodeList) || r.Text(r.nodeList) == "None assigned"
	}
	return state == "CANCELLED" || r.allocated.Present() && !r.Has(r.allocated)
}

var errTimeFormat = errors.New("this form of date is not read; run sacct again after: export SLURM_TIME_FORMAT=standard")

func (r *rowReader) instant(c table.Column) (_ sim.Time, known bool) {
	text := r.Text(c)
	if text == "" || text == "Unknown" || text == "None" || r.Err() != nil {
		return 0, false
	}
	instant, isDate := r.Instant(c)
	// Slurm's relative format gives today's times with no date.
	if !isDate && strings.Contains(text, ":") {
		_ = r.TakeErr() // which would suggest forms that sacct never prints
		r.CheckCell(c, errTimeFormat)
	}
	if r.Err() != nil {
		return 0, false
	}
	r.latest = max(r.latest, instant)
	return instant, true
}

// length reads a length of time from its raw column, or else from the one for people.
func (r *rowReader) length(raw table.Column, unit sim.Time, clock table.Column) (_ sim.Time, known bool) {
	switch cmp.Or(r.Text(raw), r.Text(clock)) {
	case "", "UNLIMITED", "Partition_Limit", "INVALID":
		return 0, false
	}
	if r.Has(raw) {
		return r.Scaled(raw, unit.Seconds()), true
	}
	return table.Parse(r.Table, clock, parseClock), true
}

func (r *rowReader) readJob(rec *record) {
	rec.id, rec.component, _ = strings.Cut(strings.Clone(r.Name(r.id, "")), "+")
	if rec.id == "" {
		r.CheckCell(r.id, errors.New("expected a job's number"))
	}
	rec.queue, rec.user, rec.cluster = r.name(r.queue), r.name(r.user), r.name(r.cluster)
	if rec.cluster != "" && !slices.Contains(r.clusters, rec.cluster) && len(r.clusters) < namedClusters {
		r.clusters = append(r.clusters, rec.cluster)
	}
	rec.estimate, _ = r.length(r.limitRaw, sim.Minute, r.limit)
	s, gpuTypes := r.readSize(rec)
	rec.noteIf(r.Has(r.reservation), "a reservation")
	rec.batch.Partition, rec.batch.Account, rec.batch.QOS = r.name(r.partition), r.name(r.account), r.name(r.qos)
	rec.batch.Features = r.set.Intern(r.Text(r.features))
	rec.noteIf(r.Has(r.features), slurmconf.FeatureGap)
	rec.noteIf(strings.ContainsAny(rec.batch.Features, "[*"), "brackets or counts in a constraint")
	rec.noteIf(s.licenses, "licenses")
	rec.noteIf(s.burstBuffer, "a burst buffer")
	r.fleet.fit(rec, s, r.Text(r.partition), gpuTypes)
}

// name returns a cell that many rows share, or "".
func (r *rowReader) name(c table.Column) string {
	if !r.Has(c) {
		return ""
	}
	return r.set.Intern(r.Name(c, ""))
}

// readSize prefers what was allocated, since that is what the job kept from others.
// It also returns the types of GPU that the job asked for, since the type that it
// was given it need not have asked for.
func (r *rowReader) readSize(rec *record) (s size, gpuTypes gresList) {
	requested := table.Parse(r.Table, r.requested, parseTRES)
	s = table.Parse(r.Table, r.allocated, parseTRES)
	if s.cpus == 0 || s.nodes == 0 {
		s = s.or(size{cpus: table.Parse(r.Table, r.cpus, count), nodes: table.Parse(r.Table, r.nodes, count)})
	}
	s = s.or(requested)
	if requested.cpus > 0 && requested.cpus < s.cpus {
		rec.batch.Asked = requested.amounts()
	}
	// Slurm 20.11 dropped these two columns, which also have what the site does not track.
	allocated := parseGRES(r.Text(r.gres))
	asked, exact := requestedGRES(r.Text(r.requestedGRES), s.nodes)
	rec.noteIf(!exact && allocated == nil && s.gres == nil, "a count of devices for each task or socket")
	for _, g := range slices.Concat(allocated, asked) {
		if s.gres.count(g.name, g.typ) == 0 {
			s.gres = slices.Clip(s.gres).plus(g)
		}
	}
	if s.memory.bytes == 0 {
		s.memory = table.Parse(r.Table, r.memory, func(text string) (memory, error) { return requestedMemory(text, s) })
	}
	switch {
	case s.cpus == 0:
		r.Check(errors.New("the job ran, but has no CPUs"))
	case s.nodes > limit.Replicas:
		r.Check(fmt.Errorf("a job may have at most %d nodes", limit.Replicas))
	}
	gpuTypes = requested.gres.gpuTypes()
	if gpuTypes == nil {
		gpuTypes = asked.gpuTypes()
	}
	return s, gpuTypes
}
