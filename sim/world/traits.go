package world

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Traits are what few traces say of a job. Jobs may share them.
type Traits struct {
	// Profile picks the job's rows among the speeds.
	Profile string
	// Attributes are for policies, and for grouping results. The engine reads none.
	Attributes map[string]string
	// After names the jobs that must complete first. The job is released Pause after the last
	// of them, but not before its submit time. Until then the scheduler does not see it.
	After []string
	Pause Time
}

// OwnTraits returns a copy of the job's traits, which are zero if it has none.
func (j *JobSpec) OwnTraits() Traits {
	if j.Traits == nil {
		return Traits{}
	}
	return *j.Traits
}

// Profile returns the job's [Traits.Profile].
func (j *JobSpec) Profile() string { return j.OwnTraits().Profile }

// Attributes returns the job's [Traits.Attributes].
func (j *JobSpec) Attributes() map[string]string { return j.OwnTraits().Attributes }

// After returns the job's [Traits.After].
func (j *JobSpec) After() []string { return j.OwnTraits().After }

// SetAfter changes [Traits.After] for this job alone.
func (j *JobSpec) SetAfter(names []string) {
	if !slices.Equal(names, j.After()) {
		j.Traits = new(j.OwnTraits())
		j.Traits.After = names
	}
}

// GPUs returns the thousandths of a GPU that the job has when as many of its pods run as can.
func (j *JobSpec) GPUs() (total int64) {
	for r := range j.Roles {
		each, _ := j.Roles[r].Template.Requests.Of(GPU)
		total += each * int64(j.Roles[r].AtOnce())
	}
	return total
}

// A DependsOn holds a role's pods back until other roles of its job have their minimum of pods
// running or finished, as a Volcano task's does.
type DependsOn struct {
	Roles []string
	// Any is set if one of them is enough.
	Any bool
}

func hasDependencies(jobs []JobSpec) bool {
	for i := range jobs {
		if len(jobs[i].After()) > 0 {
			return true
		}
	}
	return false
}

// Detach returns a part of a trace without its dependencies on the rest.
func Detach(jobs []JobSpec) []JobSpec {
	if !hasDependencies(jobs) {
		return jobs
	}
	jobs = slices.Clone(jobs)
	kept := make(map[string]bool, len(jobs))
	for i := range jobs {
		kept[jobs[i].Name] = true
	}
	for i := range jobs {
		jobs[i].SetAfter(slices.DeleteFunc(slices.Clone(jobs[i].After()), func(name string) bool { return !kept[name] }))
	}
	return jobs
}

// A DependencyError is an unknown name or a cycle, found at the job or role of some index.
type DependencyError struct {
	Index int
	error
}

// Dependents returns, by index, the jobs that name each job in their After, or nil if none does.
func Dependents(jobs []JobSpec) ([][]int32, *DependencyError) {
	if !hasDependencies(jobs) {
		return nil, nil
	}
	return invert("job", len(jobs), func(i int) (string, []string) { return jobs[i].Name, jobs[i].After() })
}

// CheckRoles finds a mistake in the roles' [DependsOn].
func CheckRoles(roles []RoleSpec) *DependencyError {
	for r := range roles {
		if roles[r].DependsOn != nil {
			_, err := invert("role", len(roles), func(i int) (string, []string) {
				if roles[i].DependsOn == nil {
					return roles[i].Name, nil
				}
				return roles[i].Name, roles[i].DependsOn.Roles
			})
			return err
		}
	}
	return nil
}

// invert turns what each item waits for into what waits for it.
func invert(noun string, items int, item func(int) (name string, after []string)) ([][]int32, *DependencyError) {
	index := make(map[string]int, items)
	for i := range items {
		name, _ := item(i)
		index[name] = i
	}
	dependents, lacks := make([][]int32, items), make([]int, items)
	var free []int32
	for i := range items {
		name, after := item(i)
		for _, other := range after {
			at, known := index[other]
			if !known {
				return nil, &DependencyError{i, fmt.Errorf("%s %q comes after %.80q, but there is no such %[1]s", noun, name, other)}
			}
			dependents[at] = append(dependents[at], int32(i))
		}
		if lacks[i] = len(after); len(after) == 0 {
			free = append(free, int32(i))
		}
	}
	for next := 0; next < len(free); next++ {
		for _, i := range dependents[free[next]] {
			if lacks[i]--; lacks[i] == 0 {
				free = append(free, i)
			}
		}
	}
	if len(free) == items {
		return dependents, nil
	}
	// Each item that is left waits for another that is, so a walk among them comes round.
	var path []string
	seen, at := map[int]int{}, slices.IndexFunc(lacks, func(n int) bool { return n > 0 })
	for seen[at] == 0 {
		name, after := item(at)
		path = append(path, fmt.Sprintf("%q", name))
		seen[at] = len(path)
		at = index[after[slices.IndexFunc(after, func(other string) bool { return lacks[index[other]] > 0 })]]
	}
	cycle := path[seen[at]-1:]
	if len(cycle) > 5 {
		cycle = append(cycle[:4], fmt.Sprint(len(cycle)-4, " more"))
	}
	return nil, &DependencyError{at, errors.New("the " + noun + "s wait for each other in a cycle: " + strings.Join(append(cycle, cycle[0]), " comes after "))}
}
