package sweep

import (
	"math"
	"math/bits"

	"github.com/scoria-sim/scoria/sim"
)

// WholeNode is a share of 1 in fixed point. Sums of integers do not drift as
// pods come and go, so nodes that are equally full have an imbalance of exactly 0.
const WholeNode = 1 << 40

// NodeShare returns an amount's share of a node's capacity, in that fixed point.
func NodeShare(amount, capacity int64) int64 {
	return int64(float64(max(0, min(amount, capacity))) / float64(capacity) * WholeNode)
}

// nodes follows what is allocated on each node, and how evenly among those in
// service. A pod's start or end costs the same however many nodes there are.
type nodes struct {
	world *sim.World
	inUse int64
	// loads has an entry for each resource of each node, node by node. So has
	// uses, unless it is nil.
	loads   []load
	uses    []Use
	states  []nodeState
	spreads []spread // by resource
}

type nodeState struct {
	pods    int64
	changed sim.Time
}

type load struct {
	// capacity is 0 while the node is out of service.
	allocated, capacity int64
	share               uint64
}

// A Use is what the trace's pods took of one resource of one node.
type Use struct {
	Area       float64
	Peak, used int64
}

// Uses returns a node's use of each resource, for a sweep that has intervals.
func (s *Sweep) Uses(node int) []Use { return s.nodes.uses[node*len(s.capacity):][:len(s.capacity)] }

func newNodes(w *sim.World, withUses bool) *nodes {
	width := len(w.Resources)
	n := &nodes{world: w, loads: make([]load, len(w.Nodes)*width), states: make([]nodeState, len(w.Nodes)), spreads: make([]spread, width)}
	if withUses {
		n.uses = make([]Use, len(n.loads))
	}
	for node := range w.Nodes {
		if reserved := w.Nodes[node].Reserved; reserved != nil {
			for r, amount := range w.Vector(reserved) {
				n.loads[node*width+r].allocated = amount
			}
		}
	}
	return n
}

// changeFleet counts a node that joins, or stops counting one that leaves.
func (n *nodes) changeFleet(change FleetChange) {
	if n.world.Nodes[change.Node].OutOfService() {
		return
	}
	for r, capacity := range n.world.Capacity(change.Node) {
		l, s := &n.loads[change.Node*len(n.spreads)+r], &n.spreads[r]
		if l.capacity > 0 {
			s.nodes--
			s.replace(l, 0)
		}
		l.capacity += int64(change.Sign) * capacity
		if l.capacity > 0 {
			s.nodes++
			s.replace(l, uint64(NodeShare(l.allocated, l.capacity)))
		}
	}
}

// allocate starts (+1) or ends (-1) a pod.
func (n *nodes) allocate(node int, request sim.Vector, sign int64, now sim.Time) {
	state, width := &n.states[node], len(request)
	n.inUse -= min(state.pods, 1)
	state.pods += sign
	n.inUse += min(state.pods, 1)
	loads, spreads := n.loads[node*width:][:width], n.spreads[:width]
	for r, amount := range request {
		l := &loads[r]
		if l.allocated += sign * amount; amount != 0 && l.capacity > 0 {
			spreads[r].replace(l, uint64(NodeShare(l.allocated, l.capacity)))
		}
	}
	if n.uses != nil {
		uses := n.settle(node, now)[:width]
		for r, amount := range request {
			uses[r].used += sign * amount
		}
	}
}

// settle brings a node's uses up to now, and returns them.
func (n *nodes) settle(node int, now sim.Time) []Use {
	uses, state := n.uses[node*len(n.spreads):][:len(n.spreads)], &n.states[node]
	if length := float64(now - state.changed); length > 0 {
		for r := range uses {
			use := &uses[r]
			use.Area += float64(float64(use.used) * length)
			use.Peak = max(use.Peak, use.used)
		}
	}
	state.changed = now
	return uses
}

func (n *nodes) finish(now sim.Time) {
	for node := 0; n.uses != nil && node < len(n.states); node++ {
		n.settle(node, now)
	}
}

// refresh works out each deviation, √(n Σx² − (Σx)²) ÷ n. The difference is exact.
func (n *nodes) refresh() {
	for r := range n.spreads {
		s := &n.spreads[r]
		high, low := bits.Mul64(s.nodes, s.squaresLow)
		sumHigh, sumLow := bits.Mul64(s.sum, s.sum)
		low, borrow := bits.Sub64(low, sumLow, 0)
		high += s.nodes*s.squaresHigh - sumHigh - borrow
		s.deviation = math.Sqrt(float64(float64(high)*(1<<64))+float64(low)) / float64(float64(s.nodes)*WholeNode)
	}
}

// A spread holds the running sums that give the standard deviation of the nodes' shares.
type spread struct {
	nodes, sum uint64
	// The sum of the squares takes 128 bits.
	squaresHigh, squaresLow uint64
	deviation               float64
}

// replace gives a node another share, which changes its square by (new − old) × (new + old).
func (s *spread) replace(l *load, share uint64) {
	difference, both := share-l.share, share+l.share
	high, low := bits.Mul64(difference, both)
	high -= both & uint64(int64(difference)>>63) // as the product of a signed difference
	low, carry := bits.Add64(s.squaresLow, low, 0)
	s.sum, s.squaresHigh, s.squaresLow, l.share = s.sum+difference, s.squaresHigh+high+carry, low, share
}
