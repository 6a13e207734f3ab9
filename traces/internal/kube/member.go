package kube

import (
	"cmp"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	scheduling "volcano.sh/apis/pkg/apis/scheduling/v1beta1"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/kube/api"
	"github.com/scoria-sim/scoria/traces/internal/kube/podspec"
	"github.com/scoria-sim/scoria/traces/internal/manifest"
)

// A member is what a job needs of one pod, or of one task's template.
type member struct {
	origin *api.Object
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
	// template is worked out once, for the member and all its copies.
	template *sharedTemplate
}

// A sharedTemplate holds for the copies that have its owner.
type sharedTemplate struct {
	*sim.Template
	owner *metav1.LabelSelector
}

func (r *TraceReader) readMember(o *api.Object, path string, pod *corev1.Pod) (*member, error) {
	t, err1 := r.readTiming(o, path, &pod.ObjectMeta)
	size, err2 := podspec.Size(o, path, pod)
	constraints, err3 := r.specs.ReadConstraints(o, pod)
	m := &member{
		origin: o, path: path, timing: t, size: size, constraints: constraints, template: new(sharedTemplate),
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
		r.specs.NoteClass(m.class, *m.priority)
	}
	o.NoteUnmodelledPod(pod, size.Requests)
	return m, cmp.Or(err1, err2, manifest.In(path+"spec", err3))
}

// roleOf returns the role, as yet of no pods, to which a member belongs.
func (r *TraceReader) roleOf(m *member) (sim.RoleSpec, error) {
	class, err := r.specs.ClassOfPod(m.origin, m.class)
	if err != nil {
		return sim.RoleSpec{}, manifest.In(m.path+podspec.ClassPath, err)
	}
	role := sim.RoleSpec{
		Name:          cmp.Or(m.role, "main"),
		Priority:      *cmp.Or(m.taskPriority, m.priority, &class.Value),
		Unlabelled:    len(m.constraints.Labels) == 0,
		Roleless:      m.role == "",
		Unpreemptable: m.unpreemptable,
		NeverPreempts: class.NeverPreempts || m.policy != nil && *m.policy == corev1.PreemptNever,
		Critical:      podspec.IsCritical(m.class) || m.origin.Namespace == metav1.NamespaceSystem,
	}
	if shared := m.template; shared.Template == nil || shared.owner != m.constraints.Owner {
		template := m.size
		template.Constraints, shared.owner = r.set.Constraints(r.specs.Relevant(m.constraints)), m.constraints.Owner
		shared.Template, err = r.set.Template(template)
	}
	role.Template = m.template.Template
	return role, err
}
