package sim

// The compiler inlines a method of an aliased type only into packages that import the type's own
// package, or if this one has inlined it. Plugins call these in their innermost loops, so this
// function, which never runs, saves them a call each time.
var _ = func(w *World, v Vector, job *Job, pod *Pod, node *Node, q *Queue, pass *Pass) {
	for range pass.Jobs() {
	}
	v.Add(v, 1)
	_, _, _, _ = v.Fits(v), w.Capacity(0), w.QueueOf(0), w.ShapeOf(0, 0)
	_, _, _, _, _, _ = job.Count(0), job.ReadyCount(), job.Phase(), job.MinResources(), job.Allocated(), job.RoleMinimums()
	_, _ = job.Priority(), job.Minimum()
	_, _, _, _ = pod.Status(), pod.Node(), pod.Duration(), pod.Duration().Seconds()
	_, _, _, _, _, _ = node.Present(), node.Capacity(), node.Used(), node.Free(), node.Requested(), node.Assumed()
	_, _, _, _, _ = q.Allocated(), q.Demand(), q.Revision(), q.Promised(), q.Elastic()
}
