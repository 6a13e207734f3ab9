package podspec

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/kube/api"
	"github.com/scoria-sim/scoria/traces/internal/manifest"
)

// ReadConstraints gives its errors' paths within the pod's spec.
func (r *Reader) ReadConstraints(o *api.Object, pod *corev1.Pod) (c sim.Constraints, err error) {
	spec := &pod.Spec
	c = sim.Constraints{Namespace: o.Namespace, Labels: pod.Labels, Spread: spec.TopologySpreadConstraints, HostPorts: hostPorts(spec), Scheduler: spec.SchedulerName}
	if spec.Affinity != nil && *spec.Affinity != (corev1.Affinity{}) {
		c.Affinity = spec.Affinity
	}
	if len(spec.NodeSelector) > 0 {
		if c.NodeSelector, err = labels.ValidatedSelectorFromSet(spec.NodeSelector); err != nil {
			return c, api.RefusedIn("nodeSelector", "nodeSelector: %w", err)
		}
	}
	for _, container := range containers(spec) {
		c.Images = append(c.Images, container.Image)
	}
	for _, t := range spec.Tolerations {
		t.Operator, t.TolerationSeconds = cmp.Or(t.Operator, corev1.TolerationOpEqual), nil
		c.Tolerations = append(c.Tolerations, t)
	}
	return c, cmp.Or(checkTolerations(c.Tolerations), r.readAffinity(o, &c), r.readSpread(&c))
}

func checkTolerations(tolerations []corev1.Toleration) error {
	for i, t := range tolerations {
		if t.Operator == corev1.TolerationOpLt || t.Operator == corev1.TolerationOpGt {
			continue
		}
		if read, err := cell.Tolerations(cell.FormatTolerations([]corev1.Toleration{t})); err != nil || len(read) != 1 || read[0] != t {
			return api.RefusedIn(manifest.Item("tolerations", i), "the toleration of %.80q needs a valid effect, and the operator Equal with a key or Exists with no value", t.Key)
		}
	}
	return nil
}

// hostPorts returns the ports that a pod holds on its node while it runs.
func hostPorts(spec *corev1.PodSpec) []corev1.ContainerPort {
	var ports []corev1.ContainerPort
	for i, container := range containers(spec) {
		sidecar := container.RestartPolicy != nil && *container.RestartPolicy == corev1.ContainerRestartPolicyAlways
		for _, port := range container.Ports {
			if spec.HostNetwork {
				port.HostPort = cmp.Or(port.HostPort, port.ContainerPort)
			}
			if port.HostPort > 0 && (i >= len(spec.InitContainers) || sidecar) {
				ports = append(ports, corev1.ContainerPort{HostIP: port.HostIP, HostPort: port.HostPort, Protocol: cmp.Or(port.Protocol, corev1.ProtocolTCP)})
			}
		}
	}
	return ports
}

func (r *Reader) readAffinity(o *api.Object, c *sim.Constraints) error {
	if c.Affinity == nil {
		return nil
	}
	if err := checkNodeAffinity(c.Affinity.NodeAffinity); err != nil {
		return api.RefusedIn("affinity.nodeAffinity", "nodeAffinity: %w", err)
	}
	for i, affinity := range []*corev1.PodAffinity{c.Affinity.PodAffinity, (*corev1.PodAffinity)(c.Affinity.PodAntiAffinity)} {
		for path, term := range termsOf(affinity) {
			path = [...]string{"affinity.podAffinity.", "affinity.podAntiAffinity."}[i] + path
			if term.TopologyKey == "" {
				return api.RefusedIn(path, "a term of pod affinity needs a topologyKey")
			}
			o.NotModelled(term.NamespaceSelector.Size() > 0, "selecting namespaces by their labels")
			narrow(term.LabelSelector, term.MatchLabelKeys, metav1.LabelSelectorOpIn, c.Labels)
			narrow(term.LabelSelector, term.MismatchLabelKeys, metav1.LabelSelectorOpNotIn, c.Labels)
			term.MatchLabelKeys, term.MismatchLabelKeys = nil, nil
			if err := r.NoteSelector(term.LabelSelector); err != nil {
				return manifest.In(path, err)
			}
		}
	}
	return nil
}

func checkNodeAffinity(affinity *corev1.NodeAffinity) error {
	if affinity == nil {
		return nil
	}
	_, err := nodeaffinity.NewPreferredSchedulingTerms(affinity.PreferredDuringSchedulingIgnoredDuringExecution)
	if required := affinity.RequiredDuringSchedulingIgnoredDuringExecution; err == nil && required != nil {
		_, err = nodeaffinity.NewNodeSelector(required)
	}
	return err
}

// termsOf gives each term with its path.
func termsOf(affinity *corev1.PodAffinity) iter.Seq2[string, *corev1.PodAffinityTerm] {
	return func(yield func(string, *corev1.PodAffinityTerm) bool) {
		if affinity == nil {
			return
		}
		required, preferred := affinity.RequiredDuringSchedulingIgnoredDuringExecution, affinity.PreferredDuringSchedulingIgnoredDuringExecution
		for i := range required {
			if !yield(manifest.Item("requiredDuringSchedulingIgnoredDuringExecution", i), &required[i]) {
				return
			}
		}
		for i := range preferred {
			if !yield(manifest.Item("preferredDuringSchedulingIgnoredDuringExecution", i)+".podAffinityTerm", &preferred[i].PodAffinityTerm) {
				return
			}
		}
	}
}

func (r *Reader) readSpread(c *sim.Constraints) error {
	for i := range c.Spread {
		spread, path := &c.Spread[i], manifest.Item("topologySpreadConstraints", i)
		known := spread.WhenUnsatisfiable == corev1.DoNotSchedule || spread.WhenUnsatisfiable == corev1.ScheduleAnyway
		if spread.MaxSkew < 1 || spread.TopologyKey == "" || !known {
			return api.RefusedIn(path, "topology spread needs a maxSkew of at least 1, a topologyKey, and whenUnsatisfiable: DoNotSchedule or ScheduleAnyway")
		}
		narrow(spread.LabelSelector, spread.MatchLabelKeys, metav1.LabelSelectorOpIn, c.Labels)
		spread.MatchLabelKeys = nil
		if err := r.NoteSelector(spread.LabelSelector); err != nil {
			return manifest.In(path, err)
		}
	}
	return nil
}

// narrow writes matchLabelKeys into their selector, as the API server does.
func narrow(selector *metav1.LabelSelector, keys []string, operator metav1.LabelSelectorOperator, own map[string]string) {
	for _, key := range keys {
		if value, labelled := own[key]; labelled && selector != nil {
			selector.MatchExpressions = append(selector.MatchExpressions,
				metav1.LabelSelectorRequirement{Key: key, Operator: operator, Values: []string{value}})
		}
	}
}

// A label with anyValue stands for all the labels of its key.
type label struct {
	key, value string
	anyValue   bool
}

// NoteSelector records which labels make a difference to a selector of pods.
func (r *Reader) NoteSelector(selector *metav1.LabelSelector) error {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return api.RefusedIn("labelSelector", "labelSelector: %w", err)
	}
	r.anySelector = true
	requirements, _ := parsed.Requirements()
	for _, requirement := range requirements {
		values := requirement.ValuesUnsorted()
		if len(values) == 0 {
			r.NoteKey(requirement.Key())
		}
		for _, value := range values {
			r.selected[label{key: requirement.Key(), value: value}] = true
		}
	}
	return nil
}

// NoteKey records that every value of a label makes a difference.
func (r *Reader) NoteKey(key string) { r.selected[label{key: key, anyValue: true}] = true }

// IsSelected reports whether a label makes a difference to any selector so far.
func (r *Reader) IsSelected(key, value string) bool {
	return r.selected[label{key: key, value: value}] || r.selected[label{key: key, anyValue: true}]
}

// Relevant drops what can make no difference to where any pod goes, so that as
// many pods as possible share a shape: labels that no selector tells from their
// absence, and images when no node has one of them.
func (r *Reader) Relevant(c sim.Constraints) sim.Constraints {
	c.Budgets, c.Labels = r.budgetsOf(&c), maps.Clone(c.Labels)
	maps.DeleteFunc(c.Labels, func(key, value string) bool { return !r.IsSelected(key, value) })
	if len(c.Labels) == 0 {
		c.Labels = nil
	}
	if !r.anySelector {
		c.Namespace = ""
	}
	if !slices.ContainsFunc(c.Images, func(image string) bool { return r.images[withTag(image)] }) {
		c.Images = nil
	}
	return c
}

func withTag(image string) string {
	if strings.LastIndex(image, ":") <= strings.LastIndex(image, "/") {
		return image + ":latest"
	}
	return image
}
