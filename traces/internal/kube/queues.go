package kube

import (
	"cmp"

	scheduling "volcano.sh/apis/pkg/apis/scheduling/v1beta1"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/input"
)

const (
	schedulingGroup = "scheduling.volcano.sh"
	batchGroup      = "batch.volcano.sh"
)

// ReadQueues reads the Volcano queues of a file.
func ReadQueues(file *input.File, set *build.Set) error {
	return scan(file, func(o *object) error {
		if !o.is(schedulingGroup, "Queue") {
			o.skip()
			return nil
		}
		queue, err := readQueue(o)
		if err != nil {
			return err
		}
		file.Used++
		return set.AddQueue(o.at, queue)
	})
}

func readQueue(o *object) (sim.QueueSpec, error) {
	var queue scheduling.Queue
	if err := o.decode(&queue); err != nil {
		return sim.QueueSpec{}, err
	}
	capability, err1 := o.amounts("spec.capability", queue.Spec.Capability)
	guarantee, err2 := o.amounts("spec.guarantee", queue.Spec.Guarantee.Resource)
	deserved, err3 := o.amounts("spec.deserved", queue.Spec.Deserved)
	spec := sim.QueueSpec{
		Name: o.name, Parent: queue.Spec.Parent,
		Weight: cmp.Or(queue.Spec.Weight, 1), Priority: queue.Spec.Priority,
		Capability: capability, Guarantee: guarantee, Deserved: deserved,
		Unreclaimable:    queue.Spec.Reclaimable != nil && !*queue.Spec.Reclaimable,
		Closed:           queue.Status.State != "" && queue.Status.State != scheduling.QueueStateOpen,
		Hierarchy:        queue.Annotations[scheduling.KubeHierarchyAnnotationKey],
		HierarchyWeights: queue.Annotations[scheduling.KubeHierarchyWeightAnnotationKey],
	}
	return spec, cmp.Or(err1, err2, err3)
}
