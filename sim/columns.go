package sim

import "math"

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
	return c.table.column(v, r)[c.from:c.to]
}

func (c *Columns) nodes() []*Node { return c.table.nodes[c.from:c.to] }

// A view is one way of counting a resource on a node.
type view uint8

const (
	roomView view = iota // what a pod can be allocated now
	capacityView
	usedView
	requestedView
	assumedView
	viewCount
)

// absent is the room for pods of a node that is not in the fleet, and the total
// of a node that is no candidate.
var absent = math.Inf(-1)

func (v view) of(node *Node, r Resource) float64 {
	switch v {
	case roomView:
		if !node.present {
			return absent
		}
		return float64(min(node.free[r], node.capacity[r]-node.used[r]))
	case capacityView:
		return float64(node.capacity[r])
	case usedView:
		return float64(node.used[r])
	case requestedView:
		return float64(node.requested[r])
	default:
		return float64(node.assumed[r])
	}
}

// A table has a node in each row. It keeps only the columns that have been asked for.
type table struct {
	nodes   []*Node
	indexes []uint32 // of the nodes, to save a visit to each
	columns [viewCount][][]float64
	kept    []keptColumn
}

type keptColumn struct {
	view     view
	resource Resource
	values   []float64
}

func newTable(nodes []*Node, resources int) table {
	t := table{nodes: append([]*Node(nil), nodes...), indexes: make([]uint32, len(nodes))}
	for v := range t.columns {
		t.columns[v] = make([][]float64, resources)
	}
	return t
}

func (t *table) column(v view, r Resource) []float64 {
	if values := t.columns[v][r]; values != nil {
		return values
	}
	values := make([]float64, len(t.nodes))
	for row, node := range t.nodes {
		values[row] = v.of(node, r)
	}
	t.columns[v][r], t.kept = values, append(t.kept, keptColumn{v, r, values})
	return values
}

func (t *table) set(row int, node *Node) {
	t.nodes[row], t.indexes[row] = node, uint32(node.Index)
	for i := range t.kept {
		c := &t.kept[i]
		c.values[row] = c.view.of(node, c.resource)
	}
}
