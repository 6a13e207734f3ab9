package kube

import (
	"cmp"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/input"
)

// ReadNodes reads the nodes of a file.
func ReadNodes(file *input.File, set *build.Set) error {
	return scan(file, func(o *object) error {
		if !o.is("", "Node") {
			o.skip()
			return nil
		}
		node, err := readNode(o)
		if err != nil {
			return err
		}
		o.use()
		return set.AddNode(node)
	})
}

func readNode(o *object) (sim.NodeSpec, error) {
	var node corev1.Node
	if err := decode(o, &node); err != nil {
		return sim.NodeSpec{}, err
	}
	resources, path := node.Status.Allocatable, "status.allocatable"
	if resources == nil {
		resources, path = node.Status.Capacity, "status.capacity" // as the API server defaults it
	}
	if len(resources) == 0 && !o.dumped {
		return sim.NodeSpec{}, in(path, errors.New("status.allocatable lists no resources"))
	}
	capacity, err := o.written(path, path, resources)
	capacity = schedulable(capacity)
	if pods, listed := resources[corev1.ResourcePods]; listed && pods.IsZero() || len(resources) == 0 {
		capacity = append(capacity, sim.Amount{Resource: "pods"})
	}
	spec := sim.NodeSpec{
		Name: o.name, Capacity: capacity, Labels: node.Labels, Images: node.Status.Images,
		Cordoned: node.Spec.Unschedulable,
	}
	for _, taint := range node.Spec.Taints {
		spec.Taints = append(spec.Taints, corev1.Taint{Key: taint.Key, Value: taint.Value, Effect: taint.Effect})
	}
	if spec.Cordoned {
		o.warnf("cordoned", "it is cordoned, and stays so for the whole run")
	}
	// Volcano does not look at conditions, only at the taints that follow from them.
	if taint, unready := unreadyTaint(&node); unready {
		o.warnf("not ready", "it is not ready, and stays so for the whole run")
		if !slices.Contains(spec.Taints, taint) {
			spec.Taints = append(spec.Taints, taint)
		}
	}
	return spec, cmp.Or(err, checkTaints(spec.Taints))
}

func unreadyTaint(node *corev1.Node) (corev1.Taint, bool) {
	for _, condition := range node.Status.Conditions {
		if condition.Type != corev1.NodeReady || condition.Status == corev1.ConditionTrue {
			continue
		}
		taint := corev1.Taint{Key: corev1.TaintNodeNotReady, Effect: corev1.TaintEffectNoSchedule}
		if condition.Status == corev1.ConditionUnknown {
			taint.Key = corev1.TaintNodeUnreachable
		}
		return taint, true
	}
	return corev1.Taint{}, false
}

func checkTaints(taints []corev1.Taint) error {
	for i := range taints {
		if read, err := cell.Taints(cell.FormatTaints(taints[i : i+1])); err != nil || !slices.Equal(read, taints[i:i+1]) {
			return refusedIn(item("spec.taints", i), "each taint needs a valid key, and the effect NoSchedule, PreferNoSchedule or NoExecute")
		}
	}
	return nil
}
