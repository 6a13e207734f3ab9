package sim

import (
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/hook"
	"github.com/scoria-sim/scoria/sim/search"
	"github.com/scoria-sim/scoria/sim/waitq"
	"github.com/scoria-sim/scoria/sim/world"
)

// The inputs and the record. For each, see `go doc ./sim/world NAME`.
type (
	Time        = world.Time
	Span        = world.Span
	Resource    = world.Resource
	Amount      = world.Amount
	Amounts     = world.Amounts
	Vector      = world.Vector
	NodeSpec    = world.NodeSpec
	Pool        = world.Pool
	Scaling     = world.Scaling
	QueueSpec   = world.QueueSpec
	NodeGroups  = world.NodeGroups
	Batch       = world.Batch
	Account     = world.Account
	Association = world.Association
	QOS         = world.QOS
	Limits      = world.Limits
	JobSpec     = world.JobSpec
	RoleSpec    = world.RoleSpec
	PodSpec     = world.PodSpec
	Traits      = world.Traits
	DependsOn   = world.DependsOn
	Speed       = world.Speed
	Template    = world.Template
	Constraints = world.Constraints
	Budget      = world.Budget
	World       = world.World
	Shape       = world.Shape
	Record      = world.Record
	Stay        = world.Stay
	Outcome     = world.Outcome
	JobRecord   = world.JobRecord
	Cause       = world.Cause
	Blocker     = world.Blocker
	Loop        = world.Loop
)

// The constants of package world.
const (
	Second, Minute, Hour              = world.Second, world.Minute, world.Hour
	Day, Never                        = world.Day, world.Never
	CPU, Memory, Pods                 = world.CPU, world.Memory, world.Pods
	GPU, NoQueue                      = world.GPU, world.NoQueue
	Completed, Preempted, Reclaimed   = world.Completed, world.Preempted, world.Reclaimed
	NodeLost, Stopped, Restarted      = world.NodeLost, world.Stopped, world.Restarted
	NotAdmitted, QueueLimit, TooLarge = world.NotAdmitted, world.QueueLimit, world.TooLarge
	NoRoom, Fragmented, Constrained   = world.NoRoom, world.Fragmented, world.Constrained
	GangMinimum, PassedOver, Looping  = world.GangMinimum, world.PassedOver, world.Looping
	Deadlocked, Drained               = world.Deadlocked, world.Drained
	Suspended, Dependency             = world.Suspended, world.Dependency
)

// NewWorld compiles the inputs. It keeps the slices and does not change them.
func NewWorld(nodes []NodeSpec, jobs []JobSpec, queues []QueueSpec, speeds ...Speed) (*World, error) {
	return world.New(nodes, jobs, queues, speeds...)
}

// ValidLimit reports whether a [Budget] may have the limit.
func ValidLimit(limit intstr.IntOrString) bool { return world.ValidLimit(limit) }

// Unit returns how many of the engine's units make one of the resource: see [world.Unit].
func Unit(resource string) int64 { return world.Unit(resource) }

// The state of a run. For each, see `go doc ./sim/cluster NAME`.
type (
	Job      = cluster.Job
	Role     = cluster.Role
	Pod      = cluster.Pod
	Node     = cluster.Node
	Queue    = cluster.Queue
	Phase    = cluster.Phase
	Status   = cluster.Status
	Eviction = cluster.Eviction
)

// The constants of package cluster.
const (
	JobPending, JobInqueue, JobRunning     = cluster.JobPending, cluster.JobInqueue, cluster.JobRunning
	JobUnknown, JobCompleted               = cluster.JobUnknown, cluster.JobCompleted
	PodAbsent, PodPending, PodAllocated    = cluster.PodAbsent, cluster.PodPending, cluster.PodAllocated
	PodPipelined, PodBound, PodRunning     = cluster.PodPipelined, cluster.PodBound, cluster.PodRunning
	PodEvicted, PodReleasing, PodSucceeded = cluster.PodEvicted, cluster.PodReleasing, cluster.PodSucceeded
	PodLate                                = cluster.PodLate
)

// What plugins say. For each, see `go doc ./sim/hook NAME`.
type (
	Hooks     = hook.Hooks
	Promises  = hook.Promises
	Vote      = hook.Vote
	Verdict   = hook.Verdict
	Reads     = hook.Reads
	Filter    = hook.Filter
	Term      = hook.Term
	Candidate = hook.Candidate
	Formula   = hook.Formula
	Measure   = hook.Measure
	Aim       = hook.Aim
)

// The constants of package hook.
const (
	Refuse, Abstain, Permit               = hook.Refuse, hook.Abstain, hook.Permit
	ReadsAnything, ReadsUsage, ReadsSpecs = hook.ReadsAnything, hook.ReadsUsage, hook.ReadsSpecs
	Fullness, Balance                     = hook.Fullness, hook.Balance
	PercentFree, PercentUsed              = hook.PercentFree, hook.PercentUsed
)

// How a node was chosen. For each, see `go doc ./sim/search NAME`.
type (
	Decision   = search.Decision
	Choice     = search.Choice
	Rejection  = search.Rejection
	TermScores = search.TermScores
	Rejected   = search.Rejected
)

// The constants of package search.
const (
	ByTotal, ByOnlyFit     = search.ByTotal, search.ByOnlyFit
	ByNomination, ByPlugin = search.ByNomination, search.ByPlugin
)

// The jobs that wait. For each, see `go doc ./sim/waitq NAME`.
type (
	Stage = waitq.Stage
	Pass  = waitq.Pass
)

// The constants of package waitq.
const (
	ToAdmit, ToPlace, ToBackfill = waitq.ToAdmit, waitq.ToPlace, waitq.ToBackfill
)
