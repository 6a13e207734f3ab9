package hook

import (
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/world"
)

// Promises let the engine skip work whose result it can foresee. A plugin that
// makes none is slower, with the same results. Exhaustive runs ignore them, and so test them.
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
	AdmitRoom func(q *cluster.Queue, room world.Vector)
	// FleetRoom is AdmitRoom for a limit that all queues share.
	FleetRoom func(room world.Vector)
	// PureAdmit: Admit changes nothing, whatever it answers.
	PureAdmit bool
	// AllocateRoom lowers room to what the queue may still be allocated.
	// Allocatable refuses any pod that does not fit in it.
	AllocateRoom func(q *cluster.Queue, room world.Vector)
	// ByQueueTotals: Placed, Removed and Preemptive read only the pod's requests and its job's queue, and
	// Overused is true only of a queue to which AllocateRoom leaves nothing.
	ByQueueTotals bool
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
	// changes only with the queue's allocation or the session's Revision.
	ReclaimsFrom func(*cluster.Queue) bool
}
