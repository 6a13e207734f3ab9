package sim

// What follows serves actions that keep a line and plans of their own.

// Assist gives an action the hooks Admitted, Placed, Removed and HoldsBack,
// after the plugins'. It ignores the others. Admitted is also told of a job that is
// dropped under [Options.DropWaiting]. Call it from the action's Open.
func (s *Session) Assist(action string, h Hooks) {
	h = Hooks{Admitted: h.Admitted, Placed: h.Placed, Removed: h.Removed, HoldsBack: h.HoldsBack}
	// Its plans change even with what other actions place and take back.
	s.plugins.foresight.steady, s.plugins.foresight.recalls = false, false
	keep(&s.plugins.dropped, h.Admitted, h.Admitted != nil)
	s.plugins.add(hook[Hooks]{call: h, plugin: action})
}

// BestNodeWith is [Session.BestNode] with one more filter, which is the action's
// own. It asks about every node.
func (s *Session) BestNodeWith(pod *Pod, action string, filter Filter) *Node {
	s.filter(pod)
	p, observer := s.search.plainPlan(pod), &s.options.Observer
	p.filters = append(p.filters, &hook[Filter]{call: filter, plugin: action})
	if observer.Wants == nil || !observer.Wants(pod) {
		return s.search.scan(p, pod, nil)
	}
	decision := &Decision{Pod: pod}
	decision.Chosen = s.search.scan(p, pod, decision)
	observer.Decided(decision)
	return decision.Chosen
}

// LocalJobOrder reports whether an action may count on [Promises.LocalJobOrder].
func (s *Session) LocalJobOrder() bool { return s.plugins.foresight.localJobOrder }

// LocalQueueOrder reports whether an action may count on [Promises.LocalQueueOrder].
func (s *Session) LocalQueueOrder() bool { return s.plugins.foresight.localQueueOrder }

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
