package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/hook"
	"github.com/scoria-sim/scoria/sim/world"
)

// A job that could never run is blamed on that, and not on whatever stops it first.

// NeverRuns returns what would keep the job waiting even if it had the fleet to itself.
func (d *Diagnoser) NeverRuns(job *cluster.Job) (world.Blocker, bool) {
	if blocker, never := d.neverGathers(job); never {
		return blocker, true
	}
	var short world.Blocker // why the nodes hold fewer pods than a role has
	possible, enough := 0, true
	for i := range job.Roles {
		role := &job.Roles[i]
		replicas, minimum := int(role.Spec.Replicas), 0
		if job.RoleMinimums() {
			minimum = int(role.Spec.MinAvailable)
		}
		if replicas < minimum && d.hooks.GangPhases {
			return world.Blocker{Cause: world.GangMinimum, Detail: fmt.Sprintf("it has %d of the %d pods that it needs of the role %s", replicas, minimum, role.Spec.Name)}, true
		}
		if role.Waiting() == 0 {
			possible += replicas
			continue
		}
		fit := d.fitWhenEmpty(job.FirstPod(role))
		if fit.pods == 0 && (job.Phase() != cluster.JobPending || role.Spec.MinAvailable > 0) {
			return fit.blocker, true
		}
		pods := min(replicas, fit.pods+role.Count(cluster.PodSucceeded))
		if role.Shape.BestEffort && fit.pods > 0 {
			pods = replicas // they count for the gang while they are pending
		}
		if pods < replicas {
			short = cmp.Or(short, fit.blocker)
		}
		possible, enough = possible+pods, enough && pods >= minimum
	}
	return short, possible == 0 || d.hooks.WholeGangs && !enough || (d.hooks.WholeGangs || job.Together()) && possible < int(job.Spec.MinAvailable)
}

// neverGathers looks at the job's roles together, where it starts only with its minimum of pods.
func (d *Diagnoser) neverGathers(job *cluster.Job) (world.Blocker, bool) {
	whole := d.hooks.WholeGangs && !job.Foreign()
	if !whole && !job.Together() || job.Count(cluster.PodSucceeded) > 0 {
		return world.Blocker{}, false
	}
	most, needed := int32(0), d.c.World.Vector(nil)
	for i := range job.Roles {
		role := &job.Roles[i]
		switch {
		case whole && role.Spec.DependsOn != nil && role.Count(cluster.PodLate) == int(role.Spec.Replicas) && job.Placed() == 0:
		case whole && role.Spec.Ordered:
			most += min(role.Spec.Replicas, 1)
		default:
			most += role.Spec.AtOnce()
		}
		if job.RoleMinimums() && !role.Shape.BestEffort && (whole || int(job.Spec.MinAvailable) == len(job.Pods)) {
			needed.Add(role.Shape.Requests, int64(role.Spec.MinAvailable))
		}
	}
	if most < job.Spec.MinAvailable {
		return world.Blocker{Cause: world.GangMinimum, Detail: fmt.Sprintf("it needs %d pods, but has only %d at a time", job.Spec.MinAvailable, most)}, true
	}
	if len(job.Roles) == 1 || slices.ContainsFunc(job.Roles, func(role cluster.Role) bool {
		return role.Spec.Replicas > 0 && d.fitWhenEmpty(job.FirstPod(&role)).pods < int(role.Spec.MinAvailable)
	}) {
		return world.Blocker{}, false // a role by itself says more
	}
	return world.Blocker{Cause: world.GangMinimum, Detail: "the nodes that suit it are too few, even when empty"}, !needed.Fits(d.fleet)
}

// An emptyFit is how many pods of one job and shape the empty fleet holds, and why no more.
type emptyFit struct {
	pods    int
	blocker world.Blocker
}

func (d *Diagnoser) fitWhenEmpty(pod *cluster.Pod) emptyFit {
	fit, known := d.emptyFleet[pod.Shape]
	if !known {
		fit = d.countWhenEmpty(pod)
		d.emptyFleet[pod.Shape] = fit
	}
	return fit
}

func (d *Diagnoser) countWhenEmpty(pod *cluster.Pod) (fit emptyFit) {
	shape, room, largest := pod.Shape, d.c.World.Vector(nil), d.c.World.Vector(nil)
	var large []*cluster.Node
	for _, node := range d.c.Nodes {
		copy(room, node.Capacity())
		room.Add(d.c.World.Vector(node.Spec.Reserved), -1)
		for r := range largest {
			largest[r] = max(largest[r], room[r])
		}
		switch pods := int(shape.Requests.Times(room, int64(shape.MostPerNode()))); {
		case pods == 0:
		case d.search.Suits(pod, node):
			fit.pods += pods
		default:
			large = append(large, node)
		}
	}
	switch r, short := shape.Requests.Exceeds(largest); {
	case fit.pods > 0 && shape.DistinctNodes:
		fit.blocker = world.Blocker{Cause: world.GangMinimum, Detail: "each pod needs a node of its own, and too few nodes suit it"}
	case fit.pods > 0:
		fit.blocker = world.Blocker{Cause: world.GangMinimum, Detail: "the nodes that suit it are too few, even when empty"}
	case len(large) > 0:
		fit.blocker = d.lastFilterAgainst(pod, large)
	case short:
		fit.blocker = world.Blocker{Cause: world.TooLarge, Detail: d.c.World.Resources[r]}
	default:
		fit.blocker = world.Blocker{Cause: world.TooLarge}
	}
	return fit
}

// lastFilterAgainst names the filter that rejects the last of the nodes to be left. If
// a selector leaves five nodes and those are tainted, it is the taint.
func (d *Diagnoser) lastFilterAgainst(pod *cluster.Pod, nodes []*cluster.Node) (blocker world.Blocker) {
	for _, f := range d.hooks.Filters {
		if f.Reads != hook.ReadsSpecs || !f.AppliesTo(pod.Shape) {
			continue
		}
		nodes = slices.DeleteFunc(nodes, func(node *cluster.Node) bool {
			reason := f.Check(pod, node)
			if reason != "" {
				blocker = world.Blocker{Cause: world.Constrained, Plugin: f.Plugin, Detail: reason}
			}
			return reason != ""
		})
	}
	return blocker
}

// lastingRefusal returns the refusal of a queue that could never have the job, if
// there is one, and otherwise the first refusal.
func (d *Diagnoser) lastingRefusal(job *cluster.Job, first hook.Refusal) hook.Refusal {
	for _, plugin := range d.hooks.Plugins {
		if plugin.Admit == nil {
			continue
		}
		if verdict := plugin.Admit(job); verdict.Vote < hook.Abstain && verdict.Queue != nil && d.neverHolds(verdict.Queue, job) {
			return hook.Refusal{Verdict: verdict, Plugin: plugin.Name}
		}
	}
	return first
}

func (d *Diagnoser) neverHolds(queue *cluster.Queue, job *cluster.Job) bool {
	return queue.Spec.Closed || slices.ContainsFunc(queue.Spec.Capability, func(limit world.Amount) bool {
		r, known := d.c.World.Resource(limit.Resource)
		return known && job.MinResources()[r] > limit.Value
	})
}
