package kube

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	batch "volcano.sh/apis/pkg/apis/batch/v1alpha1"
	bus "volcano.sh/apis/pkg/apis/bus/v1alpha1"
	scheduling "volcano.sh/apis/pkg/apis/scheduling/v1beta1"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// A volcanoJob is a Volcano Job. Its pods, if a dump has them, only lend it their times.
type volcanoJob struct {
	gang
	tasks []task
}

type task struct {
	*member
	replicas, minimum int32
	ownClass          string // the template's, without the job's
}

func (r *TraceReader) readJob(o *object) error {
	var written batch.Job
	if err := decode(o, &written); err != nil {
		return err
	}
	if len(written.Spec.Tasks) > limit.Roles {
		return in(taskPath(limit.Roles), fmt.Errorf("a job may have at most %d tasks", limit.Roles))
	}
	applyDefaults(&written)
	g, err := r.readGang(o, &written.ObjectMeta, written.Spec.Queue, written.Spec.PriorityClassName, written.Spec.MinAvailable)
	if err = cmp.Or(admitCounts(&written), err); err == nil && !o.dumped {
		err = admitJob(o.name, &written)
	}
	if err != nil {
		return err
	}
	g.start, g.end = r.jobRecord(&written)
	job := &volcanoJob{gang: g}
	for i, spec := range written.Spec.Tasks {
		if spec.Replicas > limit.Replicas {
			return in(taskPath(i)+".replicas", fmt.Errorf("a job may have at most %d pods", limit.Replicas))
		}
		m, err := r.readMember(o, taskPath(i)+".template.", podOf(o, &written, spec))
		if err != nil {
			return fmt.Errorf("task %q: %w", spec.Name, err)
		}
		job.submit = cmp.Or(job.submit, m.submit)
		if m.role = spec.Name; spec.Replicas > 0 {
			job.tasks = append(job.tasks, task{m, spec.Replicas, *spec.MinAvailable, spec.Template.Spec.PriorityClassName})
		}
	}
	warnOfUnmodelledJob(o, &written)
	r.jobs = append(r.jobs, job)
	return nil
}

// podOf returns a task's pod as Volcano's controller makes it, but for its index.
func podOf(o *object, job *batch.Job, spec batch.TaskSpec) *corev1.Pod {
	pod := &corev1.Pod{Spec: spec.Template.Spec}
	pod.Spec.PriorityClassName = cmp.Or(pod.Spec.PriorityClassName, job.Spec.PriorityClassName)
	pod.Labels, pod.Annotations = map[string]string{}, map[string]string{}
	maps.Copy(pod.Labels, spec.Template.Labels)
	maps.Copy(pod.Annotations, spec.Template.Annotations)
	maps.Copy(pod.Labels, map[string]string{
		batch.JobNameKey: o.name, batch.JobNamespaceKey: o.namespace, batch.TaskSpecKey: spec.Name, batch.QueueNameKey: job.Spec.Queue,
	})
	for _, key := range []string{
		scheduling.PodPreemptable, scheduling.CooldownTime, scheduling.RevocableZone, scheduling.JDBMinAvailable, scheduling.JDBMaxUnavailable,
	} {
		if value, given := job.Annotations[key]; given {
			pod.Annotations[key] = value
		}
	}
	if value, given := job.Labels[scheduling.PodPreemptable]; given {
		pod.Labels[scheduling.PodPreemptable] = value
	}
	return pod
}

func warnOfUnmodelledJob(o *object, job *batch.Job) {
	o.notModelled(job.Spec.NetworkTopology != nil, "network topology")
	o.notModelled(len(job.Spec.Volumes) > 0, "where volume claims let a pod go")
	o.notModelled(job.Spec.MinSuccess != nil, "minSuccess")
	policies := slices.Clone(job.Spec.Policies)
	for _, spec := range job.Spec.Tasks {
		o.notModelled(spec.PartitionPolicy != nil, "partitions of a task")
		o.notModelled(spec.DependsOn != nil, "tasks that wait for other tasks")
		o.notModelled(spec.TopologyPolicy != "" && spec.TopologyPolicy != batch.None, "NUMA policies")
		policies = append(policies, spec.Policies...)
	}
	// No pod fails in a replay, so policies on failure would never apply.
	o.notModelled(slices.ContainsFunc(policies, func(policy batch.LifecyclePolicy) bool {
		return slices.ContainsFunc(eventsOf(policy), func(event bus.Event) bool {
			return event != bus.PodFailedEvent && event != bus.TaskFailedEvent
		})
	}), "policies that restart or end a job")
}

func (r *TraceReader) addVolcanoJob(job *volcanoJob) error {
	o := job.origin
	ran := job.start != nil || slices.ContainsFunc(job.pods, func(p *pod) bool { return p.start != nil })
	if len(job.tasks) == 0 || job.end != nil && !ran && job.duration == nil {
		o.at.File.Skip(neverRan)
		for _, p := range job.pods {
			p.origin.at.File.Skip(neverRan)
		}
		return nil
	}
	if why := r.unusable[job.queue]; why != "" && !o.dumped {
		return o.wrap(refusedIn("spec.queue", "its queue %q %s", job.queue, why))
	}
	o.notModelled(r.selected[label{key: batch.TaskIndex, anyValue: true}] || r.selected[label{key: batch.TaskIndex, value: "0"}],
		"selecting pods by "+batch.TaskIndex)
	// A task takes the job's class, which must not be missed in the task.
	if _, err := r.classNamed(job.class); err != nil {
		return o.wrap(in(classPath, err))
	}
	var spec sim.JobSpec
	var roles []sim.RoleSpec
	for _, t := range job.tasks {
		role, err := r.roleOfTask(job, t, &spec)
		if err != nil {
			return o.wrap(err)
		}
		roles = append(roles, role)
	}
	spec.MinResources = r.minResources(job)
	o.use()
	return o.wrap(r.addJob(&job.gang, spec, roles))
}

// roleOfTask gives each pod the time that the dump records for it. The others
// take the job's, or else that of one of its pods.
func (r *TraceReader) roleOfTask(job *volcanoJob, t task, spec *sim.JobSpec) (sim.RoleSpec, error) {
	role, err := r.roleOf(t.member)
	if err != nil {
		return role, err
	}
	role.Replicas, role.MinAvailable = t.replicas, t.minimum
	recorded, fallbacks := map[string]timing{}, []timing{t.timing, job.timing}
	for _, p := range job.pods {
		if p.start != nil {
			record := timing{start: p.start, end: p.end}
			if p.role == t.role {
				recorded[p.origin.name] = record
			}
			fallbacks = append(fallbacks[:2], record)
		}
	}
	if len(recorded) == 0 || t.duration != nil || job.duration != nil {
		role.Duration, err = r.duration(job.origin, spec, fallbacks...)
		return role, err
	}
	for i := range int(t.replicas) {
		suffix := fmt.Sprintf("-%s-%d", t.role, i)
		duration, _ := r.duration(job.origin, spec, append([]timing{recorded[job.origin.name+suffix]}, fallbacks...)...) // a record is among them
		role.Pods = append(role.Pods, sim.PodSpec{Name: job.origin.fullName() + suffix, Duration: duration})
		role.Duration = max(role.Duration, duration)
	}
	return role, nil
}

// minResources returns what Volcano's controller has admission count, or nil if
// that is simply each task's own minimum of pods.
func (r *TraceReader) minResources(job *volcanoJob) *sim.Amounts {
	var own int32
	for _, t := range job.tasks {
		own += t.minimum
	}
	if own == job.minimum || len(job.tasks) == 1 {
		return nil
	}
	priority := func(t task) int32 {
		if t.ownClass == "" {
			return 0
		}
		class, _ := r.classNamed(t.ownClass) // its role has been made, so it is known
		return class.value
	}
	tasks := slices.SortedStableFunc(slices.Values(job.tasks), func(a, b task) int { return cmp.Compare(priority(b), priority(a)) })
	var sum sim.Amounts
	// Above the tasks' own minimums, the rest is taken from their other pods.
	// Below, those minimums do not count at all.
	left := job.minimum
	if own < job.minimum {
		left -= own
	}
	for _, t := range tasks {
		var count int32
		if own < job.minimum {
			count = t.minimum
		}
		more := min(t.replicas-count, left)
		left -= more
		sum = add(sum, withPod(*cmp.Or(t.size.Declared, &t.size.Requests)), count+more)
	}
	return new(schedulable(sum))
}
