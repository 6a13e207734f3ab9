package results

import (
	"slices"

	"github.com/scoria-sim/scoria/results/internal/sweep"
	"github.com/scoria-sim/scoria/sim"
)

// A Cost is what the nodes' time in the fleet came to. Total is the sum of Idle, of Lost, and of
// each queue's [Group.Cost].
type Cost struct {
	Total, Idle, Lost float64
	// PerHour is the total over the length of the window.
	PerHour float64
}

// A bill divides each node's price among its pods by their dominant shares of it. Where those
// add up to more than the node, they are scaled down to it, and what they leave is idle.
type bill struct {
	Cost
	// stays has what each cost.
	stays []float64
}

// A meter follows one node.
type meter struct {
	// shares is the sum of its pods', in the fixed point of sweep.WholeNode.
	shares int64
	since  sim.Time
	// reading is what a pod with the whole node for its share would have paid so far.
	reading float64
}

func isPriced(w *sim.World) bool {
	return slices.ContainsFunc(w.Nodes, func(node sim.NodeSpec) bool { return node.Price > 0 })
}

func hours(t sim.Time) float64 { return float64(t) / float64(sim.Hour) }

func (r *run) bill() *bill {
	b, meters := &bill{stays: make([]float64, len(r.Stays))}, make([]meter, len(r.World.Nodes))
	for node := range meters {
		b.Total += float64(r.World.Nodes[node].Price * hours(r.presentFor(node)))
	}
	b.Idle, b.PerHour = b.Total, ratio(b.Total, hours(r.window.End-r.window.Start))
	r.replayStays(func(i int32, at sim.Time, sign int64) {
		stay := &r.Stays[i]
		m, price := &meters[stay.Node], r.World.Nodes[stay.Node].Price
		paid, taken := float64(price*hours(at-m.since)), float64(m.shares)/sweep.WholeNode
		b.Idle -= float64(paid * min(taken, 1))
		m.reading, m.since = m.reading+paid/max(taken, 1), at
		share := r.shareOfNode(stay)
		m.shares += sign * share
		b.stays[i] -= float64(float64(sign*share) / sweep.WholeNode * m.reading)
	})
	b.Idle = max(b.Idle, 0)
	return b
}

// shareOfNode leaves out the pod's slot, which has no price.
func (r *run) shareOfNode(stay *sim.Stay) (share int64) {
	capacity := r.World.Capacity(int(stay.Node))
	for resource, amount := range r.requestsOf(stay) {
		if capacity[resource] > 0 && sim.Resource(resource) != sim.Pods {
			share = max(share, sweep.NodeShare(amount, capacity[resource]))
		}
	}
	return share
}

// charge gives each group the cost of its jobs' stays, and returns the whole. Lost work is the end of its stay.
func (r *run) charge(c census) *Cost {
	b := r.bill()
	for i, cost := range b.stays {
		stay, lost := &r.Stays[i], 0.0
		if length := stay.End - max(stay.Start, r.window.Start); stay.Lost > 0 && length > 0 {
			lost = float64(cost * float64(min(stay.Lost, length)) / float64(length))
		}
		b.Lost += lost
		c.forGroupsOf(int(stay.Job), func(t *tally) { t.Cost, t.LostCost = t.Cost+cost-lost, t.LostCost+lost })
	}
	return &b.Cost
}
