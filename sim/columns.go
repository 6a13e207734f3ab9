package sim

import (
	"math"
	"slices"
)

// Columns is a batch of nodes laid out for [Term.Sweep]: each method returns one
// value for each node, as the [Node] method of the same name gives it. The batch
// includes nodes that cannot take the pod, whose scores are thrown away.
type Columns struct {
	table    *table
	from, to int
}

// Capacity returns [Node.Capacity] of a resource.
func (c *Columns) Capacity(r Resource) []float64 { return c.column(capacityView, r) }

// Used returns [Node.Used] of a resource.
func (c *Columns) Used(r Resource) []float64 { return c.column(usedView, r) }

// Requested returns [Node.Requested] of a resource.
func (c *Columns) Requested(r Resource) []float64 { return c.column(requestedView, r) }

// Assumed returns [Node.Assumed] of CPU or memory.
func (c *Columns) Assumed(r Resource) []float64 { return c.column(assumedView, r) }

func (c *Columns) column(v view, r Resource) []float64 {
	place := c.table.starts[v] + int(r)
	values := c.table.columns[place]
	if values == nil {
		values = c.table.keep(place)
	}
	return values[c.from:c.to]
}

func (c *Columns) nodes() []*Node { return c.table.nodes[c.from:c.to] }

// A view is one way of counting a resource on a node. It is also the place of that
// vector in the node's amounts.
type view uint8

const (
	roomView view = iota // what a pod can be allocated now
	capacityView
	usedView
	requestedView
	assumedView
	freeView
	countedView
	viewCount
)

// absent is the total of a node that is no candidate.
var absent = math.Inf(-1)

// noRoom is the room, for every resource, of a node that is not in the fleet.
const noRoom = math.MinInt64

// A table has a node in each row. It keeps only the columns that have been asked for.
type table struct {
	nodes []*Node
	// indexes and prints are the nodes', as of when their rows were written.
	indexes []uint32
	prints  []uint64
	// columns has one for each place in a node's amounts, or nil.
	columns [][]float64
	kept    []keptColumn
	// starts is where each view begins in a node's amounts. Views that have not
	// differed in this run share their columns.
	starts *[viewCount]int
}

type keptColumn struct {
	place  int
	values []float64
}

func newTable(s *Session, starts *[viewCount]int) table {
	return table{
		nodes: slices.Clone(s.nodes), indexes: make([]uint32, len(s.nodes)), prints: make([]uint64, len(s.nodes)),
		columns: make([][]float64, int(viewCount)*len(s.capacity)), starts: starts,
	}
}

// shareViews has Requested and Assumed use the columns of Used, as far as they can.
func (x *search) shareViews() {
	for v := range x.starts {
		x.starts[v] = v * len(x.s.capacity)
	}
	x.starts[requestedView] = x.starts[usedView]
	if !slices.ContainsFunc(x.s.world.Shapes, func(shape *Shape) bool { return shape.Assumed != [2]int64(shape.Requests) }) {
		x.starts[assumedView] = x.starts[usedView]
	}
}

// partViews is called when a pod is pipelined or evicted, which they count differently.
func (x *search) partViews() {
	if x.starts[requestedView] == x.starts[usedView] {
		x.starts[requestedView] = int(requestedView) * len(x.s.capacity)
		if x.starts[assumedView] == x.starts[usedView] {
			x.starts[assumedView] = x.starts[requestedView]
		}
	}
}

func (t *table) keep(place int) []float64 {
	values := make([]float64, len(t.nodes))
	for row, node := range t.nodes {
		values[row] = float64(node.amounts[place])
	}
	t.columns[place], t.kept = values, append(t.kept, keptColumn{place, values})
	return values
}

func (t *table) set(row int, node *Node) {
	t.nodes[row], t.indexes[row], t.prints[row] = node, uint32(node.Index), node.print
	amounts := node.amounts
	for _, c := range t.kept {
		c.values[row] = float64(amounts[c.place])
	}
}
