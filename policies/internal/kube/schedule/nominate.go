package schedule

import (
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// reservedFor returns the nodes with room that the pod may not have because of their nominees.
func (a *action) reservedFor(pod *sim.Pod) []*sim.Node {
	a.reserved, a.prepared = a.reserved[:0], nil
	for _, node := range a.promised {
		if node.Present() && node.HasRoomNow(pod.Shape) && a.judge(a.kindOf(pod), pod, node).check != nil {
			a.reserved = append(a.reserved, node)
		}
	}
	return a.reserved
}

// nominate gives a waiting pod a nominated node, or none. To the pods that had to leave room for
// it elsewhere, that is as if it had gone from there.
func (a *action) nominate(pod *sim.Pod, node *sim.Node) {
	was := pod.Nominated()
	if was == node {
		return
	}
	a.dropNomination(pod)
	if node != nil {
		a.parts.Cluster.Nominate(pod, node)
		if len(a.nominees[node.Index]) == 0 {
			a.promised = append(a.promised, node)
		}
		a.nominees[node.Index] = append(a.nominees[node.Index], pod)
	}
	if was != nil {
		a.nomineeGone(pod)
	}
}

func (a *action) dropNomination(pod *sim.Pod) {
	node := pod.Nominated()
	if node == nil {
		return
	}
	a.parts.Cluster.Nominate(pod, nil)
	a.nominees[node.Index] = slices.DeleteFunc(a.nominees[node.Index], func(other *sim.Pod) bool { return other == pod })
	if len(a.nominees[node.Index]) == 0 {
		a.promised = slices.DeleteFunc(a.promised, func(other *sim.Node) bool { return other == node })
	}
	a.noteFreed(node)
}

// holdsAgainst reports whether a pod must leave room for a nominee. One that a diagnosis has placed has its room already.
func holdsAgainst(nominee, pod *sim.Pod) bool {
	return nominee != pod && nominee.Status() == sim.PodPending && priority(nominee) >= priority(pod)
}
