package sim

import (
	"cmp"
	"slices"
)

// A Phase is the phase of a job's PodGroup.
type Phase uint8

// The phases of a job. Actions treat all but JobPending alike.
const (
	JobPending Phase = iota
	JobInqueue
	JobRunning
	JobUnknown
	JobCompleted
)

// A Job is a job that has arrived and not yet finished.
type Job struct {
	Spec  *JobSpec
	Queue *Queue
	// Index is the job's place in [World.Jobs].
	Index int
	Roles []Role
	// Pods are ordered by role, then index.
	Pods                    []Pod
	minResources, allocated Vector
	jobState
	booked Vector // what the books last counted of it, unless it is uniform
	recall *Recall

	// Most jobs are one pod, which then costs no allocation of its own.
	firstRole [1]Role
	firstPod  [1]Pod
}

// jobState is the part of a job that starts as zeros.
type jobState struct {
	census
	phase, openingPhase Phase
	roleMinimums        bool // the roles' minimums apply
	// uniform jobs count in every book as some number of pods of one shape.
	uniform           bool
	overdue, awaited  bool // awaited: its deadline is among the events
	touched, unbooked bool // it is in the session's list of that name
	unfiled, failed   bool // it is out of line; its last attempt placed too little
	pipelined         bool // its last attempt left pods pipelined
	everBooked        bool
	// listedPhase is its phase, plus 1, when it was last listed, and listedPrint its print.
	listedPhase Phase
	minimum     int32
	nominees    int32 // pods with a nomination, standing or proposed
	nomineeAt   int32 // its place among the lines' nominees, from 1
	listed      [stageCount]int32
	rank        int32 // its place in the group's heap
	bookedPods  [bookCount]int32

	// print is a fingerprint of its pods' statuses and nominations.
	print, listedPrint uint64
	slots              *slotCount // set while it is a foreseeable nominee
	group              *group
	prev, next         *Job
	// fresh is the cycle in which it gets a turn without being filed: most jobs pass
	// a stage at the first try.
	fresh int64

	readIn  int64 // the last recording that read it
	answers answers
	// filteredPrint is one of the nominated pods that were filtered in cycle filtered.
	filteredPrint uint64
	filtered      int64
}

// A Role is the like pods of a job.
type Role struct {
	Spec  *RoleSpec
	Shape *Shape
	// Index is the role's place in its job.
	Index int
	census
	firstPod int32
	// prospects are those that were last used for it.
	prospects *[scopeCount]knownProspect
}

// Phase returns the job's phase.
func (j *Job) Phase() Phase { return j.phase }

// Overdue reports whether a plugin's deadline for the job has come.
func (j *Job) Overdue() bool { return j.overdue }

// MinResources returns what admission counts of the job.
func (j *Job) MinResources() Vector { return j.minResources }

// Allocated returns the requests of its pods that are placed and not evicted.
func (j *Job) Allocated() Vector { return j.allocated }

// RoleMinimums reports whether each role must reach its own minimum. Volcano
// ignores those when they add up to more than the job's.
func (j *Job) RoleMinimums() bool { return j.roleMinimums }

// Recall returns one for attempts on the job alone. It is nil, which [Session.Once]
// accepts, unless the last attempt is likely to be made again.
func (j *Job) Recall() *Recall {
	if j.nominees == 0 || j.slots != nil && !j.pipelined {
		return nil
	}
	if j.recall == nil {
		j.recall = &Recall{}
	}
	return j.recall
}

func (j *Job) gone() bool { return j.Count(PodSucceeded) == len(j.Pods) }

func (s *Session) newJob(index int) *Job {
	spec := &s.world.Jobs[index]
	var pods, roleMinimums int32
	for r := range spec.Roles {
		pods += spec.Roles[r].Replicas
		roleMinimums += spec.Roles[r].MinAvailable
	}
	job := s.spares.blank(len(spec.Roles), int(pods), len(s.capacity))
	job.Spec, job.Queue, job.Index, job.minimum = spec, s.queues[s.world.QueueOf(index)], index, spec.MinAvailable
	job.counts[PodAbsent] = pods
	job.roleMinimums = spec.MinAvailable >= roleMinimums

	next := int32(0)
	for r := range job.Roles {
		role := &job.Roles[r]
		role.Spec, role.Shape, role.Index, role.firstPod = &spec.Roles[r], s.world.ShapeOf(index, r), r, next
		role.counts[PodAbsent] = role.Spec.Replicas
		for i := range int(role.Spec.Replicas) {
			pod := &job.Pods[next]
			pod.Job, pod.Role, pod.Shape, pod.Index = job, role, role.Shape, i
			pod.victim = victimKind{int32(job.Queue.Index), spec.Priority, !role.Spec.Unpreemptable}
			pod.id = mix(uint64(index+1)<<32 | uint64(next))
			next++
		}
	}
	if spec.MinResources != nil {
		s.world.fill(job.minResources, *spec.MinResources)
	} else {
		job.sumMinResources()
		shape := job.Roles[0].Shape
		job.uniform = len(job.Roles) == 1 && &shape.declared[0] == &shape.Requests[0]
	}
	return job
}

// sumMinResources counts the job's minimum of pods as Volcano's controller does:
// by priority, first each role's own minimum, where those apply, and then its other replicas.
func (j *Job) sumMinResources() {
	left := j.Spec.MinAvailable
	if len(j.Roles) == 1 {
		j.minResources.Add(j.Roles[0].Shape.declared, int64(left))
		return
	}
	roles := slices.Clone(j.Roles)
	slices.SortStableFunc(roles, func(a, b Role) int { return cmp.Compare(b.Spec.Priority, a.Spec.Priority) })
	take := func(role Role, pods int32) {
		pods = min(pods, left)
		j.minResources.Add(role.Shape.declared, int64(pods))
		left -= pods
	}
	own := func(role Role) int32 {
		if j.roleMinimums {
			return role.Spec.MinAvailable
		}
		return 0
	}
	for _, role := range roles {
		take(role, own(role))
	}
	for _, role := range roles {
		take(role, role.Spec.Replicas-own(role))
	}
}

// nextPhase returns the phase that the job has at the end of a cycle.
func (j *Job) nextPhase(gang bool) Phase {
	running := j.Count(PodRunning)
	switch {
	case gang && running > 0 && j.ReadyCount() < int(j.minimum):
		return JobUnknown
	case running+j.Count(PodSucceeded) < int(j.minimum):
		if j.phase == JobInqueue {
			return JobInqueue
		}
		return JobPending
	case running == 0:
		return JobCompleted
	default:
		return JobRunning
	}
}
