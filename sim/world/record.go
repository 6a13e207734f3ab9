package world

// A Record is what happened in a run. Every result is worked out from it.
type Record struct {
	World *World
	// Stays are in the order in which pods were bound, and so by start.
	Stays []Stay
	// Ends indexes the stays in the order in which they ended, and so by end.
	Ends []int32
	// Jobs has one entry for each job of the world.
	Jobs []JobRecord
	// Arrivals has the pods that came after their job, in order.
	Arrivals []Arrival
	// Withdrawals has the pods that still waited when their job's shared work was done, in order.
	Withdrawals []Arrival
	// Releases has, by job, what [Record.Released] returns. It is nil without dependencies.
	Releases []Time
	// Holds has the stays that began with a wait for the rest of the job.
	Holds []Hold
	// Scaled has, by node, the spans for which the autoscaler had it in the fleet. It is nil without pools.
	Scaled [][]Span
	// Loops is not empty if the run was ended because it would never end.
	Loops []Loop
}

// NewRecord returns the record of a run in which nothing has happened yet.
func NewRecord(w *World) *Record {
	record := &Record{World: w, Jobs: make([]JobRecord, len(w.Jobs))}
	for j := range w.Jobs {
		record.Jobs[j] = JobRecord{Start: Never, End: Never}
	}
	record.Stays, record.Ends = make([]Stay, 0, w.Pods), make([]int32, 0, w.Pods)
	for j := 0; w.HasDependencies() && j < len(w.Jobs); j++ {
		record.Releases = append(record.Releases, w.Jobs[j].Submit)
		if len(w.Jobs[j].After()) > 0 {
			record.Releases[j] = Never
		}
	}
	return record
}

// LastEnd returns when the last stay ended, or 0 if none has.
func (r *Record) LastEnd() Time {
	if len(r.Ends) == 0 {
		return 0
	}
	return r.Stays[r.Ends[len(r.Ends)-1]].End
}

// Released returns when a job came before the scheduler, from which its wait counts: at its submit
// time or, if it comes after other jobs, when they let it. That may be [Never].
func (r *Record) Released(job int) Time {
	if r.Releases != nil {
		return r.Releases[job]
	}
	return r.World.Jobs[job].Submit
}

// An Arrival is that of one pod of a job's role.
type Arrival struct {
	At             Time
	Job, Role, Pod int32
}

// A Hold is the time for which a pod had its room, but could not work without others of its job.
type Hold struct {
	// Stay indexes the stay, from whose start the hold lasted Until then.
	Stay  int32
	Until Time
}

// A Loop is a set of jobs whose pods are evicted and replaced without end.
type Loop struct {
	// Start is the first of its evictions after which no work was finished or saved.
	Start Time
	// Jobs indexes the world's jobs that evict or are evicted.
	Jobs []int
	// Plugins offered the victims, and Outcomes tells by which actions they went.
	Plugins  []string
	Outcomes []Outcome
}

// A Stay is the time that a pod spent on a node.
type Stay struct {
	Start, End Time
	// Job and Node index the world's, Role the job's roles, and Pod the role's replicas.
	Job, Role, Pod, Node int32
	// Lost is how much of the stay must be run again, or went on restoring the pod's work.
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
	// Restarted pods left their node because their job, whose pods work together, lost another.
	Restarted
	// Drained pods were on a node that the autoscaler removed.
	Drained
	// Suspended pods were taken off their node with all their work, perhaps to go on elsewhere.
	Suspended
)

func (o Outcome) String() string {
	return [...]string{"completed", "preempted", "reclaimed", "node-lost", "stopped", "restarted", "drained", "suspended"}[o]
}

// A JobRecord is what became of a job.
type JobRecord struct {
	// Start is when its work began, and End when its last pod finished.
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
	// Deadlocked jobs have too few pods on nodes to begin, and other such jobs hold the room for the rest.
	Deadlocked
	// Dependency holds a job until those that it comes after have completed.
	Dependency
)

func (c Cause) String() string {
	return [...]string{
		"not admitted", "queue limit", "larger than any node", "too little free",
		"fragmented", "constraints", "gang minimum", "passed over", "eviction loop", "deadlock", "dependency",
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
