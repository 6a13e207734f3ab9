package kube

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	batch "volcano.sh/apis/pkg/apis/batch/v1alpha1"
	bus "volcano.sh/apis/pkg/apis/bus/v1alpha1"
)

// refused returns the reason for which a cluster would not take an object.
func refused(format string, args ...any) error {
	return fmt.Errorf("a cluster would refuse it: "+format, args...)
}

// refusedIn is like refused, for the field with the given path.
func refusedIn(path, format string, args ...any) error { return in(path, refused(format, args...)) }

func taskPath(index int) string { return item("spec.tasks", index) }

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
		return refusedIn("spec.tasks", "it has no tasks")
	}
	var replicas int64
	names := map[string]bool{}
	for i, task := range job.Spec.Tasks {
		switch {
		case names[task.Name]:
			return refusedIn(taskPath(i)+".name", "two tasks are named %.80q", task.Name)
		case len(validation.IsDNS1123Label(task.Name)) > 0:
			return refusedIn(taskPath(i)+".name", "the task name %.80q is not in lower-case letters, digits and hyphens", task.Name)
		case task.Replicas < 0:
			return refusedIn(taskPath(i)+".replicas", "task %q has a negative count", task.Name)
		case *task.MinAvailable < 0:
			return refusedIn(taskPath(i)+".minAvailable", "task %q has a negative count", task.Name)
		case *task.MinAvailable > task.Replicas:
			return refusedIn(taskPath(i)+".minAvailable", "task %q has a minAvailable of %d, but %d replicas", task.Name, *task.MinAvailable, task.Replicas)
		}
		names[task.Name] = true
		replicas += int64(task.Replicas)
	}
	if job.Spec.MinAvailable < 0 || int64(job.Spec.MinAvailable) > replicas {
		return refusedIn("spec.minAvailable", "it has a minAvailable of %d, but its tasks have %d replicas", job.Spec.MinAvailable, replicas)
	}
	return nil
}

// admitJob applies the other rules of Volcano's admission, to a job that no
// cluster has taken yet.
func admitJob(name string, job *batch.Job) error {
	for i, task := range job.Spec.Tasks {
		if pod := fmt.Sprintf("%s-%s-%d", name, task.Name, i); len(validation.IsQualifiedName(pod)) > 0 {
			return refusedIn("metadata.name", "the pod name %.80q is not 63 or fewer letters, digits and hyphens", pod)
		}
		if err := cmp.Or(admitPolicies(task.Policies), in("partitionPolicy", admitPartitions(task))); err != nil {
			return in(taskPath(i), fmt.Errorf("task %q: %w", task.Name, err))
		}
	}
	if len(validation.IsDNS1123Subdomain(job.Spec.Queue)) > 0 {
		return refusedIn("spec.queue", "%.80q is not a valid name for a queue", job.Spec.Queue)
	}
	if t := job.Spec.NetworkTopology; t != nil && t.HighestTierAllowed != nil && t.HighestTierName != "" {
		return refusedIn("spec.networkTopology", "networkTopology has both highestTierAllowed and highestTierName")
	}
	return cmp.Or(in("spec", admitPolicies(job.Spec.Policies)), admitPlugins(job), admitVolumes(job.Spec.Volumes), admitDependencies(job.Spec.Tasks))
}

func admitPartitions(task batch.TaskSpec) error {
	switch p := task.PartitionPolicy; {
	case p == nil:
	case p.TotalPartitions <= 0 || p.PartitionSize <= 0 || task.Replicas != p.TotalPartitions*p.PartitionSize:
		return refused("replicas must be totalPartitions times partitionSize")
	case p.MinPartitions > 0 && *task.MinAvailable != p.MinPartitions*p.PartitionSize:
		return refused("minAvailable must be minPartitions times partitionSize")
	}
	return nil
}

func eventsOf(policy batch.LifecyclePolicy) []bus.Event {
	events := slices.Clone(policy.Events)
	if policy.Event != "" {
		events = append(events, policy.Event)
	}
	slices.Sort(events)
	return slices.Compact(events)
}

func admitPolicies(policies []batch.LifecyclePolicy) error {
	validEvents := []bus.Event{
		bus.AnyEvent, bus.PodFailedEvent, bus.PodEvictedEvent, bus.PodPendingEvent,
		bus.JobUnknownEvent, bus.TaskCompletedEvent, bus.TaskFailedEvent, bus.JobUpdatedEvent,
	}
	validActions := []bus.Action{
		bus.AbortJobAction, bus.RestartJobAction, bus.RestartTaskAction, bus.RestartPodAction,
		bus.RestartPartitionAction, bus.TerminateJobAction, bus.CompleteJobAction, bus.ResumeJobAction,
	}
	events, codes := map[bus.Event]bool{}, map[int32]bool{0: true}
	for i, policy := range policies {
		own, path := eventsOf(policy), item("policies", i)
		switch {
		case (len(own) > 0) == (policy.ExitCode != nil):
			return refusedIn(path, "a policy needs either an event or an exitCode")
		case policy.ExitCode != nil && codes[*policy.ExitCode]:
			return refusedIn(path+".exitCode", "a policy's exitCode must not be 0 or another policy's")
		case policy.ExitCode != nil:
			codes[*policy.ExitCode] = true
		case !slices.Contains(validActions, policy.Action):
			return refusedIn(path+".action", "the policy action %.80q is not one of %v", policy.Action, validActions)
		}
		for _, event := range own {
			field := path + ".event"
			if listed := slices.Index(policy.Events, event); listed >= 0 {
				field = item(path+".events", listed)
			}
			if !slices.Contains(validEvents, event) {
				return refusedIn(field, "the policy event %.80q is not one of %v", event, validEvents)
			}
			if events[event] || events[bus.AnyEvent] || event == bus.AnyEvent && len(events) > 0 {
				return refusedIn(field, "two policies cover the event %s", event)
			}
			events[event] = true
		}
	}
	return nil
}

func admitPlugins(job *batch.Job) error {
	known := []string{"env", "hcclrank", "mpi", "pytorch", "ray", "ssh", "svc", "tensorflow"}
	for _, name := range slices.Sorted(maps.Keys(job.Spec.Plugins)) {
		if !slices.Contains(known, name) {
			return refusedIn("spec.plugins."+name, "the job plugin %.80q is not one of %v", name, known)
		}
	}
	arguments, usesMPI := job.Spec.Plugins["mpi"]
	master := "master"
	for i, argument := range arguments {
		if flag, value, joined := strings.Cut(strings.TrimLeft(argument, "-"), "="); flag == "master" && joined {
			master = value
		} else if flag == "master" && i+1 < len(arguments) {
			master = arguments[i+1]
		}
	}
	if usesMPI && !slices.ContainsFunc(job.Spec.Tasks, func(task batch.TaskSpec) bool { return task.Name == master }) {
		return refusedIn("spec.plugins.mpi", "the mpi plugin needs a task named %.80q", master)
	}
	return nil
}

func admitVolumes(volumes []batch.VolumeSpec) error {
	taken := map[string]bool{"": true}
	for i, volume := range volumes {
		if taken[volume.MountPath] {
			return refusedIn(item("spec.volumes", i)+".mountPath", "each volume needs a mountPath of its own")
		}
		if (volume.VolumeClaim == nil) == (volume.VolumeClaimName == "") {
			return refusedIn(item("spec.volumes", i), "a volume needs either a volumeClaim or a volumeClaimName")
		}
		taken[volume.MountPath] = true
	}
	return nil
}

func admitDependencies(tasks []batch.TaskSpec) error {
	started := map[string]bool{}
	waits := func(name string) bool { return !started[name] }
	for len(started) < len(tasks) {
		before := len(started)
		for _, task := range tasks {
			if task.DependsOn == nil || !slices.ContainsFunc(task.DependsOn.Name, waits) {
				started[task.Name] = true
			}
		}
		if len(started) == before {
			stuck := slices.IndexFunc(tasks, func(task batch.TaskSpec) bool { return waits(task.Name) })
			return refusedIn(taskPath(stuck)+".dependsOn", "its tasks depend on each other in a cycle, or on a task that it lacks")
		}
	}
	return nil
}
