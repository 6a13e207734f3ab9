package search

import (
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/world"
)

// A pool is some nodes, laid out for scoring: all of them or, as shortcut GPUPool, those that have
// GPUs. A shape that asks for GPUs then never looks at a change to a node that has none left.
type pool struct {
	// needs is the resource that all its shapes ask for, or Pods for the whole fleet.
	needs world.Resource
	// fleet has a row for each of its nodes, in order. It lags on those that are behind.
	fleet  table
	behind []*cluster.Node
	// recent is a ring of the nodes that changed, of which changes counts the rows
	// ever written. A row is erased once its node has changed again.
	recent  table
	changes int64
	nextRow int
	places  []place // by node
}

// A place is where a node is in a pool's tables.
type place struct {
	row, recent int32
	// member is set if it has a row, and inRecent if it was last written to the ring.
	member, inRecent, behind bool
}

// mostRecent keeps a ring within the CPU's cache. A shape in common use is not that far behind.
const mostRecent = 2048

func (x *Search) newPool(needs world.Resource) *pool {
	p := &pool{needs: needs, places: make([]place, len(x.c.Nodes))}
	members := slices.DeleteFunc(slices.Clone(x.c.Nodes), func(node *cluster.Node) bool { return needs != world.Pods && node.Capacity()[needs] == 0 })
	p.fleet, p.recent = x.layout.newTable(len(members)), x.layout.newTable(min(len(members), mostRecent))
	for row, node := range members {
		p.places[node.Index] = place{row: int32(row), member: true}
		x.layout.write(&p.fleet, row, node)
	}
	return p
}

// span returns how many changes the ring holds.
func (p *pool) span() int { return len(p.recent.nodes) }

// holdsSince reports whether the ring has all the changes but that many.
func (p *pool) holdsSince(seen int64) bool { return p.changes-seen < int64(p.span()) }

// since returns the rows of those, up to the ring's end.
func (p *pool) since(seen int64) rows {
	changed := rows{&p.recent, p.nextRow - int(p.changes-seen), p.nextRow}
	if changed.from < 0 {
		changed.from, changed.to = changed.from+p.span(), p.span()
	}
	return changed
}

// note takes in a node that has changed.
func (p *pool) note(l *layout, node *cluster.Node) {
	at := &p.places[node.Index]
	if !at.member {
		return
	}
	if !at.behind {
		at.behind, p.behind = true, append(p.behind, node)
	}
	if at.inRecent && p.recent.nodes[at.recent] == uint32(node.Index) {
		l.erase(&p.recent, int(at.recent))
	}
	// Most changes to a node with GPUs leave it none, and so are of no use to the pool.
	at.inRecent = p.needs == world.Pods || node.Present() && node.Free()[p.needs] > 0
	if at.inRecent {
		at.recent = int32(p.nextRow)
		l.write(&p.recent, p.nextRow, node)
		p.changes++
		p.nextRow++
		if p.nextRow == p.span() {
			p.nextRow = 0
		}
	}
}

// wholeOf returns a row for each node of the pool.
func (x *Search) wholeOf(p *pool) rows {
	for _, node := range p.behind {
		at := &p.places[node.Index]
		x.layout.refresh(&p.fleet, int(at.row), node)
		at.behind = false
	}
	p.behind = p.behind[:0]
	return rows{&p.fleet, 0, len(p.fleet.nodes)}
}

// poolFor returns the smallest pool that has every node on which the shape fits.
func (x *Search) poolFor(shape *world.Shape) *pool {
	if last := x.pools[len(x.pools)-1]; shape.Requests[last.needs] > 0 {
		if last.needs != world.Pods {
			x.c.Shortcuts.Hit(shortcut.GPUPool)
		}
		return last
	}
	return x.pools[0]
}

// sync tells the pools of the nodes that have changed.
func (x *Search) sync() {
	for _, i := range x.changed.Drain() {
		x.versions[i]++
		if x.c.Nodes[i].Present() {
			x.present.Add(int(i))
		} else {
			x.present.Remove(int(i))
		}
		for _, p := range x.pools {
			p.note(&x.layout, x.c.Nodes[i])
		}
	}
}
