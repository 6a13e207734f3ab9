package sim

// A pool is some nodes, laid out for scoring: all of them, or those that have GPUs.
type pool struct {
	// needs is the resource that all its shapes ask for, or Pods for the whole fleet.
	needs Resource
	// fleet has a row for each of its nodes, in order. It lags on those that are behind.
	fleet  table
	behind []*Node
	// recent is a ring of the nodes that changed, of which changes counts the rows
	// ever written. A row is erased once its node has changed again.
	recent  table
	changes int64
	nextRow int
	seats   []seat // by node
}

// A seat is where a node is in a pool's tables. Either row is negative if it has none.
type seat struct {
	row, recent int32
	behind      bool
}

// mostRecent keeps a ring within the CPU's cache. A shape in common use is not that far behind.
const mostRecent = 2048

func (x *search) newPool(needs Resource) *pool {
	p := &pool{needs: needs, seats: make([]seat, len(x.s.nodes))}
	rows := 0
	for i, node := range x.s.nodes {
		if p.seats[i] = (seat{row: -1, recent: -1}); needs == Pods || node.capacity[needs] > 0 {
			p.seats[i].row = int32(rows)
			rows++
		}
	}
	p.fleet, p.recent = x.layout.newTable(rows), x.layout.newTable(min(rows, mostRecent))
	for i, node := range x.s.nodes {
		if row := p.seats[i].row; row >= 0 {
			x.layout.write(&p.fleet, int(row), node)
		}
	}
	return p
}

// span returns how many changes the ring holds.
func (p *pool) span() int { return len(p.recent.nodes) }

// note takes in a node that has changed.
func (p *pool) note(l *layout, node *Node) {
	at := &p.seats[node.Index]
	if at.row < 0 {
		return
	}
	if !at.behind {
		at.behind, p.behind = true, append(p.behind, node)
	}
	if at.recent >= 0 && p.recent.nodes[at.recent] == uint32(node.Index) {
		l.erase(&p.recent, int(at.recent))
	}
	// Most changes to a node with GPUs leave it none, and so are of no use to the pool.
	if at.recent = -1; p.needs == Pods || node.amounts[p.needs] > 0 {
		at.recent = int32(p.nextRow)
		l.write(&p.recent, p.nextRow, node)
		if p.changes, p.nextRow = p.changes+1, p.nextRow+1; p.nextRow == p.span() {
			p.nextRow = 0
		}
	}
}

// wholeOf returns a row for each node of the pool.
func (x *search) wholeOf(p *pool) rows {
	for _, node := range p.behind {
		at := &p.seats[node.Index]
		x.layout.refresh(&p.fleet, int(at.row), node)
		at.behind = false
	}
	p.behind = p.behind[:0]
	return rows{&p.fleet, 0, len(p.fleet.nodes)}
}

// poolFor returns the smallest pool that has every node on which the shape fits.
func (x *search) poolFor(shape *Shape) *pool {
	if last := x.pools[len(x.pools)-1]; shape.Requests[last.needs] > 0 {
		return last
	}
	return x.pools[0]
}

func (x *search) invalidate(node *Node) {
	if !node.stale {
		node.stale, x.stale = true, append(x.stale, node)
	}
}

// sync tells the pools of the nodes that have changed.
func (x *search) sync() {
	for _, node := range x.stale {
		if node.stale = false; node.print != node.synced {
			node.synced = node.print
			x.versions[node.Index]++
			node.measureRoom()
			for _, p := range x.pools {
				p.note(&x.layout, node)
			}
		}
	}
	x.stale = x.stale[:0]
}
