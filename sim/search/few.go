package search

import (
	"slices"

	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/hook"
	"github.com/scoria-sim/scoria/sim/world"
)

// This file is for actions that know the answer for most nodes, and ask about the few others.

// A Nomination tells without a plan whether a pod passes the filters on its nominated node. The zero
// value is that of a pod with none, or with a filter that it cannot stand for.
type Nomination struct {
	Node       *cluster.Node
	countsPods bool
}

// NominationOf returns the pod's.
func (x *Search) NominationOf(pod *cluster.Pod) Nomination {
	n := Nomination{Node: pod.Nominated()}
	if n.Node == nil || pod.Shape.DistinctNodes && len(pod.Job.Pods) > 1 || !x.Suited(pod).Has(n.Node) {
		return Nomination{}
	}
	for _, f := range x.Filters() {
		if f.Reads != hook.ReadsSpecs && f.AppliesTo(pod.Shape) {
			if !f.CountsPods {
				return Nomination{}
			}
			n.countsPods = true
		}
	}
	return n
}

// Passes is true only of a pod that passes the filters on its nominated node, room aside.
func (n Nomination) Passes() bool {
	node := n.Node
	return node != nil && node.Present() && (!n.countsPods || node.Requested()[world.Pods] < node.Capacity()[world.Pods])
}

// ByTotalsAlone reports whether the first node with the highest total always wins, and no filter or
// term reads more of the cluster than a node's specs and totals.
func (x *Search) ByTotalsAlone() bool {
	shapes := x.c.World.Shapes
	return !x.options.RandomTies && !x.options.Samples && len(x.bestNode) == 0 &&
		!slices.ContainsFunc(x.Filters(), func(f *hook.NamedFilter) bool {
			return f.Reads != hook.ReadsSpecs && !f.CountsPods && slices.ContainsFunc(shapes, f.AppliesTo)
		}) &&
		!slices.ContainsFunc(x.Terms(), func(t *hook.NamedTerm) bool {
			return (t.Reads == hook.ReadsAnything || t.Reads == hook.ReadsUsage && t.Formula == nil) && slices.ContainsFunc(shapes, t.AppliesTo)
		})
}

// Separable reports whether a node's total for the pod does not depend on the other nodes.
func (x *Search) Separable(pod *cluster.Pod) bool { return x.rankingOf(pod).cacheable }

// An Offer is a node that can take a pod. The zero value is none.
type Offer struct {
	hook.Candidate
	// Now is set if the pod need not wait there for releasing pods.
	Now bool
}

// Beats reports whether a search prefers the offer to the other.
func (o Offer) Beats(other Offer) bool {
	switch {
	case o.Node == nil || other.Node == nil:
		return o.Node != nil
	case o.Now != other.Now:
		return o.Now
	default:
		return o.Total > other.Total || o.Total == other.Total && o.Node.Index < other.Node.Index
	}
}

// BestOf returns the best offer of some nodes, which it may overwrite, for a pod that is
// [Search.Separable]. It ignores the pod's nomination.
func (x *Search) BestOf(pod *cluster.Pod, nodes []*cluster.Node) (best Offer) {
	r := x.rankingOf(pod)
	nodes = slices.DeleteFunc(nodes, func(node *cluster.Node) bool { return !r.Feasible(pod, node) })
	for _, c := range x.rescore(r, pod, nodes) {
		if offer := (Offer{c, c.Node.HasRoomNow(pod.Shape)}); offer.Beats(best) {
			best = offer
		}
	}
	return best
}
