package schedule

import (
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/policies/internal/kube/plugin"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/hook"
)

// The search finds a pod's node. What follows asks the filters in the profile's order, where it
// matters which of them fails first, or the cluster is to be taken with pods added or removed.

// rules are the filters for some shapes of one class.
type rules struct {
	profile *Profile
	checks  []check
	// static is set if room is checked last, and the others read only specs.
	static bool
	// rejectors then has the plugins that reject a pod for which no node has room, as of the fleet's epoch.
	rejectors  plugins
	fleetEpoch int64
}

// A check is a filter or, if that is nil, the test for room.
type check struct {
	filter *hook.NamedFilter
	label  string
	plugin plugins
}

func (a *action) rulesFor(shape *sim.Shape) *rules {
	r := &rules{profile: &a.Profiles[ProfileOf(a.Profiles, shape.Constraints)]}
	for _, listed := range r.profile.Filters {
		if listed.Name == plugin.Fit {
			r.checks = append(r.checks, check{nil, listed.Label, byFit})
		}
		for _, f := range a.parts.Hooks.Filters {
			if f.Plugin == listed.Label && !f.CountsPods && f.AppliesTo(shape) {
				r.checks = append(r.checks, check{f, listed.Label, pluginNamed(listed.Name)})
			}
		}
	}
	for _, f := range a.parts.Hooks.Filters {
		if f.Plugin == sim.SpeedsPlugin && f.AppliesTo(shape) {
			r.checks = append(r.checks, check{f, f.Plugin, byOther})
		}
	}
	if !slices.ContainsFunc(r.checks, func(c check) bool { return c.filter == nil }) {
		r.checks = append(r.checks, check{nil, plugin.Fit, byFit}) // the engine overfills no node
	}
	known := &a.kinds.byClass[shape.Class]
	if *known == nil || !slices.Equal((*known).checks, r.checks) {
		r.static = slices.IndexFunc(r.checks, func(c check) bool { return c.filter == nil || c.filter.Reads != sim.ReadsSpecs }) == len(r.checks)-1
		*known = r
	}
	return *known
}

// A fault is the first check that a node fails. The zero value is none.
type fault struct {
	*check
	// reason is "" for a lack of room.
	reason string
}

func (a *action) firstFault(k *kind, pod *sim.Pod, node *sim.Node) fault {
	for i := range k.checks {
		c := &k.checks[i]
		if c.filter == nil {
			if !node.HasRoomNow(pod.Shape) {
				return fault{c, ""}
			}
			if pod.HasSiblingOn(node) {
				return fault{c, cluster.SiblingOnNode}
			}
			continue
		}
		if c.filter.Reads == sim.ReadsAnything && a.prepared != pod {
			a.prepare(k, pod)
		}
		if reason := c.filter.Check(pod, node); reason != "" {
			return fault{c, reason}
		}
	}
	return fault{}
}

func (a *action) prepare(k *kind, pod *sim.Pod) {
	a.prepared = pod
	for _, c := range k.checks {
		if c.filter != nil && c.filter.Prepare != nil {
			c.filter.Prepare(pod)
		}
	}
}

// suppose takes a pod to be on a node or, with a sign of −1, off it.
func (a *action) suppose(pod *sim.Pod, node *sim.Node, sign int64) {
	a.parts.Cluster.Suppose(pod, node, sign)
	a.prepared = nil
}

// judge filters a node, first with the pods that are nominated to it and do not rank lower.
func (a *action) judge(k *kind, pod *sim.Pod, node *sim.Node) fault {
	counts := func(other *sim.Pod) bool { return holdsAgainst(other, pod) }
	if nominees := a.nominees[node.Index]; slices.ContainsFunc(nominees, counts) {
		for _, other := range nominees {
			if counts(other) {
				a.suppose(other, node, 1)
			}
		}
		f := a.firstFault(k, pod, node)
		for _, other := range nominees {
			if counts(other) {
				a.suppose(other, node, -1)
			}
		}
		if f.check != nil {
			return f
		}
	}
	return a.firstFault(k, pod, node)
}

// resolvable reports whether evictions might mend the fault.
func (f fault) resolvable(shape *sim.Shape, node *sim.Node) bool {
	if f.check == nil {
		return false
	}
	if f.filter != nil {
		return f.filter.Resolvable
	}
	for r, amount := range shape.Requests {
		if amount > node.Capacity()[r] && sim.Resource(r) != sim.Pods {
			return false
		}
	}
	return true
}

// rejectors returns the plugins that are first to reject some node, for a pod that all reject.
func (a *action) rejectors(k *kind, pod *sim.Pod) (by plugins) {
	epoch := a.parts.Cluster.FleetEpoch
	if k.static && k.fleetEpoch == epoch && a.s.Shortcuts().On(shortcut.KubeFailures) {
		return k.rejectors
	}
	for _, node := range a.s.Nodes() {
		if !node.Present() {
			continue
		}
		if f := a.judge(k, pod, node); f.check != nil {
			by |= f.plugin
		}
	}
	k.rejectors, k.fleetEpoch = by, epoch
	return by
}
