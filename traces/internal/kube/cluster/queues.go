package cluster

import (
	"cmp"
	"strings"

	scheduling "volcano.sh/apis/pkg/apis/scheduling/v1beta1"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/kube/api"
	"github.com/scoria-sim/scoria/traces/internal/manifest"
)

// A QueueReader reads Volcano queues from any number of files.
type QueueReader struct {
	set     *build.Set
	origins []*api.Object // of each of the set's queues
	// read has those that are yet to be added, since a later dump may replace them.
	read  []*api.Object
	dumps api.Dumps
}

// NewQueueReader returns a reader of all the set's queues.
func NewQueueReader(set *build.Set) *QueueReader { return &QueueReader{set: set} }

// Read reads the queues of a file.
func (r *QueueReader) Read(file *input.File) error {
	return api.Scan(file, func(o *api.Object) error {
		if !o.Is(api.SchedulingGroup, "Queue") {
			o.Skip()
			return nil
		}
		if r.dumps.Admit(o) {
			r.read = append(r.read, o)
		}
		return nil
	})
}

func (r *QueueReader) add(o *api.Object) error {
	queue, err := readQueue(o)
	if err != nil {
		return o.Excuse(err)
	}
	o.Use()
	r.origins = append(r.origins, o)
	if queue.Parent != "" {
		r.set.NoteParent(queue.Name, o.Field("spec.parent"))
	}
	return r.set.AddQueue(o.At, queue)
}

func readQueue(o *api.Object) (sim.QueueSpec, error) {
	var queue scheduling.Queue
	if err := manifest.Decode(o.Object, &queue); err != nil {
		return sim.QueueSpec{}, err
	}
	capability, err1 := o.Written("spec.capability", "spec.capability", queue.Spec.Capability)
	guarantee, err2 := o.Written("spec.guarantee.resource", "spec.guarantee", queue.Spec.Guarantee.Resource)
	deserved, err3 := o.Written("spec.deserved", "spec.deserved", queue.Spec.Deserved)
	spec := sim.QueueSpec{
		Name: o.Name, Parent: queue.Spec.Parent,
		Weight: cmp.Or(queue.Spec.Weight, 1), Priority: queue.Spec.Priority,
		Capability: countedOnly(o, capability), Guarantee: countedOnly(o, guarantee), Deserved: countedOnly(o, deserved),
		Unreclaimable:    queue.Spec.Reclaimable != nil && !*queue.Spec.Reclaimable,
		Closed:           queue.Status.State != "" && queue.Status.State != scheduling.QueueStateOpen,
		NodeGroups:       nodeGroups(queue.Spec.Affinity),
		Hierarchy:        queue.Annotations[scheduling.KubeHierarchyAnnotationKey],
		HierarchyWeights: queue.Annotations[scheduling.KubeHierarchyWeightAnnotationKey],
	}
	if spec.Hierarchy != "" && spec.HierarchyWeights != "" && !strings.HasPrefix(spec.Hierarchy, "root") {
		spec.Hierarchy, spec.HierarchyWeights = "root/"+spec.Hierarchy, "1/"+spec.HierarchyWeights
	}
	if o.Dumped && admitHierarchy(spec) != nil {
		o.Warnf("hierarchy", "its hierarchy is ignored, since it lacks a weight above 0 for each level")
		spec.Hierarchy, spec.HierarchyWeights = "", ""
	}
	return spec, cmp.Or(err1, err2, err3, admitQueue(o, spec))
}

// nodeGroups keeps an empty affinity, since that stops a queue from inheriting its parent's.
func nodeGroups(affinity *scheduling.Affinity) *sim.NodeGroups {
	if affinity == nil {
		return nil
	}
	to := cmp.Or(affinity.NodeGroupAffinity, &scheduling.NodeGroupAffinity{})
	from := cmp.Or(affinity.NodeGroupAntiAffinity, &scheduling.NodeGroupAntiAffinity{})
	return &sim.NodeGroups{
		Required: to.RequiredDuringSchedulingIgnoredDuringExecution, Preferred: to.PreferredDuringSchedulingIgnoredDuringExecution,
		Forbidden: from.RequiredDuringSchedulingIgnoredDuringExecution, Avoided: from.PreferredDuringSchedulingIgnoredDuringExecution,
	}
}

// countedOnly drops, as Volcano does, what no pod can ask for.
func countedOnly(o *api.Object, amounts sim.Amounts) (counted sim.Amounts) {
	for _, amount := range amounts {
		if amount.Resource == "pods" || cell.IsResource(amount.Resource) {
			counted = append(counted, amount)
		} else {
			o.Warnf("resource", "Volcano ignores %.80q, which is not cpu, memory or a resource with a domain, such as %s", amount.Resource, sim.GPU)
		}
	}
	return counted
}
