// Package column lays out the nodes' amounts for package vec, and compiles formulas for that layout.
//
// Invariants: a pool knows of a node's change only from [Pool.Note]. A program that
// [Layout.Compile] accepts gives the bits that the term's own Score would.
package column

import (
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/vec"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/hook"
	"github.com/scoria-sim/scoria/sim/world"
)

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

// noRoom is the room for pods of a node that is not in the fleet.
const noRoom = math.MinInt64

// A Layout says which of a node's amounts the tables have, and where.
type Layout struct {
	world *world.World
	// same has, for each view, the one whose columns it shares: in this run, they never differ.
	same [viewCount]view
	// kept has each view's columns. Each of capacityView's is followed by its reciprocal.
	kept [viewCount][]keptAmount
	// at has the column of each view and resource that is kept.
	at      [viewCount][]vec.Column
	columns int
	// gate is the column of the room for pods, which every program checks.
	gate        vec.Column
	viewsDiffer bool
	// least and most are the nodes' capacities.
	least, most world.Vector
}

type keptAmount struct {
	resource world.Resource
	column   vec.Column
}

// NewLayout keeps what some shape asks for, and what the terms' formulas read.
func NewLayout(w *world.World, terms []*hook.NamedTerm, evicts bool) *Layout {
	l := &Layout{world: w, least: w.Vector(nil), most: w.Vector(nil)}
	l.least.Fill(math.MaxInt64)
	for i := range w.Nodes {
		for r, amount := range w.Capacity(i) {
			l.least[r], l.most[r] = min(l.least[r], amount), max(l.most[r], amount)
		}
	}
	for v := range viewCount {
		l.same[v], l.at[v] = v, make([]vec.Column, len(w.Resources))
	}
	if !evicts {
		l.same[requestedView] = usedView
	}
	if !slices.ContainsFunc(w.Shapes, func(shape *world.Shape) bool { return shape.Assumed != [2]int64(shape.Requests) }) {
		l.same[assumedView] = l.same[requestedView]
	}
	for r := range world.Resource(len(w.Resources)) {
		asked := r == world.Pods || slices.ContainsFunc(w.Shapes, func(shape *world.Shape) bool { return shape.Requests[r] > 0 })
		if asked {
			l.keep(roomView, r)
		}
		for _, term := range terms {
			if f := term.Formula; f != nil && counts(f, w, r) && (asked || r <= world.Memory) {
				l.keep(capacityView, r)
				l.keep(l.same[viewOf[f.Measure]], r)
			}
		}
	}
	l.gate, l.viewsDiffer = l.at[roomView][world.Pods], len(l.kept[requestedView])+len(l.kept[assumedView]) > 0
	return l
}

func (l *Layout) column(v view, r world.Resource) vec.Column { return l.at[l.same[v]][r] }

func (l *Layout) keep(v view, r world.Resource) {
	if slices.ContainsFunc(l.kept[v], func(k keptAmount) bool { return k.resource == r }) {
		return
	}
	l.at[v][r] = vec.ColumnAt(l.columns)
	l.kept[v] = append(l.kept[v], keptAmount{r, l.at[v][r]})
	l.columns++
	if v == capacityView {
		l.columns++
	}
}

// A table has a node in each row.
type table struct {
	vec.Table
	nodes []uint32
}

// Rows are some of a table's.
type Rows struct {
	*table
	From, To int
}

// Indexes returns those of their nodes.
func (r Rows) Indexes() []uint32 { return r.nodes[r.From:r.To] }

func (l *Layout) newTable(rows int) table {
	return table{vec.NewTable(rows, l.columns), make([]uint32, rows)}
}

func (l *Layout) write(t *table, at int, node *cluster.Node) {
	t.nodes[at] = uint32(node.Index)
	row, capacities := t.Row(at), node.Capacity()
	l.refresh(row, node)
	for _, k := range l.kept[capacityView] {
		capacity := capacities[k.resource]
		row[k.column], row[k.column.Next()] = float64(capacity), 1/float64(max(capacity, 1))
	}
}

// refresh is write for a row that has the node already.
func (l *Layout) refresh(row []float64, node *cluster.Node) {
	capacity := node.Capacity()
	used, free := node.Used()[:len(capacity)], node.Free()[:len(capacity)]
	for _, k := range l.kept[roomView] {
		row[k.column] = float64(min(capacity[k.resource]-used[k.resource], free[k.resource]))
	}
	fill(row, l.kept[usedView], used)
	if l.viewsDiffer {
		assumed := node.Assumed()
		fill(row, l.kept[requestedView], node.Requested())
		fill(row, l.kept[assumedView], assumed[:])
	}
	if !node.Present() {
		row[l.gate] = noRoom
	}
}

func fill(row []float64, kept []keptAmount, amounts world.Vector) {
	for _, k := range kept {
		row[k.column] = float64(amounts[k.resource])
	}
}
