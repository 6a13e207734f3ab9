package kube

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	scheduling "volcano.sh/apis/pkg/apis/scheduling/v1beta1"

	"github.com/scoria-sim/scoria/sim"
)

// A member is what a job needs of one pod, or of one task's template.
type member struct {
	origin *object
	// path leads to the pod within the object, and ends in a dot unless it is empty.
	path string
	timing
	role        string
	size        sim.Template
	constraints sim.Constraints // with all its labels, for now

	class         string
	priority      *int32 // the pod's own, which the API server took from the class
	taskPriority  *int32 // Volcano's annotation, which goes before both
	policy        *corev1.PreemptionPolicy
	unpreemptable bool
}

func (r *TraceReader) readMember(o *object, path string, pod *corev1.Pod) (*member, error) {
	t, err1 := r.readTiming(o, path, &pod.ObjectMeta)
	size, err2 := o.size(path, pod)
	constraints, err3 := r.readConstraints(o, pod)
	m := &member{
		origin: o, path: path, timing: t, size: size, constraints: constraints,
		class: pod.Spec.PriorityClassName, priority: pod.Spec.Priority, policy: pod.Spec.PreemptionPolicy,
	}
	if priority, err := strconv.ParseInt(pod.Annotations["volcano.sh/task-priority"], 10, 32); err == nil {
		m.taskPriority = new(int32(priority))
	}
	if text := cmp.Or(pod.Annotations[scheduling.PodPreemptable], pod.Labels[scheduling.PodPreemptable]); text != "" {
		preemptable, _ := strconv.ParseBool(text) // Volcano takes what it cannot read for false
		m.unpreemptable = !preemptable
	}
	if m.class != "" && m.priority != nil {
		r.seenClasses[m.class] = priorityClass{value: *m.priority}
	}
	warnOfUnmodelled(o, pod)
	return m, cmp.Or(err1, err2, in(path+"spec", err3))
}

func warnOfUnmodelled(o *object, pod *corev1.Pod) {
	spec := &pod.Spec
	claims := func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil || v.Ephemeral != nil }
	annotated := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return pod.Annotations[key] != "" })
	}
	o.notModelled(slices.ContainsFunc(spec.Volumes, claims), "where volume claims let a pod go")
	o.notModelled(len(spec.ResourceClaims) > 0, "resource claims")
	o.notModelled(len(spec.SchedulingGates) > 0, "scheduling gates")
	o.notModelled(spec.NodeName != "" && !o.dumped, "a fixed nodeName")
	o.notModelled(spec.RuntimeClassName != nil && !o.dumped, "a runtime class's overhead and node selector")
	o.notModelled(spec.ActiveDeadlineSeconds != nil && !o.dumped, "activeDeadlineSeconds")
	o.notModelled(annotated("volcano.sh/resource-strategy-scoring-type"), "a pod's own resource strategy")
	o.notModelled(annotated(scheduling.NumaPolicyKey), "NUMA policies")
	o.notModelled(annotated(scheduling.RevocableZone), "revocable zones")
	o.notModelled(annotated(scheduling.CooldownTime), "cooldown times")
	o.notModelled(annotated(scheduling.JDBMinAvailable, scheduling.JDBMaxUnavailable), "disruption budgets")
	o.notModelled(annotated("volcano.sh/network-topology-mode", "volcano.sh/network-topology-highest-tier"), "network topology")
}

// A priorityClass is what scheduling needs of a PriorityClass.
type priorityClass struct {
	value         int32
	neverPreempts bool
}

const classPath = "spec.priorityClassName"

// The classes that every cluster has.
const (
	clusterCritical = "system-cluster-critical"
	nodeCritical    = "system-node-critical"
)

// classNamed returns a class, or for "" the default one.
func (r *TraceReader) classNamed(name string) (priorityClass, error) {
	if class, defined := r.classes[name]; defined {
		return class, nil
	}
	if class, seen := r.seenClasses[name]; seen {
		return class, nil
	}
	return priorityClass{}, fmt.Errorf("no file defines the PriorityClass %.80q; give 'kubectl get priorityclasses -o yaml' to --trace as well", name)
}

var errNoDuration = errors.New("it has no run time; annotate it with " + durationAnnotation + ", or give --default-duration")

// roleOf returns the role, as yet of no pods, to which a member belongs.
func (r *TraceReader) roleOf(m *member) (sim.RoleSpec, error) {
	class, err := r.classNamed(m.class)
	if err != nil {
		return sim.RoleSpec{}, in(m.path+classPath, err)
	}
	role := sim.RoleSpec{
		Name:          cmp.Or(m.role, "main"),
		Priority:      *cmp.Or(m.taskPriority, m.priority, &class.value),
		Unpreemptable: m.unpreemptable,
		NeverPreempts: class.neverPreempts || m.policy != nil && *m.policy == corev1.PreemptNever,
		Critical:      m.class == clusterCritical || m.class == nodeCritical || m.origin.namespace == metav1.NamespaceSystem,
	}
	template := m.size
	template.Constraints = r.set.Constraints(r.relevant(m.constraints))
	role.Template, err = r.set.Template(template)
	return role, err
}
