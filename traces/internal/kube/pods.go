package kube

import (
	"cmp"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	batch "volcano.sh/apis/pkg/apis/batch/v1alpha1"
	scheduling "volcano.sh/apis/pkg/apis/scheduling/v1beta1"

	"github.com/scoria-sim/scoria/traces/internal/cell"
)

const neverRan = "ended without running"

var errInvalidName = errors.New("its annotations give it a queue or a task whose name is not valid")

// A pod is a Pod object that belongs in the trace.
type pod struct {
	*member
	job, group, queue string // as its annotations name them
}

func (r *TraceReader) readPod(o *object) error {
	var written corev1.Pod
	if err := decode(o, &written); err != nil {
		return err
	}
	start, end := r.podRecord(&written)
	if belongsToNode(&written) {
		return r.reserve(o, &written)
	}
	if hasEnded(&written) && start == nil && written.Annotations[durationAnnotation] == "" {
		o.at.File.Skip(neverRan)
		return nil
	}
	m, err := r.readMember(o, "", &written)
	if err != nil {
		return err
	}
	// A pod's own requests are defaulted before anything counts them.
	m.start, m.end, m.size.Declared = start, end, nil
	notes := written.Annotations
	m.role = cmp.Or(notes[batch.TaskSpecKey], written.Labels[batch.TaskSpecKey])
	p := &pod{
		member: m,
		job:    notes[batch.JobNameKey],
		group:  cmp.Or(notes[scheduling.KubeGroupNameAnnotationKey], notes[scheduling.VolcanoGroupNameAnnotationKey]),
		queue:  cmp.Or(notes[scheduling.QueueNameAnnotationKey], notes[batch.QueueNameKey], "default"),
	}
	if written.Spec.SchedulerName == corev1.DefaultSchedulerName {
		o.warnf("scheduler", "it belongs to %s, but Volcano places it here", corev1.DefaultSchedulerName)
	}
	r.pods = append(r.pods, p)
	for _, key := range []string{scheduling.QueueNameAnnotationKey, batch.QueueNameKey, batch.TaskSpecKey} {
		if name := notes[key]; (name == p.queue || name == p.role) && name != "" && cell.CheckName(name) != nil {
			return in(annotation(key), errInvalidName)
		}
	}
	if p.role != "" && cell.CheckName(p.role) != nil {
		return in("metadata.labels."+batch.TaskSpecKey, errInvalidName)
	}
	return nil
}

// belongsToNode reports whether a pod is a DaemonSet's or a static one.
func belongsToNode(pod *corev1.Pod) bool {
	_, static := pod.Annotations[corev1.MirrorPodAnnotationKey]
	return static || slices.ContainsFunc(pod.OwnerReferences, func(owner metav1.OwnerReference) bool {
		return owner.Kind == "DaemonSet" || owner.Kind == "Node"
	})
}

// reserve takes a pod's room from its node for the whole run.
func (r *TraceReader) reserve(o *object, pod *corev1.Pod) error {
	node := r.set.Node(pod.Spec.NodeName)
	if node == nil || hasEnded(pod) {
		o.at.File.Skip("DaemonSet and static pods that are not running on a node of the fleet")
		return nil
	}
	if r.reserved[o.fullName()] {
		return errors.New("there is already a pod of this name")
	}
	size, err := o.size("", pod)
	r.reserved[o.fullName()] = true
	node.Reserved = add(node.Reserved, withPod(size.Requests), 1)
	o.use()
	return err
}

// distributePods hands each pod to its Volcano Job or its PodGroup. It makes a
// group for those that have neither, as Volcano's controller does.
func (r *TraceReader) distributePods() error {
	type key struct{ namespace, name string }
	jobs, groups, seen := map[key]*volcanoJob{}, map[key]*podGroup{}, map[key]bool{}
	for _, job := range r.jobs {
		jobs[key{job.origin.namespace, job.origin.name}] = job
	}
	r.groups = slices.DeleteFunc(r.groups, func(g *podGroup) bool {
		owned := jobs[key{g.origin.namespace, g.owner}] != nil
		if owned {
			g.origin.at.File.Skip("PodGroups whose Volcano Job is read in their place")
		}
		return owned
	})
	for _, g := range r.groups {
		name := key{g.origin.namespace, g.origin.name}
		if groups[name] != nil {
			return g.origin.wrap(errors.New("there is already a PodGroup of this name"))
		}
		groups[name] = g
	}
	for _, p := range r.pods {
		namespace := p.origin.namespace
		if seen[key{namespace, p.origin.name}] {
			return p.origin.wrap(errors.New("there is already a pod of this name"))
		}
		seen[key{namespace, p.origin.name}] = true
		if job := jobs[key{namespace, p.job}]; job != nil {
			job.pods = append(job.pods, p)
		} else if g := groups[key{namespace, p.group}]; g != nil {
			g.pods = append(g.pods, p)
		} else {
			if p.group != "" {
				p.origin.warnf("no group", "no file has its PodGroup %.80q, so it is a job of its own", p.group)
			}
			r.groups = append(r.groups, alone(p, gang{queue: p.queue, class: p.class}))
		}
	}
	return nil
}
