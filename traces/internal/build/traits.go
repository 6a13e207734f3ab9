package build

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
	"github.com/scoria-sim/scoria/traces/internal/input"
)

// mostShared keeps attributes that are each job's own from being kept twice.
const mostShared = 10_000

// traits is what a set keeps of the jobs' profiles, attributes and dependencies.
type traits struct {
	shared map[string]*sim.Traits
	// dependents has where each job that comes after others was written, and absent the jobs that were skipped.
	dependents map[string]input.Place
	absent     map[string]bool
	// found has the attributes for which some file has a column.
	found map[string]bool
}

// Traits returns those of the named job, or nil if they say nothing. Like jobs share them.
func (s *Set) Traits(at input.Place, job string, t sim.Traits) *sim.Traits {
	switch {
	case len(t.After) > 0:
		s.dependents[job] = cmp.Or(s.dependents[job], at)
		return new(t)
	case t.Profile == "" && len(t.Attributes) == 0:
		return nil
	}
	key := t.Profile
	if len(t.Attributes) > 0 {
		encoded, _ := json.Marshal(t.Attributes) // strings always encode, and in order of key
		key += "\n" + string(encoded)
	}
	shared := s.shared[key]
	if shared == nil {
		shared = &sim.Traits{Profile: t.Profile, Attributes: t.Attributes}
		if len(s.shared) < mostShared {
			s.shared[key] = shared
		}
	}
	return shared
}

// NoteAbsent records that a trace has the named job, but that it is not replayed. Jobs that come after it need not wait.
func (s *Set) NoteAbsent(job string) { s.absent[job] = true }

// NoteAttribute records that a file has the column of an attribute.
func (s *Set) NoteAttribute(name string) { s.found[name] = true }

func (s *Set) checkTraits() error {
	for _, name := range s.Attributes {
		if !s.found[name] && len(s.Jobs) > 0 {
			return fmt.Errorf("--attribute %.80q: the trace has no such column, or is not jobs.csv or a mapped table", name)
		}
	}
	if len(s.dependents) == 0 {
		return nil
	}
	for i := range s.Jobs {
		if job := &s.Jobs[i]; slices.ContainsFunc(job.After(), s.isAbsent) {
			if job.SetAfter(slices.DeleteFunc(slices.Clone(job.After()), s.isAbsent)); len(job.After()) == 0 {
				job.Traits = s.Traits(input.Place{}, job.Name, *job.Traits)
			}
			s.dependents[job.Name].NoteGap(input.Unmodelled, "waiting for a job that is not replayed", "")
		}
	}
	if _, mistake := world.Dependents(s.Jobs); mistake != nil {
		return s.dependents[s.Jobs[mistake.Index].Name].Wrap(mistake)
	}
	return nil
}

func (s *Set) isAbsent(job string) bool {
	if !s.absent[job] {
		return false
	}
	_, replayed := s.FindJob(job)
	return !replayed
}

// followRenames has the dependencies name jobs by their new names.
func followRenames(jobs []sim.JobSpec, renamed map[string]string) {
	for i := 0; len(renamed) > 0 && i < len(jobs); i++ {
		for k, name := range jobs[i].After() {
			if now, changed := renamed[name]; changed {
				jobs[i].Traits.After[k] = now
			}
		}
	}
}
