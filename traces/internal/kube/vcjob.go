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
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/kube/api"
	"github.com/scoria-sim/scoria/traces/internal/kube/podspec"
	"github.com/scoria-sim/scoria/traces/internal/limit"
	"github.com/scoria-sim/scoria/traces/internal/manifest"
)

// A volcanoJob is a Volcano Job, or other work that is read from its pod templates. Its pods, if
// a dump has them, only lend it their times.
type volcanoJob struct {
	gang
	spec  sim.JobSpec // what its kind decides
	tasks []task
	// startInferred is set if the job's status only hints at its start.
	startInferred bool
}

type task struct {
	*member
	replicas, minimum int32
	ownClass          string // the template's, without the job's
	parallelism       int32
	ordered           bool
	dependsOn         *sim.DependsOn
}

func (r *TraceReader) readJob(o *api.Object) error {
	var written batch.Job
	if err := manifest.Decode(o.Object, &written); err != nil {
		return err
	}
	if len(written.Spec.Tasks) > limit.Roles {
		return manifest.In(taskPath(limit.Roles), fmt.Errorf("a job may have at most %d tasks", limit.Roles))
	}
	applyDefaults(&written)
	g, err := r.readGang(o, &written.ObjectMeta, written.Spec.Queue, written.Spec.PriorityClassName, written.Spec.MinAvailable)
	err = cmp.Or(admitCounts(&written), err)
	if err == nil && !o.Dumped {
		err = admitNames(o.Name, &written)
	}
	if err != nil {
		return err
	}
	job := &volcanoJob{gang: g, spec: sim.JobSpec{Together: slices.ContainsFunc(policiesOf(&written), restarts)}}
	job.record, job.startInferred = r.jobRecord(&written)
	if written.Status.RetryCount > 0 {
		o.NoteGap(api.Gap{Kind: input.LeftOut, What: "the earlier attempts of a job that was restarted"})
		job.created = nil // the time until its last start was not all spent waiting
	}
	for i, spec := range written.Spec.Tasks {
		if spec.Replicas > limit.Replicas {
			return manifest.In(taskPath(i)+".replicas", fmt.Errorf("a job may have at most %d pods", limit.Replicas))
		}
		m, err := r.readMember(o, taskPath(i)+".template.", podOf(o, &written, spec))
		if err != nil {
			return fmt.Errorf("task %q: %w", spec.Name, err)
		}
		job.submit = cmp.Or(job.submit, m.submit)
		m.role = spec.Name
		if spec.Replicas > 0 {
			job.tasks = append(job.tasks, task{
				member: m, replicas: spec.Replicas, minimum: *spec.MinAvailable, ownClass: spec.Template.Spec.PriorityClassName,
				dependsOn: dependsOn(spec, written.Spec.Tasks),
			})
		}
	}
	noteUnmodelledJob(o, &written, o.Dumped || job.runsInStep())
	if err := r.checkStamps(o); err != nil {
		return err
	}
	r.jobs = append(r.jobs, job)
	return nil
}

func policiesOf(job *batch.Job) []batch.LifecyclePolicy {
	policies := slices.Clone(job.Spec.Policies)
	for _, spec := range job.Spec.Tasks {
		policies = append(policies, spec.Policies...)
	}
	return policies
}

func restarts(policy batch.LifecyclePolicy) bool { return policy.Action == bus.RestartJobAction }

// runsInStep reports whether all the job's pods start together and end together.
func (job *volcanoJob) runsInStep() bool {
	var replicas int32
	for _, t := range job.tasks {
		replicas += t.replicas
	}
	return replicas == job.minimum && !slices.ContainsFunc(job.tasks, func(t task) bool { return t.duration != nil })
}

// podOf returns a task's pod as Volcano's controller makes it, but for its index.
func podOf(o *api.Object, job *batch.Job, spec batch.TaskSpec) *corev1.Pod {
	pod := &corev1.Pod{Spec: spec.Template.Spec}
	pod.Spec.PriorityClassName = cmp.Or(pod.Spec.PriorityClassName, job.Spec.PriorityClassName)
	pod.Spec.SchedulerName = schedulerName(o, cmp.Or(pod.Spec.SchedulerName, job.Spec.SchedulerName, build.Volcano), true)
	pod.Labels, pod.Annotations = map[string]string{}, map[string]string{}
	maps.Copy(pod.Labels, spec.Template.Labels)
	maps.Copy(pod.Annotations, spec.Template.Annotations)
	maps.Copy(pod.Labels, map[string]string{
		batch.JobNameKey: o.Name, batch.JobNamespaceKey: o.Namespace, batch.TaskSpecKey: spec.Name, batch.QueueNameKey: job.Spec.Queue,
	})
	if value, given := job.Annotations[scheduling.PodPreemptable]; given {
		pod.Annotations[scheduling.PodPreemptable] = value
	}
	if value, given := job.Labels[scheduling.PodPreemptable]; given {
		pod.Labels[scheduling.PodPreemptable] = value
	}
	return pod
}

// learnFromPods corrects the job's record by its pods', which are never rewritten.
func (job *volcanoJob) learnFromPods() {
	var start *sim.Time
	for _, p := range job.pods {
		start, job.ran = earlier(start, p.start), job.ran || p.ran
	}
	switch {
	case job.start == nil && !job.over:
	case !job.startInferred:
		job.start = earlier(job.start, start)
	case start != nil:
		job.start = start
	case job.minimum <= 1 && job.duration == nil:
		// Its first pod made it Running, so it last changed while Pending before it had waited.
		job.origin.NoteGap(api.Gap{Kind: input.Assumed, What: "a start that only the job's pods would show", Remedy: "Give its pods to --trace as well."})
	}
}

// timings returns where to look for the run time of a task's pod that has no record of its own.
func (job *volcanoJob) timings(t task) []timing {
	timings := []timing{t.timing, job.timing}
	if i := slices.IndexFunc(job.pods, func(p *pod) bool { return p.start != nil && (p.end != nil || !p.over) }); i >= 0 {
		timings = append(timings, timing{record: job.pods[i].record})
	}
	return timings
}

func (r *TraceReader) addVolcanoJob(job *volcanoJob) error {
	o := job.origin
	job.learnFromPods()
	if len(job.tasks) == 0 || job.over && !job.ran && job.duration == nil {
		job.leaveOut(neverRan)
		return nil
	}
	if slices.ContainsFunc(job.tasks, func(t task) bool { return r.lacksRunTime(o, job.timings(t)...) }) {
		job.leaveOut(noRunTime)
		noteNoRunTime(o)
		return nil
	}
	if why := r.unusable[job.queue]; why != "" && !o.Dumped && o.Group == api.BatchGroup {
		return o.Wrap(api.RefusedIn("spec.queue", "its queue %q %s", job.queue, why))
	}
	o.NotModelled(r.specs.IsSelected(batch.TaskIndex, "0"),
		"selecting pods by "+batch.TaskIndex)
	// A task takes the job's class, which must not be missed in the task.
	if _, err := r.specs.ClassOfJob(o, job.class); err != nil {
		return o.Wrap(manifest.In(podspec.ClassPath, err))
	}
	spec := job.spec
	var roles []sim.RoleSpec
	for _, t := range job.tasks {
		role, err := r.roleOfTask(job, t, &spec)
		if err != nil {
			return o.Wrap(err)
		}
		roles = append(roles, role)
	}
	spec.MinResources = cmp.Or(spec.MinResources, r.minResources(job))
	o.Use()
	return o.Wrap(r.addJob(&job.gang, spec, roles))
}

// roleOfTask gives each pod the time that the dump records for it. The others
// take the job's, or else that of one of its pods.
func (r *TraceReader) roleOfTask(job *volcanoJob, t task, spec *sim.JobSpec) (sim.RoleSpec, error) {
	role, err := r.roleOf(t.member)
	if err != nil {
		return role, err
	}
	role.Replicas, role.MinAvailable = t.replicas, t.minimum
	role.Parallelism, role.Ordered, role.DependsOn = t.parallelism, t.ordered, t.dependsOn
	recorded, fallbacks := map[string]timing{}, job.timings(t)
	for _, p := range job.pods {
		// Of pods that had one name in turn, the last stands.
		if p.start != nil && p.role == t.role && compareTimes(p.start, recorded[p.origin.Name].start) >= 0 {
			recorded[p.origin.Name] = timing{record: p.record}
		}
	}
	if len(recorded) == 0 || t.duration != nil || job.duration != nil {
		role.Duration, err = r.duration(job.origin, spec, fallbacks...)
		return role, err
	}
	var began *sim.Time
	if spec.Together {
		began = job.workStart()
	}
	for i := range int(t.replicas) {
		suffix := fmt.Sprintf("-%s-%d", t.role, i)
		own := recorded[job.origin.Name+suffix]
		duration, err := r.duration(job.origin, spec, append([]timing{own.from(began)}, fallbacks...)...)
		if err != nil {
			return role, err
		}
		role.Pods = append(role.Pods, own.podSpec(job.origin.FullName()+suffix, duration))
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
	if own == job.minimum || len(job.tasks) == 1 || own == 0 && job.origin.Group != api.BatchGroup {
		return nil
	}
	priority := func(t task) int32 {
		if t.ownClass == "" {
			return 0
		}
		class, _ := r.specs.ClassOfPod(job.origin, t.ownClass) // its role has been made, so it is known
		return class.Value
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
		sum = api.Add(sum, api.WithPod(*cmp.Or(t.size.Declared, &t.size.Requests)), count+more)
	}
	return new(api.Schedulable(sum))
}

// noteUnmodelledJob is told whether the job's run times already show when each
// pod ends. If so, it makes no difference that one pod's end would end the others.
func noteUnmodelledJob(o *api.Object, job *batch.Job, endsKnown bool) {
	o.NotModelled(job.Spec.NetworkTopology != nil, api.NetworkTopology)
	o.NotModelled(len(job.Spec.Volumes) > 0, api.VolumeClaims)
	o.NotModelled(job.Spec.MinSuccess != nil && !endsKnown, "minSuccess")
	for _, spec := range job.Spec.Tasks {
		o.NotModelled(spec.PartitionPolicy != nil, "a partition policy")
		o.NotModelled(spec.TopologyPolicy != "" && spec.TopologyPolicy != batch.None, api.NUMAPolicy)
	}
	for _, policy := range policiesOf(job) {
		for _, event := range slices.Concat(policy.Events, []bus.Event{policy.Event}) {
			// No pod fails in a replay, so a policy on failure would never apply.
			idle := event == "" || event == bus.PodFailedEvent || event == bus.TaskFailedEvent || event == bus.TaskCompletedEvent && endsKnown
			together := restarts(policy) && (event == bus.PodEvictedEvent || event == bus.AnyEvent)
			o.NotModelled(!idle && !together, "a policy that restarts or ends a job")
		}
	}
}
