// Package cluster reads Kubernetes' nodes and Volcano's queues, from dumps and recordings, and writes queues.
package cluster

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/kube/api"
	"github.com/scoria-sim/scoria/traces/internal/limit"
	"github.com/scoria-sim/scoria/traces/internal/manifest"
)

// A NodeReader reads nodes from any number of files.
type NodeReader struct {
	Set   *build.Set
	dumps api.Dumps
}

// Read reads the nodes of a file. One that is dumped again takes its later state.
func (r *NodeReader) Read(file *input.File) error {
	return api.Scan(file, func(o *api.Object) error {
		if !o.Is("", "Node") {
			o.Skip()
			return nil
		}
		old := r.dumps.Latest(o.UID)
		if !r.dumps.Admit(o) {
			return nil
		}
		node, err := readNode(o)
		if err != nil {
			return o.Excuse(err)
		}
		o.Use()
		if old != nil && old.Replaced {
			old.At.File.Used-- // it was counted when it was read
			return r.Set.ReplaceNode(node)
		}
		return r.Set.AddNode(node)
	})
}

func readNode(o *api.Object) (sim.NodeSpec, error) {
	var node corev1.Node
	if err := manifest.Decode(o.Object, &node); err != nil {
		return sim.NodeSpec{}, err
	}
	resources, path := node.Status.Allocatable, "status.allocatable"
	if resources == nil {
		resources, path = node.Status.Capacity, "status.capacity" // as the API server defaults it
	}
	if len(resources) == 0 && !o.Dumped {
		return sim.NodeSpec{}, manifest.In(path, errors.New("status.allocatable lists no resources"))
	}
	capacity, err := o.Written(path, path, resources)
	// A resource that is listed as 0 stays, since the proportional filter asks only
	// whether it is listed. Every node lists huge pages, whether or not it has any.
	capacity = slices.DeleteFunc(capacity, func(a sim.Amount) bool {
		return !api.IsSchedulable(a.Resource) || a.Value == 0 && strings.HasPrefix(a.Resource, corev1.ResourceHugePagesPrefix)
	})
	if len(resources) == 0 {
		capacity = sim.Amounts{{Resource: "pods"}}
	}
	capacity = api.Add(capacity, oversubscription(o, node.Annotations), 1)
	spec := sim.NodeSpec{
		Name: o.Name, Capacity: capacity, Labels: node.Labels, Images: node.Status.Images,
		Cordoned: node.Spec.Unschedulable,
	}
	for _, taint := range node.Spec.Taints {
		spec.Taints = append(spec.Taints, corev1.Taint{Key: taint.Key, Value: taint.Value, Effect: taint.Effect})
	}
	if spec.Cordoned {
		o.Warnf("cordoned", "it is cordoned, and stays so for the whole run")
	}
	// Volcano does not look at conditions, only at the taints that follow from them.
	if taint, unready := unreadyTaint(&node); unready {
		o.Warnf("not ready", "it is not ready, and stays so for the whole run")
		if !slices.Contains(spec.Taints, taint) {
			spec.Taints = append(spec.Taints, taint)
		}
	}
	return spec, cmp.Or(err, checkTaints(spec.Taints))
}

// oversubscription returns what Volcano adds to a node's allocatable resources.
// The annotations count in thousandths of a CPU and in bytes.
func oversubscription(o *api.Object, annotations map[string]string) (extra sim.Amounts) {
	for _, resource := range []string{"cpu", "memory"} {
		key := "volcano.sh/oversubscription-" + resource
		text, given := annotations[key]
		value, err := strconv.ParseFloat(text, 64)
		if err == nil && value >= 0 && value <= limit.Amount {
			extra = append(extra, sim.Amount{Resource: resource, Value: int64(value)})
		} else if given {
			o.WarnIn(manifest.Annotation(key), key, "%s is ignored, since %.80q is not a plain number of millicores or bytes", key, text)
		}
	}
	return extra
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
			return api.RefusedIn(manifest.Item("spec.taints", i), "each taint needs a valid key, and the effect NoSchedule, PreferNoSchedule or NoExecute")
		}
	}
	return nil
}
