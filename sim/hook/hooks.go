// Package hook is what plugins have to say, and how their answers are combined.
//
// Invariants: plugins are asked in the order of the configuration. Asking changes nothing in the
// engine. A shortcut rests only on [Reads] and on [Assumptions], so a plugin that declares
// nothing is slower, with the same results.
//
// To add a hook, add a field to [Hooks], and ask it where it is needed, through [Set.Plugins] or
// [Collect]. It is then guarded against panics, and called once for each entry that lists its plugin.
// The shortcuts take it to steer placements. If it is only told, list it in steersPlacement to keep them on.
package hook

import (
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/world"
)

// Hooks is what a plugin has to say. Any may be left out. Plugins are asked in
// the order of the configuration.
type Hooks struct {
	// BeginCycle is called before the actions of each cycle.
	BeginCycle func()

	// The orders return a negative number if a goes first, a positive one if b
	// does, and 0 to leave it to the next plugin.
	JobOrder   func(a, b *cluster.Job) int
	QueueOrder func(a, b *cluster.Queue) int
	PodOrder   func(a, b *cluster.Pod) int
	// Ranking is JobOrder again, as keys.
	Ranking *Ranking

	// Admit votes on letting a Pending job into its queue. Tier by tier, one
	// refusal rejects, and otherwise one permit admits.
	Admit func(*cluster.Job) Verdict
	// Admitted is told whenever a job is admitted, by vote or not, and so again if it is readmitted.
	Admitted func(*cluster.Job)
	// Deadline returns when a job becomes overdue, which is an event, or [world.Never].
	Deadline func(*world.JobSpec) world.Time

	// Overused queues get nothing more in this cycle.
	Overused func(*cluster.Queue) bool
	// Allocatable may refuse a pod that would take its queue past a limit.
	Allocatable func(*cluster.Pod) Verdict

	// Valid jobs are the only ones that are scheduled.
	Valid func(*cluster.Job) bool
	// Ready jobs have their placements bound.
	Ready func(*cluster.Job) bool
	// Pipelined votes, as Admit does, on letting a job that is not ready hold
	// its placements for the rest of the cycle.
	Pipelined func(*cluster.Job) Vote

	Filters []Filter
	Terms   []Term
	// BestNode may choose among two or more scored candidates, in the fleet's
	// order. It returns nil to pass. It must not keep or change the slice.
	BestNode func(*cluster.Pod, []Candidate) *cluster.Node
	// BestDevice chooses among two or more GPUs of the pod's node that can take its
	// share, given the thousandths left of each, and returns an index. Only the first
	// plugin with this hook is asked. Without one, the tightest fit is taken.
	BestDevice func(pod *cluster.Pod, left []int64) int

	// Placed is called when a pod begins to count for its job and queue, and
	// Removed when it stops: it finished, was evicted or was lost. Undoing either
	// calls the other. In both, the pod's node is set.
	Placed, Removed func(*cluster.Pod)
	// Supposed is called before an action takes a pod to be on its node, with a sign of 1, or off
	// it, with −1, only to ask the filters. A filter that keeps counts of its own needs it.
	Supposed func(pod *cluster.Pod, sign int64)

	// Speed is given a working pod's speed, by the table and the plugins before it, and returns another
	// above 0. It is asked again when a cycle ends in which a pod of its job or its node came or went.
	Speed func(pod *cluster.Pod, speed float64) float64

	// Starving jobs may evict. In the first tier that has this hook, all must agree.
	Starving func(*cluster.Job) bool
	// Preemptable and Reclaimable append to victims the candidates that may be
	// evicted for the pod, and return the result. They and the other hooks on
	// evictions must treat the pods of one role alike.
	Preemptable, Reclaimable func(pod *cluster.Pod, candidates, victims []*cluster.Pod) []*cluster.Pod
	// Preemptive reports whether the pod's queue may reclaim for it.
	Preemptive func(*cluster.Pod) bool
	// VictimQueueOrder returns a negative number if a's pods are evicted first.
	VictimQueueOrder func(a, b, evictor *cluster.Queue) int

	// HoldsBack returns why the plugin keeps a job waiting that would otherwise
	// start, such as "it would delay job a", or "". It decides nothing and must
	// change nothing: Session.Diagnose asks it between cycles. An action gives
	// this hook through Session.Assist.
	HoldsBack func(*cluster.Job) string

	Promises Promises
}

// A Vote is a plugin's answer to a question that all plugins are asked.
type Vote int8

// The votes.
const (
	Refuse  Vote = -1
	Abstain Vote = 0
	Permit  Vote = 1
)

// A Verdict is a vote with the reason for a refusal.
type Verdict struct {
	Vote Vote
	// Reason is the name of the resource that is short, or a few words.
	Reason string
	// Queue is the queue whose limit applied, if one did.
	Queue *cluster.Queue
}
