package sim

// A Record is what happened in a run. Every result is worked out from it.
type Record struct {
	World *World
	// Stays are in the order in which pods were bound, and so by start.
	Stays []Stay
	// Ends indexes the stays in the order in which they ended, and so by end.
	Ends []int32
	// Jobs has one entry for each job of the world.
	Jobs []JobRecord
	// Loops is not empty if the run was ended because it would never end.
	Loops []Loop
}

// A Stay is the time that a pod spent on a node.
type Stay struct {
	Start, End Time
	// Job and Node index the world's, Role the job's roles, and Pod the role's replicas.
	Job, Role, Pod, Node int32
	// Lost is how much of an unfinished stay must be run again.
	Lost    Time
	Outcome Outcome
}

// An Outcome is how a stay ended. After any but Completed, the pod waits again.
type Outcome uint8

// The outcomes of a stay.
const (
	Completed Outcome = iota
	Preempted
	Reclaimed
	NodeLost
	// Stopped pods were still on their node when the run was ended early.
	Stopped
)

func (o Outcome) String() string {
	return [...]string{"completed", "preempted", "reclaimed", "node-lost", "stopped"}[o]
}

// A JobRecord is what became of a job.
type JobRecord struct {
	// Start is when its first pod started, and End when its last pod finished.
	// Each is [Never] if that did not happen.
	Start, End Time
	// Blocker says why the job still waited when no event was left. It is nil
	// for a job that finished.
	Blocker *Blocker
}

// A Cause is a kind of reason for which a job waits.
type Cause uint8

// The causes of a wait.
const (
	// NotAdmitted jobs were refused by a plugin's admission hook.
	NotAdmitted Cause = iota
	// QueueLimit jobs would take their queue past what it may have.
	QueueLimit
	// TooLarge jobs have a pod that no node could hold even when empty.
	TooLarge
	// NoRoom means that too little of a resource is free in total.
	NoRoom
	// Fragmented means that enough is free in total, but on no one node.
	Fragmented
	// Constrained pods have room on some node, but a filter rejects it.
	Constrained
	// GangMinimum jobs could place some pods, but fewer than they need.
	GangMinimum
	// PassedOver jobs could be placed, but no action does so.
	PassedOver
	// Looping jobs are in a [Loop].
	Looping
)

func (c Cause) String() string {
	return [...]string{
		"not admitted", "queue limit", "larger than any node", "too little free",
		"fragmented", "constraints", "gang minimum", "passed over", "eviction loop",
	}[c]
}

// A Blocker is what keeps a job waiting. Equal blockers compare equal.
type Blocker struct {
	Cause Cause
	// Plugin is the plugin that refused, if one did.
	Plugin string
	// Queue is the queue whose limit applied, if one did.
	Queue string
	// Detail is the resource that is short, or the plugin's own reason.
	Detail string
}

// String returns a phrase such as "queue limit: cpu (proportion, queue ads)".
func (b Blocker) String() string {
	text := b.Cause.String()
	if b.Detail != "" {
		text += ": " + b.Detail
	}
	switch {
	case b.Queue != "":
		text += " (" + b.Plugin + ", queue " + b.Queue + ")"
	case b.Plugin != "":
		text += " (" + b.Plugin + ")"
	}
	return text
}
