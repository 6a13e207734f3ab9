package slurm

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// A record is one row of Slurm's table of jobs. A job gets a new one, with a new
// submit time, whenever it is requeued or resized.
type record struct {
	at input.Place
	// component is what follows the + in the number of a heterogeneous job.
	cluster, id, component string
	state, queue, user     string
	// If the job's start is not known, start is when it became eligible.
	submit, eligible, start, end sim.Time
	started, cutOff              bool
	duration, estimate           sim.Time

	total       sim.Amounts
	nodes       int64
	constraints *sim.Constraints
	unmodelled  []string
	batch       sim.Batch
}

const resizing = "RESIZING"

func (r *record) noteIf(asked bool, unmodelled string) {
	if asked {
		r.unmodelled = append(r.unmodelled, unmodelled)
	}
}

// A stint is one run of a job, or of one component of it. It has a record for each size that it had.
type stint []*record

// stintsOf sorts out the records of one job, which are in order of component and start.
func stintsOf(records []*record) (stints []stint) {
	var last *record
	for _, next := range records {
		follows := last != nil && last.component == next.component
		switch {
		case follows && last.submit == next.submit && last.start == next.start:
			next.at.File.Skip("repeats of a job")
			last.extend(next)
			continue
		case follows && last.isCutAt(next):
			last.extend(next)
		case follows && last.isResizedTo(next):
			stints[len(stints)-1], last = append(stints[len(stints)-1], next), next
		default:
			stints, last = append(stints, stint{next}), next
		}
		next.at.File.Used++
	}
	return stints
}

// isCutAt reports whether two records are one, as sacct --truncate shows it in two
// windows. It moves the start and the end, but leaves the submit time and the state.
func (r *record) isCutAt(next *record) bool {
	return r.submit == next.submit && (r.cutOff || r.state == next.state)
}

// isResizedTo goes by the times that Slurm gives the new record: all are that of the change.
func (r *record) isResizedTo(next *record) bool {
	return (r.state == resizing || r.state == "") && next.submit == r.end && next.start == r.end
}

// extend takes what another export shows of the same record, if that goes on further.
func (r *record) extend(next *record) {
	further := next.duration + next.start - r.end
	if next.start == r.start {
		further = next.duration - r.duration
	}
	if further > 0 || further == 0 && r.cutOff {
		r.duration, r.end, r.state, r.cutOff = r.duration+further, next.end, next.state, next.cutOff
	}
}

// parts returns the nodes that the stint kept to its end, and then those that it
// gave up at each change of size. If it grew, it has its greatest size throughout.
func (s stint) parts(parts []build.Gang) (_ []build.Gang, grew bool) {
	var duration sim.Time
	for _, r := range s {
		duration += r.duration
	}
	first, whole := len(parts), duration
	var kept record
	for _, r := range slices.Backward(s) {
		given, shrank := without(r.total, kept.total)
		switch {
		case r.nodes == kept.nodes && slices.Equal(r.total, kept.total):
		case kept.total == nil || shrank && (r.nodes > kept.nodes || r.nodes+kept.nodes == 0):
			parts = append(parts, build.Gang{Total: given, Pods: r.nodes - kept.nodes, Duration: duration, Constraints: r.constraints})
		default:
			r = slices.MaxFunc(s, func(a, b *record) int { return cmp.Compare(a.total[0].Value, b.total[0].Value) })
			return append(parts[:first], build.Gang{Total: r.total, Pods: r.nodes, Duration: whole, Constraints: r.constraints}), true
		}
		kept, duration = *r, duration-r.duration
	}
	return parts, false
}

// without returns what a job gave up, and whether that includes some CPUs.
func without(had, kept sim.Amounts) (_ sim.Amounts, shrank bool) {
	if kept == nil {
		return had, false
	}
	given := slices.Clone(had)
	for i := range given {
		amount, _ := kept.Of(given[i].Resource)
		given[i].Value = max(given[i].Value-amount, 0)
	}
	cpus, _ := given.Of("cpu")
	return given, cpus > 0
}

// namedClusters is how many clusters a warning names.
const namedClusters = 10

// Finish adds the jobs.
func (r *JobReader) Finish() error {
	if len(r.records) == 0 {
		return nil
	}
	r.set.Numbered = true
	r.set.ExpectJobs(len(r.records))
	r.tellClustersApart()
	gaps := r.surveyGaps()
	slices.SortStableFunc(r.records, func(a, b *record) int {
		if a.id != b.id {
			return build.CompareNumbers(a.id, b.id)
		}
		return cmp.Or(build.CompareNumbers(a.component, b.component), cmp.Compare(a.start, b.start), cmp.Compare(a.submit, b.submit))
	})
	for rest := r.records; len(rest) > 0; {
		count := 1
		for count < len(rest) && rest[count].id == rest[0].id {
			count++
		}
		if err := r.addRuns(stintsOf(rest[:count]), gaps); err != nil {
			return err
		}
		clear(rest[:count]) // which frees their memory for the jobs
		rest = rest[count:]
	}
	return nil
}

// tellClustersApart puts its cluster in each job's name, if there are several.
func (r *JobReader) tellClustersApart() {
	if len(r.clusters) < 2 {
		return
	}
	for _, rec := range r.records {
		if rec.cluster != "" {
			rec.id += "@" + rec.cluster
		}
	}
	r.set.Warnings = append(r.set.Warnings, "the jobs are from the clusters "+strings.Join(r.clusters, ", ")+
		", and are replayed on one fleet; to replay one cluster, export it with sacct --clusters NAME")
}

// addRuns adds a job for each time that one job ran. The components of a
// heterogeneous job start together, and so make one run until one of them comes again.
func (r *JobReader) addRuns(stints []stint, gaps gaps) error {
	slices.SortStableFunc(stints, func(a, b stint) int { return cmp.Compare(a[0].start, b[0].start) })
	for run := 1; len(stints) > 0; run++ {
		count := 1
		for count < min(len(stints), limit.Roles) && !slices.ContainsFunc(stints[:count], func(s stint) bool { return s[0].component == stints[count][0].component }) {
			count++
		}
		if err := r.add(stints[:count], run, gaps); err != nil {
			return stints[0][0].at.Wrap(err)
		}
		stints = stints[count:]
	}
	return nil
}

func (r *JobReader) add(components []stint, run int, gaps gaps) error {
	slices.SortFunc(components, func(a, b stint) int { return build.CompareNumbers(a[0].component, b[0].component) })
	first := components[0][0]
	job := sim.JobSpec{Name: build.RunName(first.id, run), Submit: first.eligible, Queue: first.queue, User: first.user}
	job.Batch = r.batchOf(components)
	if first.started {
		job.RecordedWait, job.HasRecordedWait = max(first.start-job.Submit, 0), true
	}
	if first.start < job.Submit {
		first.at.Warnf("early start", "the job starts before it is submitted, as when clocks go back; it is taken not to have waited")
	}
	var parts []build.Gang
	var unmodelled []string
	for _, s := range components {
		var grew bool
		parts, grew = s.parts(parts)
		s[0].noteIf(grew, "growing while it runs")
		unmodelled = append(unmodelled, s[0].unmodelled...)
		job.Estimate, job.CutOff = max(job.Estimate, s[0].estimate), job.CutOff || s[len(s)-1].cutOff
	}
	for _, part := range parts {
		r.set.NoteDuration(first.at, part.Duration)
	}
	r.set.NoteInstant(first.at, job.Submit, true)
	gaps.note(first.at, parts, unmodelled)
	return r.set.AddGang(job, parts...)
}

func (r *JobReader) batchOf(components []stint) *sim.Batch {
	first := components[0][0]
	batch := first.batch
	batch.Held, batch.Heterogeneous = first.eligible-first.submit, len(components) > 1
	if batch.Heterogeneous || len(components[0]) > 1 {
		batch.Asked = nil // which is only that of its first part
	}
	if array, _, isTask := strings.Cut(first.id, "_"); isTask {
		batch.Array, batch.Throttle = r.set.Intern(array), r.throttles[array]
	}
	if reflect.ValueOf(batch).IsZero() {
		return nil
	}
	return &batch
}
