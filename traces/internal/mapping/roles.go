package mapping

import (
	"fmt"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/table"
)

// startsTogether is how far apart the roles of one gang may have started.
const startsTogether = sim.Minute

// roleRows is what a table with a row for each role has told of its jobs.
type roleRows struct {
	// firstJob is the first of this file. Those before it came from others.
	firstJob  int
	staggered map[int]bool
	cutOff    []cutOffRole
}

type cutOffRole struct {
	job, role int
	start     sim.Time
}

// indexOf returns the index that the row's job has, or will have once it is added.
func (r *jobReader) indexOf(name string) int {
	if r.role.Present() {
		if index, known := r.set.FindJob(name); known && index >= r.firstJob {
			return index
		}
	}
	return len(r.set.Jobs)
}

// addRole adds a row whose resources are each pod's, as a job or as a further role of one.
func (r *jobReader) addRole(row sim.JobSpec, role sim.RoleSpec) {
	index := r.indexOf(row.Name)
	if index == len(r.set.Jobs) {
		r.Check(r.set.AddJob(row, role))
	} else {
		r.merge(index, row)
		r.Check(r.set.AddRole(index, role))
	}
	if row.CutOff && r.Err() == nil {
		r.cutOff = append(r.cutOff, cutOffRole{index, len(r.set.Jobs[index].Roles) - 1, row.Submit + row.RecordedWait})
	}
}

// merge makes a job arrive with the first of its roles, and start with the first.
func (r *jobReader) merge(index int, row sim.JobSpec) {
	job := &r.set.Jobs[index]
	agree := func(c table.Column, same bool) {
		if !same {
			r.CheckCell(c, fmt.Errorf("expected the same as in the earlier row of job %q", job.Name))
		}
	}
	agree(r.queue.Column, row.Queue == job.Queue)
	agree(r.user.Column, row.User == job.User)
	agree(r.priority.Column, row.Priority == job.Priority)
	start, rowStart := job.Submit+job.RecordedWait, row.Submit+row.RecordedWait
	if max(start-rowStart, rowStart-start) > startsTogether && !r.staggered[index] {
		r.staggered[index] = true
		r.Place().NoteGap(input.Unmodelled, "roles of a job that start at different times", "")
	}
	job.Submit = min(job.Submit, row.Submit)
	if job.HasRecordedWait {
		job.RecordedWait = min(start, rowStart) - job.Submit
	}
	job.Estimate, job.CutOff = max(job.Estimate, row.Estimate), job.CutOff || row.CutOff
}

// endRoles makes the roles that are cut off run to the end of the record.
func (r *jobReader) endRoles() {
	for _, open := range r.cutOff {
		r.set.Jobs[open.job].Roles[open.role].Duration = r.latest - open.start
	}
}
