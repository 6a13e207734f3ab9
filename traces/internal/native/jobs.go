package native

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
	"github.com/scoria-sim/scoria/traces/internal/table"
)

// JobsHeader recognises jobs.csv, even with a column misspelt.
func JobsHeader() table.Signature {
	return table.Signature{Columns: []string{"job", "submit", "duration", "replicas", "min_available"}, Need: 2}
}

type jobReader struct {
	*table.Table
	set *build.Set

	job, submit, queue, user, priority, estimate        table.Column
	role, replicas, minAvailable, duration, preemptable table.Column
	selector, tolerations, recordedWait, cutOff         table.Column
	jobMinAvailable, distinctNodes, roleless            table.Column
	together, plainPods, delay, parallelism             table.Column
	sharedWork, afterRoles                              table.Column
	resources                                           []table.Column
	traits                                              *TraitColumns
	// dependent has where each role that depends on others was written, by job and role.
	dependent map[[2]int]input.Place

	firstJob    int // the jobs before it came from other files
	requests    sim.Amounts
	written     []byte                         // the row's cells that make its template
	templates   map[string]*sim.Template       // by those
	constraints map[[2]string]*sim.Constraints // by the cells as written
	repeats     int                            // the rows whose constraints were among those
	minimums    []jobMinimum
}

// A jobMinimum is a job's own minimum, which is set once all its roles are known.
type jobMinimum struct {
	at   input.Place
	job  int
	pods int32
}

// ReadJobs reads the rows of jobs.csv.
func ReadJobs(t *table.Table, set *build.Set) error {
	r := jobReader{
		Table: t, set: set, firstJob: len(set.Jobs), constraints: map[[2]string]*sim.Constraints{}, templates: map[string]*sim.Template{},
		job: t.Column("job"), submit: t.Column("submit"), duration: t.Column("duration"),
		queue: t.Column("queue"), user: t.Column("user"), priority: t.Column("priority"), estimate: t.Column("estimate"),
		role: t.Column("role"), replicas: t.Column("replicas"), minAvailable: t.Column("min_available"),
		resources: t.Resources(), selector: t.Column("node_selector"), tolerations: t.Column("tolerations"),
		preemptable: t.Column("preemptable"), recordedWait: t.Column("recorded_wait"), cutOff: t.Column("cut_off"),
		jobMinAvailable: t.Column("job_min_available"), distinctNodes: t.Column("distinct_nodes"), roleless: t.Column("roleless"),
		together: t.Column("together"), plainPods: t.Column("plain_pods"), delay: t.Column("delay"), parallelism: t.Column("parallelism"),
		sharedWork: t.Column("shared_work"), afterRoles: t.Column("after_roles"), dependent: map[[2]int]input.Place{},
		traits: NewTraitColumns(t, set, t.Column("profile"), t.Column("after"), t.Column("think_time")),
	}
	if err := t.CheckHeader(r.job, r.submit); err != nil {
		return err
	}
	if !r.duration.Present() && set.DefaultDuration == 0 {
		return t.Place().Errorf(`the header has no column "duration"; add one, or give --default-duration`)
	}
	t.OnComment = readGap
	set.ExpectJobs(t.ExpectedRows)
	for t.Next() {
		name := t.Name(r.job, "")
		index, known := set.FindJob(name)
		if known && index >= r.firstJob {
			r.extendJob(index)
		} else {
			index = len(set.Jobs)
			job := r.readJob(name)
			t.Check(set.AddJob(job, r.readRole(index, job.Priority)))
		}
		if t.Err() != nil {
			break
		}
		r.traits.Read(&set.Jobs[index])
		if t.Has(r.afterRoles) || t.Has(r.parallelism) {
			r.readOrder(index)
		}
		if t.Has(r.jobMinAvailable) {
			r.minimums = append(r.minimums, jobMinimum{t.Place(), index, int32(t.Int(r.jobMinAvailable, 0, limit.Replicas))})
		}
		t.Place().File.Used++
	}
	if t.Err() != nil {
		return t.Err()
	}
	return cmp.Or(r.checkRoles(), r.setMinimums())
}

// readOrder completes the latest role of a job whose pods do not all come at once.
func (r *jobReader) readOrder(index int) {
	job := &r.set.Jobs[index]
	if job.SharesWork && r.Has(r.parallelism) {
		r.CheckCell(r.parallelism, errors.New("pods that share their work all end together, so none can follow another"))
	}
	separator := ","
	if strings.Contains(r.Text(r.afterRoles), "|") {
		separator = "|"
	}
	if names := r.Names(r.afterRoles, separator); names != nil {
		last := len(job.Roles) - 1
		job.Roles[last].DependsOn, r.dependent[[2]int{index, last}] = &sim.DependsOn{Roles: names, Any: separator == "|"}, r.Place()
		if job.Roles[last].Delay > 0 {
			r.CheckCell(r.delay, errors.New("a role arrives after a delay or after other roles, but not both"))
		}
	}
}

func (r *jobReader) checkRoles() error {
	for j := r.firstJob; j < len(r.set.Jobs) && len(r.dependent) > 0; j++ {
		if mistake := world.CheckRoles(r.set.Jobs[j].Roles); mistake != nil {
			return r.dependent[[2]int{j, mistake.Index}].Wrap(mistake)
		}
	}
	return nil
}

func (r *jobReader) setMinimums() error {
	stated := map[int]bool{}
	for _, minimum := range r.minimums {
		job, pods := &r.set.Jobs[minimum.job], int32(0)
		if stated[minimum.job] {
			if minimum.pods != job.MinAvailable {
				return minimum.at.Errorf("job_min_available is %d, but %d in the earlier row of job %q", minimum.pods, job.MinAvailable, job.Name)
			}
			continue
		}
		for i := range job.Roles {
			pods += job.Roles[i].Replicas
		}
		if pods < max(minimum.pods, 1) {
			return minimum.at.Errorf("job %q needs at least %d replicas, and has %d", job.Name, max(minimum.pods, 1), pods)
		}
		job.MinAvailable, stated[minimum.job] = minimum.pods, true
	}
	return nil
}

func (r *jobReader) readJob(name string) sim.JobSpec {
	submit, isDate := r.Instant(r.submit)
	r.set.NoteInstant(r.Place(), submit, isDate)
	job := sim.JobSpec{
		Name:     name,
		Submit:   submit,
		Queue:    r.Name(r.queue, "default"),
		Priority: int32(r.IntOr(r.priority, 0, math.MinInt32, math.MaxInt32)),
	}
	if r.Has(r.user) {
		job.User = r.Name(r.user, "")
	}
	if r.Has(r.estimate) {
		job.Estimate = r.Duration(r.estimate)
	}
	if r.Has(r.recordedWait) {
		job.RecordedWait, job.HasRecordedWait = r.Duration(r.recordedWait), true
	}
	job.CutOff, job.DistinctNodes, job.SharesWork = r.Bool(r.cutOff), r.Bool(r.distinctNodes), r.Bool(r.sharedWork)
	job.Together, job.PlainPods = r.Bool(r.together), r.Bool(r.plainPods)
	return job
}

// extendJob adds the row to a job as a further role.
func (r *jobReader) extendJob(index int) {
	job := &r.set.Jobs[index]
	row := r.readJob(job.Name)
	r.Check(r.set.AddRole(index, r.readRole(index, job.Priority)))
	agree := func(c table.Column, same bool) {
		if !same {
			r.CheckCell(c, fmt.Errorf("expected the same as in the earlier row of job %q", job.Name))
		}
	}
	agree(r.submit, row.Submit == job.Submit)
	agree(r.queue, row.Queue == job.Queue)
	agree(r.user, row.User == job.User)
	agree(r.priority, row.Priority == job.Priority)
	agree(r.together, row.Together == job.Together)
	agree(r.sharedWork, row.SharesWork == job.SharesWork)
	agree(r.plainPods, row.PlainPods == job.PlainPods)
	agree(r.recordedWait, row.RecordedWait == job.RecordedWait)
	job.Estimate, job.CutOff = max(job.Estimate, row.Estimate), job.CutOff || row.CutOff
	job.DistinctNodes = job.DistinctNodes || row.DistinctNodes
}

func (r *jobReader) readRole(job int, priority int32) sim.RoleSpec {
	// A PodGroup may want more pods of a role than exist. Elsewhere that is a slip.
	mayLackPods, fewest := r.Has(r.jobMinAvailable), int64(1)
	if mayLackPods {
		fewest = 0
	}
	replicas := r.IntOr(r.replicas, 1, fewest, limit.Replicas)
	parallelism := r.IntOr(r.parallelism, 0, 1, limit.Replicas)
	minimum := r.IntOr(r.minAvailable, min(replicas, cmp.Or(parallelism, replicas)), 0, limit.Replicas)
	if minimum > replicas && !mayLackPods {
		r.CheckCell(r.minAvailable, fmt.Errorf("expected at most the role's replicas, which are %d", replicas))
	}
	var delay sim.Time
	if r.Has(r.delay) {
		delay = r.Duration(r.delay)
	}
	return sim.RoleSpec{
		Name:          r.Name(r.role, "main"),
		Replicas:      int32(replicas),
		MinAvailable:  int32(minimum),
		Duration:      r.readDuration(job),
		Delay:         delay,
		Parallelism:   int32(parallelism),
		Template:      r.readTemplate(),
		Priority:      priority,
		Unpreemptable: r.Has(r.preemptable) && !r.Bool(r.preemptable),
		Roleless:      r.Bool(r.roleless),
	}
}

func (r *jobReader) readDuration(job int) sim.Time {
	if r.Has(r.duration) {
		duration := r.Duration(r.duration)
		r.set.NoteDuration(r.Place(), duration)
		return duration
	}
	if r.set.DefaultDuration == 0 {
		r.CheckCell(r.duration, errors.New("fill it in, or give --default-duration"))
	}
	return r.set.AssumeDuration(r.Place(), job)
}

// mostTemplates keeps the cache of templates small in a trace where none repeats.
const mostTemplates = 1024

// readTemplate parses only what no earlier row has written in the same way.
func (r *jobReader) readTemplate() *sim.Template {
	r.written = r.AppendCells(r.AppendCells(r.written[:0], r.resources...), r.selector, r.tolerations)
	if template := r.templates[string(r.written)]; template != nil {
		return template
	}
	r.requests = r.Amounts(r.requests[:0], r.resources)
	template, err := r.set.Template(sim.Template{Requests: r.requests, Constraints: r.readConstraints()})
	r.Check(err)
	// Tiny memory is judged, and warned of, row by row.
	if len(r.templates) < mostTemplates && !slices.ContainsFunc(r.requests, cell.TinyMemory) {
		r.templates[string(r.written)] = template
	}
	return template
}

func (r *jobReader) readConstraints() *sim.Constraints {
	written := [2]string{r.Text(r.selector), r.Text(r.tolerations)}
	if written == [2]string{} {
		return nil
	}
	constraints, known := r.constraints[written]
	if known {
		r.repeats++
	} else {
		constraints = r.set.Constraints(sim.Constraints{
			NodeSelector: table.Parse(r.Table, r.selector, cell.Selector),
			Tolerations:  table.Parse(r.Table, r.tolerations, cell.Tolerations),
		})
		if len(r.constraints) < mostTemplates+r.repeats { // the cache grows only as it pays
			r.constraints[written] = constraints
		}
	}
	return constraints
}
