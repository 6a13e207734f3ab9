package cluster

// This file is the one place where changes are announced. A cache learns of them in one of
// four ways, and is never told by the code that made the change:
//
//   - It drains a [Feed] before it answers.
//   - It keeps a [Snapshot], a fingerprint or a counter beside its answer, and compares.
//   - It is the [JobWatcher], which must act before the change.
//   - It is called back by [State.Move]: OnPlaced, OnRemoved and OnMoved.
//
// The table in docs/architecture.md ("What a change invalidates") lists each cache under the
// announcement that it follows.

// A Topic is a kind of change that a [Feed] collects.
type Topic uint8

const (
	// NodeUsage is a change to what a node holds or to its presence, unless it is undone before
	// the feed is drained.
	NodeUsage Topic = iota
	// NodeFreed is a lasting gain of room: a pod leaves or begins its grace period. A node's
	// joining and leaving count too.
	NodeFreed
	// QueueAllocation is any change to [Queue.Allocated], even one that is undone.
	QueueAllocation
	// QueueTotals is a cycle beginning with other jobs, allocation or totals in the queue than the last.
	QueueTotals
	topicCount
)

// A JobWatcher keeps waiting jobs in order. It is told before a change, while it can still
// find a job by its old rank.
type JobWatcher interface {
	// BeforeJobChange is called for a job that waits, or may wait after the change.
	BeforeJobChange(*Job)
	BeforeFleetChange()
}

// A Snapshot stands for the cluster within a cycle. Two are equal only if nothing has changed for
// good in between, and the cycles have so far held the same room and marked the same pods.
type Snapshot struct {
	version, revision int64
	placed, tried     uint64
	random            Random
}

// Snapshot returns the present one.
func (c *State) Snapshot() Snapshot {
	return Snapshot{c.version, c.Revision, c.Fingerprint, c.triedFingerprint, c.Random}
}

// Unchanged reports whether the present snapshot would equal that one.
func (c *State) Unchanged(s *Snapshot) bool {
	return s.version == c.version && s.revision == c.Revision && s.placed == c.Fingerprint && s.tried == c.triedFingerprint && s.random == c.Random
}

// WatchStarts makes it a change for a [Snapshot] that the pods bound in this cycle begin to run.
func (c *State) WatchStarts() { c.startsMatter = true }

// announceMove is called before a pod's status changes.
func (c *State) announceMove(pod *Pod, to Status, t *transition) {
	job := pod.Job
	if to == PodPending || job.phase == JobPending || job.counts[PodPending]+job.counts[PodPipelined] > 0 {
		c.JobWatcher.BeforeJobChange(job)
	}
	if changed := t.gained | t.lost; changed != 0 {
		c.publish(NodeUsage, &pod.node.watched, pod.node.Index)
		if changed&inShare != 0 {
			c.publish(QueueAllocation, &job.Queue.watched, job.Queue.Index)
		}
		if t.reach > tentative {
			c.publish(NodeFreed, &pod.node.watched, pod.node.Index)
		}
	}
	// A pending best-effort pod counted as ready.
	if t.reach > unseen || pod.Shape.BestEffort {
		c.review(job)
	}
	if t.reach == lasting || t.reach == starting && c.startsMatter {
		c.version++
	}
}

// A reach is who can see a move.
type reach uint8

const (
	unseen    reach = iota // no phase or total does, unless an eviction is committed
	tentative              // those do, but it may be undone
	starting               // see [State.WatchStarts]
	lasting
)

func reachOf(from, to Status) reach {
	switch {
	case to == PodPipelined, from == PodPipelined, to == PodEvicted, from == PodEvicted && to == PodRunning:
		return unseen
	case to == PodAllocated, from == PodAllocated && to == PodPending:
		return tentative
	case from == PodBound:
		return starting
	default:
		return lasting
	}
}

// announceLasting is for a lasting change that no move shows.
func (c *State) announceLasting() { c.version++ }

// announceJob is called before a job arrives, is admitted or becomes overdue.
func (c *State) announceJob(job *Job) {
	c.JobWatcher.BeforeJobChange(job)
	c.review(job)
}

// announcePhase is called before a job's phase changes. Actions tell only Pending from the rest.
func (c *State) announcePhase(job *Job, to Phase) {
	c.retotal(job)
	if job.phase == JobPending || to == JobPending {
		c.JobWatcher.BeforeJobChange(job)
		if job.Unmade() < len(job.Pods) {
			c.version++
		}
	}
}

// announceNomination is called before a pod's nomination or proposal changes.
func (c *State) announceNomination(pod *Pod, nominated *Node) {
	c.JobWatcher.BeforeJobChange(pod.Job)
	if nominated != pod.nominated {
		c.version++
	}
}

// announceFleet is called before a node joins or leaves.
func (c *State) announceFleet(node *Node) {
	c.JobWatcher.BeforeFleetChange()
	c.publish(NodeUsage, &node.watched, node.Index)
	c.publish(NodeFreed, &node.watched, node.Index)
	c.FleetEpoch++
	c.Revision++
}

// review has the job's phase settled when the cycle ends, and its queue's totals corrected.
func (c *State) review(job *Job) {
	c.retotal(job)
	if !job.unreviewed {
		job.unreviewed, job.openingPhase = true, job.phase
		c.unreviewed = append(c.unreviewed, job)
	}
}

func (c *State) retotal(job *Job) {
	if !job.untotalled {
		job.untotalled = true
		c.untotalled = append(c.untotalled, job)
	}
}
