package sim

// A Scheduler is a configuration, ready to run. It holds no state of its own,
// so runs may share it.
type Scheduler struct {
	Actions []Action
	Tiers   [][]Plugin
	// Forgets promises that no action or plugin uses a job, or its roles or pods, after
	// the instant at which it finishes. The engine then reuses their memory. Whoever
	// adds to a loaded scheduler must keep the promise, or clear it.
	Forgets bool
}

// An Action is one step of every scheduling cycle, such as allocate.
type Action struct {
	Name string
	// Open is called once for each run, and returns the step.
	Open func(*Session) func()
	// Evicts must be set if the action may evict or pipeline pods.
	Evicts bool
	// Preempts must be set too if it asks [Session.MayPreempt].
	Preempts bool
	// Steady actions act only on where the admitted jobs' pods are and on what the
	// plugins say, and are skipped in a cycle that could only repeat an idle one.
	Steady bool
}

// A Plugin steers the actions.
type Plugin struct {
	Name string
	// Open is called once for each run. The hooks may keep state for that run.
	Open func(*Session) Hooks
}

// Hooks is what a plugin has to say. Any may be left out. Plugins are asked in
// the order of the configuration.
type Hooks struct {
	// BeginCycle is called before the actions of each cycle.
	BeginCycle func()

	// The orders return a negative number if a goes first, a positive one if b
	// does, and 0 to leave it to the next plugin.
	JobOrder   func(a, b *Job) int
	QueueOrder func(a, b *Queue) int
	PodOrder   func(a, b *Pod) int

	// Admit votes on letting a Pending job into its queue. Tier by tier, one
	// refusal rejects, and otherwise one permit admits.
	Admit func(*Job) Verdict
	// Admitted is told of each job that was voted in.
	Admitted func(*Job)
	// Deadline returns when a job becomes overdue, which is an event, or [Never].
	Deadline func(*JobSpec) Time

	// Overused queues get nothing more in this cycle.
	Overused func(*Queue) bool
	// Allocatable may refuse a pod that would take its queue past a limit.
	Allocatable func(*Pod) Verdict

	// Valid jobs are the only ones that are scheduled.
	Valid func(*Job) bool
	// Ready jobs have their placements bound.
	Ready func(*Job) bool
	// Pipelined votes, as Admit does, on letting a job that is not ready hold
	// its placements for the rest of the cycle.
	Pipelined func(*Job) Vote

	Filters []Filter
	Terms   []Term
	// BestNode may choose among two or more scored candidates, in the fleet's
	// order. It returns nil to pass. It must not keep or change the slice.
	BestNode func(*Pod, []Candidate) *Node
	// BestDevice chooses among two or more GPUs of the pod's node that can take its
	// share, given the thousandths left of each, and returns an index. Only the first
	// plugin with this hook is asked. Without one, the tightest fit is taken.
	BestDevice func(pod *Pod, left []int64) int

	// Placed is called when a pod begins to count for its job and queue, and
	// Removed when it stops: it finished, was evicted or was lost. Undoing either
	// calls the other. In both, the pod's node is set.
	Placed, Removed func(*Pod)

	// Starving jobs may evict. In the first tier that has this hook, all must agree.
	Starving func(*Job) bool
	// Preemptable and Reclaimable append to victims the candidates that may be
	// evicted for the pod, and return the result. They and the other hooks on
	// evictions must treat the pods of one role alike.
	Preemptable, Reclaimable func(pod *Pod, candidates, victims []*Pod) []*Pod
	// Preemptive reports whether the pod's queue may reclaim for it.
	Preemptive func(*Pod) bool
	// VictimQueueOrder returns a negative number if a's pods are evicted first.
	VictimQueueOrder func(a, b, evictor *Queue) int

	// HoldsBack returns why the plugin keeps a job waiting that would otherwise
	// start, such as "it would delay job a", or "". It decides nothing and must
	// change nothing: [Session.Diagnose] asks it between cycles. An action gives
	// this hook through [Session.Assist].
	HoldsBack func(*Job) string

	Promises Promises
}

// Promises let the engine skip work whose result it can foresee. A plugin that
// makes none is slower and as right. Exhaustive runs ignore them, and so test them.
type Promises struct {
	// Steady: no hook but Admit answers differently because time has passed, a job
	// has arrived or been admitted, a phase has changed, or a bound pod has begun to run.
	Steady bool
	// Local: the hooks on jobs, pods and Preemptable read only the jobs that those
	// belong to and the fleet's capacity. Allocatable refuses just what does not fit
	// in AllocateRoom, which falls by as much as the queue's allocation rises.
	Local bool
	// LocalJobOrder: JobOrder reads only the two jobs and the fleet's capacity.
	LocalJobOrder bool
	// RolePodOrder: PodOrder has no opinion on two pods of one role.
	RolePodOrder bool
	// LocalQueueOrder: placing a pod changes the rank of its own queue alone.
	LocalQueueOrder bool
	// AdmitRoom lowers room to what the queue may still admit. Admit refuses,
	// and changes nothing, if the job's minimum resources do not fit in it.
	AdmitRoom func(q *Queue, room Vector)
	// FleetRoom is AdmitRoom for a limit that all queues share.
	FleetRoom func(room Vector)
	// PureAdmit: Admit changes nothing, whatever it answers.
	PureAdmit bool
	// AllocateRoom lowers room to what the queue may still be allocated.
	// Allocatable refuses any pod that does not fit in it.
	AllocateRoom func(q *Queue, room Vector)
	// Gang: Ready and Pipelined pass no job that is under its minimum or a
	// role's, and no pod of a job's minimum is offered as a victim. It also gives a
	// running job under its minimum the phase Unknown, in exhaustive runs too.
	Gang bool
	// OnlyOverdue: Admit and Pipelined abstain unless the job is overdue.
	OnlyOverdue bool
	// PreemptsLower: Preemptable offers a pod only if its job has a lower priority
	// or, within one job, its role has.
	PreemptsLower bool
	// ReclaimsFrom is false of a queue from which Reclaimable would offer no pod. It
	// changes only with the queue's allocation or [Session.Revision].
	ReclaimsFrom func(*Queue) bool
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
	Queue *Queue
}

// Reads declares what the answer of a filter or a term depends on. The less it
// reads, the longer the engine keeps its answers.
type Reads uint8

const (
	// ReadsAnything is asked afresh for every pod and node.
	ReadsAnything Reads = iota
	// ReadsUsage depends only on the pod's shape and on the node, with its pods.
	ReadsUsage
	// ReadsSpecs depends only on the shape's Constraints and the node's spec.
	ReadsSpecs
)

// A Filter keeps pods off nodes. Room for a pod's requests is checked first, by
// the engine.
type Filter struct {
	Name  string
	Reads Reads
	// Applies, if set, says whether the filter can ever reject a shape.
	Applies func(*Shape) bool
	// Prepare, if set, is called for a pod before its nodes are checked. It is
	// only for a filter that reads anything.
	Prepare func(*Pod)
	// Check returns why the pod may not run on the node, or "" if it may.
	Check func(*Pod, *Node) string
	// Resolvable filters may pass once pods are evicted, so a rejection does not
	// stop preempt or reclaim from trying the node.
	Resolvable bool
	// CountsPods promises that it rejects just the nodes whose [Node.Requested] pods
	// have reached their capacity.
	CountsPods bool
	// Original, in a wrapped filter, is the filter as its plugin gave it.
	Original *Filter
}

// A Term is one part of a node's total score.
type Term struct {
	Name   string
	Weight float64
	Reads  Reads
	// Applies, if set, says whether a shape is scored at all.
	Applies func(*Shape) bool
	// Prepare, if set, is called with a pod's candidates before they are scored.
	// It is only for a term that reads anything.
	Prepare func(*Pod, []*Node)
	// Score returns the raw score, before the pod is placed on the node.
	Score func(*Pod, *Node) float64
	// Normalize, if set, rescales the candidates' raw scores in place. For a term
	// that reads only specs, each result must follow from that raw score and
	// the set of raw scores.
	Normalize func(pod *Pod, nodes []*Node, scores []float64)
	// Scale is the points that a score of 1 is worth, if not 0: a weighted score
	// is score × (Scale × Weight), which rounds as Volcano's binpack does.
	Scale float64
	// Whole terms give whole numbers, which are summed apart and added to the
	// other terms last, as Volcano does with Kubernetes' scores.
	Whole bool
	// Formula, if set, gives what Score does, and is much faster. It is only for a
	// term that reads usage and is not normalized.
	Formula *Formula
	// Original, in a wrapped term, is the term as its plugin gave it.
	Original *Term
}

// A Candidate is a node that can take a pod, with its total score.
type Candidate struct {
	Node  *Node
	Total float64
}
