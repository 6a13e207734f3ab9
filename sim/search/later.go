package search

import (
	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim/cluster"
)

// Shortcut LaterLists. After many evictions, as many pods look in each cycle for the nodes that will
// have room. A ranking keeps a second shortlist of those, which follows the ring of the whole fleet.
type laterList struct {
	shortlist
	seen    int64
	drafted bool
}

// firstOfLater is firstOfBest for the nodes that will have room once their evicted pods are gone.
func (x *Search) firstOfLater(r *ranking, pod *cluster.Pod) *cluster.Node {
	l, fleet := &r.later, x.pools[0]
	if l.drafted && fleet.Changes-l.seen < int64(min(len(x.c.Releasing), fleet.Span())) && x.c.Shortcuts.On(shortcut.LaterLists) {
		x.c.Shortcuts.Hit(shortcut.LaterLists)
		x.releasing = x.releasing[:0]
		for l.seen < fleet.Changes {
			changed := fleet.Since(l.seen)
			for row := changed.From; row < changed.To; row++ {
				node := x.c.Nodes[changed.Indexes()[row-changed.From]]
				if fleet.Latest(node) == row && node.Releasing() && r.Feasible(pod, node) {
					x.releasing = append(x.releasing, node)
				}
			}
			l.seen += int64(changed.To - changed.From)
		}
		totals, nodes := x.scoreReleasing(r, pod)
		l.admit(x, totals, nodes)
		if best, found := l.best(x.versions); found {
			return x.c.Nodes[best]
		} else if l.bar == noBar {
			return nil
		}
	}
	x.releasing = x.releasing[:0]
	for _, node := range x.c.Releasing {
		if r.Feasible(pod, node) {
			x.releasing = append(x.releasing, node)
		}
	}
	l.seen, l.drafted, l.size = fleet.Changes, true, 8+len(x.c.Releasing)/128
	totals, nodes := x.scoreReleasing(r, pod)
	l.draft(x, totals, nodes)
	if best, found := l.best(x.versions); found {
		return x.c.Nodes[best]
	}
	return nil
}

// scoreReleasing returns the totals and the indexes of the nodes in x.releasing.
func (x *Search) scoreReleasing(r *ranking, pod *cluster.Pod) (totals []float64, nodes []uint32) {
	totals, x.indexes = x.totals[:0], x.indexes[:0]
	for _, c := range x.rescore(r, pod, x.releasing) {
		totals, x.indexes = append(totals, c.Total), append(x.indexes, uint32(c.Node.Index))
	}
	return totals, x.indexes
}
