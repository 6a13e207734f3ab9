package record

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	batch "volcano.sh/apis/pkg/apis/batch/v1alpha1"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/recording"
)

// A sighting is the moment at which an object's state became known.
type sighting struct {
	at sim.Time
	// watched is set if the state came as an event, and so has just come about.
	watched bool
}

// when dates a change. The API's stamps have whole seconds, so an event's own time
// says where in that second it was. Without a stamp, that time is all there is.
func (s sighting) when(stamp time.Time) sim.Time {
	switch t := instant(stamp); {
	case t == 0:
		return s.at
	case s.watched:
		return min(max(s.at, t), t+sim.Second-sim.Second/1000)
	default:
		return t
	}
}

// keepPod is [filter.object] for a pod. One of a Volcano Job is known by its name,
// which is made of the job's and the task's.
func (r *recorder) keepPod(pod fields) fields {
	kept := unstructured.Unstructured{Object: r.object(recording.PodKind, pod)}
	original := unstructured.Unstructured{Object: pod}
	notes := original.GetAnnotations()
	job, task := notes[batch.JobNameKey], notes[batch.TaskSpecKey]
	if index, found := strings.CutPrefix(original.GetName(), job+"-"+task+"-"); found {
		kept.SetName(r.names.name(job) + "-" + r.names.name(task) + "-" + r.names.name(index))
	}
	return kept.Object
}

// podEntry returns the entry for what is kept of a pod. A time that is known stays as it is.
func (r *recorder) podEntry(kept fields, seen sighting) (recording.Entry, error) {
	var pod struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
		Status   corev1.PodStatus  `json:"status"`
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(kept, &pod); err != nil {
		return recording.Entry{}, err
	}
	meta, status := &pod.Metadata, &pod.Status
	e := r.entry(recording.PodKind, string(meta.UID), seen.when(meta.CreationTimestamp.Time))
	spec, _ := kept["spec"].(fields)
	gates, _ := spec["schedulingGates"].([]any)
	hold(&e, len(gates) > 0, seen.at)

	p := &e.Pod
	p.Namespace, p.Name, p.Labels, p.Annotations, p.Owners = meta.Namespace, meta.Name, meta.Labels, meta.Annotations, meta.OwnerReferences
	p.Node, _ = spec["nodeName"].(string)
	p.Spec = r.Spec(encode(sharedSpec(spec)))
	if p.Node != "" && p.Bound == 0 {
		p.Bound = max(seen.when(boundAt(meta, status)), e.Since)
		e.Released = min(e.Released, p.Bound) // its gates may have gone unseen
	}
	p.Eviction = cmp.Or(p.Eviction, evictionOf(status))
	outcome := map[corev1.PodPhase]string{corev1.PodSucceeded: recording.Succeeded, corev1.PodFailed: recording.Failed}[status.Phase]
	if outcome != "" && p.Ended == 0 {
		p.Ended, p.Outcome = max(seen.when(endedAt(status)), p.Bound), outcome
	}
	return e, nil
}

// entry returns a copy of an object's entry, or a new one.
func (r *recorder) entry(kind, uid string, created sim.Time) recording.Entry {
	if old := r.Live(kind)[uid]; old != nil {
		return *old
	}
	if kind == recording.PodKind {
		r.summary.Pods++
	}
	return recording.Entry{Kind: kind, UID: uid, Since: created}
}

func hold(e *recording.Entry, held bool, at sim.Time) {
	if e.Held && !held {
		e.Released = at
	}
	e.Held = held
}

// sharedSpec drops what sets a pod apart from those like it, and says nothing of its needs.
func sharedSpec(spec fields) fields {
	delete(spec, "nodeName")
	delete(spec, "schedulingGates")
	volumes, _ := spec["volumes"].([]any)
	spec["volumes"] = slices.DeleteFunc(volumes, func(volume any) bool {
		claim, _ := volume.(fields)
		return len(claim) == 0
	})
	return spec
}

func boundAt(meta *metav1.ObjectMeta, status *corev1.PodStatus) time.Time {
	for _, c := range status.Conditions {
		if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionTrue {
			return c.LastTransitionTime.Time
		}
	}
	return cmp.Or(status.StartTime, &meta.CreationTimestamp).Time // it was made with its node
}

// endedAt goes by the containers. One that was lost with its node has no end of its own.
func endedAt(status *corev1.PodStatus) time.Time {
	var ends []time.Time
	complete := len(status.ContainerStatuses) > 0
	for _, c := range slices.Concat(status.ContainerStatuses, status.InitContainerStatuses) {
		if done := c.State.Terminated; done != nil && instant(done.FinishedAt.Time) > 0 {
			ends = append(ends, done.FinishedAt.Time)
		} else {
			complete = false
		}
	}
	if !complete {
		for _, c := range status.Conditions {
			if c.Type != corev1.PodScheduled {
				ends = append(ends, c.LastTransitionTime.Time)
			}
		}
	}
	return slices.MaxFunc(append(ends, time.Time{}), time.Time.Compare)
}

func evictionOf(status *corev1.PodStatus) string {
	for _, c := range status.Conditions {
		// Volcano has a way of its own.
		if c.Type == corev1.DisruptionTarget && c.Status == corev1.ConditionTrue || c.Type == corev1.PodReady && c.Reason == "Evict" {
			return c.Reason
		}
	}
	if status.Reason == "Evicted" || status.Reason == "Preempting" {
		return status.Reason
	}
	return ""
}

// finish closes the entry of an object that has gone.
func (r *recorder) finish(e recording.Entry, at sim.Time, outcome string) {
	e.Until = max(at, e.Since, e.Pod.Bound, e.Pod.Ended)
	if e.Kind == recording.PodKind && e.Pod.Ended == 0 {
		e.Pod.Ended, e.Pod.Outcome = e.Until, outcome
	}
	r.Put(e)
}
