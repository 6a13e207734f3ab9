package batch

import "github.com/scoria-sim/scoria/sim"

// start binds a job's pods on the nodes that the plugins like best or, if that
// leaves one of them without a node, on the spots that are known to fit.
func (a *action) start(e *entry, spots []spot) bool {
	held, gains := e.spots != nil, a.gains.count()
	a.release(e)
	a.placing = true
	started := a.place(e, spots, false) || a.place(e, spots, true)
	a.placing = false
	if started {
		return true
	}
	a.gains.revert(gains)
	if held {
		a.reserve(e, e.start, spots)
	}
	return false
}

func (a *action) place(e *entry, spots []spot, pinned bool) bool {
	s := a.s
	st := s.Begin()
	for _, spot := range spots {
		for _, pod := range spot.pods {
			if node := a.nodeFor(pod, e.length, spot, pinned); node != nil {
				st.Place(pod, node)
			}
			if pod.Status() != sim.PodAllocated {
				st.Discard()
				return false
			}
		}
	}
	if !s.Ready(e.job) {
		st.Discard()
		return false
	}
	st.Commit()
	return true
}

// nodeFor returns the best node that is not spoken for, or nil.
func (a *action) nodeFor(pod *sim.Pod, length sim.Time, planned spot, pinned bool) *sim.Node {
	if !a.s.Allocatable(pod) {
		return nil
	}
	if !pinned {
		// The search among all nodes is far quicker, and its choice will usually do.
		if node := a.s.BestNode(pod); node == nil || a.unreserved(pod, length, node) {
			return node
		}
	}
	check := func(_ *sim.Pod, node *sim.Node) string {
		switch {
		case pinned && node != planned.on.node:
			return "is not where the job's plan has this pod"
		case !a.unreserved(pod, length, node):
			return "is reserved, or leaves, before the job is expected to end"
		}
		return ""
	}
	return a.s.BestNodeWith(pod, a.name, sim.Filter{Name: "reservations", Check: check})
}

func (a *action) unreserved(pod *sim.Pod, length sim.Time, node *sim.Node) bool {
	return !a.forecasts || a.timelines[node.Index].slots(pod.Shape.Requests, 1, a.s.Now(), length) == 1
}
