package schedule

import (
	"math"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim"
)

// A kind is the pods that an attempt cannot tell apart, unless a filter reads more than their shape.
type kind struct {
	*rules
	shape    *sim.Shape
	priority int32
	// never is preemptionPolicy: Never. It preempts if it may, and some pod has a lower priority.
	never, preempts bool
	// simple is set if only specs and then room can keep such a pod off a node.
	simple bool
	hints  *hints

	// Once such a pod has failed, epoch is the fleet's at the time, and seen counts the freed
	// nodes that are known not to help.
	epoch, seen int64
	rejectedBy  plugins
	// lines is at least how many batches have such a pod, and lastAt where the last merge put its line.
	lines, lastAt int
	next          *kind // of the same shape
}

type kinds struct {
	byShape []*kind
	// byClass has the rules that were last made for each class of constraints.
	byClass []*rules
	// lowest is the lowest priority of any pod.
	lowest int32
}

func (ks *kinds) init(w *sim.World) {
	ks.byShape, ks.byClass, ks.lowest = make([]*kind, len(w.Shapes)), make([]*rules, w.Classes), math.MaxInt32
	for j := range w.Jobs {
		for r := range w.Jobs[j].Roles {
			ks.lowest = min(ks.lowest, w.Jobs[j].Roles[r].Priority)
		}
	}
}

func (a *action) kindOf(pod *sim.Pod) *kind {
	first, spec := &a.kinds.byShape[pod.Shape.Index], pod.Role.Spec
	for k := *first; k != nil; k = k.next {
		if k.priority == spec.Priority && k.never == spec.NeverPreempts {
			return k
		}
	}
	k := &kind{rules: a.rulesFor(pod.Shape), shape: pod.Shape, priority: spec.Priority, never: spec.NeverPreempts, next: *first}
	k.preempts = k.profile.Preemption != nil && !k.never && k.priority > a.kinds.lowest
	k.simple = k.static && !pod.Shape.DistinctNodes
	*first = k
	return k
}

// Shortcut KubeFailures. Once a simple pod has found no node and no victims, its kind fails until a
// node gains room. So a retry looks only at the nodes that were freed since: mostly one.
type freedLog struct {
	recent []*sim.Node // a power of two
	count  int64
}

func (l *freedLog) at(i int64) *sim.Node { return l.recent[i&int64(len(l.recent)-1)] }

// knows reports whether it still has all the nodes that followed a count.
func (l *freedLog) knows(seen int64) bool { return l.count-seen <= int64(len(l.recent)) }

func (a *action) noteFreed(node *sim.Node) {
	a.queue.finishBegun()
	a.freed.recent[a.freed.count&int64(len(a.freed.recent)-1)] = node
	a.freed.count++
}

func (k *kind) failed(a *action, rejectedBy plugins) {
	if k.simple && a.s.Shortcuts().On(shortcut.KubeFailures) {
		k.epoch, k.seen, k.rejectedBy = a.parts.Cluster.FleetEpoch, a.freed.count, rejectedBy
	}
}

// sureToFail reports whether an attempt on the first pod of a line would change nothing.
func (a *action) sureToFail(l *line) bool {
	k, log := l.kind, &a.freed
	if k.epoch == 0 || k.epoch != a.parts.Cluster.FleetEpoch || !log.knows(k.seen) {
		return false
	}
	for ; k.seen < log.count; k.seen++ {
		node := log.at(k.seen)
		if (node.HasRoomNow(k.shape) || k.preempts && a.roomAfterEvictions(k, node)) && a.s.Suits(l.first.pod, node) {
			return false
		}
	}
	return true
}

// firstHopeful returns the index of the line with the batch's first pod that is worth an attempt, or −1.
func (a *action) firstHopeful(b *batch) int {
	first := a.sift(b)
	for i := b.sifted(); i < len(b.lines); i++ {
		l := &b.lines[i]
		switch {
		case first >= 0 && b.lines[first].first.place < l.first.place:
		case !b.nominee && a.sureToFail(l) && (l.kind.rejectedBy.shared() || b.single()):
			a.s.Shortcuts().Hit(shortcut.KubeFailures)
			l.rejectedBy = l.kind.rejectedBy
		default:
			first = i
		}
	}
	return first
}
