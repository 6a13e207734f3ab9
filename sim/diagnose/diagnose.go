// Package diagnose finds what keeps a job waiting, by trying it as the actions would.
//
// Invariant: a diagnosis happens between cycles, and leaves no trace.
package diagnose

import (
	"cmp"
	"slices"

	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/hook"
	"github.com/scoria-sim/scoria/sim/search"
	"github.com/scoria-sim/scoria/sim/world"
)

// A Diagnoser serves one run.
type Diagnoser struct {
	// Rejected is set if the actions keep nodes rejected for a whole attempt.
	Rejected *search.Rejected

	c      *cluster.State
	hooks  *hook.Set
	search *search.Search
	// onPlaced and onRemoved are the plugins' hooks, without the actions'.
	onPlaced, onRemoved []func(*cluster.Pod)
	held                []hold
	fleet               world.Vector // the capacity of all nodes, present or not
	emptyFleet          map[*world.Shape]emptyFit
}

// A hold is room that a pod took for a cycle without being bound.
type hold struct {
	pod  *cluster.Pod
	node *cluster.Node
}

// New must be called after the plugins are opened, and before the actions are.
func New(c *cluster.State, hooks *hook.Set, search *search.Search) *Diagnoser {
	fleet := c.World.Vector(nil)
	for _, node := range c.Nodes {
		fleet.Add(node.Capacity(), 1)
	}
	return &Diagnoser{fleet: fleet, c: c, hooks: hooks, search: search, onPlaced: c.OnPlaced, onRemoved: c.OnRemoved, emptyFleet: map[*world.Shape]emptyFit{}}
}

// NoteHolds is called after a cycle's last action. It keeps what is held, which the cycle's end lets go.
func (d *Diagnoser) NoteHolds() {
	d.held = d.held[:0]
	for _, e := range d.c.Earmarks() {
		d.held = append(d.held, hold{e.Pod, e.Node})
	}
	for _, pod := range d.c.Moved() {
		if pod.Held() {
			d.held = append(d.held, hold{pod, pod.Node()})
		}
	}
}

var lacksPods = world.Blocker{Cause: world.GangMinimum, Detail: "too few of its pods have been created yet"}

// Why returns what keeps a job waiting, and whether any pod of it waits.
func (d *Diagnoser) Why(job *cluster.Job) (blocker world.Blocker, waits bool) {
	if job.Waiting() == 0 {
		// The pods that it has are placed, so only those that are still to come can hold it up.
		if blocker, never := d.neverGathers(job); never && job.AwaitsPods() {
			return blocker, true
		}
		return lacksPods, job.AwaitsPods() && job.Together() || job.Count(cluster.PodLate) == len(job.Pods)
	}
	// An action would take the attempt for a change to the job.
	onPlaced, onRemoved := d.c.OnPlaced, d.c.OnRemoved
	d.c.OnPlaced, d.c.OnRemoved = d.onPlaced, d.onRemoved
	d.c.Rehearse(func() {
		blocker = d.attempt(job)
		if blocker.Cause == world.PassedOver && blocker.Detail != heldForNominee {
			blocker = d.whyPassedOver(job, blocker)
		}
	})
	d.c.OnPlaced, d.c.OnRemoved = onPlaced, onRemoved
	return blocker, true
}

// whyPassedOver looks for what keeps a job waiting that fits between cycles: a
// policy that says so, or the room that other jobs hold during each cycle.
func (d *Diagnoser) whyPassedOver(job *cluster.Job, unexplained world.Blocker) world.Blocker {
	for _, plugin := range d.hooks.Plugins {
		if plugin.HoldsBack == nil {
			continue
		}
		if reason := plugin.HoldsBack(job); reason != "" {
			return world.Blocker{Cause: world.PassedOver, Plugin: plugin.Name, Detail: reason}
		}
	}
	// The order in which they were first placed depends on which attempts were skipped.
	slices.SortFunc(d.held, func(a, b hold) int { return cmp.Or(a.pod.Job.Index-b.pod.Job.Index, cluster.ByName(a.pod, b.pod)) })
	d.held = slices.Compact(d.held)
	for i, h := range d.held {
		holder := h.pod.Job
		if holder == job || h.pod.Status() != cluster.PodPending { // it may have been dropped since
			continue
		}
		if (h.pod.Shape.BestEffort || h.node.HasRoom(h.pod.Shape)) && !h.pod.HasSiblingOn(h.node) {
			d.c.Place(h.pod, h.node)
		}
		if i+1 < len(d.held) && d.held[i+1].pod.Job == holder || d.attempt(job).Cause == world.PassedOver {
			continue
		}
		if holder.Overdue() {
			return world.Blocker{Cause: world.PassedOver, Detail: "room is held for the overdue job " + holder.Spec.Name}
		}
		return world.Blocker{Cause: world.PassedOver, Detail: "room is held for job " + holder.Spec.Name}
	}
	return unexplained
}

func blockerOf(r hook.Refusal, cause world.Cause) world.Blocker {
	blocker := world.Blocker{Cause: cause, Plugin: r.Plugin, Detail: r.Reason}
	if r.Queue != nil {
		blocker.Queue = r.Queue.Spec.Name
	}
	return blocker
}

// attempt tries the job as the actions would, and takes that back.
func (d *Diagnoser) attempt(job *cluster.Job) world.Blocker {
	defer d.c.Undo(d.c.Mark())
	d.Rejected.Reset()
	if blocker, never := d.NeverRuns(job); never {
		return blocker
	}
	if job.Phase() == cluster.JobPending {
		vote := d.c.Mark()
		refusal, refused := d.hooks.RefusesAdmission(job)
		d.c.Undo(vote)
		if refused {
			return blockerOf(d.lastingRefusal(job, refusal), world.NotAdmitted)
		}
		return world.Blocker{Cause: world.PassedOver, Detail: "no action admits it"}
	}
	if job.AwaitsPods() && d.hooks.WholeGangs && !job.Foreign() {
		return lacksPods
	}
	if !d.hooks.Valid(job) && !job.Foreign() {
		return world.Blocker{Cause: world.GangMinimum, Detail: "its evicted pods are not yet replaced"}
	}
	return d.tryPods(job)
}

// tryPods places the job's pods for as long as they fit, and returns what stops
// the first that does not.
func (d *Diagnoser) tryPods(job *cluster.Job) world.Blocker {
	plugin, overused := d.hooks.Overused(job.Queue)
	for placed, pod := range d.hooks.PendingPods(job, nil) {
		d.c.Deciding = pod
		if !pod.Shape.BestEffort && !job.Foreign() {
			if refusal, refused := d.hooks.RefusesAllocation(pod); refused {
				return blockerOf(refusal, world.QueueLimit)
			}
			if overused {
				return world.Blocker{Cause: world.QueueLimit, Plugin: plugin, Queue: job.Queue.Spec.Name, Detail: "overused"}
			}
		}
		node := d.search.Best(pod, d.Rejected)
		if node == nil {
			blocker := d.whyNoNode(pod)
			if placed > 0 && !d.hooks.Ready(job) && !job.Foreign() || job.Together() && job.Placed() > 0 && job.Occupying() < int(job.Spec.MinAvailable) {
				blocker.Cause = world.GangMinimum
			}
			return blocker
		}
		d.c.Place(pod, node)
	}
	if job.Count(cluster.PodPipelined) > 0 {
		return world.Blocker{Cause: world.NoRoom, Detail: "until evicted pods are gone"}
	}
	return world.Blocker{Cause: world.PassedOver}
}

const heldForNominee = "room is held for a nominated pod"

func (d *Diagnoser) whyNoNode(pod *cluster.Pod) world.Blocker {
	p, requests := d.search.PlainPlan(pod), pod.Shape.Requests
	p.Prepare(pod)
	rejected := d.search.RejectedFor(d.Rejected, p, pod)
	if slices.ContainsFunc(d.c.Nodes, func(node *cluster.Node) bool { return rejected.Has(node) && p.Feasible(pod, node) }) {
		return world.Blocker{Cause: world.Constrained, Detail: rejected.Reason}
	}
	// Only a search with rules of its own passes over such nodes.
	if slices.ContainsFunc(d.c.Nodes, func(node *cluster.Node) bool { return p.Feasible(pod, node) }) {
		return world.Blocker{Cause: world.PassedOver, Detail: heldForNominee}
	}
	if slices.ContainsFunc(d.c.Releasing, func(node *cluster.Node) bool { return node.HasRoom(pod.Shape) && p.Passes(pod, node) }) {
		return world.Blocker{Cause: world.NoRoom, Detail: "until evicted pods are gone"}
	}
	free, shortages := d.c.World.Vector(nil), d.c.World.Vector(nil)
	gpu, _ := d.c.World.Resource(world.GPU)
	crowded := false
	for _, node := range d.c.Nodes {
		if !node.Present() {
			continue
		}
		if pod.HasSiblingOn(node) {
			crowded = crowded || requests.Fits(node.Free())
			continue
		}
		if !node.FitsDevices(pod.Shape) && requests.Fits(node.Free()) {
			shortages[gpu]++
		} else if pod.Shape.BestEffort || requests.Fits(node.Free()) {
			if filter, reason := p.Rejects(pod, node); filter != nil {
				return world.Blocker{Cause: world.Constrained, Plugin: filter.Plugin, Detail: reason}
			}
		}
		free.Add(node.Free(), 1)
		for r, amount := range requests {
			if amount > node.Free()[r] && requests.Fits(node.Capacity()) {
				shortages[r]++
			}
		}
	}
	if crowded {
		return world.Blocker{Cause: world.Constrained, Detail: "each pod needs a node of its own"}
	}
	if r, short := requests.Exceeds(free); short {
		return world.Blocker{Cause: world.NoRoom, Detail: d.c.World.Resources[r]}
	}
	return world.Blocker{Cause: world.Fragmented, Detail: d.c.World.Resources[slices.Index(shortages, slices.Max(shortages))]}
}
