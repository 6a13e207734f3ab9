package capacity

import (
	"slices"

	"github.com/scoria-sim/scoria/policies/internal/volcano/quota"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/cluster"
)

// An account is what a queue may have and has, with its descendants.
type account struct {
	queue    *sim.Queue
	priority int32 // the queue's
	// knownShare is its share, or unknown.
	knownShare float64
	// parent is nil for the root, and for every queue without a hierarchy.
	parent    *account
	children  []*account
	ancestors []*account // from the root down

	// limit is Volcano's real capability.
	limit, guarantee, deserved sim.Vector
	// named marks the resources that bound what the queue deserves, even at 0.
	named []bool
	// entitled is set if it deserves anything but pods.
	entitled bool

	// offered is the part of allocated that the current choice of victims has taken.
	allocated, offered sim.Vector
	// reserved is promised less elastic, and opening is allocated, when the cycle began.
	reserved, opening sim.Vector
	// ownReserved and ownOpening are the parts of those that its own jobs make up.
	ownReserved, ownOpening sim.Vector
}

const unknown = -1

// A tree has an account for each queue.
type tree struct {
	s        *sim.Session
	nested   bool
	accounts []*account
	// misplaced is a parent queue with a job of its own, which halts the plugin.
	misplaced *sim.Queue
	fleet     sim.Vector // the capacity from which flat limits were worked out
	parents   []*account
	changed   *cluster.Feed
}

func newTree(s *sim.Session, nested bool) *tree {
	t, w := &tree{s: s, nested: nested, changed: s.Parts().Cluster.Watch(cluster.QueueTotals)}, s.World()
	for _, queue := range s.Queues() {
		a := &account{
			queue: queue, priority: queue.Spec.Priority, limit: w.Vector(nil), guarantee: w.Vector(queue.Spec.Guarantee),
			allocated: w.Vector(nil), offered: w.Vector(nil), reserved: w.Vector(nil), opening: w.Vector(nil),
			ownReserved: w.Vector(nil), ownOpening: w.Vector(nil),
		}
		for r, name := range w.Resources {
			_, deserved := queue.Spec.Deserved.Of(name)
			_, guaranteed := queue.Spec.Guarantee.Of(name)
			a.named = append(a.named, sim.Resource(r) > sim.Memory && (deserved || guaranteed))
		}
		t.accounts = append(t.accounts, a)
	}
	if nested {
		t.link()
	}
	return t
}

func (t *tree) of(queue *sim.Queue) *account { return t.accounts[queue.Index] }

func (t *tree) link() {
	var root *account
	for _, a := range t.accounts {
		if a.queue.Parent == nil {
			root = a
			continue
		}
		a.parent = t.of(a.queue.Parent)
		a.parent.children = append(a.parent.children, a)
	}
	t.parents = slices.DeleteFunc(slices.Clone(t.accounts), func(a *account) bool { return len(a.children) == 0 })
	capability := quota.Capability(t.s.World(), root.queue.Spec)
	copy(root.limit, capability)
	t.closeRoot(root, capability)
	root.deserve(t.s.World().Vector(nil))
	t.descend(root, capability)
}

// closeRoot gives the root none of what its capability leaves out. If that has no
// amount at all, the root is unlimited, not the size of the fleet.
func (t *tree) closeRoot(root *account, inherited sim.Vector) {
	limited := slices.ContainsFunc(root.queue.Spec.Capability, func(a sim.Amount) bool { return a.Value > 0 && a.Resource != "pods" })
	for r := range root.limit {
		switch resource := sim.Resource(r); {
		case !limited:
			root.limit[r], inherited[r] = quota.Unlimited, quota.Unlimited
		case root.limit[r] != quota.Unlimited || resource == sim.Pods:
		case resource <= sim.Memory:
			root.limit[r], inherited[r] = 0, 0
		default:
			root.limit[r] = 0 // Children inherit only the extended resources that are listed.
		}
	}
}

// descend gives each child the capability that it lacks, and its limit.
func (t *tree) descend(parent *account, inherited sim.Vector) {
	w := t.s.World()
	guaranteed := sumGuarantees(w, parent.children)
	for _, child := range parent.children {
		capability := quota.Capability(w, child.queue.Spec)
		for r, amount := range capability {
			if amount == quota.Unlimited {
				capability[r] = inherited[r]
			}
		}
		child.ancestors = append(slices.Clone(parent.ancestors), parent)
		quota.RealCapability(child.limit, parent.limit, guaranteed, child.guarantee, capability)
		child.deserve(w.Vector(child.queue.Spec.Deserved))
		t.descend(child, capability)
	}
}

func sumGuarantees(w *sim.World, accounts []*account) sim.Vector {
	sum := w.Vector(nil)
	for _, a := range accounts {
		sum.Add(a.guarantee, 1)
	}
	return sum
}

// deserve sets what the queue deserves, which is at least its guarantee.
func (a *account) deserve(deserved sim.Vector) {
	a.deserved, a.entitled, a.knownShare = deserved, false, unknown
	for r := range deserved {
		deserved[r] = max(deserved[r], a.guarantee[r])
		a.entitled = a.entitled || deserved[r] > 0 && sim.Resource(r) != sim.Pods
	}
}

// fitToFleet sets the limits of queues without a hierarchy, which share the fleet.
func (t *tree) fitToFleet() {
	w := t.s.World()
	t.fleet = slices.Clone(t.s.Capacity())
	guaranteed := sumGuarantees(w, t.accounts)
	for _, a := range t.accounts {
		quota.RealCapability(a.limit, t.fleet, guaranteed, a.guarantee, quota.Capability(w, a.queue.Spec))
		deserved := w.Vector(a.queue.Spec.Deserved)
		quota.Lower(deserved, a.limit)
		a.deserve(deserved)
	}
}

func (t *tree) beginCycle() {
	if !t.nested && !slices.Equal(t.fleet, t.s.Capacity()) {
		t.fitToFleet()
	}
	for _, i := range t.changed.Drain() {
		t.accounts[i].reopen()
	}
	t.misplaced = nil
	for _, a := range t.parents {
		if a.queue.Jobs() > 0 {
			t.misplaced = a.queue
		}
	}
}

// reopen corrects reserved and opening for the queue's own jobs, at every level.
func (a *account) reopen() {
	queue := a.queue
	for r := range a.reserved {
		var reserved, opening int64
		if queue.Jobs() > 0 {
			reserved, opening = queue.Promised()[r]-queue.Elastic()[r], queue.Allocated()[r]
		}
		for level := a; level != nil; level = level.parent {
			level.reserved[r] += reserved - a.ownReserved[r]
			level.opening[r] += opening - a.ownOpening[r]
			level.knownShare = unknown
		}
		a.ownReserved[r], a.ownOpening[r] = reserved, opening
	}
}

func (t *tree) count(pod *sim.Pod, sign int64) {
	for a := t.of(pod.Job.Queue); a != nil && !pod.Job.Foreign(); a = a.parent {
		a.allocated.Add(pod.Shape.Requests, sign)
		a.knownShare = unknown
	}
}

// share is the highest fraction that the queue has of anything that it deserves,
// or 1 if it deserves nothing. A parent's is fixed when the cycle begins.
func (a *account) share() float64 {
	if a.knownShare == unknown {
		a.measure()
	}
	return a.knownShare
}

func (a *account) measure() {
	if !a.entitled {
		a.knownShare = 1
		return
	}
	allocated := a.allocated
	if len(a.children) > 0 {
		allocated = a.opening
	}
	a.knownShare, _ = allocated.DominantShare(a.deserved)
}

// kinship returns the depth of the deepest ancestor that two queues share.
func (a *account) kinship(other *account) int {
	depth := 0
	for depth+1 < min(len(a.ancestors), len(other.ancestors)) && a.ancestors[depth+1] == other.ancestors[depth+1] {
		depth++
	}
	return depth
}

// branchAt returns the queue's ancestor at a depth, or the queue if it is no deeper.
func (a *account) branchAt(depth int) *account {
	if depth < len(a.ancestors) {
		return a.ancestors[depth]
	}
	return a
}

// nearest returns up to n ancestors, the parent last, never with the root.
func (a *account) nearest(n int) []*account {
	if len(a.ancestors) == 0 || n <= 0 {
		return nil
	}
	return a.ancestors[max(len(a.ancestors)-n, 1):]
}
