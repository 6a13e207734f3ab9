package slurm

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
	"github.com/scoria-sim/scoria/traces/internal/table"
)

const steps = "job steps"

type jobReader struct {
	*table.Table
	columns
	set *build.Set

	latest      sim.Time // when the record ends
	open        []int    // the jobs that run until then
	total       sim.Amounts
	labelled    map[string]bool // the fleet's labels, and the prefixes among them
	constraints map[[2]string]*sim.Constraints
}

// ReadJobs reads the output of sacct -P into a set whose fleet is complete.
// Queue and user, unless empty, name the columns to take those from.
func ReadJobs(file *input.File, set *build.Set, queue, user string) error {
	t, columns, err := openJobs(file, queue, user)
	if err != nil {
		return err
	}
	r := jobReader{Table: t, columns: columns, set: set, labelled: labelsOf(set.Nodes), constraints: map[[2]string]*sim.Constraints{}}
	set.Numbered = true
	firstJob := len(set.Jobs)
	for t.Next() {
		if reason := r.readRow(); reason != "" {
			file.Skip(reason)
		} else {
			file.Used++
		}
	}
	set.RunUntil(r.open, r.latest)
	set.WarnOfDayNumbers(file, firstJob)
	return t.Err()
}

// readRow adds a job, or returns why the row is not one.
func (r *jobReader) readRow() (skipped string) {
	if strings.Contains(r.Text(r.id), ".") {
		return steps
	}
	submit, _ := r.instant(r.submit)
	start, started := r.instant(r.start)
	end, ended := r.instant(r.end)
	duration, timed := r.length(r.elapsedRaw, sim.Second, r.elapsed)
	state, _, _ := strings.Cut(r.Text(r.state), " ")
	if !timed && started && ended {
		duration, timed = end-start, true
	}
	switch {
	case state == "PENDING" || r.start.Present() && !started && !ended:
		return "still waiting when the record ends"
	case r.start.Present() && !started || timed && duration == 0 && r.hadNoNodes(state):
		return "ended without starting"
	case submit == 0:
		return "no submit time"
	case duration < 0:
		return "ending before they start"
	case !timed && !started:
		return "no run time"
	}
	if !started && ended {
		start, started = end-duration, true
	}
	job := r.readJob(submit, start, started)
	job.CutOff = !ended && state == "" && r.end.Present() || !timed || state == "RUNNING" || state == "SUSPENDED"
	r.latest = max(r.latest, start+duration)
	r.set.NoteDuration(r.Place(), duration)
	if r.isRepeat(&job, duration) {
		return "repeats of a job"
	}
	if !timed {
		r.open = append(r.open, len(r.set.Jobs))
	}
	s := r.readSize()
	r.total = s.appendTo(r.total[:0])
	r.Check(r.set.AddGang(job, build.Gang{Total: r.total, Pods: s.nodes, Duration: duration, Constraints: r.readConstraints(s)}))
	return ""
}

// hadNoNodes tells a job that took no time from one that was cancelled while it
// waited, to which older versions of Slurm give its end as its start.
func (r *jobReader) hadNoNodes(state string) bool {
	if r.nodeList.Present() {
		return !r.Has(r.nodeList) || r.Text(r.nodeList) == "None assigned"
	}
	return state == "CANCELLED" || r.allocated.Present() && !r.Has(r.allocated)
}

func (r *jobReader) instant(c table.Column) (_ sim.Time, known bool) {
	switch r.Text(c) {
	case "", "Unknown", "None":
		return 0, false
	}
	instant, isDate := r.Instant(c)
	r.set.NoteInstant(r.Place(), instant, isDate)
	r.latest = max(r.latest, instant)
	return instant, true
}

// length reads a length of time from its raw column, or else from the one for people.
func (r *jobReader) length(raw table.Column, unit sim.Time, clock table.Column) (_ sim.Time, known bool) {
	switch cmp.Or(r.Text(raw), r.Text(clock)) {
	case "", "UNLIMITED", "Partition_Limit", "INVALID":
		return 0, false
	}
	if r.Has(raw) {
		return r.Scaled(raw, unit.Seconds()), true
	}
	return table.Parse(r.Table, clock, parseClock), true
}

func (r *jobReader) readJob(submit, start sim.Time, started bool) sim.JobSpec {
	// A job that is held, or waits for another, is not yet the scheduler's to start.
	if eligible, known := r.instant(r.eligible); known && eligible > submit && (!started || eligible <= start) {
		submit = eligible
	}
	job := sim.JobSpec{Name: strings.Clone(r.Name(r.id, "")), Submit: submit, Queue: r.set.Intern(r.Name(r.queue, "default"))}
	if r.Has(r.user) {
		job.User = r.set.Intern(r.Name(r.user, ""))
	}
	job.Estimate, _ = r.length(r.limitRaw, sim.Minute, r.limit)
	if started && start < submit {
		r.Place().Warnf("early start", "the job starts before it is submitted, as when clocks go back; it is taken not to have waited")
	}
	if started {
		job.RecordedWait, job.HasRecordedWait = max(start-submit, 0), true
	}
	return job
}

// isRepeat reports whether the same run is already in the set, as when files
// overlap, and if so lets the longer record count. Any other job of the same
// number, such as one that was requeued, gets a name of its own.
func (r *jobReader) isRepeat(job *sim.JobSpec, duration sim.Time) bool {
	id := job.Name
	for run := 1; ; run++ {
		job.Name = build.RunName(id, run)
		index, known := r.set.FindJob(job.Name)
		if !known {
			return false
		}
		if earlier := &r.set.Jobs[index]; earlier.Submit == job.Submit && earlier.RecordedWait == job.RecordedWait {
			if earlier.CutOff && duration >= earlier.Roles[0].Duration {
				r.set.SetDuration(index, duration)
				earlier.CutOff = job.CutOff
			}
			return true
		}
		if run == maxRuns {
			r.CheckCell(r.id, fmt.Errorf("at most %d jobs may have the same number", maxRuns))
			return true
		}
	}
}

const maxRuns = 1000

// readSize prefers what was allocated, since that is what the job kept from others.
func (r *jobReader) readSize() size {
	requested := table.Parse(r.Table, r.requested, parseTRES)
	s := table.Parse(r.Table, r.allocated, parseTRES)
	if s.cpus == 0 || s.nodes == 0 {
		s = s.or(size{cpus: table.Parse(r.Table, r.cpus, count), nodes: table.Parse(r.Table, r.nodes, count)})
	}
	s = s.or(requested)
	if s.gpus == 0 {
		// Before Slurm 20.11, these gave the whole job's and each node's.
		each := min(parseGRES(r.Text(r.requestedGRES)).gpus, limit.Replicas)
		s.gpus = cmp.Or(parseGRES(r.Text(r.gres)).gpus, each*min(max(s.nodes, 1), limit.Replicas))
	}
	if s.bytes == 0 {
		s.bytes = table.Parse(r.Table, r.memory, func(text string) (int64, error) { return requestedMemory(text, s) })
	}
	if s.cpus == 0 {
		r.Check(fmt.Errorf("the job ran, but has no CPUs; %s", advice))
	}
	s.gpuTypes = requested.gpuTypes // the type that it was given, it need not have asked for
	return s
}

func labelsOf(nodes []sim.NodeSpec) map[string]bool {
	labelled := map[string]bool{}
	for i := range nodes {
		for key := range nodes[i].Labels {
			for _, prefix := range []string{partitionLabel, gpuLabel} {
				if strings.HasPrefix(key, prefix) {
					labelled[key], labelled[prefix] = true, true
				}
			}
		}
	}
	return labelled
}

// readConstraints keeps a job to its partition and type of GPU, if the fleet tells which nodes have them.
func (r *jobReader) readConstraints(s size) *sim.Constraints {
	asked := [2]string{r.Text(r.partition)}
	if len(s.gpuTypes) == 1 {
		asked[1] = s.gpuTypes[0]
	}
	constraints, known := r.constraints[asked]
	if known {
		return constraints
	}
	selector := labels.Set{}
	for i, kind := range []struct{ name, prefix string }{{"partition", partitionLabel}, {"type of GPU", gpuLabel}} {
		if key := kind.prefix + asked[i]; asked[i] != "" && r.labelled[key] {
			selector[key] = "true"
		} else if asked[i] != "" && r.labelled[kind.prefix] {
			r.Place().Warnf(kind.name, "no node has the %s %.80q, so its jobs may run on any", kind.name, asked[i])
		}
	}
	if len(selector) > 0 {
		constraints = r.set.Constraints(sim.Constraints{NodeSelector: labels.SelectorFromSet(selector)})
	}
	r.constraints[asked] = constraints
	return constraints
}
