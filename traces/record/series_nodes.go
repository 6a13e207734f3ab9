package record

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/recording"
)

// A scrapedNode is what the series have said of a node so far.
type scrapedNode struct {
	labels      map[string]string
	allocatable corev1.ResourceList
	spans       map[nodeState][]sim.Span
}

// A nodeState is something that is true of a node for a time.
type nodeState struct {
	signal
	taint corev1.Taint
}

func (h *history) node(name string) *scrapedNode {
	if h.nodes[name] == nil {
		h.nodes[name] = &scrapedNode{spans: map[nodeState][]sim.Span{}}
	}
	return h.nodes[name]
}

func (h *history) addNodes(w window) {
	for _, s := range w.facts {
		switch s.Metric["__name__"] {
		case "kube_node_labels":
			if copyPrefixed(&h.node(s.label("node")).labels, &s, "label_") {
				h.found["kube_node_labels"] = true
			}
		case "kube_node_status_allocatable":
			setAmount(&h.node(s.label("node")).allocatable, s.label("resource"), s.Value.value)
		}
	}
	type key struct {
		node string
		nodeState
	}
	spans := map[key]sim.Span{}
	for _, signal := range []signal{nodeSeen, nodeTainted, nodeCordoned, nodeUnready} {
		for _, s := range slices.Concat(w.first[signal], w.last[signal]) {
			k := key{s.label("node"), nodeState{signal, corev1.Taint{Key: s.label("key"), Value: s.label("value"), Effect: corev1.TaintEffect(s.label("effect"))}}}
			at := unix(s.Value.value)
			spans[k] = sim.Span{Start: earliest(spans[k].Start, at), End: max(spans[k].End, at)}
		}
	}
	for k, span := range spans {
		node := h.node(k.node)
		known := node.spans[k.nodeState]
		if last := len(known) - 1; last >= 0 && h.continues(known[last].End, span.Start) {
			known[last].End = max(known[last].End, span.End)
		} else {
			node.spans[k.nodeState] = append(known, span)
		}
	}
}

// continues reports whether nothing but a gap lies between two sightings.
func (h *history) continues(last, next sim.Time) bool {
	return !h.missed(last, next) || slices.ContainsFunc(h.gaps, func(gap sim.Span) bool { return !h.missed(last, gap.Start) && !h.missed(gap.End, next) })
}

// putNodes stores each node's states in turn, as a watch would have seen them.
func (h *history) putNodes(covered sim.Span) error {
	for _, name := range slices.Sorted(maps.Keys(h.nodes)) {
		node := h.nodes[name]
		var changes []sim.Time
		for _, spans := range node.spans {
			for i := range spans {
				if covered.End-spans[i].End < h.interval {
					spans[i].End = sim.Never
				} else {
					spans[i].End, _ = h.wentAt(spans[i].End)
					changes = append(changes, spans[i].End)
				}
				changes = append(changes, spans[i].Start)
			}
		}
		slices.Sort(changes)
		var last recording.Entry
		for _, at := range changes {
			state, present := node.at(name, at)
			if !present {
				if last.Kind != "" {
					h.finish(last, at, "")
				}
				last = recording.Entry{}
				continue
			}
			object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(state)
			if err == nil {
				last, err = h.put(recording.NodeKind, h.keep(recording.NodeKind, object), sighting{at: at})
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (n *scrapedNode) at(name string, t sim.Time) (node *corev1.Node, present bool) {
	node = &corev1.Node{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: recording.NodeKind},
		ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name), Labels: n.labels},
		Status:     corev1.NodeStatus{Allocatable: n.allocatable},
	}
	for state, spans := range n.spans {
		if !slices.ContainsFunc(spans, func(s sim.Span) bool { return s.Start <= t && t < s.End }) {
			continue
		}
		switch state.signal {
		case nodeSeen:
			present = true
		case nodeTainted:
			node.Spec.Taints = append(node.Spec.Taints, state.taint)
		case nodeCordoned:
			node.Spec.Unschedulable = true
		case nodeUnready:
			node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionFalse}}
		}
	}
	slices.SortFunc(node.Spec.Taints, func(a, b corev1.Taint) int { return strings.Compare(a.ToString(), b.ToString()) })
	return node, present
}
