package schedule

import (
	"cmp"
	"maps"
	"slices"

	"github.com/scoria-sim/scoria/policies/internal/budget"
	"github.com/scoria-sim/scoria/policies/internal/kube/plugin"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/cluster"
)

// Preemption has DefaultPreemption's arguments, which say how many candidate nodes are enough.
type Preemption struct{ Percentage, Absolute int }

// A candidate is a node with the pods that would have to go, the most important first.
type candidate struct {
	node    *sim.Node
	victims []*sim.Pod
	// violations counts those that a disruption budget protects.
	violations int
}

// ineligible returns why the pod may not preempt, or "".
func (a *action) ineligible(k *kind, pod *sim.Pod) string {
	if k.never {
		return "not eligible due to preemptionPolicy=Never."
	}
	node := pod.Nominated()
	if node == nil || !node.Present() {
		return ""
	}
	leaving := func(other *sim.Pod) bool { return other.Status() == sim.PodReleasing && priority(other) < k.priority }
	if f := a.judge(k, pod, node); slices.ContainsFunc(node.UnsortedPods(), leaving) && f.resolvable(pod.Shape, node) {
		return "not eligible due to a terminating pod on the nominated node."
	}
	return ""
}

// preempt makes room for a pod that fits nowhere, and returns the node, if it finds one.
func (a *action) preempt(k *kind, pod *sim.Pod) (node *sim.Node, evicted bool) {
	if !k.preempts {
		return nil, false
	}
	st := a.s.Begin()
	a.findCandidate(k, pod)
	if a.best.node == nil {
		st.Discard() // a failure draws no random number
		return nil, false
	}
	for _, victim := range a.best.victims {
		if victim.Status() == sim.PodRunning {
			st.Evict(victim, pod, sim.Preempted, plugin.Preemption)
			evicted = true
		}
	}
	st.Commit()
	for _, other := range slices.Clone(a.nominees[a.best.node.Index]) {
		if priority(other) < k.priority {
			a.nominate(other, nil)
		}
	}
	return a.best.node, evicted
}

// findCandidate sets best. In a run that samples, it starts at a random node and stops when it has enough.
func (a *action) findCandidate(k *kind, pod *sim.Pod) {
	a.potential, a.best.node = a.potential[:0], nil
	for _, node := range a.s.Nodes() {
		// Only a sample's size depends on the nodes that evictions would not give room.
		if node.Present() && (a.parts.Search.Samples() || a.roomAfterEvictions(k, node)) && a.judge(k, pod, node).resolvable(pod.Shape, node) {
			a.potential = append(a.potential, node)
		}
	}
	nodes, start, enough := len(a.potential), 0, len(a.potential)
	if limits := k.profile.Preemption; a.parts.Search.Samples() {
		enough = min(max(nodes*limits.Percentage/100, limits.Absolute, 1), nodes)
	}
	if enough < nodes {
		start = a.s.Lot(nodes)
	}
	var allowed map[*sim.Budget]int
	if a.budgets {
		allowed = budget.Allowed(a.s)
	}
	var clean, violating int
	for i := 0; i < nodes && (clean == 0 || clean+violating < enough); i++ {
		node := a.potential[(start+i)%nodes]
		if !a.roomAfterEvictions(k, node) || a.selectVictims(k, pod, node, allowed).check != nil || len(a.next.victims) == 0 {
			continue
		}
		if a.next.violations == 0 {
			clean++
		} else {
			violating++
		}
		if violating > enough && a.next.violations > 0 {
			continue // upstream's list of those is full
		}
		if a.best.node == nil || compareCandidates(&a.next, &a.best) < 0 {
			a.best, a.next = a.next, a.best
		}
	}
}

// roomAfterEvictions reports whether the node has pods of lower priority, and room without them.
func (a *action) roomAfterEvictions(k *kind, node *sim.Node) bool {
	return k.shape.Requests.Fits(node.Capacity()) && a.roomWithoutLower(node, k.priority, a.room) && k.shape.Requests.Fits(a.room)
}

// roomWithoutLower sets room to what a node would have without its pods under a priority, and reports whether it has any.
func (a *action) roomWithoutLower(node *sim.Node, than int32, room sim.Vector) (found bool) {
	copy(room, node.Capacity())
	room.Add(node.Used(), -1)
	if than == a.kinds.lowest {
		return false
	}
	for _, other := range node.UnsortedPods() {
		if priority(other) < than {
			room.Add(other.Shape.Requests, 1)
			found = true
		}
	}
	return found
}

// selectVictims takes all pods of lower priority off the node, and puts back as many as it can.
// It sets next, unless it returns the fault that remains without them.
func (a *action) selectVictims(k *kind, pod *sim.Pod, node *sim.Node, allowed map[*sim.Budget]int) fault {
	a.lower = slices.DeleteFunc(append(a.lower[:0], node.UnsortedPods()...), func(other *sim.Pod) bool { return priority(other) >= k.priority })
	slices.SortFunc(a.lower, byImportance)
	a.supposeAll(a.lower, node, -1)
	if f := a.judge(k, pod, node); f.check != nil {
		a.supposeAll(a.lower, node, 1)
		return f
	}
	c, protected := &a.next, protectedFirst(a.lower, allowed)
	c.node, c.victims, c.violations = node, c.victims[:0], 0
	for i, other := range a.lower {
		a.suppose(other, node, 1)
		if a.judge(k, pod, node).check == nil {
			continue
		}
		a.suppose(other, node, -1)
		c.victims = append(c.victims, other)
		if i < protected {
			c.violations++
		}
	}
	a.supposeAll(c.victims, node, 1)
	slices.SortFunc(c.victims, byImportance)
	return fault{}
}

func (a *action) supposeAll(pods []*sim.Pod, node *sim.Node, sign int64) {
	for _, pod := range pods {
		a.suppose(pod, node, sign)
	}
}

// protectedFirst moves to the front the pods that would break a budget if all were evicted in
// their order, and counts them.
func protectedFirst(pods []*sim.Pod, allowed map[*sim.Budget]int) (protected int) {
	if len(allowed) == 0 {
		return 0
	}
	left := maps.Clone(allowed)
	for i, pod := range pods {
		breaks := false
		for _, b := range pod.Shape.Constraints.Budgets {
			left[b]--
			breaks = breaks || left[b] < 0
		}
		if breaks {
			copy(pods[protected+1:], pods[protected:i])
			pods[protected] = pod
			protected++
		}
	}
	return protected
}

// byImportance puts higher priorities first, and then the pods that were bound earlier.
func byImportance(a, b *sim.Pod) int {
	return cmp.Or(cmp.Compare(priority(b), priority(a)), cmp.Compare(cluster.ProgressOf(a).Stay, cluster.ProgressOf(b).Stay))
}

// compareCandidates returns a negative number if a does less harm.
func compareCandidates(a, b *candidate) int {
	sum := func(c *candidate) (sum int64) {
		for _, victim := range c.victims {
			sum += int64(priority(victim)) + 1<<31
		}
		return sum
	}
	return cmp.Or(
		cmp.Compare(a.violations, b.violations),
		cmp.Compare(priority(a.victims[0]), priority(b.victims[0])),
		cmp.Compare(sum(a), sum(b)),
		cmp.Compare(len(a.victims), len(b.victims)),
		byImportance(b.victims[0], a.victims[0]),
	)
}
