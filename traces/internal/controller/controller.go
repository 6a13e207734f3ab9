// Package controller says which pods Kubernetes' and Kubeflow's controllers make for an object.
package controller

import (
	"cmp"
	"errors"
	"maps"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	scheduling "volcano.sh/apis/pkg/apis/scheduling/v1beta1"

	"github.com/scoria-sim/scoria/traces/internal/manifest"
)

// Work is the pods of one object, and the PodGroup that they get under Volcano.
type Work struct {
	Meta  metav1.ObjectMeta
	Tasks []Task
	// Selector is that of an object whose pods get the default topology spread, or nil.
	Selector *metav1.LabelSelector
	Group    scheduling.PodGroupSpec
	// Training jobs work together, and their operator makes no pod before the group is admitted.
	Training bool
	// Suspended work has no pods.
	Suspended bool
	// Start and End are from the status, or nil. A start is when the controller began, not the pods.
	Start, End *metav1.Time
}

// A Task is like pods.
type Task struct {
	// Name is "" if Volcano knows of no role.
	Name string
	// Path leads to the template, and CountPath to the number of its pods.
	Path, CountPath string
	Template        corev1.PodTemplateSpec
	Replicas        int32
	// Parallelism, unless 0, is how many exist at once. With Ordered, each waits for the one before to run.
	Parallelism int32
	Ordered     bool
}

// Reads reports whether [Read] knows the object's kind.
func Reads(o *manifest.Object) bool { return readerOf(o) != nil }

// Read decodes an object of a kind that it [Reads].
func Read(o *manifest.Object) (*Work, error) { return readerOf(o)(o) }

func readerOf(o *manifest.Object) func(*manifest.Object) (*Work, error) {
	switch {
	case o.Is(appsv1.GroupName, "Deployment"):
		return readDeployment
	case o.Is(appsv1.GroupName, "ReplicaSet"):
		return readReplicaSet
	case o.Is(appsv1.GroupName, "StatefulSet"):
		return readStatefulSet
	case o.Kind == "Job" && o.Group == batchv1.GroupName:
		return readJob
	case o.Group == "kubeflow.org" && Trains(o.Kind):
		return readTraining
	}
	return nil
}

// Spreads reports whether the pods that an object of this kind controls get the default topology spread.
func Spreads(kind string) bool { return kind == "ReplicaSet" || kind == "StatefulSet" }

// plain returns the work of a controller that knows nothing of Volcano, which then makes the group itself.
func plain(meta metav1.ObjectMeta, template corev1.PodTemplateSpec, replicas *int32) *Work {
	template.Spec.SchedulerName = cmp.Or(template.Spec.SchedulerName, corev1.DefaultSchedulerName)
	w := &Work{Meta: meta, Tasks: []Task{{Path: "spec.template.", CountPath: "spec.replicas", Template: template, Replicas: *cmp.Or(replicas, new(int32(1)))}}}
	w.Group = DefaultGroup(meta.Annotations)
	w.Group.Queue = cmp.Or(template.Annotations[scheduling.QueueNameAnnotationKey], w.Group.Queue)
	w.Group.PriorityClassName = template.Spec.PriorityClassName
	return w
}

// DefaultGroup returns what Volcano's controller takes from the annotations of the pods' owner.
func DefaultGroup(annotations map[string]string) scheduling.PodGroupSpec {
	group := scheduling.PodGroupSpec{MinMember: 1, Queue: annotations[scheduling.QueueNameAnnotationKey]}
	if minimum, err := strconv.ParseInt(annotations[scheduling.VolcanoGroupMinMemberAnnotationKey], 10, 32); err == nil && minimum >= 0 {
		group.MinMember = int32(minimum)
	}
	return group
}

// service completes work that runs for as long as its object exists.
func (w *Work) service(selector *metav1.LabelSelector, ready int32) (*Work, error) {
	if selector == nil {
		return nil, manifest.In("spec", errors.New("a cluster would refuse it: it has no selector"))
	}
	w.Selector = selector
	if ready > 0 {
		w.Start = &w.Meta.CreationTimestamp
	}
	return w, nil
}

func readDeployment(o *manifest.Object) (*Work, error) {
	var d appsv1.Deployment
	if err := manifest.Decode(o, &d); err != nil {
		return nil, err
	}
	return plain(d.ObjectMeta, d.Spec.Template, d.Spec.Replicas).service(d.Spec.Selector, d.Status.ReadyReplicas)
}

func readReplicaSet(o *manifest.Object) (*Work, error) {
	var set appsv1.ReplicaSet
	if err := manifest.Decode(o, &set); err != nil {
		return nil, err
	}
	return plain(set.ObjectMeta, set.Spec.Template, set.Spec.Replicas).service(set.Spec.Selector, set.Status.ReadyReplicas)
}

func readStatefulSet(o *manifest.Object) (*Work, error) {
	var set appsv1.StatefulSet
	if err := manifest.Decode(o, &set); err != nil {
		return nil, err
	}
	w := plain(set.ObjectMeta, set.Spec.Template, set.Spec.Replicas)
	task := &w.Tasks[0]
	task.Ordered = set.Spec.PodManagementPolicy != appsv1.ParallelPodManagement && task.Replicas > 1
	for _, claim := range set.Spec.VolumeClaimTemplates {
		source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name}}
		task.Template.Spec.Volumes = append(task.Template.Spec.Volumes, corev1.Volume{Name: claim.Name, VolumeSource: source})
	}
	return w.service(set.Spec.Selector, set.Status.ReadyReplicas)
}

func readJob(o *manifest.Object) (*Work, error) {
	var job batchv1.Job
	if err := manifest.Decode(o, &job); err != nil {
		return nil, err
	}
	spec := &job.Spec
	w := plain(job.ObjectMeta, spec.Template, cmp.Or(spec.Completions, spec.Parallelism))
	task, parallelism := &w.Tasks[0], *cmp.Or(spec.Parallelism, new(int32(1)))
	task.CountPath = "spec.completions"
	if spec.Completions == nil || parallelism < 0 {
		task.CountPath, task.Replicas = "spec.parallelism", parallelism
	}
	if parallelism < task.Replicas {
		task.Parallelism = parallelism
	}
	task.label(map[string]string{"job-name": job.Name, batchv1.JobNameLabel: job.Name})
	w.Suspended = parallelism == 0 || spec.Suspend != nil && *spec.Suspend
	w.Start, w.End = job.Status.StartTime, job.Status.CompletionTime
	for _, condition := range job.Status.Conditions {
		if condition.Type == batchv1.JobFailed && condition.Status == corev1.ConditionTrue {
			w.End = &condition.LastTransitionTime
		}
	}
	return w, nil
}

// label adds the labels that the controller gives each pod.
func (t *Task) label(labels map[string]string) {
	maps.Copy(labels, t.Template.Labels)
	t.Template.Labels = labels
}
