// Package cluster is the one mutable state of a run: its nodes, queues, jobs and pods, their
// running totals, and an undo log. It decides nothing.
//
// Invariants:
//
//   - Only methods of [State] change a job, a pod, a node or a queue, and only [State.Move]
//     changes a pod's status. Every total is right again when Move returns.
//   - Every change is announced in change.go, and the caches follow from that. No other code
//     invalidates one. docs/architecture.md lists them.
//   - Undoing a change restores every fingerprint, so a failed attempt costs the caches nothing.
//   - Between cycles no pod is allocated, pipelined, bound or evicted.
package cluster

import (
	"cmp"
	"iter"
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim/world"
)

// A State is the cluster at one moment. Other packages read its fields. They write only
// Now, Random, Deciding, TracksTried and the callbacks.
type State struct {
	World     *world.World
	Shortcuts *shortcut.Set
	Now       world.Time
	// Cycle is the number of the scheduling cycle, from 1.
	Cycle  int64
	Random Random
	// Deciding is the pod that an error is about, if any.
	Deciding *Pod

	// Nodes has all, present or not, and Releasing those with pods that were evicted.
	Nodes, Releasing []*Node
	// Present counts the nodes that are in the fleet. Capacity and Used are sums over those.
	Present        int
	Capacity, Used world.Vector
	// Queues has all, and ActiveQueues those that have jobs, both by name.
	Queues, ActiveQueues []*Queue
	// Inqueue is what admitted jobs had reserved when the cycle began.
	Inqueue world.Vector
	// PendingJobs counts the jobs in that phase.
	PendingJobs int

	// Revision rises with every change to the fleet, the active queues or a queue's demand.
	// Those happen only between cycles.
	Revision int64
	// FleetEpoch rises whenever a node joins or leaves.
	FleetEpoch int64
	// Fingerprint is a hash of which pods are on which nodes, and in what status.
	Fingerprint uint64
	// TracksTried turns [State.MarkTried] on.
	TracksTried bool

	// OnPlaced is called when a pod begins to count for its job, and OnRemoved when it stops.
	OnPlaced, OnRemoved []func(*Pod)
	// OnSupposed is told before each [State.Suppose].
	OnSupposed []func(pod *Pod, sign int64)
	// OnMoved and OnFleetChanged, if set, are told after each change of a pod's status and of the fleet.
	OnMoved        func(pod *Pod, from Status)
	OnFleetChanged func(*Node)
	// AdmitsAll keeps every job out of the phase Pending once it has arrived.
	AdmitsAll bool
	// SetsApart makes the jobs of [world.NoQueue] foreign. They are then never Pending once they have
	// arrived, count in no queue's totals, and are no victims.
	SetsApart bool
	// ChooseDevice, if set, picks one of several GPUs by the thousandths left of each.
	ChooseDevice func(pod *Pod, left []int64) int
	// JobWatcher must be set before the first change.
	JobWatcher JobWatcher

	// version rises with every lasting change to a pod, or to a job that has pods.
	version int64
	// triedFingerprint is a hash of the pods that this cycle has marked.
	triedFingerprint uint64
	startsMatter     bool // see WatchStarts

	feeds       [topicCount][]*Feed
	first, last *Job
	pool        jobPool
	unreviewed  []*Job // their phase is to be settled when the cycle ends
	untotalled  []*Job // their queue's totals are to be corrected when the next begins
	moved       []*Pod // placed, evicted or proposed in this cycle
	evicted     []*Pod
	earmarks    []Earmark
	standIn     Job        // for the pod of an earmark
	evictions   []Eviction // backs those of the log
	log         []Change
	flaps       map[*Job]int // see isFlapping
}

// New returns a cluster that no node has joined yet. With reusesJobs, a finished job's memory
// goes to one that arrives in a later instant.
func New(w *world.World, shortcuts *shortcut.Set, reusesJobs bool) *State {
	c := &State{
		World: w, Shortcuts: shortcuts, Nodes: newNodes(w),
		Capacity: w.Vector(nil), Used: w.Vector(nil), Inqueue: w.Vector(nil),
	}
	c.Queues = newQueues(w, c.Inqueue)
	c.pool.on = reusesJobs && shortcuts.On(shortcut.JobPool)
	return c
}

// Jobs yields the jobs that have arrived and not finished, in order of arrival.
func (c *State) Jobs() iter.Seq[*Job] {
	return func(yield func(*Job) bool) {
		for job := c.first; job != nil && yield(job); job = job.next {
		}
	}
}

// Arrivals returns the unfinished jobs that arrived in this instant, the latest first.
func (c *State) Arrivals() (jobs []*Job) {
	for job := c.last; job != nil && job.Spec.Submit == c.Now; job = job.prev {
		jobs = append(jobs, job)
	}
	return jobs
}

// Arrive adds the world's job of that index, as Pending and with no pods. The deadline is
// when it becomes overdue, or [world.Never].
func (c *State) Arrive(index int, deadline world.Time) *Job {
	job := c.newJob(index)
	job.overdue, job.hasDeadline = deadline <= c.Now, deadline != world.Never
	job.prev = c.last
	if c.last != nil {
		c.last.next = job
	} else {
		c.first = job
	}
	c.last = job
	c.PendingJobs++
	c.countJob(job, 1)
	c.announceJob(job)
	return job
}

// Complete takes away a job whose pods have all succeeded.
func (c *State) Complete(job *Job) {
	c.setPhase(job, JobCompleted)
	if job.prev != nil {
		job.prev.next = job.next
	} else {
		c.first = job.next
	}
	if job.next != nil {
		job.next.prev = job.prev
	} else {
		c.last = job.prev
	}
	job.prev, job.next = nil, nil
	c.countJob(job, -1)
}

// countJob notes that a queue has gained or lost a job.
func (c *State) countJob(job *Job, change int) {
	if job.foreign {
		return
	}
	queue := job.Queue
	wasActive := queue.jobs > 0
	queue.jobs += change
	if wasActive == (queue.jobs > 0) {
		return
	}
	at, _ := slices.BinarySearchFunc(c.ActiveQueues, queue, func(a, b *Queue) int { return cmp.Compare(a.Index, b.Index) })
	if wasActive {
		c.ActiveQueues = slices.Delete(c.ActiveQueues, at, at+1)
	} else {
		c.ActiveQueues = slices.Insert(c.ActiveQueues, at, queue)
	}
	c.Revision++
}

// Admit lets a Pending job into its queue. Its pods exist from the next cycle.
func (c *State) Admit(job *Job) {
	c.announceJob(job)
	c.setPhase(job, JobInqueue)
}

// MarkOverdue notes that the job's deadline has come.
func (c *State) MarkOverdue(job *Job) {
	c.announceJob(job)
	c.announceLasting()
	job.overdue = true
	job.fingerprint++
}

// SetPresent has a node join the fleet or, once it has no pods, leave it.
func (c *State) SetPresent(node *Node, present bool) {
	c.announceFleet(node)
	sign := int64(1)
	if !present {
		sign = -1
	}
	node.present = present
	node.fingerprint += uint64(sign)
	c.Present += int(sign)
	c.Capacity.Add(node.capacity, sign)
	c.Used.Add(node.used, sign)
	if c.OnFleetChanged != nil {
		c.OnFleetChanged(node)
	}
}
