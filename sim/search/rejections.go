package search

import (
	"slices"

	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/hook"
)

// Rejected has the nodes that searches have rejected for one job's pods. Each stays rejected for
// the other pods of the role, unless that is Roleless. This is no shortcut: it changes the
// decisions on pods with a filter that reads anything, and on no others.
type Rejected struct {
	// Reason is what a decision says of such a node.
	Reason string
	resets int64
	// byRole has, for each role's index and node, 1 + the resets before it was last rejected.
	byRole map[int][]int64
}

// Reset empties it, for an attempt on another job. It may be nil.
func (r *Rejected) Reset() {
	if r != nil {
		r.resets++
	}
}

// RejectedNodes is the part of a [Rejected] that bears on one pod. The zero value keeps nothing.
type RejectedNodes struct {
	Reason string
	stamp  int64
	stamps []int64
}

// RejectedFor returns the part for a pod and its plan. r may be nil.
func (x *Search) RejectedFor(r *Rejected, p *Plan, pod *cluster.Pod) RejectedNodes {
	if r == nil || pod.Role.Spec.Roleless || !slices.ContainsFunc(p.filters, func(f *hook.NamedFilter) bool { return f.Reads == hook.ReadsAnything }) {
		return RejectedNodes{}
	}
	if r.byRole == nil {
		r.byRole = map[int][]int64{}
	}
	if r.byRole[pod.Role.Index] == nil {
		r.byRole[pod.Role.Index] = make([]int64, len(x.c.Nodes))
	}
	return RejectedNodes{r.Reason, r.resets + 1, r.byRole[pod.Role.Index]}
}

// Has reports whether the node was rejected.
func (r RejectedNodes) Has(node *cluster.Node) bool {
	return r.stamps != nil && r.stamps[node.Index] == r.stamp
}

func (r RejectedNodes) add(node *cluster.Node) {
	if r.stamps != nil {
		r.stamps[node.Index] = r.stamp
	}
}
