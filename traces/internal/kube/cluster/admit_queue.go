package cluster

import (
	"slices"
	"strings"

	scheduling "volcano.sh/apis/pkg/apis/scheduling/v1beta1"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/kube/api"
	"github.com/scoria-sim/scoria/traces/internal/manifest"
)

func admitHierarchy(queue sim.QueueSpec) error {
	if queue.Hierarchy == "" && queue.HierarchyWeights == "" {
		return nil
	}
	weights := manifest.Annotation(scheduling.KubeHierarchyWeightAnnotationKey)
	if strings.Count(queue.Hierarchy, "/") != strings.Count(queue.HierarchyWeights, "/") {
		return api.RefusedIn(weights, "its hierarchy and its hierarchy-weights differ in length")
	}
	for written := range strings.SplitSeq(queue.HierarchyWeights, "/") {
		if weight, err := cell.Float(written); err != nil || weight <= 0 {
			return api.RefusedIn(weights, "the hierarchy weight %.80q is not a number above 0", written)
		}
	}
	return nil
}

// admitQueue applies the rules of Volcano's admission that concern one queue.
func admitQueue(o *api.Object, queue sim.QueueSpec) error {
	if queue.Weight < 1 || queue.Weight > 65535 && !o.Dumped {
		return api.RefusedIn("spec.weight", "spec.weight must be from 1 to 65535")
	}
	if err := admitHierarchy(queue); err != nil || o.Dumped {
		return err
	}
	if queue.Priority < 0 {
		return api.RefusedIn("spec.priority", "spec.priority must not be negative")
	}
	if name, over := exceeds(queue.Deserved, queue.Capability); over {
		return api.RefusedIn("spec.deserved."+name, "it deserves more %s than its capability", name)
	}
	if name, over := exceeds(queue.Guarantee, queue.Deserved); over {
		return api.RefusedIn("spec.guarantee.resource."+name, "it is guaranteed more %s than it deserves", name)
	}
	for _, amount := range queue.Guarantee {
		// Only a warning, since proportion honours the guarantee and has no use for deserved.
		if _, listed := queue.Deserved.Of(amount.Resource); !listed {
			o.Warnf("guarantee", "to create it, Volcano also needs a deserved %s of at least the guarantee", amount.Resource)
			break
		}
	}
	return nil
}

// exceeds returns a resource that both list, and of which a has more.
func exceeds(a, bound sim.Amounts) (string, bool) {
	for _, amount := range a {
		if most, listed := bound.Of(amount.Resource); listed && amount.Value > most {
			return amount.Resource, true
		}
	}
	return "", false
}

// Finish applies the rules of admission that concern several queues.
func (r *QueueReader) Finish() error {
	for _, o := range slices.DeleteFunc(r.read, func(o *api.Object) bool { return o.Replaced }) {
		if err := o.Wrap(r.add(o)); err != nil {
			return err
		}
	}
	byName, belowPath := map[string]*sim.QueueSpec{}, map[string]string{}
	for i := range r.origins {
		queue := &r.set.Queues[i]
		byName[queue.Name] = queue
		for end := range queue.Hierarchy {
			if queue.Hierarchy[end] == '/' {
				belowPath[queue.Hierarchy[:end]] = queue.Name
			}
		}
	}
	children := map[string]*sim.QueueSpec{} // the sums so far, by parent
	for i, o := range r.origins {
		queue := &r.set.Queues[i]
		if o.Dumped {
			if parent := queue.Parent; byName[parent] == nil && parent != "" && parent != "root" && parent != "default" {
				o.Warnf("no parent", "no file has its parent %.80q, so it stands under root", parent)
				queue.Parent = ""
			}
			continue
		}
		if below, found := belowPath[queue.Hierarchy]; found && queue.Hierarchy != "" {
			return o.Wrap(api.RefusedIn(manifest.Annotation(scheduling.KubeHierarchyAnnotationKey), "the hierarchy of queue %q lies below its own", below))
		}
		if parent := byName[queue.Parent]; parent != nil && parent.Name != "root" {
			if children[parent.Name] == nil {
				children[parent.Name] = &sim.QueueSpec{}
			}
			if err := admitChild(queue, children[parent.Name], byName); err != nil {
				return o.Wrap(err)
			}
		}
	}
	return nil
}

// admitChild checks a queue against its ancestors, and adds it to its siblings' sum.
func admitChild(queue, siblings *sim.QueueSpec, byName map[string]*sim.QueueSpec) error {
	parent := byName[queue.Parent]
	siblings.Guarantee, siblings.Deserved = api.Add(siblings.Guarantee, queue.Guarantee, 1), api.Add(siblings.Deserved, queue.Deserved, 1)
	// Adding none of the children's amounts lists as 0 what the parent leaves out.
	if name, over := exceeds(siblings.Guarantee, api.Add(slices.Clone(parent.Guarantee), siblings.Guarantee, 0)); over {
		return api.RefusedIn("spec.guarantee.resource."+name, "the children of %q are guaranteed more %s than it is", parent.Name, name)
	}
	if name, over := exceeds(siblings.Deserved, api.Add(slices.Clone(parent.Deserved), siblings.Deserved, 0)); over {
		return api.RefusedIn("spec.deserved."+name, "the children of %q deserve more %s than it does", parent.Name, name)
	}
	// A cycle is reported later; here it must only not go on for ever.
	const deepest = 32
	for ancestor, depth := parent, 0; ancestor != nil && ancestor.Name != "root" && depth < deepest; ancestor, depth = byName[ancestor.Parent], depth+1 {
		if name, over := exceeds(queue.Capability, api.Schedulable(slices.Clone(ancestor.Capability))); over {
			return api.RefusedIn("spec.capability."+name, "its capability of %s is above that of its ancestor %q", name, ancestor.Name)
		}
	}
	return nil
}
