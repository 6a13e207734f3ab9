package cluster

import (
	"cmp"
	"slices"

	"github.com/scoria-sim/scoria/sim/world"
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
	Spec  *world.JobSpec
	Queue *Queue
	// Index is the job's place in [world.World.Jobs].
	Index int
	// What the order of jobs reads comes first, to share lines of the CPU's cache.
	allocated world.Vector
	jobState
	Roles []Role
	// Pods are ordered by role, then index.
	Pods            []Pod
	minResources    world.Vector
	totalledAmounts world.Vector // what it last added to each total, unless it is uniform

	// Most jobs are one pod of a few resources, and are then one piece of memory.
	amounts   [2 * usualResources]int64
	firstRole [1]Role
	firstPod  [1]Pod
}

// usualResources are CPU, memory, pods and GPUs.
const usualResources = 4

// jobState is the part of a job that starts as zeros.
type jobState struct {
	minimum, priority int32 // copies of the spec's, which is seldom in the CPU's cache
	statusCounts
	// openingPhase is its phase when it was listed for review.
	phase, openingPhase    Phase
	roleMinimums           bool // the roles' minimums apply
	uniform                bool // it counts in every total as some number of pods of one shape
	overdue, hasDeadline   bool
	together, foreign      bool
	unreviewed, untotalled bool  // it is in the state's list of that name
	totalled               bool  // it has been admitted or has pods, and so counts in the totals
	nominated, proposed    int32 // how many of its pods are
	totalledPods           [totalCount]int32
	prev, next             *Job

	fingerprint, triedFingerprint uint64
	triedIn                       int64 // the cycle that triedFingerprint is of
}

// A Role is the like pods of a job.
type Role struct {
	Spec  *world.RoleSpec
	Shape *world.Shape
	// Index is the role's place in its job.
	Index int
	statusCounts
	firstPod int32
}

// FirstPod returns the first pod of one of the job's roles, which must have replicas.
func (j *Job) FirstPod(role *Role) *Pod { return &j.Pods[role.firstPod] }

// PodOf returns one of the pods of a role.
func (j *Job) PodOf(role *Role, index int) *Pod { return &j.Pods[int(role.firstPod)+index] }

// Phase returns the job's phase.
func (j *Job) Phase() Phase { return j.phase }

// Priority returns its spec's, and is faster.
func (j *Job) Priority() int32 { return j.priority }

// Minimum returns its spec's MinAvailable, and is faster.
func (j *Job) Minimum() int { return int(j.minimum) }

// Overdue reports whether a plugin's deadline for the job has come.
func (j *Job) Overdue() bool { return j.overdue }

// MinResources returns what admission counts of the job.
func (j *Job) MinResources() world.Vector { return j.minResources }

// Allocated returns the requests of its pods that are placed and not evicted.
func (j *Job) Allocated() world.Vector { return j.allocated }

// RoleMinimums reports whether each role must reach its own minimum. Volcano
// ignores those when they add up to more than the job's.
func (j *Job) RoleMinimums() bool { return j.roleMinimums }

// Together reports whether it has several pods that work together: see [world.JobSpec.Together].
func (j *Job) Together() bool { return j.together }

// Foreign reports whether another scheduler places it: see [world.NoQueue].
func (j *Job) Foreign() bool { return j.foreign }

// AwaitsPods reports whether too few of its pods have arrived to make up its minimum.
func (j *Job) AwaitsPods() bool { return len(j.Pods)-j.Count(PodLate) < int(j.minimum) }

// Finished reports whether all its pods have succeeded.
func (j *Job) Finished() bool { return j.Count(PodSucceeded) == len(j.Pods) }

// HasNominated reports whether any of its pods has a [Pod.Nominated] node.
func (j *Job) HasNominated() bool { return j.nominated > 0 }

// HasProposed reports whether any of its pods has a [Pod.Proposed] node.
func (j *Job) HasProposed() bool { return j.proposed > 0 }

func (c *State) newJob(index int) *Job {
	spec := &c.World.Jobs[index]
	var pods, roleMinimums int32
	for r := range spec.Roles {
		pods += spec.Roles[r].Replicas
		roleMinimums += spec.Roles[r].MinAvailable
	}
	job := c.blankJob(len(spec.Roles), int(pods))
	job.Spec, job.Queue, job.Index, job.minimum = spec, c.Queues[c.World.QueueOf(index)], index, spec.MinAvailable
	job.priority, job.counts[PodAbsent] = spec.Priority, pods
	job.roleMinimums, job.together = spec.MinAvailable >= roleMinimums, spec.Together && pods > 1
	job.foreign = job.Queue.none && c.SetsApart

	next := int32(0)
	for r := range job.Roles {
		role := &job.Roles[r]
		*role = Role{}
		role.Spec, role.Shape, role.Index, role.firstPod = &spec.Roles[r], c.World.ShapeOf(index, r), r, next
		role.counts[PodAbsent] = role.Spec.Replicas
		for i := range int(role.Spec.Replicas) {
			pod := &job.Pods[next]
			*pod = Pod{}
			pod.Job, pod.Role, pod.Shape, pod.Index = job, role, role.Shape, i
			pod.standing = Standing{int32(job.Queue.Index), spec.Priority, !role.Spec.Unpreemptable && !job.foreign}
			pod.id = mix(uint64(index+1)<<32 | uint64(next))
			next++
		}
		if c.World.HasLatePods {
			job.markLate(role)
		}
	}
	if spec.MinResources != nil {
		copy(job.minResources, c.World.Vector(*spec.MinResources))
	} else {
		job.sumMinResources()
		job.uniform = len(job.Roles) == 1 && job.Roles[0].Shape.Declared == nil
	}
	return job
}

func (j *Job) markLate(role *Role) {
	for i := range int(role.Spec.Replicas) {
		if pod := j.PodOf(role, i); role.Spec.Late(i) {
			pod.setStatus(PodLate)
		}
	}
}

// sumMinResources counts the job's minimum of pods as Volcano's controller does:
// by priority, first each role's own minimum, where those apply, and then its other replicas.
func (j *Job) sumMinResources() {
	left := j.Spec.MinAvailable
	if len(j.Roles) == 1 {
		j.minResources.Add(declared(j.Roles[0].Shape), int64(left))
		return
	}
	roles := slices.Clone(j.Roles)
	slices.SortStableFunc(roles, func(a, b Role) int { return cmp.Compare(b.Spec.Priority, a.Spec.Priority) })
	take := func(role Role, pods int32) {
		pods = min(pods, left)
		j.minResources.Add(declared(role.Shape), int64(pods))
		left -= pods
	}
	own := func(role Role) int32 {
		if j.roleMinimums {
			return min(role.Spec.MinAvailable, role.Spec.Replicas)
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

func declared(shape *world.Shape) world.Vector {
	if shape.Declared != nil {
		return shape.Declared
	}
	return shape.Requests
}
