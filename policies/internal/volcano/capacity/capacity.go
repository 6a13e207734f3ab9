// Package capacity is Volcano's capacity plugin, flat and with a hierarchy.
package capacity

import (
	"cmp"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/internal/volcano/quota"
	"github.com/scoria-sim/scoria/sim"
)

const levelKey = "ancestorReclaimLevel"

// Plugin declares the plugin.
func Plugin() policies.Plugin {
	return policies.Plugin{
		Name:    "capacity",
		Summary: "gives each queue what it is said to deserve, and lends the rest",
		Arguments: []policies.Argument{
			{Name: levelKey},
			{Name: "capacity.DynamicResourceAllocationEnable", Kind: policies.Bool, Default: "true"},
			{Name: "capacity.DRAConsumableCapacityEnable", Kind: policies.Bool, Default: "true"},
		},
		New: func(args policies.Arguments) (func(*sim.Session) sim.Hooks, error) {
			nested, levels := args.Bool("enableHierarchy"), args.Int(levelKey)
			return func(s *sim.Session) sim.Hooks { return open(s, nested, levels) }, nil
		},
	}
}

type plugin struct {
	s *sim.Session
	*tree
	// levels is how many of a queue's ancestors have a say in reclaiming.
	levels   int
	admitted *quota.Admissions
	room     sim.Vector
	ordered  []*sim.Pod
}

func open(s *sim.Session, nested bool, levels int) sim.Hooks {
	p := &plugin{s: s, tree: newTree(s, nested), levels: levels, admitted: quota.NewAdmissions(s), room: s.World().Vector(nil)}
	hooks := sim.Hooks{
		BeginCycle:  p.beginCycle,
		Placed:      func(pod *sim.Pod) { p.count(pod, 1) },
		Removed:     func(pod *sim.Pod) { p.count(pod, -1) },
		QueueOrder:  p.order,
		Admit:       p.admit,
		Allocatable: p.allocatable,
		Preemptive:  p.preemptive,
		Reclaimable: p.reclaimable,
		Promises: sim.Promises{
			Local:         true,
			Steady:        true,
			ByQueueTotals: true,
			// With a hierarchy, the order can go round in a circle.
			LocalQueueOrder: !nested,
			AdmitRoom:       p.lowest(p.admitRoom),
			AllocateRoom:    p.lowest(p.allocateRoom),
		},
	}
	if nested {
		hooks.VictimQueueOrder = func(a, b, evictor *sim.Queue) int {
			return cmp.Compare(p.of(b).kinship(p.of(evictor)), p.of(a).kinship(p.of(evictor)))
		}
	}
	return hooks
}

// order compares the two branches of the tree that lead to the queues.
func (p *plugin) order(a, b *sim.Queue) int {
	left, right := p.of(a), p.of(b)
	switch {
	case left.priority != right.priority:
		return cmp.Compare(right.priority, left.priority)
	case left.parent == right.parent:
	case left.parent != nil && right.parent != nil && left.parent.parent == right.parent.parent:
		left, right = left.parent, right.parent
	default:
		depth := left.kinship(right) + 1
		left, right = left.branchAt(depth), right.branchAt(depth)
	}
	switch ours, theirs := left.share(), right.share(); {
	case ours < theirs, ours == theirs && left.entitled && !right.entitled:
		return -1
	case ours > theirs, right.entitled && !left.entitled:
		return 1
	default:
		return 0
	}
}

func (p *plugin) admitRoom(a *account) sim.Vector {
	admitted := p.admitted.Of(a.queue)
	for r := range p.room {
		p.room[r] = a.limit[r] - a.allocated[r] - a.reserved[r] - admitted[r]
	}
	return p.room
}

func (p *plugin) allocateRoom(a *account) sim.Vector {
	copy(p.room, a.limit)
	p.room.Add(a.allocated, -1)
	return p.room
}

// lowest turns the room at one level into the least over all levels.
func (p *plugin) lowest(roomAt func(*account) sim.Vector) func(*sim.Queue, sim.Vector) {
	return func(queue *sim.Queue, room sim.Vector) {
		for a := p.of(queue); a != nil; a = a.parent {
			quota.Lower(room, roomAt(a))
		}
		if p.misplaced != nil {
			clear(room)
		}
	}
}

// judge refuses what does not fit at some level, from the queue up to the root.
func (p *plugin) judge(queue *sim.Queue, asked sim.Vector, roomAt func(*account) sim.Vector) sim.Verdict {
	if p.misplaced != nil {
		return sim.Verdict{Vote: sim.Refuse, Reason: "a queue that has children has a job too", Queue: p.misplaced}
	}
	if queue.Spec.Closed {
		return quota.Closed(queue)
	}
	for a := p.of(queue); a != nil; a = a.parent {
		if verdict := quota.Judge(p.s.World(), asked, roomAt(a), a.queue); verdict.Vote == sim.Refuse {
			return verdict
		}
	}
	return sim.Verdict{Vote: sim.Permit}
}

func (p *plugin) admit(job *sim.Job) sim.Verdict {
	verdict := p.judge(job.Queue, job.MinResources(), p.admitRoom)
	for a := p.of(job.Queue); a != nil && verdict.Vote == sim.Permit; a = a.parent {
		p.admitted.Add(a.queue, job)
	}
	return verdict
}

func (p *plugin) allocatable(pod *sim.Pod) sim.Verdict {
	return p.judge(pod.Job.Queue, pod.Shape.Requests, p.allocateRoom)
}
