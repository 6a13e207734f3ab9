package column

import (
	"slices"

	"github.com/scoria-sim/scoria/internal/prefetch"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/world"
)

// A Pool is some nodes, laid out for scoring: all of them or, as shortcut GPUPool, those that have
// GPUs. A shape that asks for GPUs then never looks at a change to a node that has none left.
type Pool struct {
	layout *Layout
	// Needs is the resource that all its shapes ask for, or Pods for the whole fleet.
	Needs world.Resource
	// fleet has a row for each of its nodes, in order. It lags on those that are behind.
	fleet  table
	behind []*cluster.Node
	// recent is a ring of the nodes that changed, of which Changes counts the rows
	// ever written. A row is erased once its node has changed again.
	recent  table
	Changes int64
	nextRow int
	places  []place // by node
}

// A place is where a node is in a pool's tables.
type place struct {
	row, recent int32
	// inRecent is set if it was last written to the ring.
	inRecent, behind bool
}

// mostRecent keeps a ring within the CPU's cache. A shape in common use is not that far behind.
const mostRecent = 2048

// NewPool returns the pool of those nodes that have the resource.
func (l *Layout) NewPool(nodes []*cluster.Node, needs world.Resource) *Pool {
	p := &Pool{layout: l, Needs: needs, places: make([]place, len(nodes))}
	members := slices.DeleteFunc(slices.Clone(nodes), func(node *cluster.Node) bool { return !p.takes(node) })
	p.fleet, p.recent = l.newTable(len(members)), l.newTable(min(len(members), mostRecent))
	for row, node := range members {
		p.places[node.Index] = place{row: int32(row)}
		l.write(&p.fleet, row, node)
	}
	return p
}

func (p *Pool) takes(node *cluster.Node) bool {
	return p.Needs == world.Pods || node.Capacity()[p.Needs] != 0
}

// Span returns how many changes the ring holds.
func (p *Pool) Span() int { return len(p.recent.nodes) }

// HoldsSince reports whether the ring has all the changes but that many.
func (p *Pool) HoldsSince(seen int64) bool { return p.Changes-seen < int64(p.Span()) }

// Since returns the rows of those, up to the ring's end.
func (p *Pool) Since(seen int64) Rows {
	changed := Rows{&p.recent, p.nextRow - int(p.Changes-seen), p.nextRow}
	if changed.From < 0 {
		changed.From, changed.To = changed.From+p.Span(), p.Span()
	}
	return changed
}

// Note takes in a node that has changed.
func (p *Pool) Note(node *cluster.Node) {
	if !p.takes(node) {
		return
	}
	l, at := p.layout, &p.places[node.Index]
	if !at.behind {
		at.behind, p.behind = true, append(p.behind, node)
	}
	if at.inRecent && p.recent.nodes[at.recent] == uint32(node.Index) {
		p.recent.Row(int(at.recent))[l.gate] = noRoom
	}
	// Most changes to a node with GPUs leave it none, and so are of no use to the pool.
	at.inRecent = p.Needs == world.Pods || node.Present() && min(node.Free()[p.Needs], node.Capacity()[p.Needs]-node.Used()[p.Needs]) > 0
	if at.inRecent {
		at.recent = int32(p.nextRow)
		l.write(&p.recent, p.nextRow, node)
		p.Changes++
		p.nextRow++
		if p.nextRow == p.Span() {
			p.nextRow = 0
		}
	}
}

// Latest returns the row of the ring in which the node was last written.
func (p *Pool) Latest(node *cluster.Node) int { return int(p.places[node.Index].recent) }

// Nodes returns the indexes of its nodes.
func (p *Pool) Nodes() []uint32 { return p.fleet.nodes }

// Whole returns a row for each node of the pool.
func (p *Pool) Whole() Rows {
	for i, node := range p.behind {
		prefetch.Of(p.behind[min(i+4, len(p.behind)-1)])
		at := &p.places[node.Index]
		p.layout.refresh(p.fleet.Row(int(at.row)), node)
		at.behind = false
	}
	p.behind = p.behind[:0]
	return Rows{&p.fleet, 0, len(p.fleet.nodes)}
}
