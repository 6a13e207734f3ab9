package kube

import (
	"cmp"
	"strings"

	scheduling "volcano.sh/apis/pkg/apis/scheduling/v1beta1"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/input"
)

// A QueueReader reads Volcano queues from any number of files.
type QueueReader struct {
	set     *build.Set
	origins []*object // of each of the set's queues
}

// NewQueueReader returns a reader of all the set's queues.
func NewQueueReader(set *build.Set) *QueueReader { return &QueueReader{set: set} }

// Read reads the queues of a file.
func (r *QueueReader) Read(file *input.File) error {
	return scan(file, func(o *object) error {
		if !o.is(schedulingGroup, "Queue") {
			o.skip()
			return nil
		}
		queue, err := readQueue(o)
		if err != nil {
			return err
		}
		o.use()
		r.origins = append(r.origins, o)
		if queue.Parent != "" {
			r.set.NoteParent(queue.Name, o.field("spec.parent"))
		}
		return r.set.AddQueue(o.at, queue)
	})
}

func readQueue(o *object) (sim.QueueSpec, error) {
	var queue scheduling.Queue
	if err := decode(o, &queue); err != nil {
		return sim.QueueSpec{}, err
	}
	capability, err1 := o.written("spec.capability", "spec.capability", queue.Spec.Capability)
	guarantee, err2 := o.written("spec.guarantee.resource", "spec.guarantee", queue.Spec.Guarantee.Resource)
	deserved, err3 := o.written("spec.deserved", "spec.deserved", queue.Spec.Deserved)
	spec := sim.QueueSpec{
		Name: o.name, Parent: queue.Spec.Parent,
		Weight: cmp.Or(queue.Spec.Weight, 1), Priority: queue.Spec.Priority,
		Capability: countedOnly(o, capability), Guarantee: countedOnly(o, guarantee), Deserved: countedOnly(o, deserved),
		Unreclaimable:    queue.Spec.Reclaimable != nil && !*queue.Spec.Reclaimable,
		Closed:           queue.Status.State != "" && queue.Status.State != scheduling.QueueStateOpen,
		Hierarchy:        queue.Annotations[scheduling.KubeHierarchyAnnotationKey],
		HierarchyWeights: queue.Annotations[scheduling.KubeHierarchyWeightAnnotationKey],
	}
	if spec.Hierarchy != "" && spec.HierarchyWeights != "" && !strings.HasPrefix(spec.Hierarchy, "root") {
		spec.Hierarchy, spec.HierarchyWeights = "root/"+spec.Hierarchy, "1/"+spec.HierarchyWeights
	}
	o.notModelled(queue.Spec.Affinity != nil, "affinity to node groups")
	return spec, cmp.Or(err1, err2, err3, admitQueue(o, spec))
}

// countedOnly drops, as Volcano does, what no pod can ask for.
func countedOnly(o *object, amounts sim.Amounts) (counted sim.Amounts) {
	for _, amount := range amounts {
		if amount.Resource == "pods" || cell.IsResource(amount.Resource) {
			counted = append(counted, amount)
		} else {
			o.warnf("resource", "Volcano ignores %.80q, which is not cpu, memory or a resource with a domain, such as %s", amount.Resource, sim.GPU)
		}
	}
	return counted
}
