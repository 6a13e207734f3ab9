package sim

import (
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/vec"
)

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

// A layout says which of a node's amounts the search's tables have, and where.
type layout struct {
	width int
	// same has, for each view, the one whose columns it shares: in this run, they never differ.
	same [viewCount]view
	// at has the column of each place in a node's amounts that is kept.
	at []vec.Column
	// Each of capacities is followed by its reciprocal.
	amounts, capacities []keptAmount
	columns             int
	// least and most are the nodes' capacities.
	least, most Vector
}

type keptAmount struct {
	place  int
	column vec.Column
}

func (l *layout) init(s *Session) {
	l.width = len(s.capacity)
	l.at = make([]vec.Column, int(viewCount)*l.width)
	l.least, l.most = filled(nil, l.width, math.MaxInt64), s.world.Vector(nil)
	for _, capacity := range s.world.capacity {
		for r, amount := range capacity {
			l.least[r], l.most[r] = min(l.least[r], amount), max(l.most[r], amount)
		}
	}
	for v := range viewCount {
		l.same[v] = v
	}
	if !s.evicts {
		l.same[requestedView] = usedView
	}
	if !slices.ContainsFunc(s.world.Shapes, func(shape *Shape) bool { return shape.Assumed != [2]int64(shape.Requests) }) {
		l.same[assumedView] = l.same[requestedView]
	}
	for r := range Resource(l.width) {
		asked := r == Pods || slices.ContainsFunc(s.world.Shapes, func(shape *Shape) bool { return shape.Requests[r] > 0 })
		if asked {
			l.keep(roomView, r)
		}
		for _, term := range s.plugins.terms {
			if f := term.call.Formula; f != nil && f.counts(s.world, r) && (asked || r <= Memory) {
				l.keep(capacityView, r)
				l.keep(f.view(), r)
			}
		}
	}
}

func (l *layout) place(v view, r Resource) int { return int(l.same[v])*l.width + int(r) }

func (l *layout) column(v view, r Resource) vec.Column { return l.at[l.place(v, r)] }

func (l *layout) keep(v view, r Resource) {
	list, columns := &l.amounts, 1
	if v == capacityView {
		list, columns = &l.capacities, 2
	}
	kept := keptAmount{l.place(v, r), vec.ColumnAt(l.columns)}
	if !slices.ContainsFunc(*list, func(k keptAmount) bool { return k.place == kept.place }) {
		*list, l.at[kept.place], l.columns = append(*list, kept), kept.column, l.columns+columns
	}
}

// A table has a node in each row.
type table struct {
	vec.Table
	nodes []uint32
}

// rows are some of a table's.
type rows struct {
	*table
	from, to int
}

func (r rows) indexes() []uint32 { return r.nodes[r.from:r.to] }

func (l *layout) newTable(rows int) table {
	return table{vec.NewTable(rows, l.columns), make([]uint32, rows)}
}

func (l *layout) write(t *table, at int, node *Node) {
	t.nodes[at] = uint32(node.Index)
	l.refresh(t, at, node)
	row := t.Row(at)
	for _, k := range l.capacities {
		capacity := node.amounts[k.place]
		row[k.column], row[k.column.Next()] = float64(capacity), 1/float64(max(capacity, 1))
	}
}

// refresh is write for a row that has the node already.
func (l *layout) refresh(t *table, at int, node *Node) {
	row, amounts := t.Row(at), node.amounts
	for _, k := range l.amounts {
		row[k.column] = float64(amounts[k.place])
	}
}

// erase leaves a row with room for nothing.
func (l *layout) erase(t *table, at int) { t.Row(at)[l.at[Pods]] = noRoom }
