package build

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/pages"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// ExpectJobs makes room for about so many more jobs.
func (s *Set) ExpectJobs(count int) {
	// The count is a guess, so a wild one must not take the memory.
	room := min(count+count/16, 2<<20)
	s.Jobs = slices.Grow(s.Jobs, room)
	if len(s.roles.free) < room/2 {
		s.roles.free = make([]sim.RoleSpec, room)
	}
}

// prepareAhead has another core fault in the memory of the stretch of jobs after the one that begins.
func (s *Set) prepareAhead() {
	const stretch = 2048
	if len(s.Jobs)%stretch != 0 || len(s.Jobs)+stretch > cap(s.Jobs) || len(s.roles.free) < stretch {
		return
	}
	jobs, roles := s.Jobs[len(s.Jobs)+stretch:cap(s.Jobs)], s.roles.free[stretch:]
	go func() {
		pages.Prepare(list.First(jobs, stretch))
		pages.Prepare(list.First(roles, stretch))
	}()
}

// FindJob returns the index in Jobs of the job of the given name.
func (s *Set) FindJob(name string) (int, bool) {
	last := len(s.Jobs) - 1
	if last >= 0 && s.Jobs[last].Name == name {
		return last, true
	}
	if s.jobIndex == nil {
		// Most traces number their jobs, and a name past all others is new.
		if last < 0 || cmp.Or(len(name)-len(s.Jobs[last].Name), strings.Compare(name, s.Jobs[last].Name)) > 0 {
			return 0, false
		}
		s.jobIndex = make(map[string]int32, cap(s.Jobs))
		for i := range s.Jobs {
			s.jobIndex[s.Jobs[i].Name] = int32(i)
		}
	}
	i, known := s.jobIndex[name]
	return int(i), known
}

// AddJob adds a job with its first role, as [Set.AddRole] does.
func (s *Set) AddJob(job sim.JobSpec, role sim.RoleSpec) error {
	if _, twice := s.FindJob(job.Name); twice {
		return fmt.Errorf("there is already a job named %q", job.Name)
	}
	job.Name = s.keep(job.Name)
	if s.jobIndex != nil {
		s.jobIndex[job.Name] = int32(len(s.Jobs))
	}
	if len(s.Jobs) == cap(s.Jobs) {
		s.Jobs = slices.Grow(s.Jobs, len(s.Jobs)) // append's own growth would copy far more
	}
	s.prepareAhead()
	job.Queue = s.Intern(cmp.Or(job.Queue, "default"))
	if job.User != "" {
		job.User = s.Intern(job.User)
	}
	s.Jobs = append(s.Jobs, job)
	if job.MinResources != nil {
		if err := s.noteResources(*job.MinResources); err != nil {
			return err
		}
	}
	return s.AddRole(len(s.Jobs)-1, role)
}

// keep copies a name, which would otherwise keep all the text around it in memory.
func (s *Set) keep(name string) string {
	if s.kept.Cap()-s.kept.Len() < len(name) {
		s.kept.Reset()
		s.kept.Grow(16 << 10)
	}
	s.kept.WriteString(name)
	return s.kept.String()[s.kept.Len()-len(name):]
}

// AddRole adds a role to the job of the given index, and its minimum to the job's.
func (s *Set) AddRole(index int, role sim.RoleSpec) error {
	job := &s.Jobs[index]
	pods := int(role.Replicas)
	for i := range job.Roles {
		if job.Roles[i].Name == role.Name {
			return fmt.Errorf("there is already a job named %q with the role %q", job.Name, role.Name)
		}
		pods += int(job.Roles[i].Replicas)
	}
	s.pods += int(role.Replicas)
	if role.Template != nil { // it is nil in a row that has an error already
		s.asked += float64(total(role.Template.Requests) * float64(role.Replicas))
	}
	switch {
	case len(job.Roles) == limit.Roles:
		return fmt.Errorf("a job may have at most %d roles", limit.Roles)
	case pods > limit.Replicas:
		return fmt.Errorf("a job may have at most %d pods", limit.Replicas)
	case s.pods > limit.Pods:
		return limit.ErrPods
	case s.asked > limit.Total:
		return errors.New("the pods' requests add up to more than Scoria can count; check their units")
	case job.Roles == nil:
		job.Roles = s.roles.clone(role)
	default:
		job.Roles = append(job.Roles, role)
	}
	job.MinAvailable += role.MinAvailable
	return nil
}

// AssumeDuration returns the default duration for a pod of the job of the given
// index, which is len(s.Jobs) for the next to be added. The job gets one gap.
func (s *Set) AssumeDuration(at input.Place, job int) sim.Time {
	if job >= len(s.assumed) {
		s.assumed = append(s.assumed, make([]bool, job+1-len(s.assumed))...)
	}
	if !s.assumed[job] && !s.IgnoreTimes {
		at.NoteGap(input.Assumed, "--default-duration", "Supply a trace that has their run times.")
	}
	s.assumed[job] = true
	return s.DefaultDuration
}
