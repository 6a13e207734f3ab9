package record

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apiresource "k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scoria-sim/scoria/internal/lazy"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/recording"
)

// A scrapedPod is what the series have said of a pod so far.
type scrapedPod struct {
	corev1.Pod
	seen sim.Span
	// The API's own stamps, where the series have them
	created, scheduled, started, completed sim.Time
	// The first scrapes that found it on a node, and ended
	placed, ended sim.Time
}

func (h *history) pod(s *series) *scrapedPod {
	namespace, name := s.label("namespace"), s.label("pod")
	uid := cmp.Or(s.label("uid"), namespace+"/"+name)
	if h.pods[uid] == nil {
		h.pods[uid] = &scrapedPod{Pod: corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, UID: types.UID(uid)}}}
	}
	return h.pods[uid]
}

func earliest(known, t sim.Time) sim.Time { return min(cmp.Or(known, t), t) }

func (h *history) addPods(w window) {
	for _, s := range w.first[podSeen] {
		p, at := h.pod(&s), unix(s.Value.value)
		p.seen.Start, p.Spec.PriorityClassName = earliest(p.seen.Start, at), s.label("priority_class")
		if node := s.label("node"); node != "" {
			p.Spec.NodeName, p.placed = node, earliest(p.placed, at)
		}
		if kind := s.label("created_by_kind"); kind != "" && kind != "<none>" {
			p.OwnerReferences = []metav1.OwnerReference{{Kind: kind, Name: s.label("created_by_name"), Controller: new(true)}}
		}
	}
	for _, s := range w.last[podSeen] {
		p := h.pod(&s)
		p.seen.End = max(p.seen.End, unix(s.Value.value))
	}
	for _, s := range w.first[podEnded] {
		p := h.pod(&s)
		p.Status.Phase, p.ended = corev1.PodPhase(s.label("phase")), earliest(p.ended, unix(s.Value.value))
	}
	for _, s := range w.first[podEvicted] {
		h.pod(&s).Status.Reason = s.label("reason")
	}
	for _, s := range w.facts {
		if fact, ofPod := strings.CutPrefix(s.Metric["__name__"], "kube_pod_"); ofPod && h.pod(&s).learn(fact, &s) {
			h.found[s.Metric["__name__"]] = true
		}
	}
}

// learn takes one series' last value, and reports whether it says anything.
func (p *scrapedPod) learn(fact string, s *series) bool {
	spec, value := &p.Spec, s.Value.value
	switch fact {
	case "created":
		p.created = unix(value)
	case "status_scheduled_time":
		p.scheduled = unix(value)
	case "start_time":
		p.started = unix(value)
	case "completion_time":
		p.completed = unix(value)
	case "scheduler":
		spec.SchedulerName = s.label("name")
	case "labels":
		return copyPrefixed(&p.Labels, s, "label_")
	case "annotations":
		return copyPrefixed(&p.Annotations, s, "annotation_")
	case "nodeselectors":
		copyPrefixed(&spec.NodeSelector, s, "nodeselector_")
	case "tolerations":
		t := corev1.Toleration{Key: s.label("key"), Operator: corev1.TolerationOperator(s.label("operator")), Value: s.label("value"), Effect: corev1.TaintEffect(s.label("effect"))}
		if !slices.Contains(spec.Tolerations, t) {
			spec.Tolerations = append(spec.Tolerations, t)
		}
	case "container_resource_requests":
		setAmount(&container(&spec.Containers, s).Resources.Requests, s.label("resource"), value)
	case "init_container_resource_requests":
		setAmount(&container(&spec.InitContainers, s).Resources.Requests, s.label("resource"), value)
	case "init_container_info":
		if s.label("restart_policy") == string(corev1.ContainerRestartPolicyAlways) {
			container(&spec.InitContainers, s).RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		}
	case "overhead_cpu_cores", "overhead_memory_bytes":
		setAmount(&spec.Overhead, strings.Split(fact, "_")[1], value)
	case "spec_volumes_persistentvolumeclaims_info":
		spec.Volumes = []corev1.Volume{{VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{}}}}
	}
	return true
}

// container returns the one that a series is about, and keeps them in order of name.
func container(all *[]corev1.Container, s *series) *corev1.Container {
	name := s.label("container")
	i, found := slices.BinarySearchFunc(*all, name, func(c corev1.Container, name string) int { return strings.Compare(c.Name, name) })
	if !found {
		*all = slices.Insert(*all, i, corev1.Container{Name: name})
	}
	return &(*all)[i]
}

func setAmount(list *corev1.ResourceList, written string, value float64) {
	if *list == nil {
		*list = corev1.ResourceList{}
	}
	name := restore(written)
	if !strings.Contains(name, "/") {
		name = strings.ReplaceAll(name, "_", "-")
		if name != "ephemeral-storage" && !strings.HasPrefix(name, corev1.ResourceHugePagesPrefix) && !strings.HasPrefix(name, corev1.ResourceAttachableVolumesPrefix) {
			name = strings.Replace(name, "-", "/", 1) // such as rdma/hca
		}
	}
	quantity := apiresource.NewQuantity(int64(value), apiresource.BinarySI)
	if name == "cpu" {
		quantity = apiresource.NewMilliQuantity(int64(value*1000+0.5), apiresource.DecimalSI)
	}
	(*list)[corev1.ResourceName(name)] = *quantity
}

var domainAndName = lazy.Regexp(`^(\w+?_(?:com|io|sh|ai|org|net|dev))_(\w+)$`)

// restore guesses the key from which kube-state-metrics has made a name, by turning
// all punctuation into underscores. A wrong guess is the same for nodes and pods.
func restore(written string) string {
	parts := domainAndName().FindStringSubmatch(written)
	if parts == nil {
		return written
	}
	key := strings.ReplaceAll(parts[1], "_", ".") + "/" + strings.ReplaceAll(parts[2], "_", "-")
	return strings.Replace(key, "nvidia.com/gpu-", "nvidia.com/gpu.", 1)
}

func copyPrefixed(to *map[string]string, s *series, prefix string) bool {
	for name, value := range s.Metric {
		if key, found := strings.CutPrefix(name, prefix); found {
			if *to == nil {
				*to = map[string]string{}
			}
			(*to)[restore(key)] = value
		}
	}
	return len(*to) > 0
}

// putPods stores and forgets the pods that were last seen before a time.
func (h *history) putPods(covered sim.Span, before sim.Time) error {
	var done []*scrapedPod
	maps.DeleteFunc(h.pods, func(_ string, p *scrapedPod) bool {
		// A query looks some minutes back, and may bring up a pod that is stored already.
		if p.seen.End < before && p.seen.End >= max(h.stored, 1) {
			done = append(done, p)
		}
		return p.seen.End < before
	})
	h.stored = before
	slices.SortFunc(done, func(a, b *scrapedPod) int {
		return cmp.Or(cmp.Compare(a.seen.End, b.seen.End), cmp.Compare(a.UID, b.UID))
	})
	for _, p := range done {
		if err := h.putPod(p, covered); err != nil {
			return err
		}
	}
	return nil
}

func (h *history) putPod(p *scrapedPod, covered sim.Span) error {
	if len(p.Spec.Containers) == 0 {
		p.Spec.Containers = []corev1.Container{{}} // it asks for nothing
	}
	if !h.found["kube_node_labels"] {
		p.Spec.NodeSelector = nil // no node could match it
	}
	slices.SortFunc(p.Spec.Tolerations, func(a, b corev1.Toleration) int { return strings.Compare(a.String(), b.String()) })
	object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&p.Pod)
	if err != nil {
		return err
	}
	e, err := h.podEntry(h.keepPod(object), sighting{at: p.seen.Start})
	if err != nil {
		return err
	}
	e.Since = cmp.Or(p.created, p.seen.Start)
	if e.Pod.Node != "" {
		e.Pod.Bound = max(cmp.Or(p.scheduled, p.started, p.placed), e.Since)
	}
	if e.Pod.Ended != 0 {
		e.Pod.Ended = max(cmp.Or(p.completed, p.ended-h.interval/2), e.Pod.Bound, e.Since)
	}
	switch went, inGap := h.wentAt(p.seen.End); {
	case covered.End-p.seen.End < h.interval/2:
		h.Put(e)
	case inGap:
		h.finish(e, went, recording.Vanished)
	default:
		h.finish(e, went, recording.Deleted)
	}
	return nil
}
