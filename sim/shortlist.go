package sim

import (
	"cmp"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/vec"
)

// A shortlist has every node that can take a shape and is at least as good as a
// bar. Most changed nodes are not, and cost no more than their score.
type shortlist struct {
	entries []entry
	bar     entry
	// size is how many nodes it aims to hold.
	size int
}

// An entry is a node's total for as long as the node has the fingerprint.
type entry struct {
	total float64
	node  uint32
	print uint64
}

// noBar is cleared by every node that can take the shape.
var noBar = entry{total: -math.MaxFloat64, node: math.MaxUint32}

func (e entry) beats(other entry) bool {
	return e.total > other.total || e.total == other.total && e.node < other.node
}

// draft starts the list afresh from the totals of the whole fleet.
func (l *shortlist) draft(totals []float64, x *search) {
	// If enough blocks each have a node that clears the bar, enough nodes do.
	length := max(len(totals)/(2*l.size), 16)
	x.scores = x.scores[:0]
	for block := range slices.Chunk(totals, length) {
		x.scores = append(x.scores, vec.Max(block))
	}
	l.entries, l.bar = l.entries[:0], noBar
	if n := len(x.scores); n >= l.size {
		x.scores = append(x.scores, x.scores...)
		slices.Sort(x.scores[n:])
		if bar := x.scores[2*n-l.size]; bar != absent {
			l.bar = entry{total: bar, node: noBar.node}
		}
	}
	for from := 0; from < len(totals); from += length {
		if best := x.scores[from/length]; best >= l.bar.total {
			to := min(from+length, len(totals))
			l.admit(totals[from:to], Columns{&x.fleet, from, to}, x.prints)
		}
	}
}

// admit adds the rows that clear the bar.
func (l *shortlist) admit(totals []float64, rows Columns, prints []uint64) {
	for i := vec.Reach(totals, l.bar.total); i < len(totals); i += 1 + vec.Reach(totals[i+1:], l.bar.total) {
		row := rows.from + i
		e := entry{totals[i], rows.table.indexes[row], rows.table.prints[row]}
		if l.bar.beats(e) || e.print != prints[e.node] {
			continue
		}
		if l.entries = append(l.entries, e); len(l.entries) > 4*l.size {
			l.trim(prints)
		}
	}
}

// trim drops what is out of date and, if the list is still long, raises the bar.
func (l *shortlist) trim(prints []uint64) {
	if l.best(prints); len(l.entries) > 3*l.size {
		slices.SortFunc(l.entries, func(a, b entry) int { return cmp.Or(cmp.Compare(b.total, a.total), cmp.Compare(a.node, b.node)) })
		l.entries = slices.Compact(l.entries)
		if len(l.entries) > l.size {
			l.entries, l.bar = l.entries[:l.size], l.entries[l.size-1]
		}
	}
}

// best returns the first node with the highest total, if the list has any.
func (l *shortlist) best(prints []uint64) (best entry, found bool) {
	best.total = absent
	kept := l.entries[:0]
	for _, e := range l.entries {
		if e.print == prints[e.node] {
			if kept = append(kept, e); e.beats(best) {
				best = e
			}
		}
	}
	l.entries = kept
	return best, len(kept) > 0
}
