package world

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Clone returns a copy that shares no memory with the world, so that a hook which
// writes to a spec changes only its own run.
func Clone(w *World) *World {
	c := *w
	c.Resources = slices.Clone(w.Resources)
	c.Nodes, c.Queues = cloneEach(w.Nodes, cloneNode), cloneEach(w.Queues, cloneQueue)
	c.capacity = cloneEach(w.capacity, slices.Clone)
	limit := cloneOnce(func(l intstr.IntOrString) intstr.IntOrString { return l })
	budget := cloneOnce(func(b Budget) Budget { return Budget{b.Name, limit(b.MinAvailable), limit(b.MaxUnavailable)} })
	constraints := cloneOnce(func(c Constraints) Constraints {
		c.Owner, c.Budgets = c.Owner.DeepCopy(), cloneEach(c.Budgets, budget)
		return cloneConstraints(c)
	})
	batch := cloneOnce(cloneBatch)
	template := cloneOnce(func(t Template) Template {
		return Template{slices.Clone(t.Requests), cloneAmounts(t.Declared), slices.Clone(t.Assumed), constraints(t.Constraints)}
	})
	traits := cloneOnce(func(t Traits) Traits {
		t.Attributes, t.After = maps.Clone(t.Attributes), slices.Clone(t.After)
		return t
	})
	dependsOn := cloneOnce(func(d DependsOn) DependsOn { return DependsOn{slices.Clone(d.Roles), d.Any} })
	c.Jobs = cloneEach(w.Jobs, func(job JobSpec) JobSpec {
		job.MinResources, job.Batch, job.Traits = cloneAmounts(job.MinResources), batch(job.Batch), traits(job.Traits)
		job.Roles = cloneEach(job.Roles, func(role RoleSpec) RoleSpec {
			role.Template, role.Pods, role.DependsOn = template(role.Template), slices.Clone(role.Pods), dependsOn(role.DependsOn)
			return role
		})
		return job
	})
	c.compileShapes(c.indexTemplates())
	return &c
}

func cloneEach[T any](list []T, clone func(T) T) []T {
	list = slices.Clone(list)
	for i := range list {
		list[i] = clone(list[i])
	}
	return list
}

// cloneOnce returns a function that gives the same copy for the same pointer.
func cloneOnce[T any](clone func(T) T) func(*T) *T {
	copies := map[*T]*T{nil: nil}
	return func(original *T) *T {
		if _, known := copies[original]; !known {
			copies[original] = new(clone(*original))
		}
		return copies[original]
	}
}

func cloneAmounts(amounts *Amounts) *Amounts {
	if amounts == nil {
		return nil
	}
	return new(slices.Clone(*amounts))
}

func cloneNode(n NodeSpec) NodeSpec {
	n.Capacity, n.Reserved, n.Outages = slices.Clone(n.Capacity), slices.Clone(n.Reserved), slices.Clone(n.Outages)
	n.Labels = maps.Clone(n.Labels)
	if n.Pool != nil {
		n.Pool = new(*n.Pool)
	}
	n.Taints = cloneEach(n.Taints, func(t corev1.Taint) corev1.Taint { return *t.DeepCopy() })
	n.Images = cloneEach(n.Images, func(i corev1.ContainerImage) corev1.ContainerImage { return *i.DeepCopy() })
	return n
}

func cloneQueue(q QueueSpec) QueueSpec {
	q.Capability, q.Guarantee, q.Deserved = slices.Clone(q.Capability), slices.Clone(q.Guarantee), slices.Clone(q.Deserved)
	q.Account = q.Account.Clone()
	if g := q.NodeGroups; g != nil {
		q.NodeGroups = &NodeGroups{slices.Clone(g.Required), slices.Clone(g.Preferred), slices.Clone(g.Forbidden), slices.Clone(g.Avoided)}
	}
	return q
}

func cloneConstraints(c Constraints) Constraints {
	if c.NodeSelector != nil {
		c.NodeSelector = c.NodeSelector.DeepCopySelector()
	}
	pod := (&corev1.PodSpec{Tolerations: c.Tolerations, Affinity: c.Affinity, TopologySpreadConstraints: c.Spread}).DeepCopy()
	c.Tolerations, c.Affinity, c.Spread = pod.Tolerations, pod.Affinity, pod.TopologySpreadConstraints
	c.HostPorts, c.Images, c.Labels = slices.Clone(c.HostPorts), slices.Clone(c.Images), maps.Clone(c.Labels)
	return c
}
