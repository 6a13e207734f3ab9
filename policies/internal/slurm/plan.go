package slurm

import (
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// A plan says which nodes backfill has not reserved, from now to the end of its window.
type plan struct {
	// slots follow each other without gaps.
	slots []slot
	// made counts the slots that there have been, which bf_node_space_size limits.
	made int
	// sets has memory for them, which passes share.
	sets   []nodeSet
	window window
}

type slot struct {
	sim.Span
	free nodeSet
}

func (p *plan) reset(window sim.Span, up nodeSet) {
	p.made = 0
	p.slots = append(p.slots[:0], slot{window, p.copyOf(up)})
}

func (p *plan) copyOf(nodes nodeSet) nodeSet {
	if p.made == len(p.sets) {
		p.sets = append(p.sets, slices.Clone(nodes))
	}
	copy(p.sets[p.made], nodes)
	p.made++
	return p.sets[p.made-1]
}

// after returns the index of the first slot that ends after a time.
func (p *plan) after(t sim.Time) int {
	low, high := 0, len(p.slots)
	for low < high {
		if middle := (low + high) / 2; p.slots[middle].End > t {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low
}

// A window has the nodes that are free throughout a range of slots, which slides forward as a
// job is tried at later times. Each slot is looked at twice, however often the range moves.
type window struct {
	// The slots from first up to middle each have, in tails, the nodes that are free from there up
	// to middle. Head has those that are free from middle up to end.
	first, middle, end int
	tails              []uint64
	head               nodeSet
}

// keepFree drops the nodes that are reserved in any slot from first up to end. Since the plan last
// changed, neither of those may have been greater.
func (p *plan) keepFree(nodes nodeSet, first, end int) {
	w, words := &p.window, len(nodes)
	tail := func(slot int) nodeSet { return w.tails[(slot-w.first)*words:][:words] }
	if first >= w.middle {
		w.first, w.middle, w.end = first, end, end
		w.tails = slices.Grow(w.tails[:0], (end-first)*words)[:(end-first)*words]
		w.head = append(w.head[:0], p.slots[end-1].free...)
		for i, after := end-1, w.head; i >= first; i, after = i-1, tail(i) {
			tail(i).intersect(p.slots[i].free, after)
		}
	}
	for ; w.end < end; w.end++ {
		w.head.keep(p.slots[w.end].free)
	}
	nodes.keep(tail(first))
	nodes.keep(w.head)
}

// narrow sets free to those of some nodes that are not reserved from start up to and including end.
// It may leave out those that are not wanted. It returns when another of the nodes first comes free, or 0.
// If it slides, the last call was for the same job, at an earlier time.
func (p *plan) narrow(free, nodes, wanted nodeSet, start, end sim.Time, slides bool) (later sim.Time) {
	copy(free, nodes)
	if !slides {
		p.window.middle = 0
	}
	first := p.after(start)
	i := first
	for ; i < len(p.slots) && later == 0; i++ {
		s := &p.slots[i]
		for w := 0; later == 0 && i+1 < len(p.slots) && w < len(free); w++ {
			if nodes[w]&p.slots[i+1].free[w]&^(free[w]&s.free[w]) != 0 {
				later = s.End
			}
		}
		if s.Start > end {
			return later
		}
		free.keep(s.free)
	}
	left := free.keep(wanted)
	if left && slides && i < len(p.slots) {
		p.keepFree(free, first, min(p.after(end)+1, len(p.slots)))
		return later
	}
	for ; left && i < len(p.slots) && p.slots[i].Start <= end; i++ {
		left = free.keep(p.slots[i].free)
	}
	return later
}

// collides reports whether any of the nodes is reserved during a span.
func (p *plan) collides(nodes []int, span sim.Span) bool {
	for i := p.after(span.Start); i < len(p.slots) && p.slots[i].Start < span.End; i++ {
		for _, n := range nodes {
			if !p.slots[i].free.has(n) {
				return true
			}
		}
	}
	return false
}

// reserve takes whole nodes for a span.
func (p *plan) reserve(nodes []int, span sim.Span) {
	first := p.split(span.Start)
	end := p.split(span.End)
	for _, s := range p.slots[first:end] {
		for _, n := range nodes {
			s.free.remove(n)
		}
	}
	// Slurm joins one pair of like slots at the most.
	for i := max(first, 1); i <= end && i < len(p.slots); i++ {
		if slices.Equal(p.slots[i-1].free, p.slots[i].free) {
			p.slots[i-1].End = p.slots[i].End
			p.slots = slices.Delete(p.slots, i, i+1)
			return
		}
	}
}

// split returns the index of a slot that starts at a time, or past the last.
func (p *plan) split(t sim.Time) int {
	i := p.after(t)
	if i == len(p.slots) || p.slots[i].Start >= t {
		return i
	}
	p.slots = slices.Insert(p.slots, i+1, slot{sim.Span{Start: t, End: p.slots[i].End}, p.copyOf(p.slots[i].free)})
	p.slots[i].End = t
	return i + 1
}
