package mapping

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
	"github.com/scoria-sim/scoria/traces/internal/native"
	"github.com/scoria-sim/scoria/traces/internal/table"
)

type jobReader struct {
	*mapped
	job, role, queue, user, priority, model, nodes, replicas field
	submit, duration, start, end, wait, estimate             field

	latest sim.Time // when the record ends
	open   []int    // the jobs that run until then
	total  sim.Amounts
	// constraints reads the row's GPU models.
	constraints func() *sim.Constraints
	// waitsUnknown is set if the start stands in for the submit time.
	waitsUnknown bool
	roleRows
}

func (m Mapping) checkJobs(set *build.Set) error {
	switch {
	case !m.Has("submit"):
		return errors.New("say which column has the submit time, as in --map submit=COLUMN")
	case !m.Has("duration") && (!m.Has("end") || !m.Has("start") && !m.Has("wait")) && set.DefaultDuration == 0:
		return errors.New("map duration, or both start and end, or give --default-duration; if there is one time for submit and start, map both to it")
	case m.Has("role") && (!m.Has("job") || m.Has("nodes")):
		return errors.New("with a row for each role, map job, and replicas in place of nodes")
	case m.Has("nodes") && m.Has("replicas"):
		return errors.New("map nodes if the resources are the whole job's, or replicas if they are each pod's, but not both")
	}
	return nil
}

// ReadJobs reads a table of one row for each job or role, into a set whose fleet is complete.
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
		role: t.field("role"), model: t.field("model"), constraints: t.modelConstraints(t.field("model").Column),
		waitsUnknown: t.field("start").Column == t.field("submit").Column,
		roleRows:     roleRows{firstJob: len(set.Jobs), staggered: map[int]bool{}},
	}
	traits := native.NewTraitColumns(t.Table, set, t.field("profile").Column, t.field("after").Column, table.Absent("think_time"))
	set.Numbered = true
	set.ExpectJobs(t.ExpectedRows)
	for t.Next() {
		job := r.readJob()
		if duration, ran := r.readTimes(&job); ran {
			job.HasRecordedWait = job.HasRecordedWait && !r.waitsUnknown
			index := r.indexOf(job.Name)
			if r.add(job, duration); t.Err() == nil {
				traits.Read(&set.Jobs[index])
			}
			file.Used++
		} else if m.Has("after") {
			set.NoteAbsent(job.Name)
		}
	}
	set.RunUntil(r.open, r.latest)
	r.endRoles()
	return t.Err()
}

func (r *jobReader) readJob() sim.JobSpec {
	job := sim.JobSpec{
		Name:     strconv.Itoa(len(r.set.Jobs) + 1),
		Queue:    r.set.Intern(r.Name(r.queue.Column, "default")),
		Priority: r.readPriority(),
	}
	if r.job.Present() {
		job.Name = strings.Clone(r.RowName(r.job.Column))
	}
	if r.Has(r.user.Column) {
		job.User = r.set.Intern(r.Name(r.user.Column, ""))
	}
	if r.known(r.estimate) {
		job.Estimate = r.length(r.estimate)
	}
	return job
}

func (r *jobReader) readPriority() int32 {
	if !r.known(r.priority) {
		return 0
	}
	text, levels := r.Text(r.priority.Column), r.priority.levels
	priority, named := levels[text]
	switch first, _ := utf8.DecodeRuneInString(text); {
	case named:
	case levels != nil || unicode.IsLetter(first):
		r.CheckCell(r.priority.Column, fmt.Errorf("give every name its priority, as in --map priority=%s:high=10/low=0", r.priority.Name))
	default:
		priority = int32(r.Int(r.priority.Column, math.MinInt32, math.MaxInt32))
	}
	return priority
}

func (r *jobReader) add(job sim.JobSpec, duration sim.Time) {
	if _, twice := r.set.FindJob(job.Name); twice && !r.role.Present() {
		r.Check(fmt.Errorf("there is already a job named %q; if a job has a row for each role, map role too", job.Name))
	}
	r.total = r.amounts(r.total[:0])
	var constraints *sim.Constraints
	if gpus, _ := r.total.Of(sim.GPU); r.known(r.model) && (gpus > 0 || !r.field(sim.GPU).Present()) {
		constraints = r.constraints()
	}
	if r.role.Present() || r.replicas.Present() {
		replicas := int32(r.IntOr(r.replicas.Column, 1, 1, limit.Replicas))
		template, err := r.set.Template(sim.Template{Requests: r.total, Constraints: constraints})
		r.Check(err)
		r.addRole(job, sim.RoleSpec{
			Name: r.set.Intern(r.Name(r.role.Column, "main")), Replicas: replicas, MinAvailable: replicas,
			Duration: duration, Template: template, Priority: job.Priority,
		})
		return
	}
	if job.CutOff {
		r.open = append(r.open, len(r.set.Jobs))
	}
	nodes := r.IntOr(r.nodes.Column, 0, 0, limit.Replicas)
	r.Check(r.set.AddGang(job, build.Gang{Total: r.total, Pods: nodes, Duration: duration, Constraints: constraints}))
}
