package sim

import (
	"cmp"
	"strings"
)

// A Status is where a pod is in its life.
type Status uint8

// The statuses of a pod.
const (
	// PodAbsent pods do not exist yet, because their job is Pending.
	PodAbsent Status = iota
	PodPending
	// PodAllocated pods hold room on a node in this cycle, but are not bound.
	PodAllocated
	// PodPipelined pods hold, for this cycle, room that evicted pods will free.
	PodPipelined
	// PodBound pods were bound in this cycle, and PodRunning ones in an earlier one.
	PodBound
	PodRunning
	// PodEvicted pods were evicted in this cycle, and PodReleasing ones in an
	// earlier one. Both hold their room until the grace period ends.
	PodEvicted
	PodReleasing
	PodSucceeded
	statusCount
)

// A Pod is one replica of a role. One that is evicted or lost comes back as the
// same Pod, pending.
type Pod struct {
	Job   *Job
	Role  *Role
	Shape *Shape
	// Index is the pod's place among its role's replicas.
	Index int

	node      *Node
	nominated *Node
	proposed  *Node // the nomination that this cycle will end with
	name      string
	id        uint64 // a hash of its place in the world
	created   Time
	saved     Time  // work that a checkpoint has kept
	filtered  int64 // the last cycle in which an action filtered nodes for it
	placedIn  int64 // the last recording in which it was placed
	stay      int32 // its latest stay in the record
	seat      int32 // its place in the node's list
	slot      int32 // the shared device that it is on
	victim    victimKind
	status    Status
}

// A victimKind is all that prospects know of a pod, kept with it to save a visit to its job.
type victimKind struct {
	queue, priority int32
	preemptable     bool
}

// Name returns the pod's name, which is job-role-index unless the trace gave one.
func (p *Pod) Name() string {
	if p.name == "" {
		p.name = p.Job.Spec.PodName(p.Role.Index, p.Index)
	}
	return p.name
}

// Status returns where the pod is in its life.
func (p *Pod) Status() Status { return p.status }

// Node returns the node that the pod is on, or nil.
func (p *Pod) Node() *Node { return p.node }

// Nominated returns the node on which an earlier cycle made room for the pod, or nil.
func (p *Pod) Nominated() *Node { return p.nominated }

// Duration returns how long the pod runs once it is bound.
func (p *Pod) Duration() Time { return p.Role.Spec.PodDuration(p.Index) - p.saved }

// byAge is the order of pods when no plugin has an opinion.
func byAge(a, b *Pod) int {
	switch {
	case a.Index != b.Index:
		return cmp.Compare(a.Index, b.Index)
	case a.created != b.created:
		return cmp.Compare(a.created, b.created)
	default:
		return byName(a, b)
	}
}

func byName(a, b *Pod) int { return strings.Compare(a.Name(), b.Name()) }

// A census counts the pods of a role or a job by status.
type census struct {
	counts            [statusCount]int32
	pendingBestEffort int32
}

// Count returns how many pods have the status.
func (c *census) Count(status Status) int { return int(c.counts[status]) }

// Occupying returns how many pods are allocated, bound, running or succeeded.
func (c *census) Occupying() int { return c.placed() + c.Count(PodSucceeded) }

// ReadyCount returns how many pods count towards a gang's minimum: those that
// are occupying, and pending best-effort ones.
func (c *census) ReadyCount() int { return c.Occupying() + int(c.pendingBestEffort) }

func (c *census) placed() int {
	return int(c.counts[PodAllocated] + c.counts[PodBound] + c.counts[PodRunning])
}

// needingRoom returns how many pending pods are not best-effort.
func (c *census) needingRoom() int { return int(c.counts[PodPending] - c.pendingBestEffort) }

func (c *census) move(pod *Pod, to Status) {
	c.counts[pod.status]--
	c.counts[to]++
	if pod.Shape.BestEffort {
		if pod.status == PodPending {
			c.pendingBestEffort--
		}
		if to == PodPending {
			c.pendingBestEffort++
		}
	}
}
