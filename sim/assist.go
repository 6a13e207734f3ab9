package sim

// What follows serves actions that keep a line and plans of their own.

// Assist gives an action the hooks Admitted, Placed, Removed, Filters and
// HoldsBack, after the plugins'. It ignores the others. Call it from the action's Open.
func (s *Session) Assist(action string, h Hooks) {
	h = Hooks{Admitted: h.Admitted, Placed: h.Placed, Removed: h.Removed, Filters: h.Filters, HoldsBack: h.HoldsBack}
	s.plugins.add(hook[Hooks]{call: h, plugin: action})
}

// LocalJobOrder reports whether an action may count on [Promises.LocalJobOrder].
func (s *Session) LocalJobOrder() bool { return s.plugins.foresight.localJobOrder }

// Suits reports whether the filters that read only specs let the pod on the node,
// present or not.
func (s *Session) Suits(pod *Pod, node *Node) bool {
	if !s.options.Exhaustive {
		return !s.search.classOf(pod).bars(node)
	}
	for _, f := range s.plugins.filters {
		if f.call.Reads == ReadsSpecs && applies(f.call.Applies, pod.Shape) && f.call.Check(pod, node) != "" {
			return false
		}
	}
	return true
}
