package search

import (
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/vec"
)

// Shortcut Shortlists. A shortlist has every node that can take a shape and is at least as good as
// a bar. Most changed nodes are not, and cost no more than their score. An entry lapses when its
// node changes, and a list that runs out is drafted again: of 1,000 nodes, it holds about 15.
type shortlist struct {
	// entries are in order, with the best last.
	entries []entry
	bar     entry
	// size is how many nodes it aims to hold.
	size int
}

// An entry is a node's total for as long as the node has the version.
type entry struct {
	total         float64
	node, version uint32
}

// noBar is cleared by every node that can take the shape.
var noBar = entry{total: -math.MaxFloat64, node: math.MaxUint32}

func (e entry) beats(other entry) bool {
	return e.total > other.total || e.total == other.total && e.node < other.node
}

// draft starts the list afresh from the totals of a whole pool.
func (l *shortlist) draft(x *Search, totals []float64, nodes []uint32) {
	l.entries, l.bar = l.entries[:0], noBar
	// If enough blocks each have a node that clears the bar, enough nodes do.
	if length := len(totals) / (2*l.size - 1); length >= 4 {
		x.scores = x.scores[:0]
		for block := range slices.Chunk(totals, vec.Padded(length)) {
			x.scores = append(x.scores, vec.Max(block))
		}
		slices.Sort(x.scores)
		if len(x.scores) >= l.size {
			l.bar.total = max(l.bar.total, x.scores[len(x.scores)-l.size])
		}
	}
	l.admit(x, totals, nodes)
}

// admit adds the nodes that clear the bar.
func (l *shortlist) admit(x *Search, totals []float64, nodes []uint32) {
	x.places = vec.Reaching(x.places[:0], 0, totals, l.bar.total)
	for _, i := range x.places {
		e := entry{totals[i], nodes[i], x.versions[nodes[i]]}
		if l.bar.beats(e) {
			continue
		}
		l.entries = append(l.entries, e)
		entries, at := l.entries, len(l.entries)-1
		for ; at > 0 && entries[at-1].total > e.total; at-- {
			entries[at] = entries[at-1]
		}
		for ; at > 0 && entries[at-1].beats(e); at-- {
			entries[at] = entries[at-1]
		}
		entries[at] = e
		if len(entries) > 2*l.size {
			l.trim(x.versions)
		}
	}
}

// trim drops what is out of date and, if the list is still long, raises the bar.
func (l *shortlist) trim(versions []uint32) {
	l.entries = slices.DeleteFunc(l.entries, func(e entry) bool { return e.version != versions[e.node] })
	if surplus := len(l.entries) - l.size; surplus > 0 {
		l.entries = slices.Delete(l.entries, 0, surplus)
		l.bar = l.entries[0]
	}
}

// best returns the first node with the highest total, if the list has any.
func (l *shortlist) best(versions []uint32) (node uint32, found bool) {
	for last := len(l.entries) - 1; last >= 0; last-- {
		if e := l.entries[last]; e.version == versions[e.node] {
			return e.node, true
		}
		l.entries = l.entries[:last]
	}
	return 0, false
}
