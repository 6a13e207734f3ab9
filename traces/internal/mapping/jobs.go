package mapping

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

type jobReader struct {
	*mapped
	job, queue, user, priority, nodes, replicas  field
	submit, duration, start, end, wait, estimate field

	latest sim.Time // when the record ends
	open   []int    // the jobs that run until then
	total  sim.Amounts
}

func (m Mapping) checkJobs(set *build.Set) error {
	switch {
	case !m.Has("submit"):
		return errors.New("say which column has the submit time, as in --map submit=COLUMN")
	case !m.Has("duration") && (!m.Has("end") || !m.Has("start") && !m.Has("wait")) && set.DefaultDuration == 0:
		return errors.New("map duration, or both start and end, or give --default-duration")
	case m.Has("nodes") && m.Has("replicas"):
		return errors.New("map nodes if the resources are the whole job's, or replicas if they are each pod's, but not both")
	}
	return nil
}

// ReadJobs reads a table of one row for each job, into a set whose fleet is complete.
func (m Mapping) ReadJobs(file *input.File, set *build.Set) error {
	if err := m.checkJobs(set); err != nil {
		return file.At(0).Wrap(err)
	}
	t, err := m.open(file, set)
	if err != nil {
		return err
	}
	if t.resources == nil {
		t.Place().Warnf("no resources", "no resource is mapped, so the jobs ask for nothing; add such as --map cpu=COLUMN")
	}
	r := jobReader{
		mapped: t, job: t.field("job"), queue: t.field("queue"), user: t.field("user"), priority: t.field("priority"),
		nodes: t.field("nodes"), replicas: t.field("replicas"), submit: t.field("submit"), duration: t.field("duration"),
		start: t.field("start"), end: t.field("end"), wait: t.field("wait"), estimate: t.field("estimate"),
	}
	set.Numbered = true
	set.ExpectJobs(t.ExpectedRows)
	firstJob := len(set.Jobs)
	for t.Next() {
		job := r.readJob()
		if duration, skipped := r.readTimes(&job); skipped != "" {
			file.Skip(skipped)
		} else {
			r.add(job, duration)
			file.Used++
		}
	}
	set.RunUntil(r.open, r.latest)
	set.WarnOfDayNumbers(file, firstJob)
	return t.Err()
}

func (r *jobReader) readJob() sim.JobSpec {
	job := sim.JobSpec{
		Name:     strconv.Itoa(len(r.set.Jobs) + 1),
		Queue:    r.set.Intern(r.Name(r.queue.Column, "default")),
		Priority: int32(r.IntOr(r.priority.Column, 0, math.MinInt32, math.MaxInt32)),
	}
	if r.job.Present() {
		job.Name = strings.Clone(r.Name(r.job.Column, ""))
	}
	if r.Has(r.user.Column) {
		job.User = r.set.Intern(r.Name(r.user.Column, ""))
	}
	if r.known(r.estimate) {
		job.Estimate = r.length(r.estimate)
	}
	return job
}

// readTimes fills in when the job came and how long it waited, and returns how
// long it ran, or why it is left out.
func (r *jobReader) readTimes(job *sim.JobSpec) (duration sim.Time, skipped string) {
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
		return 0, "never started"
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
		if duration = end - start; duration < 0 {
			return 0, "ending before they start"
		}
	case job.HasRecordedWait && (r.end.Present() || r.duration.Present()):
		job.CutOff = true
	case r.set.DefaultDuration > 0:
		return r.set.DefaultDuration, ""
	default:
		r.CheckCell(r.duration.Column, errors.New("fill it in, or give --default-duration"))
	}
	r.latest = max(r.latest, start+duration)
	r.set.NoteDuration(r.Place(), duration)
	return duration, ""
}

func (r *jobReader) add(job sim.JobSpec, duration sim.Time) {
	if job.CutOff {
		r.open = append(r.open, len(r.set.Jobs))
	}
	r.total = r.amounts(r.total[:0])
	if !r.replicas.Present() {
		nodes := r.IntOr(r.nodes.Column, 0, 0, limit.Replicas)
		r.Check(r.set.AddGang(job, build.Gang{Total: r.total, Pods: nodes, Duration: duration}))
		return
	}
	replicas := int32(r.IntOr(r.replicas.Column, 1, 1, limit.Replicas))
	template, err := r.set.Template(sim.Template{Requests: r.total})
	r.Check(err)
	r.Check(r.set.AddJob(job, sim.RoleSpec{
		Name: "main", Replicas: replicas, MinAvailable: replicas, Duration: duration, Template: template, Priority: job.Priority,
	}))
}
