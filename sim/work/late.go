package work

import (
	"slices"

	"github.com/scoria-sim/scoria/sim/agenda"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/world"
)

// What follows lets the pods arrive that come after their job.

// HasPods reports whether the job's pods exist as soon as they have arrived.
func HasPods(job *cluster.Job) bool { return job.Phase() != cluster.JobPending || job.Spec.PlainPods }

// ArrivalOf returns the record's entry for a pod that arrives now.
func (t *Tracker) ArrivalOf(pod *cluster.Pod) world.Arrival {
	return world.Arrival{At: t.c.Now, Job: int32(pod.Job.Index), Role: int32(pod.Role.Index), Pod: int32(pod.Index)}
}

// release lets a pod of a role that [world.RoleSpec.Follows] others arrive, if the role has such a pod.
func (t *Tracker) release(job *cluster.Job, role *cluster.Role, index int) {
	if index < int(role.Spec.Replicas) {
		t.agenda.Add(t.c.Now, agenda.PodArrives, job.PodOf(role, index))
	}
}

// StartDependentRoles lets the pods arrive whose role depends on others that now have their minimum.
func (t *Tracker) StartDependentRoles(job *cluster.Job) {
	ready := func(name string) bool {
		role := &job.Roles[slices.IndexFunc(job.Spec.Roles, func(r world.RoleSpec) bool { return r.Name == name })]
		return role.Occupying()-role.Count(cluster.PodAllocated) >= int(role.Spec.MinAvailable)
	}
	for r := range job.Roles {
		role := &job.Roles[r]
		on := role.Spec.DependsOn
		if on == nil || role.Count(cluster.PodLate) < int(role.Spec.Replicas) {
			continue
		}
		if on.Any && slices.ContainsFunc(on.Roles, ready) || !slices.ContainsFunc(on.Roles, func(name string) bool { return !ready(name) }) {
			for i := 0; i < int(role.Spec.Replicas) && !role.Spec.FollowsSibling(i); i++ {
				t.release(job, role, i)
			}
		}
	}
}
