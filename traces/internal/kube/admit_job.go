package kube

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"
	batch "volcano.sh/apis/pkg/apis/batch/v1alpha1"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
	"github.com/scoria-sim/scoria/traces/internal/kube/api"
	"github.com/scoria-sim/scoria/traces/internal/manifest"
)

func taskPath(index int) string { return manifest.Item("spec.tasks", index) }

// applyDefaults fills in a job as Volcano's admission does.
func applyDefaults(job *batch.Job) {
	job.Spec.Queue = cmp.Or(job.Spec.Queue, "default")
	var minimum int32
	for i := range job.Spec.Tasks {
		task := &job.Spec.Tasks[i]
		task.Name = cmp.Or(task.Name, fmt.Sprint(batch.DefaultTaskSpec, i))
		if task.MinAvailable == nil {
			task.MinAvailable = new(task.Replicas)
			if p := task.PartitionPolicy; p != nil && p.MinPartitions > 0 {
				task.MinAvailable = new(p.MinPartitions * p.PartitionSize)
			}
			minimum += task.Replicas
		} else {
			minimum += *task.MinAvailable
		}
	}
	job.Spec.MinAvailable = cmp.Or(job.Spec.MinAvailable, minimum)
}

// admitCounts checks the numbers that a replay rests on.
func admitCounts(job *batch.Job) error {
	if len(job.Spec.Tasks) == 0 {
		return api.RefusedIn("spec.tasks", "it has no tasks")
	}
	var replicas int64
	names := map[string]bool{}
	for i, task := range job.Spec.Tasks {
		switch {
		case names[task.Name]:
			return api.RefusedIn(taskPath(i)+".name", "two tasks are named %.80q", task.Name)
		case len(validation.IsDNS1123Label(task.Name)) > 0:
			return api.RefusedIn(taskPath(i)+".name", "the task name %.80q is not in lower-case letters, digits and hyphens", task.Name)
		case task.Replicas < 0:
			return api.RefusedIn(taskPath(i)+".replicas", "task %q has a negative count", task.Name)
		case *task.MinAvailable < 0:
			return api.RefusedIn(taskPath(i)+".minAvailable", "task %q has a negative count", task.Name)
		case *task.MinAvailable > task.Replicas:
			return api.RefusedIn(taskPath(i)+".minAvailable", "task %q has a minAvailable of %d, but %d replicas", task.Name, *task.MinAvailable, task.Replicas)
		}
		names[task.Name] = true
		replicas += int64(task.Replicas)
	}
	if job.Spec.MinAvailable < 0 || int64(job.Spec.MinAvailable) > replicas {
		return api.RefusedIn("spec.minAvailable", "it has a minAvailable of %d, but its tasks have %d replicas", job.Spec.MinAvailable, replicas)
	}
	roles := make([]sim.RoleSpec, len(job.Spec.Tasks))
	for i, task := range job.Spec.Tasks {
		roles[i] = sim.RoleSpec{Name: task.Name, DependsOn: dependsOn(task, nil)}
	}
	if mistake := world.CheckRoles(roles); mistake != nil {
		return api.RefusedIn(taskPath(mistake.Index)+".dependsOn", "%v", mistake)
	}
	return nil
}

// dependsOn leaves out the tasks that have no pods, which are ready at once.
func dependsOn(task batch.TaskSpec, all []batch.TaskSpec) *sim.DependsOn {
	if task.DependsOn == nil {
		return nil
	}
	on := &sim.DependsOn{Any: task.DependsOn.Iteration == batch.IterationAny}
	on.Roles = list.Keep(task.DependsOn.Name, func(name string) bool {
		return !slices.ContainsFunc(all, func(other batch.TaskSpec) bool { return other.Name == name && other.Replicas == 0 })
	})
	if len(on.Roles) == 0 || on.Any && len(on.Roles) < len(task.DependsOn.Name) {
		return nil
	}
	on.Any = on.Any && len(on.Roles) > 1
	return on
}

// admitNames checks the names that a job gives its pods and its queue.
func admitNames(name string, job *batch.Job) error {
	for i, task := range job.Spec.Tasks {
		if pod := fmt.Sprintf("%s-%s-%d", name, task.Name, i); len(validation.IsQualifiedName(pod)) > 0 {
			return api.RefusedIn("metadata.name", "the pod name %.80q is not 63 or fewer letters, digits and hyphens", pod)
		}
	}
	if len(validation.IsDNS1123Subdomain(job.Spec.Queue)) > 0 {
		return api.RefusedIn("spec.queue", "%.80q is not a valid name for a queue", job.Spec.Queue)
	}
	return nil
}
