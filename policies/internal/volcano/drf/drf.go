// Package drf is Volcano's dominant resource fairness plugin.
package drf

import (
	"cmp"
	"math"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
)

// Plugin declares the plugin.
func Plugin() policies.Plugin {
	return policies.Plugin{
		Name:    "drf",
		Summary: "puts the job with the lowest dominant share of the fleet first",
		New: func(args policies.Arguments) (func(*sim.Session) sim.Hooks, error) {
			nested := args.Bool("enableHierarchy")
			return func(s *sim.Session) sim.Hooks { return open(s, nested) }, nil
		},
	}
}

// shareSlack is how close two shares are when Volcano takes them as equal.
const shareSlack = 0.000001

// A share is the highest fraction of any resource of the fleet, with that resource.
type share struct {
	value    float64
	dominant sim.Resource
}

type plugin struct {
	s       *sim.Session
	scratch sim.Vector
}

func open(s *sim.Session, nested bool) sim.Hooks {
	p := &plugin{s: s, scratch: s.World().Vector(nil)}
	hooks := sim.Hooks{
		JobOrder: func(a, b *sim.Job) int {
			return cmp.Compare(p.shareOf(a.Allocated()).value, p.shareOf(b.Allocated()).value)
		},
		Preemptable: p.preemptable,
		Promises:    sim.Promises{Steady: !nested, Local: !nested, LocalJobOrder: true},
	}
	if nested {
		h := newHierarchy(s)
		hooks.QueueOrder, hooks.Reclaimable = h.order, h.reclaimable
		hooks.Placed = func(pod *sim.Pod) { h.moved(pod, 1) }
		hooks.Removed = func(pod *sim.Pod) { h.moved(pod, -1) }
	}
	return hooks
}

func (p *plugin) shareOf(allocated sim.Vector) (sh share) {
	if allocated[sim.Pods] > 0 {
		sh.value, sh.dominant = allocated.DominantShare(p.s.Capacity())
	}
	return sh
}

// preemptable offers the pods whose jobs would still have as much as the preemptor's.
func (p *plugin) preemptable(pod *sim.Pod, candidates, victims []*sim.Pod) []*sim.Pod {
	copy(p.scratch, pod.Job.Allocated())
	p.scratch.Add(pod.Shape.Requests, 1)
	ours := p.shareOf(p.scratch).value
	for i, candidate := range candidates {
		// Volcano takes away each earlier candidate of the job, offered or not.
		copy(p.scratch, candidate.Job.Allocated())
		for _, earlier := range candidates[:i+1] {
			if earlier.Job == candidate.Job {
				p.scratch.Add(earlier.Shape.Requests, -1)
			}
		}
		if theirs := p.shareOf(p.scratch).value; ours < theirs || math.Abs(ours-theirs) <= shareSlack {
			victims = append(victims, candidate)
		}
	}
	return victims
}
