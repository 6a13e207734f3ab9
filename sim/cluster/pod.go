package cluster

import (
	"cmp"
	"strings"

	"github.com/scoria-sim/scoria/sim/world"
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
	// PodLate pods have not arrived yet, though their job has.
	PodLate
	statusCount
)

// A Pod is one replica of a role. One that is evicted or lost comes back as the
// same Pod, pending.
type Pod struct {
	Job   *Job
	Role  *Role
	Shape *world.Shape
	// Index is the pod's place among its role's replicas.
	Index int

	// What a move and a search for victims read comes first, to share a line of the CPU's cache.
	node              *Node
	id                uint64 // a hash of its place in the world, for fingerprints
	standing          Standing
	status            Status
	evictionCommitted bool

	nominated, proposed *Node
	triedIn             int64 // the last cycle in which it was marked as tried
	position            int32 // its place in the node's list, unless it has moved among few
	slot                int32 // the shared device that it is on
	progress            Progress
	created             world.Time
	name                string
}

// Progress is how far a pod has got. The event loop keeps it.
type Progress struct {
	// Saved is the work that checkpoints and suspensions have kept.
	Saved world.Time
	// Began is when its work in the latest stay did, or [world.Never], and Due when that will be done.
	Began, Due world.Time
	// Stay indexes its latest stay in the record.
	Stay int32
	// Works is set from when its work begins until it stops.
	Works bool
}

// ProgressOf returns the pod's progress, to read or to write.
func ProgressOf(pod *Pod) *Progress { return &pod.progress }

// PlaceOf returns the pod's index in its job's Pods.
func PlaceOf(pod *Pod) int { return int(pod.Role.firstPod) + pod.Index }

// A Standing is what decides at a glance whether a pod could be a victim. It is a copy from the
// specs, since a search for victims would miss the CPU's cache on the way to them.
type Standing struct {
	// Queue is the index of its job's queue, and Priority its job's priority.
	Queue, Priority int32
	Preemptable     bool
}

// Standing returns the pod's standing.
func (p *Pod) Standing() Standing { return p.standing }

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

// Created returns when the pod last came to exist.
func (p *Pod) Created() world.Time { return p.created }

// Replacement returns a pending pod like it, for [State.Suppose] alone.
func (p *Pod) Replacement() *Pod {
	return &Pod{Job: p.Job, Role: p.Role, Shape: p.Shape, Index: p.Index, standing: p.standing, status: PodPending}
}

// Nominated returns the node on which an earlier cycle made room for the pod, or nil.
func (p *Pod) Nominated() *Node { return p.nominated }

// Proposed returns the node to which this cycle will nominate the pod instead, or nil.
func (p *Pod) Proposed() *Node { return p.proposed }

// Held reports whether the pod is allocated or pipelined: it has room only until the cycle ends.
func (p *Pod) Held() bool { return p.status == PodAllocated || p.status == PodPipelined }

// Working reports whether the pod is on a node for good, and no eviction of it is committed.
func (p *Pod) Working() bool {
	return p.status == PodBound || p.status == PodRunning || p.status == PodEvicted && !p.evictionCommitted
}

// Duration returns the pod's whole run time, however much of it is done. The session's Attained
// and Remaining give the two parts.
func (p *Pod) Duration() world.Time { return p.Role.Spec.PodDuration(p.Index) }

// SiblingOnNode is the reason that goes with [Pod.HasSiblingOn].
const SiblingOnNode = "has another pod of the job, whose pods each need a node of their own"

// HasSiblingOn reports whether [world.JobSpec.DistinctNodes] keeps the pod off the node.
func (p *Pod) HasSiblingOn(node *Node) bool { return p.Shape.DistinctNodes && node.Hosts(p.Job) }

// ByAge is the order of pods when no plugin has an opinion: by index, creation time and name.
func ByAge(a, b *Pod) int {
	switch {
	case a.Index != b.Index:
		return cmp.Compare(a.Index, b.Index)
	case a.created != b.created:
		return cmp.Compare(a.created, b.created)
	default:
		return ByName(a, b)
	}
}

// ByName orders pods by name.
func ByName(a, b *Pod) int { return strings.Compare(a.Name(), b.Name()) }

// statusCounts counts the pods of a role or a job by status.
type statusCounts struct {
	counts            [statusCount]int32
	pendingBestEffort int32
}

// Count returns how many pods have the status.
func (c *statusCounts) Count(status Status) int { return int(c.counts[status]) }

// Occupying returns how many pods are allocated, bound, running or succeeded.
func (c *statusCounts) Occupying() int { return c.Placed() + c.Count(PodSucceeded) }

// ReadyCount returns how many pods count towards a gang's minimum: those that
// are occupying, and pending best-effort ones.
func (c *statusCounts) ReadyCount() int { return c.Occupying() + int(c.pendingBestEffort) }

// Placed returns how many pods are allocated, bound or running.
func (c *statusCounts) Placed() int {
	return int(c.counts[PodAllocated] + c.counts[PodBound] + c.counts[PodRunning])
}

// Waiting returns how many pods are pending, or will be once their job is admitted.
func (c *statusCounts) Waiting() int { return int(c.counts[PodAbsent] + c.counts[PodPending]) }

// Unmade returns how many pods do not exist yet.
func (c *statusCounts) Unmade() int { return int(c.counts[PodAbsent] + c.counts[PodLate]) }

// NeedingRoom returns how many pending pods are not best-effort.
func (c *statusCounts) NeedingRoom() int { return int(c.counts[PodPending] - c.pendingBestEffort) }

func (p *Pod) setStatus(to Status) {
	from, job, role := p.status, &p.Job.counts, &p.Role.counts
	job[from]--
	job[to]++
	role[from]--
	role[to]++
	p.status = to
	if p.Shape.BestEffort {
		p.Job.pendingBestEffort += role[PodPending] - p.Role.pendingBestEffort
		p.Role.pendingBestEffort = role[PodPending]
	}
}
