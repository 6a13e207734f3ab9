package results

import (
	"math"
	"math/bits"

	"github.com/scoria-sim/scoria/sim"
)

// wholeNode is a share of 1 in fixed point. Sums of integers do not drift as
// pods come and go, so nodes that are equally full have an imbalance of exactly 0.
const wholeNode = 1 << 40

// A balance follows how evenly each resource is allocated among the nodes in
// service. A pod's start or end costs the same however many nodes there are.
type balance struct {
	world *sim.World
	// loads has an entry for each resource of each node, node by node.
	loads   []nodeLoad
	spreads []spread // by resource
}

type nodeLoad struct {
	// capacity is 0 while the node is out of service.
	allocated, capacity int64
}

func (l nodeLoad) share() uint64 {
	share := float64(max(0, min(l.allocated, l.capacity))) / float64(l.capacity)
	return uint64(int64(share * wholeNode))
}

func newBalance(w *sim.World) *balance {
	width := len(w.Resources)
	b := &balance{world: w, loads: make([]nodeLoad, len(w.Nodes)*width), spreads: make([]spread, width)}
	for node := range w.Nodes {
		if reserved := w.Nodes[node].Reserved; reserved != nil {
			b.allocate(node, w.Vector(reserved), +1)
		}
	}
	return b
}

func (b *balance) loadsOf(node int) []nodeLoad {
	return b.loads[node*len(b.spreads):][:len(b.spreads)]
}

// changeFleet counts a node that joins, or stops counting one that leaves.
func (b *balance) changeFleet(change fleetChange) {
	if b.world.Nodes[change.node].OutOfService() {
		return
	}
	loads := b.loadsOf(change.node)
	for r, capacity := range b.world.Capacity(change.node) {
		load := &loads[r]
		if load.capacity > 0 {
			b.spreads[r].remove(load.share())
		}
		load.capacity += int64(change.sign) * capacity
		if load.capacity > 0 {
			b.spreads[r].add(load.share())
		}
	}
}

func (b *balance) allocate(node int, request sim.Vector, times int64) {
	loads := b.loadsOf(node)
	for r, amount := range request {
		before := loads[r]
		loads[r].allocated += times * amount
		if amount != 0 && before.capacity > 0 {
			b.spreads[r].remove(before.share())
			b.spreads[r].add(loads[r].share())
		}
	}
}

// measure adds a length of time in which nothing changes.
func (b *balance) measure(length float64) {
	for r := range b.spreads {
		if s := &b.spreads[r]; s.nodes > 0 {
			s.area += float64(s.deviation() * length)
			s.time += length
		}
	}
}

// A spread holds the running sums that give the standard deviation of the nodes' shares.
type spread struct {
	nodes, sum uint64
	// The sum of the squares takes 128 bits.
	squaresHigh, squaresLow uint64
	// area is the integral of the deviation over time, the time in which there were nodes.
	area, time float64
}

func (s *spread) add(share uint64) {
	high, low := bits.Mul64(share, share)
	low, carry := bits.Add64(s.squaresLow, low, 0)
	s.nodes, s.sum, s.squaresHigh, s.squaresLow = s.nodes+1, s.sum+share, s.squaresHigh+high+carry, low
}

func (s *spread) remove(share uint64) {
	high, low := bits.Mul64(share, share)
	low, borrow := bits.Sub64(s.squaresLow, low, 0)
	s.nodes, s.sum, s.squaresHigh, s.squaresLow = s.nodes-1, s.sum-share, s.squaresHigh-high-borrow, low
}

// deviation returns √(n Σx² − (Σx)²) ÷ n. The difference is exact.
func (s *spread) deviation() float64 {
	high, low := bits.Mul64(s.nodes, s.squaresLow)
	sumHigh, sumLow := bits.Mul64(s.sum, s.sum)
	low, borrow := bits.Sub64(low, sumLow, 0)
	high += s.nodes*s.squaresHigh - sumHigh - borrow
	return math.Sqrt(float64(float64(high)*(1<<64))+float64(low)) / float64(float64(s.nodes)*wholeNode)
}
