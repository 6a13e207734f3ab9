package kube

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	batch "volcano.sh/apis/pkg/apis/batch/v1alpha1"
	scheduling "volcano.sh/apis/pkg/apis/scheduling/v1beta1"

	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/kube/api"
	"github.com/scoria-sim/scoria/traces/internal/kube/podspec"
	"github.com/scoria-sim/scoria/traces/internal/manifest"
)

const neverRan = "ended without running"

// A pod is a Pod object that belongs in the trace.
type pod struct {
	*member
	job, group, queue string // as its annotations name them
	failed            bool
}

func (r *TraceReader) readPod(o *api.Object) error {
	var written corev1.Pod
	if err := manifest.Decode(o.Object, &written); err != nil {
		return err
	}
	run := r.podRecord(&written)
	if belongsToNode(&written) {
		return r.reserve(o, &written)
	}
	if run.over && !run.ran && written.Annotations[durationAnnotation] == "" {
		o.At.File.Skip(neverRan)
		return nil
	}
	p, err := r.newPod(o, &written)
	if err == nil {
		p.record, p.failed = run, run.over && written.Status.Phase != corev1.PodSucceeded
		r.pods = append(r.pods, p)
	}
	return err
}

// newPod reads all but a pod's status. A recording's pods that are alike are copies of one.
func (r *TraceReader) newPod(o *api.Object, written *corev1.Pod) (*pod, error) {
	m, err := r.readMember(o, "", written)
	notes := written.Annotations
	// A pod's own requests are defaulted before anything counts them.
	m.size.Declared = nil
	m.role = cmp.Or(notes[batch.TaskSpecKey], written.Labels[batch.TaskSpecKey])
	p := &pod{member: m, job: notes[batch.JobNameKey], group: notes[scheduling.KubeGroupNameAnnotationKey]}
	queueKey := scheduling.QueueNameAnnotationKey
	if p.job != "" && p.group != "" {
		queueKey = batch.QueueNameKey // where Volcano's job controller has noted the job's queue
	}
	p.queue = cmp.Or(notes[queueKey], "default")
	if err := cmp.Or(err, r.checkStamps(o), checkName(notes, queueKey, "annotations"),
		checkName(notes, batch.TaskSpecKey, "annotations"), checkName(written.Labels, batch.TaskSpecKey, "labels")); err != nil {
		return nil, err
	}
	m.constraints.Scheduler = schedulerName(o, cmp.Or(m.constraints.Scheduler, corev1.DefaultSchedulerName), p.group != "")
	if p.group == "" {
		warnOfLookalikes(o, &written.ObjectMeta)
	}
	return p, nil
}

// schedulerName knows Volcano under any name that a cluster has given it: that of the pods in its groups.
func schedulerName(o *api.Object, written string, grouped bool) string {
	if o.Dumped && grouped && written != corev1.DefaultSchedulerName {
		return build.Volcano
	}
	return written
}

func checkName(metadata map[string]string, key, field string) error {
	if name := metadata[key]; name != "" && cell.CheckName(name) != nil {
		return manifest.In("metadata."+field+"."+key, fmt.Errorf("%s: %w", key, cell.CheckName(name)))
	}
	return nil
}

// warnOfLookalikes is for a pod in no group, which may have been meant to have one, or a queue.
func warnOfLookalikes(o *api.Object, meta *metav1.ObjectMeta) {
	for _, keys := range [][2]string{
		{scheduling.KubeGroupNameAnnotationKey, scheduling.VolcanoGroupNameAnnotationKey},
		{scheduling.QueueNameAnnotationKey, batch.QueueNameKey},
	} {
		right, wrong := keys[0], keys[1]
		switch {
		case meta.Annotations[right] != "":
		case meta.Annotations[wrong] != "":
			o.WarnIn(manifest.Annotation(wrong), wrong, "Volcano ignores the annotation %s; it reads %s", wrong, right)
		case meta.Labels[right] != "" || meta.Labels[wrong] != "":
			o.WarnIn("metadata.labels", right, "Volcano takes no queue or group from a label; it reads the annotation %s", right)
		}
	}
	if key := scheduling.VolcanoGroupMinMemberAnnotationKey; meta.Annotations[key] != "" {
		o.WarnIn(manifest.Annotation(key), key, "Volcano ignores %s on a pod; it reads it on the pod's owner", key)
	}
}

// belongsToNode reports whether a pod is a DaemonSet's or a static one.
func belongsToNode(pod *corev1.Pod) bool {
	_, static := pod.Annotations[corev1.MirrorPodAnnotationKey]
	return static || slices.ContainsFunc(pod.OwnerReferences, func(owner metav1.OwnerReference) bool {
		return owner.Kind == "DaemonSet" || owner.Kind == "Node"
	})
}

// reserve takes a pod's room from its node for the whole run.
func (r *TraceReader) reserve(o *api.Object, pod *corev1.Pod) error {
	node := r.set.Node(pod.Spec.NodeName)
	if node == nil || hasEnded(pod) {
		o.At.File.Skip("DaemonSet and static pods that are not running on a node of the fleet")
		return nil
	}
	// A later dump may have the same pod, or the one with which its DaemonSet has replaced it.
	slot := o.FullName()
	if len(o.Owners) > 0 {
		slot = o.Namespace + " " + o.Owners[0].Name + " " + node.Name
	}
	again := r.reserved[o.FullName()] != nil
	if again && !o.Dumped {
		return fmt.Errorf("%w a pod of this name", api.ErrDuplicate)
	} else if again || o.Dumped && cmp.Or(r.reserved[slot], o.At.File) != o.At.File {
		o.Use()
		return nil
	}
	size, err := podspec.Size(o, "", pod)
	if err != nil {
		return err
	}
	r.reserved[o.FullName()], r.reserved[slot] = o.At.File, o.At.File
	node.Reserved = api.Add(node.Reserved, api.WithPod(size.Requests), 1)
	o.Use()
	return nil
}

// distributePods hands each pod to its Volcano Job or its PodGroup. It makes a
// group for those that have neither, as Volcano's controller does.
func (r *TraceReader) distributePods() error {
	type key struct{ namespace, name string }
	jobs, groups, seen := map[key]inTurn[*volcanoJob]{}, map[key]inTurn[*podGroup]{}, make(map[key]int, len(r.pods))
	for _, job := range r.jobs {
		if job.origin.Group != api.BatchGroup {
			continue
		}
		name := key{job.origin.Namespace, job.origin.Name}
		jobs[name], _ = jobs[name].with(job) // the set refuses a job that is given twice
	}
	r.groups = slices.DeleteFunc(r.groups, func(g *podGroup) bool {
		owned := jobs[key{g.origin.Namespace, g.owner}] != nil
		if owned {
			g.origin.Use() // its Volcano Job says all that it does
		}
		return owned
	})
	for _, g := range r.groups {
		name := key{g.origin.Namespace, g.origin.Name}
		all, possible := groups[name].with(g)
		groups[name] = all
		if !possible {
			return g.origin.Wrap(fmt.Errorf("%w a PodGroup of this name", api.ErrDuplicate))
		}
	}
	byOwner := map[manifest.Key]*podGroup{}
	for _, p := range r.pods {
		namespace := p.origin.Namespace
		name := key{namespace, p.origin.Name}
		seen[name]++
		if seen[name] > 1 && !p.origin.Dumped {
			return p.origin.Wrap(fmt.Errorf("%w a pod of this name", api.ErrDuplicate))
		}
		if job := jobs[key{namespace, p.job}].at(p.created); job != nil {
			job.pods = append(job.pods, p)
		} else if g := groups[key{namespace, p.group}].at(p.created); g != nil {
			p.origin.Name = build.RunName(p.origin.Name, seen[name])
			g.pods = append(g.pods, p)
		} else {
			if p.group != "" {
				p.origin.NoteGap(api.Gap{Kind: input.Unmodelled, What: "a PodGroup that no file has", Remedy: "Give the PodGroups and Volcano Jobs to --trace as well."})
			}
			r.groupByOwner(p, byOwner)
		}
	}
	return nil
}

// groupByOwner gives a pod that is in no group the one that it shares with its owner's other pods,
// if they work together or are Volcano's. Any other pod is a job by itself.
func (r *TraceReader) groupByOwner(p *pod, groups map[manifest.Key]*podGroup) {
	key, trains := r.trainingOwner(p.origin)
	own := &podGroup{gang: gang{origin: p.origin, name: p.origin.FullName(), queue: p.queue, class: p.class, minimum: 1, pods: []*pod{p}}}
	own.submit, own.created = p.submit, p.created
	switch {
	case trains:
	case len(p.origin.Owners) > 0 && p.group == "" && p.constraints.Scheduler == build.Volcano:
		key = p.origin.Owners[0]
	default:
		r.groups = append(r.groups, own)
		return
	}
	if g := groups[key]; g != nil {
		g.pods, g.created = append(g.pods, p), earlier(g.created, p.created)
		return
	}
	own.name, own.needsAll = (&manifest.Object{Namespace: key.Namespace, Name: key.Name}).FullName(), trains
	if owner := r.ownerOf[key]; owner != nil && !trains {
		own.minimum = owner.group.MinMember
		if p.queue == "default" {
			own.queue = cmp.Or(owner.group.Queue, p.queue)
		}
	}
	groups[key], r.groups = own, append(r.groups, own)
}
