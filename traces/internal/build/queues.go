package build

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// AddQueue adds a queue. Its parent may come later.
func (s *Set) AddQueue(at input.Place, queue sim.QueueSpec) error {
	if first, twice := s.queuePlaces[queue.Name]; twice {
		return fmt.Errorf("there is already a queue of this name, at %v", first)
	}
	if len(s.Queues) == limit.Queues {
		return limit.ErrQueues
	}
	s.queuePlaces[queue.Name] = at
	s.Queues = append(s.Queues, queue)
	return s.noteResources(slices.Concat(queue.Capability, queue.Guarantee, queue.Deserved))
}

// NoteParent records where a queue names its parent.
func (s *Set) NoteParent(queue string, at input.Place) { s.parentPlaces[queue] = at }

func (s *Set) checkAncestry() error {
	parents := map[string]string{"root": "", "default": ""}
	for _, queue := range s.Queues {
		parents[queue.Name] = queue.Parent
	}
	// Each queue is marked by the first walk that passes it, so none is passed twice.
	walks := map[string]int{}
	for i, queue := range s.Queues {
		for name := queue.Name; name != "" && walks[name] == 0; name = parents[name] {
			walks[name] = i + 1
			parent, at := parents[name], cmp.Or(s.parentPlaces[name], s.queuePlaces[name])
			if _, defined := parents[parent]; parent != "" && !defined {
				return at.Errorf("queue %q has the parent %q, which is not defined%s",
					name, parent, suggest(parent, slices.Sorted(maps.Keys(parents))))
			}
			if walks[parent] == i+1 {
				return at.Errorf("queue %q has the parent %q, which makes a cycle", name, parent)
			}
		}
	}
	return nil
}

// warnOfUndefinedQueues speaks only if some queues are defined, since then a
// name that is not among them may be a slip.
func (s *Set) warnOfUndefinedQueues() {
	// Slurm's scheduler speaks of accounts itself.
	if len(s.Queues) == 0 || s.Queues[0].Account != nil {
		return
	}
	undefined := map[string]bool{}
	for i := range s.Jobs {
		name := s.Jobs[i].Queue
		if _, defined := s.queuePlaces[name]; !defined && name != "default" && name != sim.NoQueue {
			undefined[name] = true
		}
	}
	switch names := slices.Sorted(maps.Keys(undefined)); len(names) {
	case 0:
	case 1:
		s.Warnings = append(s.Warnings, fmt.Sprintf("no file defines the queue %q, so it has weight 1%s",
			names[0], suggest(names[0], slices.Sorted(maps.Keys(s.queuePlaces)))))
	default:
		s.Warnings = append(s.Warnings, fmt.Sprintf("no file defines %d queues, such as %q and %q, so they have weight 1",
			len(names), names[0], names[1]))
	}
}

// Volcano is the schedulerName of Volcano's pods.
const Volcano = "volcano"

// setApartOtherSchedulers takes the jobs that name another scheduler out of their queues, if the
// trace has Volcano's too. If it has none, they are all for the scheduler that is simulated.
func (s *Set) setApartOtherSchedulers() {
	isOwn := func(role sim.RoleSpec) bool {
		c := role.Template.Constraints
		return c == nil || c.Scheduler == "" || c.Scheduler == Volcano
	}
	named := false
	for _, c := range s.constraints {
		named = named || c.Scheduler != ""
	}
	if !named || !slices.ContainsFunc(s.Jobs, func(job sim.JobSpec) bool { return slices.ContainsFunc(job.Roles, isOwn) }) {
		return
	}
	for i := range s.Jobs {
		if job := &s.Jobs[i]; !slices.ContainsFunc(job.Roles, isOwn) {
			job.Queue = sim.NoQueue
		}
	}
}
