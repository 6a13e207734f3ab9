package schedule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
)

// unschedulable returns the message of the event FailedScheduling, were the pod tried now. It is
// "" if some node would take it.
func (a *action) unschedulable(pod *sim.Pod) string {
	k, fleet := a.kindOf(pod), a.parts.Cluster.Present
	if fleet == 0 {
		return "no nodes available to schedule pods"
	}
	a.prepared = nil
	reasons := tally{}
	for _, node := range a.s.Nodes() {
		if !node.Present() {
			continue
		}
		f := a.judge(k, pod, node)
		if f.check == nil {
			return ""
		}
		reasons.add(a.wording(f, pod, node)...)
	}
	var after []string
	if k.profile.Claims {
		after = append(after, "no new claims to deallocate")
	}
	if k.profile.Preemption != nil {
		why := a.whyNoVictims(k, pod)
		if why == "" {
			return reasons.sentence(fleet)
		}
		after = append(after, "preemption: "+why)
	}
	return strings.TrimSpace(reasons.sentence(fleet) + " " + strings.Join(after, ", "))
}

// whyNoVictims returns "" if there are some.
func (a *action) whyNoVictims(k *kind, pod *sim.Pod) string {
	if why := a.ineligible(k, pod); why != "" {
		return why
	}
	reasons := tally{}
	for _, node := range a.s.Nodes() {
		switch {
		case !node.Present():
		case !a.judge(k, pod, node).resolvable(pod.Shape, node):
			reasons.add("Preemption is not helpful for scheduling")
		case !slices.ContainsFunc(node.UnsortedPods(), func(other *sim.Pod) bool { return priority(other) < k.priority }):
			reasons.add("No preemption victims found for incoming pod")
		default:
			f := a.selectVictims(k, pod, node, nil)
			if f.check == nil {
				return ""
			}
			a.supposeAll(a.lower, node, -1)
			reasons.add(a.wording(f, pod, node)...)
			a.supposeAll(a.lower, node, 1)
		}
	}
	return reasons.sentence(a.parts.Cluster.Present)
}

// wording returns a fault's reasons as Kubernetes gives them.
func (a *action) wording(f fault, pod *sim.Pod, node *sim.Node) (reasons []string) {
	if f.reason != "" {
		return []string{f.reason}
	}
	copy(a.room, node.Capacity())
	a.room.Add(node.Used(), -1)
	for _, other := range a.nominees[node.Index] {
		if holdsAgainst(other, pod) {
			a.room.Add(other.Shape.Requests, -1)
		}
	}
	for r, amount := range pod.Shape.Requests {
		switch {
		case amount == 0 || amount <= a.room[r]:
		case sim.Resource(r) == sim.Pods:
			reasons = append(reasons, "Too many pods")
		default:
			reasons = append(reasons, "Insufficient "+a.s.World().Resources[r])
		}
	}
	if reasons == nil {
		return []string{"Insufficient " + sim.GPU} // what is free is split among devices
	}
	return reasons
}

// A tally counts the nodes for each reason.
type tally map[string]int

func (t tally) add(reasons ...string) {
	for _, reason := range reasons {
		t[reason]++
	}
}

func (t tally) sentence(fleet int) string {
	var parts []string
	for reason, nodes := range t {
		parts = append(parts, fmt.Sprint(nodes, " ", reason))
	}
	slices.Sort(parts)
	return fmt.Sprintf("0/%d nodes are available: %s.", fleet, strings.Join(parts, ", "))
}

// rejected blames each node of a decision on the first plugin that rejects it.
func (a *action) rejected(d *sim.Decision) {
	k := a.kindOf(d.Pod)
	a.prepared = nil
	for i := range d.Rejections {
		r := &d.Rejections[i]
		f := a.judge(k, d.Pod, r.Node)
		if f.check == nil {
			continue // it was not in the sample
		}
		r.Filter, r.Plugin, r.Reason = &sim.Filter{Name: f.label}, f.label, strings.Join(a.wording(f, d.Pod, r.Node), ", ")
		if f.filter != nil {
			r.Filter.Original = f.filter.Original
		}
		if a.firstFault(k, d.Pod, r.Node).check == nil {
			r.Reason += ", counting the pods nominated to it"
		}
	}
}

// evicted says how the victims were chosen.
func (a *action) evicted(e *sim.Eviction) string {
	c := &a.best
	why := fmt.Sprintf("Its priority of %d is below that pod's %d. That node, with %s, was where evictions did the least harm: "+
		"the fewest broken disruption budgets, then the lowest top priority, the lowest sum of priorities, the fewest pods and the latest start.",
		priority(e.Victim), priority(e.For), text.Plural(len(c.victims), "victim"))
	if c.violations > 0 {
		why += " No node could do without breaking a budget."
	}
	return why
}

// started says why the pod that is being bound goes before the pods of a job that waits.
func (a *action) started(_, waiting *sim.Job) string {
	for i := range waiting.Pods {
		pod := &waiting.Pods[i]
		if a.binding == nil || pod.Status() != sim.PodPending || !a.queue.awaitsTurn(pod) {
			continue
		}
		if a.ByPriority && priority(a.binding) > priority(pod) {
			return "first in the scheduling queue, by priority"
		}
		return "first in the scheduling queue, by backoff and the time of the last attempt"
	}
	return "could start while its pods were unschedulable"
}
