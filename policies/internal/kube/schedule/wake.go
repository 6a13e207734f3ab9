package schedule

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/scoria-sim/scoria/policies/internal/census"
	"github.com/scoria-sim/scoria/policies/internal/filter"
	"github.com/scoria-sim/scoria/policies/internal/kube/plugin"
	"github.com/scoria-sim/scoria/policies/internal/podaffinity"
	"github.com/scoria-sim/scoria/policies/internal/spread"
	"github.com/scoria-sim/scoria/sim"
)

// An event wakes a parked pod only if a plugin that rejected it says so. These are Kubernetes'
// queueing hints. A plugin that has none, as one of Scoria's or a user's, wakes it on every event.

// plugins is a set of those that reject pods.
type plugins uint8

const (
	byCordon plugins = 1 << iota
	byTaint
	byNodeAffinity
	byPorts
	byFit
	bySpread
	byPodAffinity
	byOther
)

func pluginNamed(name string) plugins {
	known := []string{plugin.Unschedulable, plugin.Taints, plugin.NodeAffinity, plugin.Ports, plugin.Fit, plugin.Spread, plugin.PodAffinity}
	if i := slices.Index(known, name); i >= 0 {
		return 1 << i
	}
	return byOther
}

// shared reports whether a simple pod that these rejected is woken by just what any such pod is, nodes aside.
func (p plugins) shared() bool { return p&(byFit|byOther) == byFit }

// Spread is the default constraints of a profile.
type Spread = spread.Defaults

// hints has what the events on other pods are matched against.
type hints struct {
	attracts, repels func(*sim.Constraints) bool
	spreads          []func(*sim.Constraints) bool
	spreadKeys       []string
}

func (k *kind) compiled() *hints {
	if k.hints != nil {
		return k.hints
	}
	c := k.shape.Constraints
	k.hints = &hints{attracts: census.Matcher(c.Namespace, podaffinity.Attractions(c)...), repels: census.Matcher(c.Namespace, podaffinity.Repulsions(c)...)}
	for _, rule := range k.profile.Spread.For(c) {
		if rule.WhenUnsatisfiable == corev1.DoNotSchedule {
			k.hints.spreads = append(k.hints.spreads, census.Matcher(c.Namespace, corev1.PodAffinityTerm{LabelSelector: rule.LabelSelector}))
			k.hints.spreadKeys = append(k.hints.spreadKeys, rule.TopologyKey)
		}
	}
	return k.hints
}

func (k *kind) spreadsWith(other *sim.Constraints) bool {
	return slices.ContainsFunc(k.compiled().spreads, func(selects func(*sim.Constraints) bool) bool { return selects(other) })
}

// moved follows every pod.
func (a *action) moved(pod *sim.Pod, from sim.Status) {
	switch to, unmade := pod.Status(), from == sim.PodAbsent || from == sim.PodLate; {
	case to == sim.PodPending && unmade:
		a.queue.add(pod, a.kindOf(pod))
	case to == sim.PodBound:
		if pod != a.binding {
			a.withdraw(pod)
		}
		a.podBound(pod.Shape.Constraints)
	case to != sim.PodAbsent && to != sim.PodSucceeded || unmade:
		return
	case from == sim.PodPending:
		a.withdraw(pod)
	default:
		a.noteFreed(pod.Node())
		a.podGone(pod.Shape.Constraints)
	}
	a.lastEvent = a.s.Now()
}

func (a *action) withdraw(pod *sim.Pod) {
	a.queue.remove(pod)
	a.nominate(pod, nil)
}

// The batches that hold several pods are woken by the same events on pods, so one line speaks for all.

func (a *action) podGone(gone *sim.Constraints) {
	a.queue.wake(func(b *batch) bool {
		k, by := b.lines[0].kind, b.lines[0].rejectedBy
		return by&(byFit|byOther) != 0 ||
			by&byPorts != 0 && filter.PortsClash(k.shape.Constraints, gone) ||
			by&byPodAffinity != 0 && k.compiled().repels(gone) ||
			by&bySpread != 0 && k.spreadsWith(gone)
	})
}

func (a *action) podBound(bound *sim.Constraints) {
	a.queue.wake(func(b *batch) bool {
		k, by := b.lines[0].kind, b.lines[0].rejectedBy
		return by&byOther != 0 || by&byPodAffinity != 0 && k.compiled().attracts(bound) || by&bySpread != 0 && k.spreadsWith(bound)
	})
}

func (a *action) nomineeGone(nominee *sim.Pod) {
	gone := nominee.Shape.Constraints
	a.queue.wake(func(b *batch) bool {
		k, by := b.lines[0].kind, b.lines[0].rejectedBy
		return b.priority <= priority(nominee) && (by&(byFit|byOther) != 0 ||
			by&byPorts != 0 && filter.PortsClash(k.shape.Constraints, gone) ||
			by&bySpread != 0 && b.pod == nominee && k.spreadsWith(gone))
	})
}

func (a *action) fleetChanged(node *sim.Node) {
	a.lastEvent = a.s.Now()
	helps := func(l line) bool { return nodeHelps(l, node) }
	a.queue.separate(func(b *batch) bool {
		return slices.ContainsFunc(b.lines, func(l line) bool { return helps(l) != helps(b.lines[0]) })
	})
	a.queue.wake(func(b *batch) bool { return helps(b.lines[0]) })
}

// nodeHelps reports whether a node's joining or leaving wakes the pods of a line.
func nodeHelps(l line, node *sim.Node) bool {
	k, by := l.kind, l.rejectedBy
	lacks := func(key string) bool { _, has := node.Spec.Labels[key]; return !has }
	if by == 0 || by&byOther != 0 || by&bySpread != 0 && !slices.ContainsFunc(k.compiled().spreadKeys, lacks) {
		return true
	}
	if !node.Present() {
		return false
	}
	passes := func(plugin plugins) bool {
		return by&plugin != 0 && !slices.ContainsFunc(k.checks, func(c check) bool {
			return c.plugin == plugin && c.filter.Reads == sim.ReadsSpecs && c.filter.Check(l.first.pod, node) != ""
		})
	}
	c := k.shape.Constraints
	return by&byPorts != 0 || by&byCordon != 0 && !node.Spec.Cordoned || passes(byTaint) || passes(byNodeAffinity) ||
		by&byFit != 0 && k.shape.Requests.Fits(node.Capacity()) ||
		by&byPodAffinity != 0 && (len(podaffinity.Repulsions(c)) > 0 ||
			slices.ContainsFunc(podaffinity.Attractions(c), func(t corev1.PodAffinityTerm) bool { return !lacks(t.TopologyKey) }))
}
